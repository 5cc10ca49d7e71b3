"""What the row map reports, and the finished map that its reports add up to."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..arrays import Array


class BranchLoad(NamedTuple):
    """All of a branch that has been seen so far."""

    id: int
    blossoms: int
    buds: int
    length_m: float


@dataclass(frozen=True)
class Stretch:
    """`point` is where the vehicle stands when the camera faces the stretch's middle.

    `counts` is (bands, classes), and means nothing unless the stretch was `seen`.
    """

    index: int
    point: tuple[float, float]
    length_m: float
    seen: bool
    counts: Array
    branches: list[BranchLoad]


@dataclass(frozen=True)
class RowLoad:
    """The stretches in view. A later report on a stretch replaces the earlier one.

    `flowers` is for drawing, and not in the message: distance along the row, range, height, class.
    """

    row: int
    band_edges_m: Array
    stretches: list[Stretch]
    flowers: Array = field(default_factory=lambda: np.empty((0, 4)))


class FinishedMap:
    """The last report on each stretch, by its row and index."""

    def __init__(self) -> None:
        self.stretches: dict[tuple[int, int], Stretch] = {}

    def add(self, load: RowLoad) -> None:
        for stretch in load.stretches:
            self.stretches.pop((load.row, stretch.index), None)  # so the newest come last
            self.stretches[load.row, stretch.index] = stretch

    @property
    def seen(self) -> list[Stretch]:
        return [stretch for stretch in self.stretches.values() if stretch.seen]

    def flowers(self, start_m: float = -math.inf, stop_m: float = math.inf) -> float:
        """Between two distances by odometry. A stretch that one of them cuts counts in part."""
        return sum(float(s.counts.sum()) * _share(s, start_m, stop_m) for s in self.seen)

    def seen_m(self, start_m: float = -math.inf, stop_m: float = math.inf) -> float:
        return sum(s.length_m * _share(s, start_m, stop_m) for s in self.seen)

    @property
    def branches(self) -> list[BranchLoad]:
        """One record for each branch that bears flowers."""
        return sorted({b.id: b for stretch in self.seen for b in stretch.branches}.values())


def _share(stretch: Stretch, start_m: float, stop_m: float) -> float:
    start, stop = (end / stretch.length_m - stretch.index for end in (start_m, stop_m))
    return max(min(stop, 1) - max(start, 0), 0)
