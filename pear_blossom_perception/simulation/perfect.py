"""What a perfect detector would see: every flower in the picture, hidden or not."""

import cv2
import numpy as np

from ..arrays import Array
from ..canopy.lens import BLOSSOM_M
from ..detection.boxes import BLOSSOM, Detections
from ..detection.detector import Sighting
from .camera import Rig
from .drive import Moment

_BUD_M = 0.011
_WIDEST_RAY = 1.2  # a distortion polynomial folds back beyond the picture


def perfect_sighting(
    flowers: Array, classes: Array, rig: Rig, moment: Moment, mirrored: bool = False
) -> tuple[Sighting, Array]:
    """Also gives the index of each flower found. A `mirrored` camera looks right."""
    along, depth, height = flowers.T
    right = (along - moment.position_m) * (-1 if mirrored else 1)
    down = rig.height_m + moment.heave_m - height
    points = np.column_stack([right, down, rig.distance_m + depth]) @ moment.turn.T
    near = np.flatnonzero(np.hypot(*points[:, :2].T) < _WIDEST_RAY * points[:, 2])
    lens, centres = rig.lens, points[near, :2] / points[near, 2:]
    if lens.distortion and len(near):
        still, coefficients = np.zeros(3), np.array(lens.distortion)
        centres = cv2.projectPoints(points[near], still, still, np.eye(3), coefficients)[0][:, 0]
    centres = centres * [lens.fx, lens.fy] + [lens.cx, lens.cy]
    inside = ((centres > 0) & (centres < [lens.width, lens.height])).all(1)
    found, centres = near[inside], centres[inside]
    halves = np.where(classes[found] == BLOSSOM, BLOSSOM_M, _BUD_M) / 2 * lens.fx / points[found, 2]
    boxes = np.hstack([centres - halves[:, None], centres + halves[:, None]])
    detections = Detections(boxes, np.ones(len(found)), classes[found])
    return Sighting(detections, detections.scores > 0, np.zeros((8, 8), np.float32), 4.0), found
