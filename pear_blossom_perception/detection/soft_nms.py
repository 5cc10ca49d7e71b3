"""Gaussian Soft-NMS (Bodla et al., 2017), in time that grows with the number of boxes."""

import heapq
import math

import numpy as np

from ..arrays import Array
from ..compiled import compiled
from ..errors import InputError

_HARD_IOU = 0.45


def soft_nms(
    boxes: Array, scores: Array, sigma: float | None, min_score: float
) -> tuple[Array, Array]:
    """The indices of the boxes that end at or over `min_score`, best first, and their scores.

    The textbook takes the best box, multiplies every other score by exp(-IoU² / sigma), and
    repeats. Here a box is lowered only once it would be next, and only by the kept boxes in its
    own cells of a grid. The result is the same.

    With no `sigma` this is plain NMS, which drops a box that overlaps a better one by much.
    """
    final = scores.astype(np.float64)
    kept = _suppress(boxes, final, sigma, min_score)[0]
    return kept, final[kept]


def groups(boxes: Array, scores: Array) -> Array:
    """For each box, what plain NMS keeps in its place: itself, or the closest better box."""
    return _suppress(boxes, scores.astype(np.float64), None, 1e-9)[1]


def _suppress(
    boxes: Array, scores: Array, sigma: float | None, min_score: float
) -> tuple[Array, Array]:
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= min_score)]
    if not len(order):
        return order, np.arange(len(scores))
    boxes = boxes.astype(np.float64)
    if not np.isfinite(span := np.ptp(boxes)):
        raise InputError("the model gave a box that is not finite")
    # No more cells than a few for each box, however far apart they lie.
    side = max(2 * np.mean(boxes[:, 3] - boxes[:, 1]), span / (2 * len(boxes) ** 0.5), 1e-9)
    cells = ((boxes - boxes.min()) / side).astype(np.int64)
    return _settle(boxes, cells, int(cells.max()) + 1, scores, order, sigma or 0.0, min_score)


@compiled("UniTuple(i8[::1], 2)(f8[:, :], i8[:, :], i8, f8[::1], i8[::1], f8, f8)")
def _settle(
    boxes: Array,
    cells: Array,
    across: int,
    scores: Array,
    order: Array,
    sigma: float,
    min_score: float,
) -> tuple[Array, Array]:
    kept, closest = np.empty_like(order), np.arange(len(scores))
    met = np.zeros(len(scores), np.int64)  # how many of the kept boxes have had their effect
    # Each cell chains its kept boxes, the latest first. A link is a rank, and the link before.
    latest, links = np.full(across * across, 0), [(-1, 0)]
    lowered, count, fresh = [(math.inf, 0)], 0, 0
    while fresh < len(order) or len(lowered) > 1:
        if fresh < len(order) and (-scores[order[fresh]], order[fresh]) < lowered[0]:
            box, fresh = order[fresh], fresh + 1
        else:
            box = heapq.heappop(lowered)[1]
        left, top, right, bottom = boxes[box, 0], boxes[box, 1], boxes[box, 2], boxes[box, 3]
        score, most = scores[box], 0.0
        for row in range(cells[box, 1], cells[box, 3] + 1):
            for column in range(cells[box, 0], cells[box, 2] + 1):
                rank, link = links[latest[row * across + column]]
                while rank >= met[box]:
                    other = kept[rank]
                    rank, link = links[link]
                    width = min(right, boxes[other, 2]) - max(left, boxes[other, 0])
                    height = min(bottom, boxes[other, 3]) - max(top, boxes[other, 1])
                    # A pair that shares several cells counts in the first of them.
                    first_column = column == max(cells[box, 0], cells[other, 0])
                    first_row = row == max(cells[box, 1], cells[other, 1])
                    if width > 0 and height > 0 and first_column and first_row:
                        area = (boxes[other, 2] - boxes[other, 0]) * (
                            boxes[other, 3] - boxes[other, 1]
                        )
                        shared = width * height
                        iou = shared / ((right - left) * (bottom - top) + area - shared)
                        score *= math.exp(-iou * iou / sigma) if sigma else iou <= _HARD_IOU
                        if iou > most:
                            most, closest[box] = iou, other
        if score == scores[box]:
            for row in range(cells[box, 1], cells[box, 3] + 1):
                for cell in range(row * across + cells[box, 0], row * across + cells[box, 2] + 1):
                    links.append((count, latest[cell]))
                    latest[cell] = len(links) - 1
            kept[count], closest[box], count = box, box, count + 1
        elif score >= min_score:
            heapq.heappush(lowered, (-score, box))
        scores[box], met[box] = score, count
    return kept[:count], closest
