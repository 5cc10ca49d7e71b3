"""Whether a frame is good enough to count flowers in."""

import cv2
import numpy as np

from ..arrays import Array

_LINES = 32  # rows, and columns, that are looked at
_DARK, _WASHED_OUT, _FEATURELESS, _COLOURLESS = 50, 150, 12, 3  # grey levels
_SHARP_ENOUGH = 0.28  # a smear as wide as a bud gives this


def picture_fault(frame: Array, blossom_px: float) -> str | None:
    """`blossom_px` is how wide a blossom at the trunks is."""
    height, width = frame.shape[:2]
    samples = [
        cv2.resize(frame, size, interpolation=cv2.INTER_NEAREST)
        for size in ((width, _LINES), (_LINES, height))
    ]
    rows, columns = (cv2.cvtColor(sample, cv2.COLOR_BGR2GRAY) for sample in samples)
    columns = cv2.transpose(columns)
    darkest, brightest = _levels(rows, 0.03, 0.99)
    if brightest < _DARK:
        return "the picture is too dark, or the lens is covered"
    if darkest > _WASHED_OUT:
        return "glare washes the picture out"
    fine = max(round(blossom_px / 12), 1)
    if min(height, width) <= 8 * fine:
        return "the picture is too small"
    edges = [[_strong_edge(lines, span) for span in (fine, 8 * fine)] for lines in (rows, columns)]
    if max(wide for _, wide in edges) < _FEATURELESS:
        return "the picture shows nothing: the lens may be covered"
    if cv2.norm(samples[0], cv2.cvtColor(rows, cv2.COLOR_GRAY2BGR), cv2.NORM_INF) <= _COLOURLESS:
        return "the picture is grey, and flowers are found by their colour too"
    # A sharp edge rises as much over a short span as over a long one.
    if any(short < _SHARP_ENOUGH * wide for short, wide in edges):
        return "the picture is blurred"
    return None


def _strong_edge(lines: Array, span: int) -> int:
    return _levels(cv2.absdiff(lines[:, span:], lines[:, :-span]), 0.998)[0]


def _levels(grey: Array, *shares: float) -> list[int]:
    below = cv2.calcHist([grey], [0], None, [256], [0, 256]).cumsum()
    return np.searchsorted(below, np.multiply(shares, grey.size)).tolist()
