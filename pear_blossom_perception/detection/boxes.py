"""Detections, held as arrays."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array

CLASSES = ("blossom", "bud")
BLOSSOM, BUD = range(len(CLASSES))
_BUDS_ACROSS_A_BLOSSOM = 2.4


def blossom_widths(boxes: Array, classes: Array) -> Array:
    """How wide each flower is, or will be once it opens."""
    widths = np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(1))
    return np.where(classes == BUD, _BUDS_ACROSS_A_BLOSSOM * widths, widths)


@dataclass(frozen=True)
class Detections:
    """`boxes` is (N, 4) left, top, right and bottom in pixels; `classes` index `CLASSES`."""

    boxes: Array
    scores: Array
    classes: Array

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: Array) -> "Detections":
        return Detections(self.boxes[chosen], self.scores[chosen], self.classes[chosen])

    @property
    def centres(self) -> Array:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    @property
    def sizes(self) -> Array:
        return self.boxes[:, 2:] - self.boxes[:, :2]

    def count(self, kind: int) -> int:
        return int((self.classes == kind).sum())
