"""A pinhole camera."""

import math
from dataclasses import dataclass

BLOSSOM_M = 0.03  # the width of an open pear flower


@dataclass(frozen=True)
class Lens:
    """The picture's size, focal lengths and principal point, all in pixels."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_field_of_view(cls, width: int, height: int, degrees: float) -> "Lens":
        """`degrees` spans the picture's longer side, so it holds for an upright camera too."""
        focal = max(width, height) / 2 / math.tan(math.radians(degrees) / 2)
        return cls(width, height, focal, focal, width / 2, height / 2)
