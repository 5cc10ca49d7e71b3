"""Messages from the pipeline's values. The nodes publish the same ones that `replay` stores."""

import math
from typing import Any

import cv2
import numpy as np

from ..arrays import Array
from ..canopy.clusters import count_clusters
from ..canopy.lens import Lens
from ..canopy.load import RowLoad
from ..canopy.odometer import Pose
from ..canopy.pipeline import Survey
from ..detection.boxes import BLOSSOM, BUD
from ..thinning.controller import Command
from .types import class_of, new


def header_at(stamp: float, frame_id: str) -> Any:
    sec, nanosec = divmod(math.floor(stamp) * 10**9 + round(stamp % 1 * 1e9), 10**9)
    time = new("builtin_interfaces/Time", sec=sec, nanosec=nanosec)
    return new("std_msgs/Header", stamp=time, frame_id=frame_id)


def image_message(header: Any, pixels: Array) -> Any:
    height, width = pixels.shape[:2]
    layout = {"height": height, "width": width, "is_bigendian": 0, "step": 3 * width}
    return new("sensor_msgs/Image", header=header, encoding="bgr8", data=pixels.ravel(), **layout)


def jpeg_message(header: Any, pixels: Array) -> Any:
    data = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].ravel()
    kind = "bgr8; jpeg compressed bgr8"
    return new("sensor_msgs/CompressedImage", header=header, format=kind, data=data)


def camera_info_message(header: Any, lens: Lens) -> Any:
    matrix = np.array([[lens.fx, 0, lens.cx, 0], [0, lens.fy, lens.cy, 0], [0, 0, 1, 0]], float)
    whole = dict.fromkeys(("x_offset", "y_offset", "height", "width"), 0)
    return new(
        "sensor_msgs/CameraInfo",
        header=header,
        height=lens.height,
        width=lens.width,
        distortion_model="equidistant" if lens.fisheye else "plumb_bob",
        d=np.array(lens.distortion or [0] * 5, float),
        k=matrix[:, :3].ravel(),
        r=np.eye(3).ravel(),
        p=matrix.ravel(),
        binning_x=0,
        binning_y=0,
        roi=new("sensor_msgs/RegionOfInterest", do_rectify=False, **whole),
    )


def odometry_message(pose: Pose, speed_m_s: float = 0.0) -> Any:
    turn = {"x": 0.0, "y": 0.0, "z": math.sin(pose.yaw / 2), "w": math.cos(pose.yaw / 2)}
    place = new(
        "geometry_msgs/Pose",
        position=_xyz("Point", pose.x, pose.y),
        orientation=new("geometry_msgs/Quaternion", **turn),
    )
    twist = new("geometry_msgs/Twist", linear=_xyz("Vector3", speed_m_s), angular=_xyz("Vector3"))
    return new(
        "nav_msgs/Odometry",
        header=header_at(pose.stamp, "odom"),
        child_frame_id="base_link",
        pose=new("geometry_msgs/PoseWithCovariance", pose=place, covariance=np.zeros(36)),
        twist=new("geometry_msgs/TwistWithCovariance", twist=twist, covariance=np.zeros(36)),
    )


def branch_counts_message(header: Any, survey: Survey) -> Any:
    *counts, unassigned = survey.branches.counts.tolist()
    rows = zip(survey.identified.ids.tolist(), survey.branches.lines, counts, strict=True)
    point = class_of("geometry_msgs/Point32")
    records = [
        new(
            "BranchCount",
            id=number,
            blossoms=count[BLOSSOM],
            buds=count[BUD],
            centre_line=[point(x, y, 0.0) for x, y in line.tolist()],
        )
        for number, line, count in rows
    ]
    return new(
        "BranchCountArray",
        header=header,
        branches=records,
        unassigned_blossoms=unassigned[BLOSSOM],
        unassigned_buds=unassigned[BUD],
    )


def branch_details_message(header: Any, survey: Survey) -> Any:
    clusters, known = count_clusters(survey.sighting, survey.branches)[:-1], survey.identified
    columns = (column.tolist() for column in (known.ids, clusters, known.ranges_m, known.lengths_m))
    records = [
        new("BranchDetail", id=number, clusters=count, range=range_, length=length)
        for number, count, range_, length in zip(*columns, strict=True)
    ]
    return new("BranchDetailArray", header=header, branches=records)


def row_load_message(header: Any, load: RowLoad) -> Any:
    branch_load = class_of("BranchLoad")
    stretches = [
        new(
            "RowStretch",
            index=stretch.index,
            position=_xyz("Point", *stretch.point),
            length=stretch.length_m,
            seen=stretch.seen,
            blossoms=stretch.counts[:, BLOSSOM].astype(np.float32),
            buds=stretch.counts[:, BUD].astype(np.float32),
            branches=[branch_load(*branch) for branch in stretch.branches],
        )
        for stretch in load.stretches
    ]
    edges = load.band_edges_m.astype(np.float32)
    return new("RowLoad", header=header, row=load.row, band_edges=edges, stretches=stretches)


def command_message(header: Any, command: Command) -> Any:
    return new("SpindleCommand", header=header, **command._asdict())


def _xyz(kind: str, x: float = 0.0, y: float = 0.0) -> Any:
    return new(f"geometry_msgs/{kind}", x=x, y=y, z=0.0)
