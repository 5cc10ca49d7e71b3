"""From a mask of wood to its centre lines, cut at every junction."""

import numpy as np

from ..arrays import Array
from ..compiled import compiled

_SHORTEST_PIECE = 3
# A cell's neighbours, clockwise from the one above.
_DOWN, _RIGHT = np.array([[-1, -1, 0, 1, 1, 1, 0, -1], [0, 1, 1, 1, 0, -1, -1, -1]])


def _removable() -> Array:
    """For each of Guo and Hall's (1989) two passes, the sets of neighbours that let a cell go."""
    n, ne, e, se, s, sw, w, nw = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(bool)
    parts = np.sum([~n & (ne | e), ~e & (se | s), ~s & (sw | w), ~w & (nw | n)], 0)
    sides = np.minimum(
        np.sum([nw | n, ne | e, se | s, sw | w], 0), np.sum([n | ne, e | se, s | sw, w | nw], 0)
    )
    faces = np.array([(s | sw | ~nw) & w, (n | ne | ~se) & e])
    return (parts == 1) & (sides >= 2) & (sides <= 3) & ~faces


_REMOVABLE = _removable()


def pieces_of(mask: Array) -> tuple[Array, Array]:
    """(x, y) cells, piece after piece, and where each piece starts, with the total last."""
    width = mask.shape[1] + 2
    padded = np.zeros((len(mask) + 2, width), np.uint8)
    padded[1:-1, 1:-1] = mask
    cells, starts = _walked(padded.ravel(), np.flatnonzero(padded > 0), _DOWN * width + _RIGHT)
    return np.column_stack([cells % width, cells // width]) - 1.0, starts


@compiled("UniTuple(i8[::1], 2)(u1[::1], i8[::1], i8[::1])")
def _walked(grid: Array, cells: Array, steps: Array) -> tuple[Array, Array]:
    around = np.zeros(len(grid), np.uint8)  # a bit for each neighbour

    def clear(cell: int) -> None:
        grid[cell] = 0
        for side in range(8):
            around[cell - steps[side]] &= 255 - (1 << side)

    def neighbours(cell: int) -> int:
        bits, count = int(around[cell]), 0
        while bits:
            bits, count = bits & (bits - 1), count + 1
        return count

    for cell in cells:
        for side in range(8):
            around[cell - steps[side]] |= 1 << side
    going, left, idle, turn = np.empty_like(cells), len(cells), 0, 0
    while idle < 3:  # two passes that thin nothing, then one that takes the junctions
        gone = 0
        for index in range(left):
            cell = cells[index]
            if _REMOVABLE[turn, around[cell]] if idle < 2 else neighbours(cell) > 2:
                going[gone], gone = cell, gone + 1
            else:
                cells[index - gone] = cell
        for index in range(gone):
            clear(going[index])
        left, turn, idle = left - gone, 1 - turn, 0 if gone and idle < 2 else idle + 1

    starts, pieces, total = np.full(left + 1, 0), 0, 0
    for cell in cells[:left]:
        if grid[cell] and neighbours(cell) == 1:
            while grid[cell]:
                clear(cell)
                going[total], total = cell, total + 1
                for side in range(8):
                    if around[cell] >> side & 1:
                        cell += steps[side]
                        break
            if total - starts[pieces] >= _SHORTEST_PIECE:
                pieces += 1
                starts[pieces] = total
            total = starts[pieces]
    return going[:total], starts[: pieces + 1]
