"""`pear-blossom detect`."""

import json
import logging
import os
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from ..canopy.annotation import annotate
from ..canopy.branches import UNASSIGNED, Branches, find_branches
from ..canopy.clusters import count_clusters
from ..datasets.prelabels import Prelabels
from ..detection.boxes import CLASSES
from ..detection.detector import Sighting
from ..detection.photos import ANNOTATED_ENDING, find_photos, read_photo, write_photo
from ..errors import InputError, naming
from ..files import write_whole
from .loading import load_detector
from .main import fail

_LOWEST_SCORE = 0.001


def run(options: Namespace) -> int:
    """A bad photo is reported and the rest are counted; the exit status is then 1."""
    photos = find_photos(options.photos)
    if options.coco and options.coco.exists() and not _holds_detections(options.coco):
        raise InputError(
            f"{options.coco} exists and is not a list of detections; name another file"
        )
    detector, *_ = load_detector(options)
    prelabels = options.labels and Prelabels(options.labels)
    min_score = detector.threshold if options.min_score is None else options.min_score
    records, totals, done = [], np.zeros(len(CLASSES), int), 0
    names = _short_names(photos)
    for photo, name, picture_name in zip(photos, names, _picture_names(names), strict=True):
        try:
            pixels = read_photo(photo)
            with naming(photo):
                sighting = detector.detect(pixels, max(min_score, _LOWEST_SCORE))
                size = pixels.shape[1], pixels.shape[0]
                if prelabels and not prelabels.add(photo, name, size, sighting.flowers):
                    logging.warning("%s: kept the labels that it has already", photo)
        except InputError as error:
            fail(str(error))
            continue
        branches = find_branches(sighting)
        _print_counts(photo, sighting, branches)
        totals, done = totals + branches.counts.sum(0), done + 1
        if options.coco:
            records += _records(photo, sighting, branches, min_score)
        if options.out:
            write_photo(options.out / picture_name, annotate(pixels, sighting, branches))
    if done > 1:
        print(f"total of {done} photos: {_words(totals)}")
    if options.coco and done:
        write_whole(options.coco, json.dumps(records).encode())
    if prelabels and done:
        prelabels.pack()
    return int(done < len(photos))


def _holds_detections(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(1) in (b"[", b"")


def _short_names(photos: list[Path]) -> list[Path]:
    """Keeps the photos' folders below the one that they share, so that no two names clash."""
    paths = [Path(os.path.normpath(photo.absolute())) for photo in photos]
    shared = os.path.commonpath([path.parent for path in paths])
    return [path.relative_to(shared) for path in paths]


def _picture_names(names: list[Path]) -> list[str]:
    stems = [name.parent / name.stem for name in names]
    uses = Counter(stems)
    return [
        f"{name if uses[stem] > 1 else stem}{ANNOTATED_ENDING}"
        for name, stem in zip(names, stems, strict=True)
    ]


def _some(count: int, name: str) -> str:
    return f"{count} {name}{'s' * int(count != 1)}"


def _words(counts: np.ndarray) -> str:
    return ", ".join(map(_some, counts, CLASSES))


def _print_counts(photo: Path, sighting: Sighting, branches: Branches) -> None:
    print(f"{photo}: {_words(branches.counts.sum(0))}")
    names = [f"branch {number}" for number in range(len(branches.lines))] + ["unassigned"]
    rows = zip(names, branches.counts, count_clusters(sighting, branches), strict=True)
    for name, counts, clusters in rows:
        if clusters:
            print(f"  {name}: {_words(counts)}, in {_some(clusters, 'cluster')}")


def _records(
    photo: Path, sighting: Sighting, branches: Branches, min_score: float
) -> list[dict[str, Any]]:
    found = sighting.detections
    boxes = np.hstack([found.boxes[:, :2], found.sizes]).round(2)
    return [
        {
            "file_name": str(photo),
            "category_id": int(found.classes[index]) + 1,
            "bbox": boxes[index].tolist(),
            "score": round(float(found.scores[index]), 5),
            "counted": bool(sighting.counted[index]),
            "branch": None if branches.owners[index] == UNASSIGNED else int(branches.owners[index]),
        }
        for index in np.flatnonzero(found.scores >= min_score)
    ]
