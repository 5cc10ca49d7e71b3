"""A lens as it is mounted: directions along the row and upwards."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from .lens import BLOSSOM_M, Lens
from .roll import TURNS
from .settings import DetectorSettings


@dataclass(frozen=True)
class View:
    """A ray is (ahead, up) for each metre of range. Looking left, ahead is on the right."""

    lens: Lens
    settings: DetectorSettings

    def rays(self, pixels: Array) -> Array:
        return self.lens.rays(pixels) @ self._axes

    @cached_property
    def _axes(self) -> Array:
        ahead = 1 if self.settings.camera_side == "left" else -1
        return TURNS[self.settings.camera_roll_deg].T * [ahead, -1]

    def cuts(self, boxes: Array) -> Array:
        """Which boxes reach the picture's front or back edge."""
        axis = self.settings.camera_roll_deg // 90 % 2
        length = (self.lens.width, self.lens.height)[axis]
        return (boxes[:, axis] < 2) | (boxes[:, axis + 2] > length - 2)

    @property
    def blossom(self) -> float:
        """The width of a blossom at the trunks, as a difference of rays."""
        return BLOSSOM_M / self.settings.camera_distance_m

    @cached_property
    def limits(self) -> Array:
        """The lowest and highest rays, through the middles of the picture's edges."""
        width, height = self.lens.width, self.lens.height
        edges = [[0, height / 2], [width, height / 2], [width / 2, 0], [width / 2, height]]
        rays = self.rays(np.array(edges))
        return np.array([rays.min(0), rays.max(0)])

    def holds(self, rays: Array, margin: float | Array = 0.0) -> Array:
        ((back, bottom), (front, top)), (ahead, up) = self.limits.tolist(), rays.T
        across = np.minimum(ahead - back, front - ahead)
        return np.minimum(across, np.minimum(up - bottom, top - up)) > margin
