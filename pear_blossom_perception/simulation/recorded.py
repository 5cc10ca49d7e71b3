"""A simulated drive as a bag, with its truth."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..bags import messages
from ..bags.writing import BagWriter
from .camera import RowCamera
from .drive import drive
from .row import flowers_per_tree

_RUN_UP_M, _RUN_OUT_M = 1.0, 2.5
_ODOMETRY_PER_FRAME = 3
_START_S = 1.7e9


def write_drive(
    folder: Path, camera: RowCamera, speed_m_s: float, rate_hz: float, rough: bool
) -> None:
    """The bag's files go in `folder`, with truth.csv: each tree's flowers, hidden ones too."""
    row, lens, ticks_hz = camera.row, camera.rig.lens, rate_hz * _ODOMETRY_PER_FRAME
    trees = row.trees
    way = np.arange(-_RUN_UP_M, trees * row.tree_spacing_m + _RUN_OUT_M, speed_m_s / ticks_hz)
    moments = list(drive(way, ticks_hz, 0.1 * rough, 1.0 * rough, seed=row.seed))
    with BagWriter(folder / "drive") as bag:
        for tick, moment in enumerate(tqdm(moments, "simulating")):
            pose = moment.fix.pose._replace(stamp=_START_S + moment.fix.pose.stamp)
            bag.add("/odom", pose.stamp, messages.odometry_message(pose, moment.fix.speed_m_s))
            if tick % _ODOMETRY_PER_FRAME == 0:
                header, frame = (
                    messages.header_at(pose.stamp, "camera"),
                    camera.frame(moment.position_m, speed_m_s),
                )
                jpeg = messages.jpeg_message(header, moment.turned(frame, lens) if rough else frame)
                bag.add(
                    "/camera/camera_info", pose.stamp, messages.camera_info_message(header, lens)
                )
                bag.add("/camera/image_raw/compressed", pose.stamp, jpeg)
    for path in list(bag.path.iterdir()):
        path.rename(folder / path.name)
    bag.path.rmdir()
    # Distances are by odometry from the start, as `replay` gives them.
    odometer = [moment.fix.distance_m + _RUN_UP_M for moment in moments]
    edges = np.interp(np.arange(trees + 1) * row.tree_spacing_m, way, odometer)
    table = np.column_stack([edges[:-1], edges[1:], flowers_per_tree(row, trees)])
    np.savetxt(
        folder / "truth.csv", table, "%.6g", ",", header="start m,stop m,true flowers", comments=""
    )
