"""The pipeline's values from messages, whether of rclpy or of a bag."""

import math
from itertools import zip_longest
from typing import Any

import numpy as np

from ..canopy.lens import Lens
from ..canopy.load import BranchLoad, RowLoad, Stretch
from ..canopy.odometer import Pose

_SHORTEST_FOCAL = 0.1  # of the picture's longer side: under any fisheye's


def seconds(header: Any) -> float:
    return float(header.stamp.sec + header.stamp.nanosec / 1e9)


def is_rectified(image_topic: str) -> bool:
    return "rect" in image_topic.removesuffix("/compressed").rpartition("/")[2]


def pose_of(message: Any) -> Pose:
    place, q = message.pose.pose.position, message.pose.pose.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y * q.y + q.z * q.z))
    return Pose(seconds(message.header), place.x, place.y, yaw)


def lens_of(message: Any, rectified: bool = False) -> Lens | None:
    """None for an uncalibrated camera, which sends zeros or ones. Binning and a region apply."""
    # ROS 1 has these three names in capitals.
    k, p, d = (getattr(message, name if hasattr(message, name) else name.upper()) for name in "kpd")
    matrix = np.reshape(p if rectified and p[0] > 0 else k, (3, -1))
    (fx, _, cx), (_, fy, cy) = matrix[:2, :3].tolist()
    distortion = () if rectified else tuple(map(float, d))
    least = _SHORTEST_FOCAL * max(message.width, message.height, 1)
    if not (min(fx, fy) > least and math.isfinite(fx + fy + cx + cy + sum(distortion))):
        return None
    region, across, down = message.roi, max(message.binning_x, 1), max(message.binning_y, 1)
    width, height = (
        (region.width or message.width) // across,
        (region.height or message.height) // down,
    )
    centre = (cx - region.x_offset) / across, (cy - region.y_offset) / down
    fisheye = bool(distortion) and message.distortion_model in ("equidistant", "fisheye")
    # OpenCV takes only some numbers of coefficients, and those left out are zero.
    padded = (*distortion, *[0.0] * 14)[: 4 if fisheye else 14]
    return Lens(width, height, fx / across, fy / down, *centre, padded, fisheye)


def row_load_of(message: Any) -> RowLoad:
    stretches = [
        Stretch(
            stretch.index,
            (stretch.position.x, stretch.position.y),
            stretch.length,
            stretch.seen,
            np.array([*zip_longest(stretch.blossoms, stretch.buds, fillvalue=0)], float).reshape(
                -1, 2
            ),
            [BranchLoad(b.id, b.blossoms, b.buds, b.length) for b in stretch.branches],
        )
        for stretch in message.stretches
    ]
    return RowLoad(message.row, np.array(message.band_edges, float), stretches)
