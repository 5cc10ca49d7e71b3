import os
from pathlib import Path

import numpy as np
import pytest
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from pear_blossom_perception.bags.messages import image_message
from pear_blossom_perception.bags.types import serialised
from pear_blossom_perception.nodes import transport

PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"


def test_a_best_effort_camera_with_our_profile_loses_no_1080p_frame(robot):
    if Path(os.environ.get(PROFILE, "")).name != "fastdds.xml":
        pytest.skip("this process was not started by tools/run")
    robot.start("detector")
    heard = robot.listen(Detection2DArray, "detections")
    camera = robot.node.create_publisher(Image, "camera/image_raw", qos_profile_sensor_data)
    frame = np.full((1080, 1920, 3), 90, np.uint8)
    robot.until(
        lambda: heard, lambda: camera.publish(serialised(image_message(robot.header(), frame)))
    )
    for _ in range(10):
        camera.publish(serialised(image_message(header := robot.header(), frame)))
        robot.until(lambda header=header: heard[-1].header == header, seconds=10)


def test_the_users_own_profile_is_left_alone(monkeypatch):
    monkeypatch.setattr(
        os,
        "environ",
        {
            PROFILE: "mine.xml",
            **{name: value for name, value in os.environ.items() if "FAST" not in name},
        },
    )
    assert transport.frames_environment() == {}
    transport.avoid_shared_memory()
    assert os.environ.pop(PROFILE) == "mine.xml"

    os.environ.update(transport.frames_environment())
    assert Path(os.environ[PROFILE]).is_file()
    transport.avoid_shared_memory()
    assert PROFILE not in os.environ
