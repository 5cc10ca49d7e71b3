"""Points near other points, by a sweep along the first axis.

A frame has too few points for a k-d tree to repay its building.
"""

import numpy as np

from ..arrays import Array
from ..compiled import compiled


class Nearby:
    def __init__(self, points: Array) -> None:
        self._order = np.argsort(points[:, 0])
        self._points = np.asarray(points, float).take(self._order, 0)

    def nearest(self, places: Array, reach: float) -> tuple[Array, Array]:
        """For each place, the nearest point within `reach`: its gap and index, or inf and -1."""
        return _search(self._points, self._order, np.asarray(places, float), reach)[:2]

    def count(self, places: Array, reach: float) -> Array:
        return _search(self._points, self._order, np.asarray(places, float), reach)[2]


@compiled("Tuple((f8[::1], i8[::1], i8[::1]))(f8[:, ::1], i8[::1], f8[:, :], f8)")
def _search(points: Array, order: Array, places: Array, reach: float) -> tuple[Array, Array, Array]:
    gaps, nearest = np.full(len(places), np.inf), np.full(len(places), -1)
    counts, deep = np.full(len(places), 0), points.shape[1] > 2
    for place in range(len(places)):
        x, y, z = places[place, 0], places[place, 1], places[place, 2] if deep else 0.0
        point, past = 0, len(points)
        while point < past:
            middle = (point + past) // 2
            if points[middle, 0] < x - reach:
                point = middle + 1
            else:
                past = middle
        least = np.inf
        while point < len(points) and points[point, 0] < x + reach:
            up = points[point, 1] - y
            if abs(up) < reach:
                square = (points[point, 0] - x) ** 2 + up**2
                square += (points[point, 2] - z) ** 2 if deep else 0.0
                if square < reach**2:
                    counts[place] += 1
                    if square < least:
                        least, nearest[place] = square, order[point]
            point += 1
        gaps[place] = least**0.5
    return gaps, nearest, counts
