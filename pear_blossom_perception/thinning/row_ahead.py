"""The mapped row between the camera and the spindle, within the spindle's band of height."""

import bisect
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..canopy.load import BranchLoad, RowLoad
from ..canopy.odometer import Fix
from .settings import ControllerSettings

_SEAM_M = 0.03  # odometry noise may open a gap this wide between neighbouring stretches
_KEPT_M = 5.0
_BAND_SLACK_M = 0.15
_SHORTEST_BRANCH_M, _FEWEST_FLOWERS = 0.2, 4  # less is mostly a stray piece of tracing
_LIGHT_SHARE = 0.25


class _Mapped(NamedTuple):
    start_m: float
    stop_m: float
    density: float
    branch_ids: list[int]


class RowAhead:
    """Places are odometer distances at which the camera faced them.

    `band_fault` says why, if the camera does not see the heights that the spindle strikes.
    """

    def __init__(self) -> None:
        self._stretches: dict[tuple[int, int], _Mapped] = {}
        self._branches: dict[int, BranchLoad] = {}
        self._ordered: list[_Mapped] = []
        self._table: Array = np.array([[-np.inf], [-np.inf], [np.nan]])
        self.band_fault: str | None = None

    def add(self, load: RowLoad, fix: Fix, settings: ControllerSettings) -> None:
        shares = self._shares_in_band(load.band_edges_m, settings)
        for stretch in load.stretches:
            start = fix.distance_of(*stretch.point) - stretch.length_m / 2
            seen = stretch.seen and not self.band_fault
            density = (
                sum((shares @ stretch.counts).tolist()) / stretch.length_m if seen else math.nan
            )
            ids = [branch.id for branch in stretch.branches]
            self._stretches[load.row, stretch.index] = _Mapped(
                start, start + stretch.length_m, density, ids
            )
            self._branches.update(zip(ids, stretch.branches, strict=True))
        self._stretches = {
            key: stretch
            for key, stretch in self._stretches.items()
            if key[0] == load.row
            and abs(stretch.start_m - fix.distance_m) < settings.camera_lead_m + _KEPT_M
        }
        self._ordered = sorted(self._stretches.values())
        self._branches = {n: self._branches[n] for s in self._ordered for n in s.branch_ids}
        self._table = np.array([self._table[:, 0], *(stretch[:3] for stretch in self._ordered)]).T

    def densities(self, places: Array) -> Array:
        """Counted flowers per metre at each place; NaN where it is unseen or unmapped."""
        starts, stops, densities = self._table
        index = np.searchsorted(starts, places, "right") - 1
        return np.where(places <= stops[index] + _SEAM_M, densities[index], np.nan)

    def light_branch(self, start_m: float, stop_m: float) -> float:
        """Counted flowers per metre of wood, on the branch that limits the dose there."""
        first, stop = (bisect.bisect_left(self._ordered, (end,)) for end in (start_m, stop_m))
        ids = {n for stretch in self._ordered[max(first - 1, 0) : stop] for n in stretch.branch_ids}
        return _light_branch(self._branches[n] for n in ids)

    def _shares_in_band(self, edges: Array, settings: ControllerSettings) -> Array:
        bottom, top = settings.band_bottom_m or edges[0], settings.band_top_m or edges[-1]
        self.band_fault = None
        if not edges[0] - _BAND_SLACK_M <= bottom < top <= edges[-1] + _BAND_SLACK_M:
            self.band_fault = (
                f"the camera sees heights of {edges[0]:.2f} to {edges[-1]:.2f} m, "
                f"and the spindle strikes {bottom:.2f} to {top:.2f} m"
            )
        return np.diff(edges.clip(bottom, top)) / np.maximum(np.diff(edges), 1e-9)


def _light_branch(branches: Iterable[BranchLoad]) -> float:
    """With the branches in order of density, the one a quarter of the way along all their wood."""
    wood = sorted(
        ((branch.blossoms + branch.buds) / branch.length_m, branch.length_m)
        for branch in branches
        if branch.length_m >= _SHORTEST_BRANCH_M
        and branch.blossoms + branch.buds >= _FEWEST_FLOWERS
    )
    left = _LIGHT_SHARE * sum(length for _, length in wood)
    for density, length in wood:
        if (left := left - length) <= 0:
            return density
    return math.inf
