"""Chooses Soft-NMS's sigma and the counting thresholds on labelled photos."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..datasets.labels import LabelledPhoto
from ..detection.boxes import Detections
from ..detection.detector import Detector
from ..detection.photo_detector import PhotoDetector
from .metrics import Matching
from .scoring import MIN_SCORE, Scoring

_SIGMAS = (0.1, 0.2, 0.35, 0.5)
_THRESHOLDS = np.arange(10, 76) / 100
_SMOOTHING = 7
_MAP_ALLOWANCE, _COUNT_ALLOWANCE, _TIE = 0.005, 0.025, 0.01


def tune(detector: Detector, photos: Sequence[LabelledPhoto], blossom_px: float) -> Detector:
    """The detector with the sigma, unless it has none, and the threshold that count best.

    Misses and false boxes cancel in a count, so a sigma that costs mAP50 is not considered.
    Of those that tie, the largest keeps most of the flowers that overlap.
    """
    found: dict[float | None, list[Detections]] = {
        sigma: [] for sigma in (_SIGMAS if detector.sigma else [None])
    }
    for photo in photos:
        pixels, scale = photo.read(), photo.labels.working_scale(detector.scale, blossom_px)
        output = replace(detector, scale=scale).maps_of(pixels)
        for sigma, detections in found.items():
            trial = replace(detector, scale=scale, sigma=sigma)
            detections.append(trial.decode(output, pixels.shape[:2], MIN_SCORE).detections)
    labels = [photo.labels for photo in photos]
    matchings = {sigma: Matching(labels, detections) for sigma, detections in found.items()}
    best = max(matching.mean_ap for matching in matchings.values())
    choices = {
        sigma: _best_threshold(matching)
        for sigma, matching in matchings.items()
        if matching.mean_ap >= best - _MAP_ALLOWANCE
    }
    least = min(error for error, _ in choices.values())
    sigma = [sigma for sigma, (error, _) in choices.items() if error <= least + _TIE][-1]
    return replace(detector, sigma=sigma, threshold=choices[sigma][1])


def photo_threshold(detector: PhotoDetector, photos: Sequence[LabelledPhoto]) -> float:
    """The lowest that counts about as well as the best, as unfamiliar flowers score lower."""
    return _best_threshold(Scoring(detector, photos).matching, _COUNT_ALLOWANCE)[1]


def _best_threshold(matching: Matching, allowance: float = 0.0) -> tuple[float, float]:
    """The error and threshold. A few photos give a ragged curve, so neighbours are judged too."""
    errors = [matching.count_error(threshold) for threshold in _THRESHOLDS]
    smooth = np.convolve(errors, np.ones(_SMOOTHING) / _SMOOTHING, "valid")
    first = np.argmax(smooth <= smooth.min() + allowance)
    return float(smooth[first]), float(_THRESHOLDS[first + _SMOOTHING // 2])
