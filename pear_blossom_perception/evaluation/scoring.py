"""Runs a detector over labelled photos, to score it or to choose its thresholds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..detection.detector import Detector
from .labels import LabelledPhoto
from .metrics import Matching

_MIN_SCORE = 0.02
_SIGMAS = (0.1, 0.2, 0.35, 0.5)
_THRESHOLDS = np.arange(10, 76) / 100
_SMOOTHING = 7
_MAP_ALLOWANCE = 0.005


def match(detector: Detector, photos: Sequence[LabelledPhoto]) -> Matching:
    found = [detector.detect(photo.read(), _MIN_SCORE).detections for photo in photos]
    return Matching([photo.labels for photo in photos], found)


def tune(detector: Detector, photos: Sequence[LabelledPhoto]) -> Detector:
    """The detector with the Soft-NMS sigma and the counting threshold that count best.

    A few photos give a ragged curve, so each threshold is judged together with its neighbours.
    Misses and false boxes cancel in a count, so a sigma that costs mAP50 is not considered.
    """
    matchings = {sigma: match(replace(detector, sigma=sigma), photos) for sigma in _SIGMAS}
    best = max(matching.mean_ap for matching in matchings.values())
    choices = []
    for sigma, matching in matchings.items():
        if matching.mean_ap < best - _MAP_ALLOWANCE:
            continue
        errors = [matching.count_error(threshold) for threshold in _THRESHOLDS]
        smooth = np.convolve(errors, np.ones(_SMOOTHING), "valid")
        choices.append((smooth.min(), sigma, _THRESHOLDS[smooth.argmin() + _SMOOTHING // 2]))
    _, sigma, threshold = min(choices)
    return replace(detector, sigma=sigma, threshold=float(threshold))
