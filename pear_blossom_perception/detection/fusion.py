"""One set of boxes from several views of a picture (after Solovyev et al., 2021)."""

from collections.abc import Sequence

import numpy as np

from .boxes import CLASSES, Detections
from .soft_nms import groups


def fuse(views: Sequence[Detections]) -> Detections:
    """Each flower gets its mean score over the views, and a box and class that they vote on.

    A view that missed the flower scores it zero. The best come first.
    """
    boxes = np.vstack([view.boxes for view in views])
    scores = np.concatenate([view.scores for view in views])
    classes = np.concatenate([view.classes for view in views])
    view = np.repeat(np.arange(len(views)), [len(found) for found in views])

    leaders, flower = np.unique(groups(boxes, scores), return_inverse=True)
    best = np.zeros((len(leaders), len(views)))
    np.maximum.at(best, (flower, view), scores)
    weights = scores**2
    votes, sums = np.zeros((len(leaders), len(CLASSES))), np.zeros((len(leaders), 4))
    np.add.at(votes, (flower, classes), weights)
    np.add.at(sums, flower, boxes * weights[:, None])
    fused = Detections(sums / votes.sum(1, keepdims=True), best.mean(1), votes.argmax(1))
    return fused[np.argsort(-fused.scores, kind="stable")]
