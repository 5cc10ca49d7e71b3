"""Trunks, and where they divide limbs. Lengths are in cells of the wood map."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial import KDTree

from ..arrays import Array

_BAND = 4  # rows that a trunk climbs in one step
_LEANS = np.arange(-2, 3)  # and the columns that it may move by
_LEAN_COSTS = 0.06 * _LEANS[:, None].astype(np.float32) ** 2
_BARE = 0.1  # a path loses where the wood's probability is under this
_SHORTEST, _LEAST_WOOD = 70, 40
_TOUCHING, _ROOTED = 3, 7
_LONGEST_BRIDGE = 50


def find_trunks(wood: Array) -> list[Array]:
    """The near-upright paths with most wood on them, which cross any gap that leaves make."""
    rows, width = len(wood) // _BAND, wood.shape[1]
    gains = wood[::-1][: rows * _BAND].reshape(rows, _BAND, width).sum(1) / _BAND - _BARE
    # From the ground up, the best sum of any path that ends in each place.
    padded = np.zeros((rows + 1, width + len(_LEANS) - 1), np.float32)
    below, totals = sliding_window_view(padded, width, 1)[:-1], padded[1:, 2:-2]
    for row in range(rows):
        totals[row] = np.maximum((below[row] - _LEAN_COSTS).max(0) + gains[row], 0)
    if not (totals * _BAND > _LEAST_WOOD).any():
        return []
    leans = _LEANS[(below - _LEAN_COSTS).argmax(1)]
    highest = cv2.dilate(totals, np.ones((9, 9), np.uint8))
    tops = np.argwhere((totals == highest) & (totals * _BAND > _LEAST_WOOD))

    taken, trunks = np.zeros(totals.shape, np.uint8), []
    for row, column in tops[np.argsort(-totals[tuple(tops.T)], kind="stable")].tolist():
        path, own = [], totals[row, column]
        while row >= 0 and totals[row, column] > 0 and not taken[row, column]:
            path.append((column, row))
            row, column = row - 1, min(max(column + leans[row, column], 0), width - 1)
        own -= totals[row, column] if row >= 0 else 0
        if len(path) * _BAND > _SHORTEST and own * _BAND > _LEAST_WOOD:
            points = np.array(path[::-1], np.int32)
            cv2.polylines(taken, [points], False, (1,), 5)
            heights = np.arange(points[0, 1] * _BAND, (points[-1, 1] + 1) * _BAND)
            columns = np.interp(heights, points[:, 1] * _BAND + (_BAND - 1) / 2, points[:, 0])
            trunks.append(np.column_stack([columns, len(wood) - 1 - heights]))
    return trunks


def split_at_trunks(limbs: list[Array], trunks: list[Array], wood: Array) -> list[Array]:
    """A limb grows from one trunk: it does not pass through its own, or run on to the next."""
    if not trunks or not limbs:
        return limbs
    gaps = KDTree(np.vstack(trunks)).query(np.vstack(limbs), distance_upper_bound=_ROOTED)[0]
    ends = np.cumsum([len(limb) for limb in limbs])[:-1]
    return [
        part
        for limb, gap in zip(limbs, np.split(gaps, ends), strict=True)
        for part in np.split(limb, _cuts(limb, gap, wood))
    ]


def _cuts(limb: Array, gaps: Array, wood: Array) -> list[int]:
    """`gaps` has each point's distance from a trunk."""
    near, last = np.flatnonzero(np.isfinite(gaps)), len(limb) - 1
    if not len(near):
        return []
    meets = []
    for run in np.split(near, np.flatnonzero(np.diff(near) > 1) + 1):
        if run[0] == 0 or run[-1] == last:
            meets.append(0 if run[0] == 0 else last)
        elif gaps[run].min() < _TOUCHING:
            meets.append(int(run[gaps[run].argmin()]))
    cuts = []
    for start, stop in pairwise(meets):
        if (quarter := (stop - start) // 4) > _LONGEST_BRIDGE // 4:
            # Two limbs meet tip to tip where the wood is faintest, or else highest.
            x, y = limb[start + quarter : stop - quarter].astype(int).T
            cuts.append(start + quarter + int((wood[y, x] + 0.01 * y).argmin()))
    if cuts or not {0, last} & {*meets}:
        cuts += [at for at in meets if 0 < at < last]
    return sorted(cuts)
