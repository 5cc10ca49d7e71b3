"""All three nodes, on a camera panned across a real photo."""

import math
import signal
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from pear_blossom_perception.msg import BranchCountArray, BranchDetailArray, RowLoad, SpindleCommand
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Bool, Float64MultiArray
from std_srvs.srv import SetBool
from vision_msgs.msg import Detection2DArray
from visualization_msgs.msg import MarkerArray

from pear_blossom_perception.nodes.messages import image_message

DEMO_CONFIG = Path(__file__).parents[2] / "config/demo.yaml"
WIDTH, PX_PER_M, SPEED = 720, 1030, 1.0


class Vehicle:
    """The row is the photo's trees, again and again."""

    def __init__(self, robot, trees, target):
        self.robot, self.trees, self.filming, self._set_off = robot, trees, True, time.monotonic()
        self._images = robot.node.create_publisher(Image, "camera/image_raw", 1)
        self._infos = robot.node.create_publisher(CameraInfo, "camera/camera_info", 1)
        self._odom = robot.node.create_publisher(Odometry, "odom", qos_profile_sensor_data)
        self.commands = robot.listen(SpindleCommand, "spindle_command")
        self.motor = robot.listen(Float64MultiArray, "spindle_velocity_controller/commands")
        for name in ("detector", "spindle_controller", "spindle_drive"):
            robot.start(
                name, "--params-file", DEMO_CONFIG, "-p", f"target_flowers_per_metre:={target}"
            )
        robot.node.create_timer(0.03, self._publish_odom)
        robot.node.create_timer(0.15, self._publish_frame)

    @property
    def x(self):
        return SPEED * (time.monotonic() - self._set_off)

    def _publish_odom(self):
        message = Odometry(header=self.robot.header("odom"))
        message.pose.pose.position.x = self.x
        self._odom.publish(message)

    def _publish_frame(self):
        header, left, focal = self.robot.header(), round(self.x * PX_PER_M), 1.2 * PX_PER_M
        frame = self.trees.take(range(left, left + WIDTH), 1, mode="wrap")
        matrix = [focal, 0.0, WIDTH / 2, 0.0, focal, len(frame) / 2, 0.0, 0.0, 1.0]
        self._infos.publish(CameraInfo(header=header, width=WIDTH, height=len(frame), k=matrix))
        if self.filming:
            self._images.publish(image_message(header, frame))

    def arm(self):
        return self.robot.call(SetBool, "spindle_controller/arm", data=True)

    def start_thinning(self):
        self.robot.until(lambda: self.commands and self.commands[-1].recommended_rpm > 0)
        assert self.arm().success
        self.robot.until(lambda: self.motor and self.motor[-1].data[0] > 0)

    def stays_stopped(self):
        self.robot.until(lambda: self.motor[-1].data[0] == 0, seconds=5)
        self.motor.clear()
        self.robot.until(lambda: len(self.motor) > 40)
        return not any(message.data[0] for message in self.motor)


@pytest.fixture(scope="module")
def trees(orchard_photo):
    return orchard_photo[700:1400, 900:1700].copy()


@pytest.fixture
def vehicle(robot, trees):
    return Vehicle(robot, trees, target=20)


