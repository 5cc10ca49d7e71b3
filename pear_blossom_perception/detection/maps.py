"""What a network's output means.

A network takes a picture whose sides are multiples of `ALIGNMENT`, and gives seven maps with one
cell for each `STRIDE` pixels: a logit for each class, the box centre's offset from the cell's
centre in cells, the logarithm of the box's width and height in cells, and a logit for wood.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, DeviceArray, library_of, on_host
from .boxes import CLASSES, Detections

STRIDE = 4
ALIGNMENT = 32
SCORES = slice(0, len(CLASSES))
BOX = slice(SCORES.stop, SCORES.stop + 4)
WOOD = BOX.stop
CHANNELS = WOOD + 1
MAX_LOG_SIZE = 4.0
PADDING = (96, 96, 96)

Network = Callable[[Array], DeviceArray]


def probability(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def candidates(maps: DeviceArray, min_score: float) -> Detections:
    """A box for each cell that reaches `min_score`, with the better of its classes.

    They are picked and decoded where the maps are, so only they come back from a GPU.
    """
    xp = library_of(maps)
    best = xp.maximum(*maps[SCORES]).ravel()
    (cells,) = xp.where(best >= np.log(min_score / (1 - min_score)))
    rows, columns = cells // maps.shape[2], cells % maps.shape[2]
    found = maps[: BOX.stop, rows, columns]
    centres = xp.stack([columns, rows]) + 0.5 + found[BOX][:2]
    halves = xp.exp(found[BOX][2:].clip(max=MAX_LOG_SIZE)) / 2
    table = on_host(xp.vstack([centres - halves, centres + halves, found[SCORES]])).astype(float)
    blossom, bud = table[4:]
    return Detections(
        table[:4].T * STRIDE, probability(np.maximum(blossom, bud)), 1 * (bud > blossom)
    )
