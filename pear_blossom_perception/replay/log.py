"""What happened on a drive, by row and by distance along it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array
from ..canopy.load import FinishedMap, RowLoad, Stretch
from ..canopy.odometer import Fix
from ..canopy.row_map import STRETCH_M
from ..thinning.controller import Command, State
from ..thinning.settings import ControllerSettings

Key = tuple[int, int]  # a row, and a stretch's index in it
_SAMPLES, _SAMPLE_PX = 6, 800
_NEAR_STRETCHES = 8


class Means:
    """The mean of the values that were added for each stretch."""

    def __init__(self) -> None:
        self._sums: dict[Key, tuple[float, int]] = {}

    def __bool__(self) -> bool:
        return bool(self._sums)

    def add(self, key: Key, value: float) -> None:
        total, count = self._sums.get(key, (0.0, 0))
        self._sums[key] = total + value, count + 1

    def __getitem__(self, key: Key) -> float:
        """NaN if there were none, here or next to it: at speed, a tick may skip a stretch."""
        row, index = key
        total, count = self._sums.get(key) or self._sums.get((row, index - 1)) or (math.nan, 1)
        return total / count


class Span(NamedTuple):
    row: int
    start_m: float
    stop_m: float
    reason: str


@dataclass
class DriveLog:
    """Commands are logged under the stretch that the spindle was at, not the camera."""

    settings: ControllerSettings
    row_names: Sequence[str] = ()
    found: FinishedMap = field(default_factory=FinishedMap)
    band_edges_m: dict[int, Array] = field(default_factory=dict)
    rpm: Means = field(default_factory=Means)
    recommended_rpm: Means = field(default_factory=Means)
    robots_rpm: Means = field(default_factory=Means)
    faults: list[Span] = field(default_factory=list)
    samples: list[tuple[str, bytes]] = field(default_factory=list)
    _warnings: dict[Key, str] = field(default_factory=dict)
    _state: State = State.DISARMED
    _offered: int = 0
    _sample_every: int = 1

    def expect(self, frames: int) -> None:
        """Spares drawing the samples that a longer drive would drop."""
        self._sample_every = max(math.ceil(frames / _SAMPLES), 1)

    def add_load(self, load: RowLoad) -> None:
        self.found.add(load)
        self.band_edges_m[load.row] = load.band_edges_m

    def add_warning(self, fix: Fix, warning: str) -> None:
        self._warnings[fix.row, math.floor(fix.distance_m / STRETCH_M)] = warning.partition(", so")[
            0
        ]

    def add_command(self, fix: Fix, command: Command) -> None:
        self.rpm.add(self.at_the_spindle(fix), command.rpm)
        self.recommended_rpm.add(self.at_the_spindle(fix), command.recommended_rpm)
        if command.state == State.FAULT != self._state:
            place = fix.distance_m - self.settings.camera_lead_m
            self.faults.append(Span(fix.row, place, place, command.reason.partition("; arm")[0]))
        self._state = command.state

    def name_of(self, row: int) -> str:
        return self.row_names[row - 1] if row <= len(self.row_names) else str(row)

    def at_the_spindle(self, fix: Fix) -> Key:
        return fix.row, math.floor((fix.distance_m - self.settings.camera_lead_m) / STRETCH_M)

    def wants_a_sample(self) -> bool:
        """Ask once a frame. The samples stay few and evenly spread, however long the drive."""
        self._offered += 1
        return (self._offered - 1) % self._sample_every == 0

    def add_sample(self, caption: str, picture: Array) -> None:
        shrink = min(_SAMPLE_PX / max(picture.shape), 1)
        small = cv2.resize(picture, None, None, shrink, shrink, cv2.INTER_AREA)
        self.samples.append(
            (caption, cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes())
        )
        if len(self.samples) > _SAMPLES:
            self.samples, self._sample_every = self.samples[::2], 2 * self._sample_every

    def rows(self) -> dict[int, dict[int, Stretch | None]]:
        """Each row's stretches in order. One that was not seen, or never reported, is None."""
        indices = defaultdict(list)
        for row, index in self.found.stretches:
            indices[row].append(index)
        seen = {key: stretch for key, stretch in self.found.stretches.items() if stretch.seen}
        return {
            row: {index: seen.get((row, index)) for index in range(min(own), max(own) + 1)}
            for row, own in sorted(indices.items())
        }

    def unseen(self) -> list[Span]:
        spans = []
        for row, stretches in self.rows().items():
            for is_unseen, run in groupby(stretches.items(), lambda item: item[1] is None):
                first, *_, last = 2 * [index for index, _ in run]
                near = range(first - _NEAR_STRETCHES, last + _NEAR_STRETCHES)
                if is_unseen:
                    reasons = {self._warnings[row, n] for n in near if (row, n) in self._warnings}
                    reason = "; ".join(sorted(reasons)) or "too few frames showed it"
                    spans.append(Span(row, first * STRETCH_M, (last + 1) * STRETCH_M, reason))
        return spans

    @property
    def totals(self) -> Array:
        """Blossoms and buds."""
        return sum((stretch.counts.sum(0) for stretch in self.found.seen), np.zeros(2))
