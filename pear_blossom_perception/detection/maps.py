"""What a network's output means.

A network takes a picture whose sides are multiples of `ALIGNMENT`, and gives seven maps with one
cell for each `STRIDE` pixels: a logit for each class, the box centre's offset from the cell's
centre in cells, the logarithm of the box's width and height in cells, and a logit for wood.
"""

import numpy as np

from ..arrays import Array
from .boxes import CLASSES, Detections

STRIDE = 4
ALIGNMENT = 32
SCORES = slice(0, len(CLASSES))
BOX = slice(SCORES.stop, SCORES.stop + 4)
WOOD = BOX.stop
CHANNELS = WOOD + 1
MAX_LOG_SIZE = 4.0
PADDING = (96, 96, 96)


def probability(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def candidates(maps: Array, min_score: float) -> Detections:
    """A box for each cell that reaches `min_score`, with the better of its classes."""
    best = maps[SCORES].max(0)
    cells = np.flatnonzero(best >= np.log(min_score / (1 - min_score)))
    rows, columns = np.divmod(cells, best.shape[1])
    found = maps[:, rows, columns].T
    offsets, log_sizes = np.hsplit(found[:, BOX], 2)
    centres = np.stack([columns, rows], 1) + 0.5 + offsets
    halves = np.exp(np.minimum(log_sizes, MAX_LOG_SIZE)) / 2
    boxes = np.hstack([centres - halves, centres + halves]) * STRIDE
    return Detections(boxes, probability(best[rows, columns]), found[:, SCORES].argmax(1))
