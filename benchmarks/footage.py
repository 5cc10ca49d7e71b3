"""Real photos as a camera's frames, and what the benchmarks share."""

import os
import subprocess
import time

import numpy as np

from pear_blossom_perception.bags import messages
from pear_blossom_perception.bags.writing import BagWriter
from pear_blossom_perception.canopy.lens import BLOSSOM_M
from pear_blossom_perception.simulation.drive import drive
from pear_blossom_perception.simulation.pan import Pan

PX_PER_M = 31 / BLOSSOM_M  # of the apple photos, which gives the scale that accuracy is measured at
RATE_HZ, STEP_M, DISTANCE_M = 30, 0.05, 1.2


def pan(photo, width, height):
    return Pan(photo, PX_PER_M, width, height)


def moments(frames):
    return drive(np.arange(frames) * STEP_M, RATE_HZ)


def write_bag(folder, camera, frames):
    """With camera_info and odometry. Gives the JPEG files' contents."""
    jpegs = []
    with BagWriter(folder) as bag:
        for moment in moments(frames):
            pose = moment.fix.pose._replace(stamp=1.7e9 + moment.fix.pose.stamp)
            header = messages.header_at(pose.stamp, "camera")
            jpegs.append(messages.jpeg_message(header, camera.frame(moment.position_m)))
            info = messages.camera_info_message(header, camera.lens(DISTANCE_M))
            bag.add("/odom", pose.stamp, messages.odometry_message(pose, moment.fix.speed_m_s))
            bag.add("/camera/camera_info", pose.stamp, info)
            bag.add("/camera/image_raw/compressed", pose.stamp, jpegs[-1])
    return [jpeg.data for jpeg in jpegs]


def command_s(*command, **environment):
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    return time.perf_counter() - started
