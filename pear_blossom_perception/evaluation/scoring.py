"""Runs a detector over labelled photos, and scores it."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from ..canopy.branches import find_branches
from ..datasets.labels import LabelledPhoto
from ..detection import maps
from ..detection.detector import Detector
from ..detection.photo_detector import PhotoDetector
from ..errors import naming
from .metrics import Matching

MIN_SCORE = 0.02


class Scoring:
    """`scales` has the scale that each photo was looked at, and `seconds` the time that took."""

    def __init__(self, detector: Detector | PhotoDetector, photos: Sequence[LabelledPhoto]) -> None:
        self.photos, self.threshold = photos, detector.threshold
        self._found, self._owners, self.scales, self.seconds = [], [], [], []
        for photo in tqdm(photos, "detecting", delay=5):
            pixels, started = photo.read(), time.perf_counter()
            with naming(photo.path):
                sighting = detector.detect(pixels, MIN_SCORE)
            self.seconds.append(time.perf_counter() - started)
            self._found.append(sighting.detections)
            self._owners.append(find_branches(sighting).owners)
            self.scales.append(maps.STRIDE / sighting.cell_px)
        self.matching = self._match(range(len(photos)))

    def _match(self, chosen: Sequence[int]) -> Matching:
        labels = [self.photos[index].labels for index in chosen]
        found = [self._found[index] for index in chosen]
        return Matching(labels, found, True, [self._owners[index] for index in chosen])

    def figures(self) -> dict[str, Any]:
        return self.matching.figures(self.threshold)

    def by_tag(self) -> dict[str, dict[str, Any]]:
        """For each tag and each of its values, the number of photos and their figures."""
        groups: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, photo in enumerate(self.photos):
            for tag, value in photo.tags.items():
                groups[tag][value].append(index)
        return {
            tag: {
                value: {"photos": len(chosen), **self._match(chosen).figures(self.threshold)}
                for value, chosen in sorted(values.items())
            }
            for tag, values in sorted(groups.items())
        }

    def worst(self, number: int) -> list[int]:
        """The photos with the lowest F1, counted so that a photo of few flowers weighs less."""
        shares = []
        for index in range(len(self.photos)):
            right, false, missed = map(len, self.matching.verdicts(index, self.threshold).values())
            shares.append((false + missed) / (2 * right + false + missed + 10))
        return np.argsort(shares)[::-1][:number].tolist()
