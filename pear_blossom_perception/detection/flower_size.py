"""How wide the blossoms in a photo are, found from the photo alone."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from .boxes import blossom_widths
from .detector import Detector, largest_scale

# A network finds flowers from about 0.6 to 2.5 times its own size, so these cover 13 to 600 px.
_TRIED_PX = (240, 120, 60, 30, 17)
_WELL_FOUND = (0.6, 2.5)
_MIN_SCORE = 0.15
_SURE_ONES_WIDER = 1.1  # than the median flower
_SPREAD = 0.35  # of the logarithms of the widths in one photo


def _evidence(detector: Detector, photo: Array, blossom_px: float) -> tuple[Array, Array]:
    """Blossom widths that `detector` finds at each scale, and their scores."""
    widths, scores = [np.empty(0)], [np.empty(0)]
    for tried in _TRIED_PX:
        scale = min(blossom_px / tried, largest_scale(photo, detector.max_pixels))
        if min(photo.shape[:2]) * scale >= blossom_px / 2:
            found = replace(detector, scale=scale, threshold=_MIN_SCORE).detect(photo).detections
            width = blossom_widths(found.boxes, found.classes)
            relative = width * scale / blossom_px
            fits = (relative > _WELL_FOUND[0]) & (relative < _WELL_FOUND[1])
            widths.append(width[fits])
            scores.append(found.scores[fits])
    return np.concatenate(widths), np.concatenate(scores)


def blossom_width(detector: Detector, photo: Array, blossom_px: float) -> float:
    """`blossom_px` is the network's own size. With no flowers, the detector's scale stands.

    False finds are many and weak in fine views, and few and large in coarse ones. So a flower's
    vote grows with its score, and a little with its width.
    """
    widths, scores = _evidence(detector, photo, blossom_px)
    if not len(widths):
        return blossom_px / detector.scale
    votes = scores**1.5 * widths**0.25
    choices = np.arange(np.log(10), np.log(700), 0.05)
    support = np.exp(-0.5 * ((choices[:, None] - np.log(widths)) / _SPREAD) ** 2) @ votes
    return float(np.exp(choices[support.argmax()])) / _SURE_ONES_WIDER
