"""A picture built from back to front, which remembers the flower that shows in each pixel."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy import ndimage

from ..arrays import Array
from ..datasets.labels import Labels

SUBPIXEL_BITS = 4
_VISIBLE, _GLIMPSED = 0.35, 0.08


def subpixel(points: Array) -> Array:
    """Points in the fixed-point form that OpenCV's drawing takes with `shift=SUBPIXEL_BITS`."""
    return (points * (1 << SUBPIXEL_BITS)).astype(np.int32)


@dataclass(frozen=True)
class Sprite:
    """Premultiplied BGRA `pixels` centred on a spur.

    `owners` is 0 where the sprite is clear, 1 on leaves, and 2 + i on flower i, whose unhidden
    area is `areas[i]` pixels.
    """

    pixels: Array
    owners: Array
    classes: Array
    areas: Array

    @cached_property
    def clearness(self) -> Array:
        return clearness(self.pixels)


def clearness(pixels: Array) -> Array:
    return cv2.merge([255 - pixels[..., 3]] * 4)


class Canvas:
    """Draws on BGRA `pixels` in place. Keeping track of flowers takes time, so it is optional."""

    def __init__(self, pixels: Array, labelled: bool = False) -> None:
        self.pixels = pixels
        self._owners = np.zeros(pixels.shape[:2], np.int32) if labelled else None
        self._classes: list[int] = []
        self._areas: list[float] = []
        self._origins: list[tuple[int, int]] = []
        self._wood: list[Array] = []

    def blend(self, pixels: Array, clear: Array, left: int, top: int) -> None:
        here, there = self._overlap(pixels, left, top)
        if (target := self.pixels[here]).size:
            cv2.add(cv2.multiply(target, clear[there], scale=1 / 255), pixels[there], target)

    def paste(self, sprite: Sprite, x: float, y: float, branch: int = 0, first_id: int = 0) -> None:
        """The sprite's flowers are on `branch`, and their ids count up from `first_id`."""
        left, top = round(x - sprite.pixels.shape[1] / 2), round(y - sprite.pixels.shape[0] / 2)
        self.blend(sprite.pixels, sprite.clearness, left, top)
        if self._owners is not None:
            here, there = self._overlap(sprite.pixels, left, top)
            owners = sprite.owners[there].astype(np.int32)
            numbers = np.where(owners > 1, owners - 1 + len(self._classes), 0)
            np.copyto(self._owners[here], numbers, where=owners > 0)
            self._classes.extend(sprite.classes)
            self._areas.extend(sprite.areas)
            self._origins += [(branch, first_id + n) for n in range(len(sprite.classes))]

    def add_wood(self, centre_line: Array | None, outline: Array) -> None:
        """Notes a limb that was drawn, or with no line a post, and what it hides."""
        if self._owners is not None:
            self._wood += [] if centre_line is None else [centre_line]
            cv2.fillPoly(self._owners, [subpixel(outline)], (0,), shift=SUBPIXEL_BITS)

    def labels(self) -> Labels:
        """Boxes around what shows of each flower. One under 35% visible is unclear."""
        assert self._owners is not None, "the canvas was not made with labelled=True"
        count = len(self._classes)
        shown = np.bincount(self._owners.ravel(), minlength=count + 1)[1:] / np.array(self._areas)
        boxes = np.zeros((count, 4))
        for index, extent in enumerate(ndimage.find_objects(self._owners)):
            if extent:
                rows, columns = extent
                boxes[index] = columns.start, rows.start, columns.stop, rows.stop
        visible = shown >= _VISIBLE
        unclear = boxes[~visible & (shown >= _GLIMPSED)]
        classes = np.array(self._classes, int)[visible]
        branches, ids = np.array(self._origins, int).reshape(-1, 2)[visible].T
        return Labels(boxes[visible], classes, unclear, self._wood, branches, ids)

    def _overlap(
        self, pixels: Array, left: int, top: int
    ) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
        """The part of the canvas that a pasted picture covers, and that part of the picture."""
        x0, y0 = max(left, 0), max(top, 0)
        x1 = max(min(left + pixels.shape[1], self.pixels.shape[1]), x0)
        y1 = max(min(top + pixels.shape[0], self.pixels.shape[0]), y0)
        return np.s_[y0:y1, x0:x1], np.s_[y0 - top : y1 - top, x0 - left : x1 - left]
