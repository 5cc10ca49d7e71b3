"""Centre lines of trunks and limbs, from the network's wood map."""

import cv2
import numpy as np
from scipy.spatial import KDTree
from skimage.morphology import skeletonize

from ..arrays import Array
from .trunks import find_trunks, split_at_trunks

# Lengths are in cells of the wood map. A blossom is five or six cells wide.
_WOOD_PROBABILITY = 0.18
_OVER_SURROUNDINGS = 0.3  # this share of the mean nearby is added, which parts close limbs
_TRUNK_WIDTH = 6
_SHORTEST_PIECE = 3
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
    wood = cv2.GaussianBlur(wood, (3, 3), 0)
    trunks = find_trunks(wood)
    mask = (wood > _WOOD_PROBABILITY + _OVER_SURROUNDINGS * cv2.blur(wood, (7, 7))).astype(np.uint8)
    cv2.polylines(
        mask, [line.round().astype(np.int32) for line in trunks], False, (0,), _TRUNK_WIDTH
    )
    pieces = _pieces(mask > 0)
    limbs = split_at_trunks(_chains(pieces, _partners(pieces)), trunks, wood)
    lines = trunks + [line for line in limbs if len(line) >= _SHORTEST_LINE]
    return sorted((line + 0.5 for line in lines), key=len, reverse=True)


def _pieces(mask: Array) -> list[Array]:
    skeleton = skeletonize(mask).astype(np.uint8)
    around = cv2.boxFilter(skeleton, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
    skeleton[around > 3] = 0
    pieces = []
    for contour in cv2.findContours(skeleton, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        if len(contour) >= 2 * (_SHORTEST_PIECE - 1):
            # The outline of a thin line runs out and back, and turns round at each end.
            points = contour[:, 0]
            twice = np.vstack([points, points])
            end = int((twice[2 : len(points) + 2] == points).all(1).argmax()) + 1
            pieces.append(twice[end : end + len(points) // 2 + 1].astype(float))
    return pieces


def _partners(pieces: list[Array]) -> dict[int, int]:
    """Which end each end is joined to. Piece i starts at end 2i and stops at end 2i + 1."""
    if not pieces:
        return {}
    runs = [run[:_HEADING_OVER] for piece in pieces for run in (piece, piece[::-1])]
    ends = np.array([run[0] for run in runs])
    headings = _unit(ends - np.array([run[-1] for run in runs]))
    a, b = KDTree(ends).query_pairs(_WIDEST_GAP, output_type="ndarray").T
    gaps = ends[b] - ends[a]
    widths, across = np.hypot(*gaps.T), _unit(gaps)
    bend = 1 + (headings[a] * headings[b]).sum(1)
    # Over a short gap its direction is mostly the noise of the grid.
    aside = (2 - ((headings[a] - headings[b]) * across).sum(1)) * np.minimum(widths / 6, 1)
    costs = 0.8 * bend + 1.5 * aside + 0.6 * widths / _WIDEST_GAP
    order = np.argsort(costs)[: np.count_nonzero(costs < _WORST_JOIN)]

    partners: dict[int, int] = {}
    far_end = [end ^ 1 for end in range(len(ends))]
    for first, second in zip(a[order].tolist(), b[order].tolist(), strict=True):
        if first not in partners and second not in partners and far_end[first] != second:
            partners[first], partners[second] = second, first
            one, other = far_end[first], far_end[second]
            far_end[one], far_end[other] = other, one
    return partners


def _chains(pieces: list[Array], partners: dict[int, int]) -> list[Array]:
    lines, finished = [], set()
    for start in range(2 * len(pieces)):
        if start in partners or start in finished:
            continue
        parts: list[Array] = []
        end: int | None = start
        while end is not None:
            piece = pieces[end // 2][:: -1 if end % 2 else 1]
            if parts:
                last, steps = parts[-1][-1], int(np.abs(piece[0] - parts[-1][-1]).max())
                parts.append(last + np.arange(1, steps)[:, None] * (piece[0] - last) / steps)
            parts.append(piece)
            finished.add(end ^ 1)
            end = partners.get(end ^ 1)
        lines.append(np.vstack(parts))
    return lines


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.hypot(*vectors.T), 1e-9)[:, None]
