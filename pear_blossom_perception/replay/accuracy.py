"""A replay against labelled frames, and against hand counts of the row."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..calibration.columns import read_columns
from ..canopy.load import FinishedMap
from ..canopy.row_map import STRETCH_M
from ..datasets.labels import LabelledPhoto
from ..detection.boxes import Detections
from ..errors import InputError, naming
from ..evaluation.metrics import Matching
from .log import DriveLog

_COLUMNS = {"start": "start|from", "stop": "stop|end|to", "hand": "hand|true|flowers", "row": "row"}


class LabelledFrames:
    """A photo is the frame whose number ends its name, as `--save-frames` writes them."""

    def __init__(self, photos: Sequence[LabelledPhoto]) -> None:
        self._labels, self._found = {}, dict[int, Detections]()
        for photo in photos:
            if not (number := re.search(r"frame-(\d+)", photo.path.stem)):
                raise InputError(f"{photo.path}: a labelled frame is named like frame-000120.png")
            self._labels[int(number[1])] = photo.labels

    def add(self, number: int, flowers: Detections) -> None:
        if number in self._labels:
            self._found[number] = flowers

    def figures(self) -> dict[str, Any]:
        """Only counted boxes are kept, so there is no AP."""
        labels, found = [self._labels[number] for number in self._found], [*self._found.values()]
        figures = Matching(labels, found).figures(0) if found else {}
        return {"frames": len(found), **{k: v for k, v in figures.items() if "AP" not in k}}


class HandCount(NamedTuple):
    start_m: float
    stop_m: float
    flowers: float
    row: float


def read_hand_counts(path: Path) -> list[HandCount]:
    with naming(path):
        table, lines = read_columns(path, _COLUMNS, defaults={"row": 1})
        counts = [HandCount(*row) for row in table.tolist()]
        for line, count in zip(lines, counts, strict=True):
            if count.stop_m <= count.start_m:
                raise InputError(f"line {line}: the stretch stops before it starts")
    return counts


def beside_hand_counts(log: DriveLog, counts: Sequence[HandCount]) -> list[dict[str, Any]]:
    """For the stretches that the camera saw whole. `calibrate` reads these as they are."""
    records, found = [], log.found.stretches
    last = max((index for _, index in found), default=0)
    for start, stop, flowers, row in counts:
        part = FinishedMap()
        indices = range(math.floor(start / STRETCH_M), min(math.ceil(stop / STRETCH_M), last) + 1)
        part.stretches = {key: found[key] for n in indices if (key := (int(row), n)) in found}
        if part.seen_m(start, stop) > stop - start - 1e-6:
            camera = round(part.flowers(start, stop), 1)
            places = {"row": int(row), "start": start, "length_m": round(stop - start, 3)}
            records.append({**places, "camera": camera, "hand": round(flowers)})
    return records


def hand_count_figures(records: list[dict[str, Any]]) -> dict[str, Any]:
    """The error is what is left once one visibility factor is allowed for."""
    camera, hand = (sum(record[name] for record in records) for name in ("camera", "hand"))
    if not (camera and hand):
        return {"stretches": len(records)}
    error = sum(abs(record["camera"] * hand / camera - record["hand"]) for record in records) / hand
    return {
        "stretches": len(records),
        "visibility": round(camera / hand, 3),
        "count_error": round(error, 3),
    }


def truth_table(log: DriveLog, truth: Sequence[HandCount]) -> str:
    """True and counted flowers, and the mean rpm, for a terminal."""
    lines, first = [f"{'row (m)':>11}{'true':>7}{'counted':>9}{'mean rpm':>10}"], truth[0].start_m
    true, counted = (
        sum(count.flowers for count in truth),
        log.found.flowers(first, truth[-1].stop_m),
    )
    for start, stop, flowers, row in truth:
        indices = range(round(start / STRETCH_M), round(stop / STRETCH_M))
        rpm = float(np.nan_to_num([log.rpm[int(row), index] for index in indices]).mean())
        here = log.found.flowers(start, stop)
        place, bar = f"{start - first:g}-{stop - first:g}", "#" * round(rpm / 10)
        lines.append(f"{place:>11}{flowers:7.0f}{here:9.0f}{rpm:10.0f}  {bar}".rstrip())
    lines.append(f"{'total':>11}{true:7.0f}{counted:9.0f}")
    lines.append(
        f"The camera counted {counted / max(true, 1):.0%} of the true flowers, "
        "which include the hidden ones."
    )
    return "\n".join(lines)
