"""Pictures from a camera that is mounted on its side or upside down."""

from dataclasses import replace

import cv2
import numpy as np

from ..arrays import Array
from ..detection.detector import Sighting
from .branches import Branches

_ROTATIONS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
# From right and down in the picture to right and down in the upright one.
TURNS = {
    degrees: np.linalg.matrix_power(np.array([[0.0, -1], [1, 0]]), degrees // 90)
    for degrees in (0, *_ROTATIONS)
}


def upright(frame: Array, degrees: int) -> Array:
    return cv2.rotate(frame, _ROTATIONS[degrees]) if degrees else frame


def turned_back(
    sighting: Sighting, branches: Branches, frame: Array, degrees: int
) -> tuple[Sighting, Branches]:
    """Boxes and lines of the upright picture, in `frame`'s own pixels. The wood stays upright."""
    if not degrees:
        return sighting, branches
    middle, turn = np.array(frame.shape[1::-1]) / 2, TURNS[degrees]

    def back(points: Array) -> Array:
        return (points - abs(turn @ middle)) @ turn + middle

    corners = back(sighting.detections.boxes.reshape(-1, 2, 2))
    detections = replace(sighting.detections, boxes=np.sort(corners, 1).reshape(-1, 4))
    lines = [back(line).astype(np.float32) for line in branches.lines]
    return replace(sighting, detections=detections), replace(branches, lines=lines)
