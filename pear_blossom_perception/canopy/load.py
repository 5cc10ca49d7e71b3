"""What the row map reports, and the finished map that its reports add up to."""

import math
from dataclasses import dataclass
from typing import NamedTuple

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
    """The stretches in view. A later report on a stretch replaces the earlier one."""

    row: int
    band_edges_m: Array
    stretches: list[Stretch]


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
        total = 0.0
        for stretch in self.seen:
            start, stop = (end / stretch.length_m - stretch.index for end in (start_m, stop_m))
            total += stretch.counts.sum() * max(min(stop, 1) - max(start, 0), 0)
        return total

    @property
    def branches(self) -> list[BranchLoad]:
        """One record for each branch that bears flowers."""
        return sorted({b.id: b for stretch in self.seen for b in stretch.branches}.values())
