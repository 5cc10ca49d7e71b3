"""Flowers by stretch of row and by height."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..detection.boxes import CLASSES
from ..detection.detector import Sighting
from .branches import UNASSIGNED, Branches
from .lens import Lens
from .odometer import Fix
from .settings import DetectorSettings

STRETCH_M = 0.1
BAND_M = 0.25
# Parallax misplaces a flower in proportion to its distance from the picture's middle, so only
# stretches this near the middle are counted.
_WINDOW_M = 0.35


class BranchLoad(NamedTuple):
    """All that one frame showed of a branch."""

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


@dataclass
class _Tally:
    counts: Array
    branches: list[BranchLoad]
    weight: float = 0.0
    nearest_m: float = math.inf


class RowMap:
    """Takes every flower to lie in the plane of the trunks, and averages a stretch over its frames.

    The mean, not the sum, makes a stretch's count the same at any speed and frame rate.
    """

    def __init__(self, settings: DetectorSettings) -> None:
        self._settings = settings
        self._tallies: dict[int, _Tally] = {}
        self._view: tuple[int, Lens] | None = None
        self._last_m = math.inf

    def update(
        self, fix: Fix, lens: Lens, sighting: Sighting, branches: Branches, usable: bool = True
    ) -> RowLoad:
        """A frame that is not `usable` adds nothing, and what only it showed is unseen."""
        if self._view != (fix.row, lens):
            self._view, self._tallies, self._last_m = (fix.row, lens), {}, math.inf
        # A frame weighs as much as the way it stands for, so that a stop does not outvote the rest.
        weight = float(np.clip(abs(fix.distance_m - self._last_m), 1e-4, STRETCH_M))
        self._last_m = fix.distance_m

        corners = self._in_row(np.array([[0, 0], [lens.width, lens.height]]), fix, lens)
        (back, bottom), (front, top) = np.sort(corners, 0)
        first = math.ceil(max(back, fix.distance_m - _WINDOW_M) / STRETCH_M)
        stop = math.floor(min(front, fix.distance_m + _WINDOW_M) / STRETCH_M)
        inner = np.arange(math.floor(bottom / BAND_M) + 1, math.ceil(top / BAND_M)) * BAND_M
        flowers = sighting.flowers
        along, height = self._in_row(flowers.centres, fix, lens).T
        indices, bands = np.floor(along / STRETCH_M), np.digitize(height, inner)
        owners = branches.owners[sighting.counted]
        lengths = branches.lengths_px * self._settings.camera_distance_m / lens.fx

        shape = (len(inner) + 1, len(CLASSES))
        self._tallies = {
            index: self._tallies.get(index) or _Tally(np.zeros(shape), [])
            for index in range(first, stop)
        }
        stretches = []
        for index, tally in self._tallies.items():
            middle, here = (index + 0.5) * STRETCH_M, indices == index
            if usable:
                np.add.at(tally.counts, (bands[here], flowers.classes[here]), weight)
                tally.weight += weight
            if usable and abs(middle - fix.distance_m) < tally.nearest_m:
                tally.nearest_m = abs(middle - fix.distance_m)
                tally.branches = [
                    BranchLoad(branch, *branches.counts[branch].tolist(), float(lengths[branch]))  # type: ignore[call-arg]
                    for branch in sorted(set(owners[here].tolist()) - {UNASSIGNED})
                ]
            mean, point = tally.counts / (tally.weight or 1), fix.point_at(middle)
            stretches.append(
                Stretch(index, point, STRETCH_M, tally.weight > 0, mean, tally.branches)
            )
        return RowLoad(fix.row, np.array([bottom, *inner, top]), stretches)

    def _in_row(self, pixels: Array, fix: Fix, lens: Lens) -> Array:
        """Distance along the row and height. A camera that looks left has ahead on its right."""
        settings = self._settings
        signs = [1 if settings.camera_side == "left" else -1, -1]
        offsets = (pixels - [lens.cx, lens.cy]) / [lens.fx, lens.fy] * settings.camera_distance_m
        return offsets * signs + [fix.distance_m, settings.camera_height_m]
