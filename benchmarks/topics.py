"""Times a real detector process, from an image published to its detections received.

usage: topics.py PHOTO
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import rclpy
from ament_index_python import get_package_prefix
from sensor_msgs.msg import Image
from speed import frame_from
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray

from pear_blossom_perception.bags.messages import image_message
from pear_blossom_perception.bags.types import serialised
from pear_blossom_perception.detection.photos import read_photo
from pear_blossom_perception.nodes.isolation import isolated_environment

PACKAGE = "pear_blossom_perception"


def main(path):
    os.environ.update(isolated_environment())
    rclpy.init()
    node, answers = rclpy.create_node("benchmark"), []
    camera = node.create_publisher(Image, "camera/image_raw", 1)
    node.create_subscription(Detection2DArray, "detections", answers.append, 1, raw=True)

    def round_trip_ms(message):
        answers.clear()
        start = time.perf_counter()
        camera.publish(message)
        while not answers and time.perf_counter() < start + 1:
            rclpy.spin_once(node, timeout_sec=0.1)
        elapsed = time.perf_counter() - start
        time.sleep(0.03)
        return 1000 * elapsed

    detector = subprocess.Popen([Path(get_package_prefix(PACKAGE), "lib", PACKAGE, "detector")])
    try:
        for width, height in ((640, 480), (1280, 1080), (1920, 1080)):
            frame = frame_from(read_photo(Path(path)), width, height)
            message = serialised(image_message(Header(), frame))
            times = [round_trip_ms(message) for _ in range(210)][10:]
            median, slow = np.percentile(times, [50, 99])
            print(f"{width}x{height}: p50 {median:.1f} ms, p99 {slow:.1f} ms")
    finally:
        detector.terminate()
        detector.wait()


if __name__ == "__main__":
    main(sys.argv[1])