def test_real_frames_give_detections_counts_and_rpm(robot, vehicle, trees, detector):
    detections = robot.listen(Detection2DArray, "detections")
    counts, loads = (
        robot.listen(BranchCountArray, "branch_counts"),
        robot.listen(RowLoad, "row_load"),
    )
    details = robot.listen(BranchDetailArray, "branch_details")
    markers, pictures = robot.listen(MarkerArray, "markers"), robot.listen(Image, "annotated_image")
    robot.until(lambda: any(command.recommended_rpm for command in vehicle.commands))
    assert not any(command.rpm for command in vehicle.commands)
    assert not any(message.data[0] for message in vehicle.motor)

    vehicle.start_thinning()
    robot.until(lambda: len(loads) > 25 and markers and pictures)
    found = detections[-1]
    (counted,) = robot.until(lambda: [m for m in counts if m.header == found.header])
    names = [one.results[0].hypothesis.class_id for one in found.detections]
    assert (
        names.count("blossom")
        == counted.unassigned_blossoms + sum(b.blossoms for b in counted.branches)
        > 10
    )
    assert names.count("bud") == counted.unassigned_buds + sum(b.buds for b in counted.branches)
    assert any(branch.blossoms and len(branch.centre_line) > 1 for branch in counted.branches)
    (detailed,) = robot.until(lambda: [m for m in details if m.header == found.header])
    assert [b.id for b in detailed.branches] == [b.id for b in counted.branches]
    assert np.nanmedian([b.range for b in detailed.branches]) == pytest.approx(1.2, rel=0.1)
    assert any(b.clusters and b.length > 0.1 for b in detailed.branches)
    ids = [{one.id for one in message.detections} for message in detections[-12:]]
    assert np.median([len(a & b) / len(b) for a, b in pairwise(ids)]) > 0.5

    stretches = {s.index: s for load in loads for s in load.stretches if s.seen}.values()
    per_metre = np.mean([(sum(s.blossoms) + sum(s.buds)) / s.length for s in stretches])
    in_photo = len(detector.detect(trees).flowers) / (trees.shape[1] / PX_PER_M)
    assert per_metre == pytest.approx(in_photo, rel=0.2)
    assert (loads[-1].header.frame_id, pictures[-1].width) == ("odom", WIDTH)
    fastest = max(command.rpm for command in vehicle.commands)
    assert 50 <= fastest <= 450
    assert max(m.data[0] for m in vehicle.motor) == pytest.approx(fastest * math.tau / 60, rel=0.05)


def test_a_row_under_its_target_is_not_thinned(robot, trees):
    vehicle = Vehicle(robot, trees, target=2000)
    robot.until(lambda: vehicle.commands and "under the target" in vehicle.commands[-1].reason)
    assert vehicle.arm().success
    assert vehicle.stays_stopped()
    assert vehicle.commands[-1].state == SpindleCommand.IDLE


def test_a_silent_camera_stops_the_spindle_until_it_is_armed_again(robot, vehicle):
    vehicle.start_thinning()
    vehicle.filming = False
    robot.until(lambda: "row_load is stale" in robot.diagnosis("spindle_controller"))
    assert vehicle.arm().message == "not armed: row_load is stale"
    vehicle.filming = True
    robot.until(lambda: vehicle.commands[-1].recommended_rpm > 0)
    assert vehicle.stays_stopped()
    vehicle.start_thinning()


@pytest.mark.parametrize(
    "qos",
    [QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL), qos_profile_sensor_data],
    ids=["latched", "best-effort"],
)
def test_the_emergency_stop_latches(robot, vehicle, qos):
    button = robot.node.create_publisher(Bool, "emergency_stop", qos)
    vehicle.start_thinning()
    button.publish(Bool(data=True))
    robot.until(lambda: "emergency stop" in vehicle.commands[-1].reason)
    button.publish(Bool(data=False))
    assert vehicle.stays_stopped()
    assert vehicle.commands[-1].state == SpindleCommand.FAULT


def test_a_hung_controller_stops_the_spindle(robot, vehicle):
    vehicle.start_thinning()
    robot.processes["spindle_controller"].send_signal(signal.SIGSTOP)
    assert vehicle.stays_stopped()
    robot.until(lambda: robot.diagnosis("spindle_drive") == "stopped: no spindle_command")


def test_the_drives_last_word_is_zero(robot, vehicle):
    vehicle.start_thinning()
    robot.processes["spindle_drive"].send_signal(signal.SIGINT)
    assert robot.processes["spindle_drive"].wait(10) == 0
    robot.until(lambda: vehicle.motor[-1].data[0] == 0, seconds=5)
