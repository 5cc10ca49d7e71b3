"""Detections, held as arrays."""

from dataclasses import dataclass

from ..arrays import Array

CLASSES = ("blossom", "bud")
BLOSSOM, BUD = range(len(CLASSES))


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
