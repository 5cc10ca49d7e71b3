"""A camera's lens: from pixels to directions."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Array

BLOSSOM_M = 0.03  # the width of an open pear flower


@dataclass(frozen=True)
class Lens:
    """The picture's size, focal lengths and principal point, all in pixels.

    `distortion` has OpenCV's coefficients, of its fisheye model if `fisheye`.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    @classmethod
    def from_field_of_view(cls, width: int, height: int, degrees: float) -> "Lens":
        """`degrees` spans the picture's longer side, so it holds for an upright camera too."""
        focal = max(width, height) / 2 / math.tan(math.radians(degrees) / 2)
        return cls(width, height, focal, focal, width / 2, height / 2)

    def rays(self, pixels: Array) -> Array:
        """For (N, 2) pixels, how far right and down they point for each metre of range."""
        seen = (np.asarray(pixels, float) - [self.cx, self.cy]) / [self.fx, self.fy]
        if not len(seen) or not (self.fisheye or any(self.distortion)):
            return seen
        undistort = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        return undistort(seen[:, None], np.eye(3), np.array(self.distortion))[:, 0]
