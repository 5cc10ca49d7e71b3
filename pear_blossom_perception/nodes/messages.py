"""Between ROS messages and the pipeline's values."""

import array
import math
from itertools import zip_longest

import numpy as np
from geometry_msgs.msg import Point, Point32
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from .. import msg  # type: ignore[attr-defined]
from ..arrays import Array
from ..canopy.branches import Branches
from ..canopy.clusters import count_clusters
from ..canopy.lens import Lens
from ..canopy.load import BranchLoad, RowLoad, Stretch
from ..canopy.odometer import Pose
from ..canopy.pipeline import Survey
from ..detection.boxes import BLOSSOM, BUD
from .timing import seconds


def pose_of(message: Odometry) -> Pose:
    place, q = message.pose.pose.position, message.pose.pose.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y * q.y + q.z * q.z))
    return Pose(seconds(message.header), place.x, place.y, yaw)


def lens_of(message: CameraInfo, rectified: bool = False) -> Lens | None:
    """None for an uncalibrated camera, which sends zeros. Binning and a region are applied."""
    projected = rectified and message.p[0] > 0
    matrix = np.reshape(message.p if projected else message.k, (3, -1))
    (fx, _, cx), (_, fy, cy) = matrix[:2, :3].tolist()
    distortion = () if rectified else tuple(message.d)
    if not (fx > 0 and fy > 0 and math.isfinite(fx + fy + cx + cy + sum(distortion))):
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


def image_message(header: Header, pixels: Array) -> Image:
    height, width = pixels.shape[:2]
    message = Image(header=header, height=height, width=width, encoding="bgr8", step=3 * width)
    # Any other type is checked byte by byte, which takes half a second on Humble.
    message.data = array.array("B", pixels.tobytes())
    return message


def branch_counts_message(header: Header, branches: Branches, ids: Array) -> msg.BranchCountArray:
    *counts, unassigned = branches.counts.tolist()
    records = [
        msg.BranchCount(
            id=number,
            blossoms=count[BLOSSOM],
            buds=count[BUD],
            centre_line=[Point32(x=x, y=y) for x, y in line.tolist()],
        )
        for number, line, count in zip(ids.tolist(), branches.lines, counts, strict=True)
    ]
    return msg.BranchCountArray(
        header=header,
        branches=records,
        unassigned_blossoms=unassigned[BLOSSOM],
        unassigned_buds=unassigned[BUD],
    )


def branch_details_message(header: Header, survey: Survey) -> msg.BranchDetailArray:
    clusters, known = count_clusters(survey.sighting, survey.branches)[:-1], survey.identified
    columns = (column.tolist() for column in (known.ids, clusters, known.ranges_m, known.lengths_m))
    records = [
        msg.BranchDetail(id=number, clusters=count, range=range_, length=length)
        for number, count, range_, length in zip(*columns, strict=True)
    ]
    return msg.BranchDetailArray(header=header, branches=records)


def row_load_message(header: Header, load: RowLoad) -> msg.RowLoad:
    stretches = [
        msg.RowStretch(
            index=stretch.index,
            position=Point(x=stretch.point[0], y=stretch.point[1]),
            length=stretch.length_m,
            seen=stretch.seen,
            blossoms=stretch.counts[:, BLOSSOM].tolist(),
            buds=stretch.counts[:, BUD].tolist(),
            branches=[
                msg.BranchLoad(id=b.id, blossoms=b.blossoms, buds=b.buds, length=b.length_m)
                for b in stretch.branches
            ],
        )
        for stretch in load.stretches
    ]
    edges = load.band_edges_m.tolist()
    return msg.RowLoad(header=header, row=load.row, band_edges=edges, stretches=stretches)


def row_load_of(message: msg.RowLoad) -> RowLoad:
    stretches = [
        Stretch(
            stretch.index,
            (stretch.position.x, stretch.position.y),
            stretch.length,
            stretch.seen,
            np.reshape(list(zip_longest(stretch.blossoms, stretch.buds, fillvalue=0.0)), (-1, 2)),
            [BranchLoad(b.id, b.blossoms, b.buds, b.length) for b in stretch.branches],
        )
        for stretch in message.stretches
    ]
    return RowLoad(message.row, np.array(message.band_edges), stretches)
