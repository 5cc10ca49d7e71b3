"""Gaussian Soft-NMS (Bodla et al., 2017), without a loop over boxes."""

import numpy as np

from ..arrays import Array, ranges

_HARD_IOU = 0.45


def soft_nms(
    boxes: Array, scores: Array, sigma: float | None, min_score: float
) -> tuple[Array, Array]:
    """The indices of the boxes that end at or over `min_score`, best first, and their scores.

    The textbook takes the best box, multiplies every other score by exp(-IoU² / sigma), and
    repeats. A box that outscores all the undecided boxes that it overlaps already has its final
    score, so each round here settles all such boxes at once, with the same result.

    With no `sigma` this is plain NMS, which drops a box that overlaps a better one by much.
    """
    final = scores.astype(np.float64)
    first, second, iou = overlaps(boxes)
    decay = np.exp(-iou * iou / sigma) if sigma else 1.0 * (iou <= _HARD_IOU)
    undecided = final >= min_score
    while len(first):
        live = np.flatnonzero(undecided[first] & undecided[second])
        first, second, decay = first[live], second[live], decay[live]
        first_wins = final[first] >= final[second]
        winner, loser = np.where(first_wins, first, second), np.where(first_wins, second, first)
        undecided = np.zeros(len(final), bool)
        undecided[loser] = True
        settled = np.flatnonzero(~undecided[winner])
        np.multiply.at(final, loser[settled], decay[settled])
        undecided &= final >= min_score
    kept = np.flatnonzero(final >= min_score)
    kept = kept[np.argsort(-final[kept], kind="stable")]
    return kept, final[kept]


def overlaps(boxes: Array) -> tuple[Array, Array, Array]:
    """Each overlapping pair, lower index first, and its IoU: a sweep along horizontal strips."""
    if len(boxes) == 0:
        return np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0)
    left, top, right, bottom = np.ascontiguousarray(boxes.T, np.float64)
    strip_height = max(2 * float(np.mean(bottom - top)), 1.0)
    top_strip = (top // strip_height).astype(np.intp)
    box, strip = ranges(top_strip, (bottom // strip_height).astype(np.intp) + 1)
    shift = strip * (right.max() - left.min() + 1)
    order = np.argsort(left[box] + shift)
    box, strip, shift = box[order], strip[order], shift[order]
    stops = np.searchsorted(left[box] + shift, right[box] + shift)
    a, b = ranges(np.arange(1, len(box) + 1), stops)
    # A pair that shares several strips counts in the one where the lower box begins.
    begins = top_strip[box] == strip
    once = np.flatnonzero(begins[a] | begins[b])
    a, b = box[a[once]], box[b[once]]
    heights = np.minimum(bottom[a], bottom[b]) - np.maximum(top[a], top[b])
    shared = heights * (np.minimum(right[a], right[b]) - left[b])
    touching = np.flatnonzero(shared > 0)
    a, b, shared = a[touching], b[touching], shared[touching]
    area = (right - left) * (bottom - top)
    return np.minimum(a, b), np.maximum(a, b), shared / (area[a] + area[b] - shared)
