"""Runs a network over a picture of any size, in tiles of one size."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from ..arrays import Array, on_host
from . import maps

_SIDE = 448
_MARGIN = 32  # half of the widest flower that a network finds well


@dataclass(frozen=True)
class Tiled:
    """Like `network`, but with flat memory, and with nothing to compile for each new shape."""

    network: maps.Network

    def __call__(self, picture: Array) -> Array:
        height, width = picture.shape[:2]
        output = np.empty((maps.CHANNELS, height // maps.STRIDE, width // maps.STRIDE), np.float32)
        for (top, rows), (left, columns) in product(_spans(height), _spans(width)):
            tile = picture[top : top + _SIDE, left : left + _SIDE]
            below, beside = (_SIDE - side for side in tile.shape[:2])
            tile = cv2.copyMakeBorder(
                tile, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=maps.PADDING
            )
            target = output[:, top // maps.STRIDE :, left // maps.STRIDE :]
            target[:, rows, columns] = on_host(self.network(tile))[:, rows, columns]
        return output


def _spans(length: int) -> list[tuple[int, slice]]:
    """Where each tile starts, and the cells of its maps to use. The next covers its margin."""
    last = max(length - _SIDE, 0)
    starts = [*range(0, last, _SIDE - 2 * _MARGIN), last]
    stop = min(length, _SIDE) // maps.STRIDE
    return [(start, slice(_MARGIN // maps.STRIDE if start else 0, stop)) for start in starts]
