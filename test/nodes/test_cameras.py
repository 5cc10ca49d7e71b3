"""Cameras and clocks as they come, against the real nodes."""

import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray

from pear_blossom_perception.bags.messages import image_message
from pear_blossom_perception.bags.types import serialised


def answer(robot, publisher, heard, pixels):
    heard.clear()
    frame = serialised(image_message(header := robot.header(), pixels))
    return robot.until(
        lambda: [found for found in heard if found.header == header],
        lambda: publisher.publish(frame),
    )[0]


def test_a_camera_that_starts_late_restarts_and_changes_is_followed(robot, detector, pear_frame):
    robot.start("detector", "-p", "runtime:=openvino")
    heard = robot.listen(Detection2DArray, "detections")
    robot.until(lambda: "no frames" in robot.diagnosis("detector"))
    infos = robot.node.create_publisher(CameraInfo, "camera/camera_info", 1)
    robot.node.create_timer(0.1, lambda: infos.publish(CameraInfo()))  # an uncalibrated camera's
    for qos, frame in (
        (5, pear_frame),
        (qos_profile_sensor_data, pear_frame[:301, :203]),
        (5, pear_frame[:, :333]),
    ):
        camera = robot.node.create_publisher(Image, "camera/image_raw", qos)
        found = answer(robot, camera, heard, frame)
        assert len(found.detections) == len(detector.detect(frame).flowers) > 0
        robot.node.destroy_publisher(camera)


def test_each_kind_of_bad_frame_is_skipped_and_counted(robot, pear_frame):
    robot.start("detector")
    heard, arrays = (
        robot.listen(Detection2DArray, "detections"),
        robot.listen(DiagnosticArray, "/diagnostics"),
    )
    raw = robot.node.create_publisher(Image, "camera/image_raw", 5)
    packed = robot.node.create_publisher(CompressedImage, "camera/image_raw/compressed", 5)
    jpeg = cv2.imencode(".jpg", pear_frame)[1].tobytes()
    robot.until(lambda: packed.get_subscription_count() and raw.get_subscription_count())
    bad = [
        (CompressedImage(format="jpeg", data=jpeg[:9000] + jpeg[14_000:]), "damaged"),
        (CompressedImage(format="jpeg"), "not a JPEG"),
        (CompressedImage(format="16UC1; compressedDepth", data=jpeg), "depth stream"),
        (Image(encoding="bgr8"), "the frame is 0x0"),
        (Image(encoding="mono8", width=8, height=8, step=8, data=bytes(64)), "grey or depth"),
        (Image(encoding="bgr8", width=30_000, height=30_000, step=90_000), "120 megapixels"),
    ]
    for message, cause in bad:
        publisher = raw if isinstance(message, Image) else packed
        robot.until(
            lambda cause=cause: cause in robot.diagnosis("detector"),
            lambda publisher=publisher, message=message: publisher.publish(message),
        )
    assert not heard
    assert int({p.key: p.value for p in arrays[-1].status[0].values}["unreadable"]) >= len(bad)
    assert answer(robot, raw, heard, pear_frame).detections


def test_a_wrong_topic_name_is_answered_with_the_right_one(robot):
    robot.node.create_publisher(Image, "cam0/color", 1)
    robot.start("detector")
    robot.until(lambda: f"images on {robot.namespace}/cam0/color" in robot.diagnosis("detector"))


@pytest.mark.parametrize(
    ("seconds", "cause"),
    [(lambda _: 0, "the camera's stamps are zero"), (lambda now: now + 37, "is stamped +3")],
    ids=["zero", "offset"],
)
def test_a_camera_on_another_clock_gives_no_dose(robot, drive_off, monkeypatch, seconds, cause):
    true_header = robot.header

    def header(frame_id="camera"):
        if frame_id != "camera":
            return true_header(frame_id)
        stamp, wrong = true_header().stamp, Header()
        wrong.stamp.sec = seconds(stamp.sec)
        wrong.stamp.nanosec = stamp.nanosec * bool(wrong.stamp.sec)
        return wrong

    monkeypatch.setattr(robot, "header", header)
    vehicle = drive_off(20)
    robot.until(lambda: cause in robot.diagnosis("detector") and vehicle.motor)
    robot.until(lambda: vehicle.arm().message == "not armed: no row_load yet")
    assert not any(command.recommended_rpm for command in vehicle.commands)


def test_simulated_time_without_a_clock_is_named_and_gives_no_dose(robot, drive_off):
    vehicle = drive_off(20, "-p", "use_sim_time:=true")
    robot.until(lambda: all("no /clock" in robot.diagnosis(name) for name in robot.processes))
    robot.until(lambda: "s after the present" in vehicle.arm().message)
    assert not np.any([message.data for message in vehicle.motor])


def test_two_sides_run_at_once_without_crosstalk(robot, other_side, drive_off, trees):
    left = drive_off(20)
    right = type(left)(other_side, trees[:, ::-1].copy(), 2000, button=False)
    left.start_thinning()
    other_side.until(lambda: "under the target" in other_side.diagnosis("spindle_controller"))
    assert right.commands[-1].reason.startswith("disarmed")
    other_side.until(lambda: right.arm().success)
    right.button = True
    other_side.until(lambda: "emergency stop" in right.commands[-1].reason)
    assert not any(message.data[0] for message in right.motor)
    assert not any("emergency" in command.reason for command in left.commands)
    left.start_thinning()
