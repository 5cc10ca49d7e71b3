import signal
from pathlib import Path

import cv2
import numpy as np
import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from pear_blossom_perception.msg import BranchCountArray
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from vision_msgs.msg import Detection2DArray

from pear_blossom_perception.bags.messages import image_message
from pear_blossom_perception.bags.types import serialised
from pear_blossom_perception.detection.boxes import CLASSES


def png_message(header, pixels):
    data = cv2.imencode(".png", pixels)[1].tobytes()
    return CompressedImage(header=header, format="bgr8; png compressed bgr8", data=data)


class Camera:
    def __init__(self, robot, kind=Image, qos=50, topic="camera/image_raw"):
        self.robot, self.encode = robot, image_message if kind is Image else png_message
        self.publisher = robot.node.create_publisher(
            kind, topic + "/compressed" * (kind is not Image), qos
        )
        self.detections = robot.listen(Detection2DArray, "detections")

    def send(self, pixels):
        message = self.encode(self.robot.header(), pixels)
        self.publisher.publish(serialised(message) if self.encode is image_message else message)
        return message.header

    def answer(self, pixels):
        """Sends the frame until one is answered, under that frame's header."""
        sent = []
        return self.robot.until(
            lambda: [found for found in self.detections if found.header in sent],
            lambda: sent.append(self.send(pixels)),
        )[0]


@pytest.mark.parametrize("kind", [Image, CompressedImage])
@pytest.mark.parametrize("qos", [5, qos_profile_sensor_data], ids=["reliable", "best-effort"])
def test_any_camera_gives_the_librarys_detections(robot, detector, orchard_photo, kind, qos):
    frame = orchard_photo[900:1200, 1100:1501]
    expected = detector.detect(frame).flowers
    robot.start("detector", "-p", "runtime:=openvino")
    answer = Camera(robot, kind, qos).answer(frame)

    assert len(answer.detections) == len(expected) > 5
    for found, box, kind in zip(answer.detections, expected.boxes, expected.classes, strict=True):
        centre, size = found.bbox.center.position, (found.bbox.size_x, found.bbox.size_y)
        assert [centre.x, centre.y, *size] == pytest.approx(
            [*(box[:2] + box[2:]) / 2, *box[2:] - box[:2]]
        )
        assert found.results[0].hypothesis.class_id == CLASSES[kind]


def test_a_frame_without_flowers_gives_empty_messages_and_no_odom_is_reported(robot):
    robot.start("detector")
    counts, camera = robot.listen(BranchCountArray, "branch_counts"), Camera(robot)
    blank = np.full((240, 320, 3), 90, np.uint8)
    assert camera.answer(blank).detections == []
    robot.until(
        lambda: counts and "no odom" in robot.diagnosis("detector"), lambda: camera.send(blank)
    )
    assert (counts[0].branches, counts[0].unassigned_blossoms) == ([], 0)


def test_a_burst_of_frames_is_skipped_to_the_newest(robot, pear_frame):
    robot.start("detector")
    camera = Camera(robot, CompressedImage)
    camera.answer(pear_frame)
    message, burst = png_message(robot.header(), np.tile(pear_frame // 64 * 64, (3, 3, 1))), []
    for _ in range(40):
        message.header = robot.header()
        burst.append(message.header)
        camera.publisher.publish(message)
    robot.until(lambda: camera.detections[-1].header == burst[-1])
    assert sum(found.header in burst for found in camera.detections) < 20


def test_an_unreadable_frame_gives_one_line_and_the_node_lives(robot, pear_frame):
    robot.start("detector", "-r", "camera/image_raw:=left/rgb")
    camera = Camera(robot, topic="left/rgb")
    short = Image(width=640, height=480, step=1920, encoding="bgr8", data=bytes(100))
    robot.until(
        lambda: "too few" in robot.diagnosis("detector"), lambda: camera.publisher.publish(short)
    )
    assert robot.log("detector").count("skipped a frame: 100 bytes") == 1
    assert camera.answer(pear_frame).detections


def test_a_silent_camera_is_named(robot):
    robot.start("detector")
    robot.until(lambda: robot.diagnosis("detector"))
    assert robot.diagnosis("detector").startswith(
        f"no frames on {robot.namespace}/camera/image_raw"
    )


def test_it_activates_itself_and_follows_the_lifecycle(robot, pear_frame):
    def change(number):
        return robot.call(
            ChangeState, "detector/change_state", transition=Transition(id=number)
        ).success

    robot.start("detector")
    camera = Camera(robot)
    camera.answer(pear_frame)
    assert robot.call(GetState, "detector/get_state").current_state.label == "active"
    assert not change(Transition.TRANSITION_CLEANUP)
    assert change(Transition.TRANSITION_DEACTIVATE)
    robot.until(lambda: camera.publisher.get_subscription_count() == 0)
    assert change(Transition.TRANSITION_CLEANUP)
    assert change(Transition.TRANSITION_CONFIGURE)
    assert change(Transition.TRANSITION_ACTIVATE)
    assert camera.answer(pear_frame).detections


def test_ctrl_c_during_start_up_is_clean(robot):
    process = robot.start("detector")
    robot.until(lambda: "_rclpy" in Path(f"/proc/{process.pid}/maps").read_text())
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0
    assert "Traceback" not in robot.log("detector")
