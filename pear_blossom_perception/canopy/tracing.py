"""Centre lines of trunks and limbs, from the network's wood map."""

import math
from itertools import pairwise

import cv2
import numpy as np

from ..arrays import Array
from ..compiled import compiled
from .skeleton import pieces_of
from .trunks import find_trunks, split_at_trunks

# Lengths are in cells of the wood map. A blossom is five or six cells wide.
_WOOD_PROBABILITY = 0.18
_OVER_SURROUNDINGS = 0.3  # this share of the mean nearby is added, which parts close limbs
_TRUNK_WIDTH = 6
_SHORTEST_LINE = 8
_HEADING_OVER = 22
_WIDEST_GAP = 22
_WORST_JOIN = 1.0


def trace(wood: Array) -> list[Array]:
    """Lines of (x, y) cell centres, longest first.

    Trunks come first. The other wood is thinned and cut at every junction. Pieces that point at
    each other are then joined, which carries a line through crossings and behind leaves, and
    leaves a side limb as its own.
    """
    wood = cv2.GaussianBlur(np.asarray(wood, np.float32), (3, 3), 0)
    trunks = find_trunks(wood)
    over = cv2.scaleAdd(cv2.blur(wood, (7, 7)), -_OVER_SURROUNDINGS, wood) > _WOOD_PROBABILITY
    mask = over.view(np.uint8)
    cv2.polylines(
        mask, [line.round().astype(np.int32) for line in trunks], False, (0,), _TRUNK_WIDTH
    )
    pieces = pieces_of(mask)
    points, starts = _chains(*pieces, _partners(*pieces))
    cuts, centres = split_at_trunks(points, starts, trunks, wood).tolist(), points + 0.5
    limbs = [centres[a:b] for a, b in pairwise(cuts) if b - a >= _SHORTEST_LINE]
    return sorted([line + 0.5 for line in trunks] + limbs, key=len, reverse=True)


def _partners(points: Array, starts: Array) -> Array:
    """Which end each end is joined to, or -1. Piece i starts at end 2i and stops at end 2i + 1."""
    first, last = starts[:-1], starts[1:] - 1
    back = np.minimum(last - first, _HEADING_OVER - 1)
    ends = points[np.column_stack([first, last]).ravel()]
    headings = ends - points[np.column_stack([first + back, last - back]).ravel()]
    headings /= np.hypot(*headings.T)[:, None]
    joins = _joins(ends, headings, np.argsort(ends[:, 0]))

    partners = [-1] * len(ends)
    far_end = [end ^ 1 for end in range(len(ends))]
    for _, a, b in sorted(joins):
        if partners[a] == partners[b] == -1 and far_end[a] != b:
            partners[a], partners[b] = b, a
            one, other = far_end[a], far_end[b]
            far_end[one], far_end[other] = other, one
    return np.array(partners, np.int64)


@compiled("(f8[:, :], f8[:, :], i8[::1])")
def _joins(ends: Array, headings: Array, from_left: Array) -> list[tuple[float, int, int]]:
    """The cost of each join that is good enough, and its two ends."""
    joins = []
    for rank, a in enumerate(from_left):
        for b in from_left[rank + 1 :]:
            x, y = ends[b, 0] - ends[a, 0], ends[b, 1] - ends[a, 1]
            if x > _WIDEST_GAP:
                break
            gap = math.sqrt(x * x + y * y)
            if gap <= _WIDEST_GAP:
                bend = 1 + headings[a, 0] * headings[b, 0] + headings[a, 1] * headings[b, 1]
                ahead = (headings[a, 0] - headings[b, 0]) * x + (
                    headings[a, 1] - headings[b, 1]
                ) * y
                # Over a short gap its direction is mostly the noise of the grid.
                aside = (2 - ahead / gap) * min(gap / 6, 1)
                cost = 0.8 * bend + 1.5 * aside + 0.6 * gap / _WIDEST_GAP
                if cost < _WORST_JOIN:
                    joins.append((cost, a, b))
    return joins


@compiled("Tuple((f8[:, ::1], i8[::1]))(f8[:, :], i8[::1], i8[::1])")
def _chains(points: Array, starts: Array, partners: Array) -> tuple[Array, Array]:
    """The joined pieces, with their gaps filled, in the form that `pieces_of` gives."""
    chained = np.empty((len(points) + len(starts) * _WIDEST_GAP, 2))
    bounds, finished = np.full(len(starts), 0), np.full(len(partners), 0)
    lines = total = 0
    for end in range(len(partners)):
        if partners[end] >= 0 or finished[end]:
            continue
        while end >= 0:
            first, last = starts[end // 2], starts[end // 2 + 1] - 1
            for step in range(last - first + 1):
                point = last - step if end % 2 else first + step
                x, y = points[point, 0], points[point, 1]
                while total > bounds[lines]:
                    right, down = x - chained[total - 1, 0], y - chained[total - 1, 1]
                    way = max(abs(right), abs(down))
                    if way < 1.5:
                        break
                    chained[total, 0] = chained[total - 1, 0] + right / way
                    chained[total, 1] = chained[total - 1, 1] + down / way
                    total += 1
                chained[total, 0], chained[total, 1], total = x, y, total + 1
            finished[end ^ 1], end = 1, partners[end ^ 1]
        lines += 1
        bounds[lines] = total
    return chained[:total], bounds[: lines + 1]
