"""Trunks, and where they divide limbs. Lengths are in cells of the wood map."""

import cv2
import numpy as np

from ..arrays import Array
from ..compiled import compiled
from .nearby import Nearby

_BAND = 4  # rows that a trunk climbs in one step
_LEAN, _LEAN_COST = 2, 0.06  # the columns that it may move by, and the cost of their square
_BARE = 0.1  # a path loses where the wood's probability is under this
_SHORTEST, _LEAST_WOOD = 70, 40
_TOUCHING, _ROOTED = 3, 7
_LONGEST_BRIDGE = 50


def find_trunks(wood: Array) -> list[Array]:
    """The near-upright paths with most wood on them, which cross any gap that leaves make."""
    rows, width = len(wood) // _BAND, wood.shape[1]
    if rows * _BAND <= _SHORTEST:
        return []
    bands = cv2.resize(wood[-rows * _BAND :], (width, rows), interpolation=cv2.INTER_AREA)
    totals, leans = _climbed(bands[::-1] - np.float32(_BARE))
    highest = cv2.dilate(totals, np.ones((9, 9), np.uint8))
    tops = np.flatnonzero((totals == highest) & (totals > _LEAST_WOOD / _BAND))

    taken, trunks = np.zeros(totals.shape, np.uint8), []
    for top in tops[np.argsort(-totals.ravel()[tops], kind="stable")].tolist():
        points, own = _descended(totals, leans, taken, *divmod(top, width))
        if len(points) * _BAND > _SHORTEST and own * _BAND > _LEAST_WOOD:
            cv2.polylines(taken, [points], False, (1,), 5)
            heights = np.arange(points[0, 1] * _BAND, (points[-1, 1] + 1) * _BAND)
            columns = np.interp(heights, points[:, 1] * _BAND + (_BAND - 1) / 2, points[:, 0])
            trunks.append(np.column_stack([columns, len(wood) - 1 - heights]))
    return trunks


@compiled("Tuple((f4[:, ::1], i1[:, ::1]))(f4[:, ::1])")
def _climbed(gains: Array) -> tuple[Array, Array]:
    """From the ground up, the best sum of any path that ends in each place, and its last lean."""
    rows, width = gains.shape
    totals, leans = np.empty((rows, width), np.float32), np.empty((rows, width), np.int8)
    below = np.zeros(width + 2 * _LEAN, np.float32)
    for row in range(rows):
        for column in range(width):
            best, chosen = np.float32(-1), 0
            for lean in range(-_LEAN, _LEAN + 1):
                total = below[np.uint64(column + _LEAN + lean)] - np.float32(_LEAN_COST * lean**2)
                chosen, best = lean if total > best else chosen, max(best, total)
            totals[row, column] = max(best + gains[row, column], np.float32(0))
            leans[row, column] = chosen
        for column in range(width):
            below[column + _LEAN] = totals[row, column]
    return totals, leans


@compiled("Tuple((i4[:, ::1], f8))(f4[:, ::1], i1[:, ::1], u1[:, ::1], i8, i8)")
def _descended(
    totals: Array, leans: Array, taken: Array, row: int, column: int
) -> tuple[Array, float]:
    """The path up to a top, from its foot or from a trunk, as (column, row); and its sum."""
    path, own = np.empty((row + 1, 2), np.int32), totals[row, column]
    while row >= 0 and totals[row, column] > 0 and not taken[row, column]:
        path[row, 0], path[row, 1] = column, row
        row, column = row - 1, min(max(column + leans[row, column], 0), totals.shape[1] - 1)
    return path[row + 1 :], own - (totals[row, column] if row >= 0 else 0)


def split_at_trunks(points: Array, starts: Array, trunks: list[Array], wood: Array) -> Array:
    """`starts` divide `points` into limbs. Gives them with more, where a trunk divides a limb.

    A limb grows from one trunk: it does not pass through its own, or run on to the next.
    """
    if not trunks:
        return starts
    gaps = Nearby(np.vstack(trunks)).nearest(points, _ROOTED)[0]
    return np.flatnonzero(_cuts(points, starts, gaps, wood))


@compiled("u1[::1](f8[:, ::1], i8[::1], f8[::1], f4[:, ::1])")
def _cuts(points: Array, starts: Array, gaps: Array, wood: Array) -> Array:
    """`gaps` has each point's distance from a trunk."""
    cuts, meets = np.zeros(len(points) + 1, np.uint8), np.empty(len(points), np.int64)
    cuts[-1] = 1
    for limb in range(len(starts) - 1):
        first, last = starts[limb], starts[limb + 1] - 1
        cuts[first], count, closest = 1, 0, -1
        for point in range(first, last + 2):
            if point <= last and gaps[point] < np.inf:
                if closest < 0 or (
                    closest != first and (gaps[point] < gaps[closest] or point == last)
                ):
                    closest = point
            elif closest >= 0:
                if closest in (first, last) or gaps[closest] < _TOUCHING:
                    meets[count], count = closest, count + 1
                closest = -1
        bridged = False
        for meet in range(count - 1):
            start, stop = meets[meet], meets[meet + 1]
            quarter = (stop - start) // 4
            if quarter > _LONGEST_BRIDGE // 4:
                # Two limbs meet tip to tip where the wood is faintest, or else highest.
                least, tip = np.inf, 0
                for point in range(start + quarter, stop - quarter):
                    x, y = int(points[point, 0]), int(points[point, 1])
                    if wood[y, x] + 0.01 * y < least:
                        least, tip = wood[y, x] + 0.01 * y, point
                cuts[tip], bridged = 1, True
        if count and (bridged or (meets[0] != first and meets[count - 1] != last)):
            for point in meets[:count]:
                cuts[point] |= point != last
    return cuts
