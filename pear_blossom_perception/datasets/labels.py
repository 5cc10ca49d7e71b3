"""Labelled photos."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..detection.boxes import blossom_widths
from ..detection.photos import read_photo
from ..errors import InputError

# Beside the indices of `CLASSES`, a labelled box can be one of these.
UNCLEAR, BACKGROUND = -1, -2
Box = tuple[float, float, float, float, int]
_ALIKE, _MOST_ENLARGED = 1.5, 3.0


@dataclass(frozen=True)
class Labels:
    """What is in one picture. Boxes are (N, 4) left, top, right and bottom in pixels.

    A detection in an `unclear` box is neither rewarded nor punished. `wood` holds the centre lines
    of trunks and limbs, or is None where nobody traced them. `branches` has a number for each
    flower's branch, negative if it has none. The simulator also gives flowers lasting `ids`.
    """

    boxes: Array
    classes: Array
    unclear: Array
    wood: list[Array] | None
    branches: Array | None = None
    ids: Array | None = None

    @classmethod
    def of(cls, boxes: Sequence[Box], wood: list[Array] | None = None) -> "Labels":
        rows = np.reshape(np.array(boxes, float), (-1, 5))
        flowers, unclear = rows[rows[:, 4] >= 0], rows[rows[:, 4] == UNCLEAR]
        return cls(
            flowers[:, :4], flowers[:, 4].astype(int), np.unique(unclear[:, :4], axis=0), wood
        )

    def working_scale(self, usual: float, blossom_px: float) -> float:
        """`usual`, unless that leaves the blossoms far from `blossom_px` wide, as in a close-up."""
        if not len(self.boxes):
            return usual
        own = blossom_px / float(np.median(blossom_widths(self.boxes, self.classes)))
        return usual if 1 / _ALIKE < own / usual < _ALIKE else min(own, _MOST_ENLARGED)

    def scaled(self, factor: float) -> "Labels":
        wood = self.wood and [factor * line for line in self.wood]
        return replace(self, boxes=factor * self.boxes, unclear=factor * self.unclear, wood=wood)


@dataclass(frozen=True)
class LabelledPhoto:
    """`source` is the file of its labels, and `part` its data set's `val` or `test`, if either."""

    path: Path
    source: Path
    labels: Labels
    instance_map: Path | None = None
    tags: dict[str, str] = field(default_factory=dict)
    part: str | None = None

    def read(self) -> Array:
        return read_photo(self.path)


def checked_box(corners: Sequence[float], kind: int, size: tuple[int, int]) -> Box:
    """Cut to a photo of this width and height."""
    left, top, right, bottom = corners
    if not (left < right and top < bottom and np.isfinite(corners).all()):
        raise InputError("the box has no area")
    width, height = size
    if left >= width or top >= height or right <= 0 or bottom <= 0:
        raise InputError(f"the box is outside its {width}x{height} photo")
    return max(left, 0), max(top, 0), min(right, width), min(bottom, height), kind


def check_size(
    path: Path, size: tuple[int, int], width: float | None, height: float | None
) -> None:
    """Some tools leave the size out, or save it as zero."""
    stated = (width or size[0], height or size[1])
    if stated != size:
        turned = ": by a tool that ignores its EXIF rotation, or before it was turned"
        raise InputError(
            f"{path} is {size[0]}x{size[1]}, but was labelled at {stated[0]:g}x{stated[1]:g}"
            + (turned if stated == size[::-1] else "")
        )
