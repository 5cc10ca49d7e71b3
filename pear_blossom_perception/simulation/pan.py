"""A camera that moves along a real photo."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..canopy.lens import Lens


@dataclass(frozen=True)
class Pan:
    """The photo stands at the trunks, again and again, with its middle at the camera's height."""

    photo: Array
    px_per_m: float
    width: int
    height: int

    def lens(self, distance_m: float) -> Lens:
        focal = self.px_per_m * distance_m
        return Lens(self.width, self.height, focal, focal, self.width / 2, self.height / 2)

    def frame(self, position_m: float) -> Array:
        top = (len(self.photo) - self.height) // 2
        left = round(position_m * self.px_per_m) - self.width // 2
        rows = self.photo.take(top + np.arange(self.height), 0, mode="wrap")
        return rows.take(left + np.arange(self.width), 1, mode="wrap")
