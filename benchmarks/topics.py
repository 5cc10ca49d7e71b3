"""Real nodes, from an image published to its detections received, and frames lost on the way."""

import argparse
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rclpy
from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from footage import RATE_HZ, STEP_M, pan
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from pear_blossom_perception.bags import messages
from pear_blossom_perception.bags.types import serialised
from pear_blossom_perception.canopy.odometer import Pose
from pear_blossom_perception.detection.photos import read_photo
from pear_blossom_perception.nodes.isolation import isolated_environment
from pear_blossom_perception.nodes.transport import frames_environment

PACKAGE = "pear_blossom_perception"
DETECTOR = [Path(get_package_prefix(PACKAGE), "lib", PACKAGE, "detector")]


class Camera:
    """Drives along the photo, with odometry, so that the detector maps the row too."""

    def __init__(self, node, film, qos):
        self.node, self.answers, self.counts, self._sent = node, [], {}, 0
        steps = len(film.photo[0]) / film.px_per_m / STEP_M
        self._frames = [film.frame(STEP_M * step) for step in range(round(steps))]
        self._images = node.create_publisher(Image, "camera/image_raw", qos)
        self._odom = node.create_publisher(Odometry, "odom", 5)
        node.create_subscription(Detection2DArray, "detections", self.answers.append, 1, raw=True)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 5)

    def _on_diagnostics(self, array):
        self.counts = {pair.key: pair.value for pair in array.status[0].values}

    def send(self):
        self._sent += 1
        pose = Pose(self._sent / RATE_HZ, self._sent * STEP_M, 0.0, 0.0)
        self._odom.publish(serialised(messages.odometry_message(pose)))
        frame = self._frames[self._sent % len(self._frames)]
        image = serialised(messages.image_message(messages.header_at(pose.stamp, "camera"), frame))
        started = time.perf_counter()
        self._images.publish(image)
        return started

    def spin(self, until, done=lambda: False):
        while not done() and (left := until - time.perf_counter()) > 0:
            rclpy.spin_once(self.node, timeout_sec=left)

    def round_trip_ms(self):
        self.answers.clear()
        started = self.send()
        self.spin(started + 2, lambda: self.answers)
        elapsed = time.perf_counter() - started
        time.sleep(0.02)
        return 1000 * elapsed

    def arrived(self):
        self.spin(time.perf_counter() + 1.5)
        return sum(int(self.counts[key]) for key in ("frames", "skipped", "unreadable"))


@contextmanager
def running(command, film, profile, qos=5):
    os.environ.update(profile)
    rclpy.init()
    camera = Camera(rclpy.create_node("benchmark"), film, qos)
    for name in profile:
        del os.environ[name]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    try:
        yield camera
    finally:
        process.terminate()
        process.wait()
        camera.node.destroy_node()
        rclpy.shutdown()


def latency(command, film, profile):
    with running(command, film, profile) as camera:
        return np.percentile([camera.round_trip_ms() for _ in range(320)][20:], [50, 99])


def lost(film, profile, qos):
    with running(DETECTOR, film, profile, qos) as camera:
        camera.spin(time.perf_counter() + 5)
        camera.round_trip_ms()
        before, start = camera.arrived(), time.perf_counter()
        for number in range(300):
            camera.spin(start + number / RATE_HZ)
            camera.send()
        return 300 - (camera.arrived() - before)


def main(options):
    os.environ.update(isolated_environment())
    os.environ.pop("FASTRTPS_DEFAULT_PROFILES_FILE", None)
    profile = {} if options.defaults else frames_environment()
    photo, script = read_photo(options.photo), Path(__file__).parent / "peer/node.py"
    for size in ((640, 480), (1280, 1080), (1920, 1080)):
        ours = latency(DETECTOR, pan(photo, *size), profile)
        line = f"{size[0]}x{size[1]}: p50 and p99 {ours.round(1)} ms"
        if options.peer and size[0] == 1280:
            python, folder = options.peer
            peer = [python, "-E", script, folder, os.pathsep.join(sys.path[1:])]
            theirs = latency(peer, pan(photo, *size), profile)
            line += f"; peer {theirs.round(1)} ms; {(theirs / ours).round(1)} times as fast"
        print(line, flush=True)
    for kind, qos in (("reliable", 5), ("best effort", qos_profile_sensor_data)):
        print(f"{kind}: {lost(pan(photo, 1920, 1080), profile, qos)} of 300 1080p frames lost")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path)
    parser.add_argument("--peer", nargs=2, metavar=("PYTHON", "FOLDER"))
    parser.add_argument("--defaults", action="store_true", help="a camera without our profile")
    main(parser.parse_args())
