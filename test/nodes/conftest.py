"""Real node processes, and a probe that plays the rest of the robot."""

import itertools
import signal
import subprocess
import threading
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import rclpy
from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from pear_blossom_perception.msg import SpindleCommand
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Bool, Float64MultiArray, Header
from std_srvs.srv import SetBool

from pear_blossom_perception.bags.messages import image_message
from pear_blossom_perception.bags.types import serialised

EXECUTABLES = Path(get_package_prefix("pear_blossom_perception"), "lib/pear_blossom_perception")
DEMO_CONFIG = Path(__file__).parents[2] / "config/demo.yaml"
NUMBERS = itertools.count()


class Robot:
    def __init__(self, logs):
        self.namespace = f"/test_{next(NUMBERS)}"
        self.node = rclpy.create_node("probe", namespace=self.namespace)
        self.processes, self._clients, self._logs = {}, {}, logs
        self._diagnostics = self.listen(DiagnosticArray, "/diagnostics")
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._spin)
        self._thread.start()

    def _spin(self):
        while not self._closing.is_set():
            self._executor.spin_once(timeout_sec=0.05)

    def start(self, name, *arguments):
        command = [EXECUTABLES / name, "--ros-args", "-r", f"__ns:={self.namespace}", *arguments]
        with (self._logs / name).open("w") as log:
            self.processes[name] = subprocess.Popen(command, stdout=log, stderr=log)
        return self.processes[name]

    def log(self, name):
        return (self._logs / name).read_text()

    def listen(self, kind, topic):
        """The list that the topic's messages will collect in."""
        heard = []
        self.node.create_subscription(kind, topic, heard.append, 200)
        return heard

    def diagnosis(self, name):
        statuses = [status for array in self._diagnostics for status in array.status]
        own = [status for status in statuses if status.name == f"{self.namespace}/{name}"]
        return own[-1].message if own else ""

    def header(self, frame_id="camera"):
        return Header(stamp=self.node.get_clock().now().to_msg(), frame_id=frame_id)

    def call(self, kind, service, **request):
        if (client := self._clients.get(service)) is None:
            client = self._clients[service] = self.node.create_client(kind, service)
        assert client.wait_for_service(30)
        answer = client.call_async(kind.Request(**request))
        self.until(answer.done)
        return answer.result()

    def until(self, condition, meanwhile=lambda: None, seconds=30):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, {name: self.log(name) for name in self.processes}
            meanwhile()
            time.sleep(0.03)
        return result

    def settle(self, ticking):
        """Waits for three more messages in a list, by when what was sent has been taken in."""
        heard = len(ticking)
        self.until(lambda: len(ticking) >= heard + 3)

    def close(self):
        """Ctrl-C must end every node that still runs, with status 0 and no traceback."""
        running = {name: p for name, p in self.processes.items() if p.poll() is None}
        for process in running.values():
            process.send_signal(signal.SIGCONT)
            process.send_signal(signal.SIGINT)
        self._closing.set()
        self._thread.join()
        self.node.destroy_node()
        for name, process in running.items():
            assert process.wait(20) == 0, self.log(name)
            assert "Traceback" not in self.log(name)


@pytest.fixture(scope="session")
def ros():
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    yield
    rclpy.shutdown()


@pytest.fixture
def robot(ros, tmp_path):
    robot = Robot(tmp_path)
    yield robot
    robot.close()


@pytest.fixture
def other_side(ros, tmp_path_factory):
    robot = Robot(tmp_path_factory.mktemp("other_side"))
    yield robot
    robot.close()


class Vehicle:
    """Runs the three nodes on a row that is the photo's trees, again and again.

    Its attributes can be changed as it drives. None silences a topic. `feedback` is the spindle's
    speed over its command.
    """

    WIDTH, PX_PER_M = 720, 1030

    def __init__(self, robot, trees, target, *arguments, button=None):
        self.robot, self.trees, self.speed, self.filming = robot, trees, 1.0, True
        self.button, self.feedback, self.odom_error_m, self.odom_delay_s = button, 1.0, 0.0, 0
        self._x, self._moved_at, node = 0.0, time.monotonic(), robot.node
        self._images = node.create_publisher(Image, "camera/image_raw", 1)
        self._infos = node.create_publisher(CameraInfo, "camera/camera_info", 1)
        self._odom = node.create_publisher(Odometry, "odom", qos_profile_sensor_data)
        self._joints = node.create_publisher(JointState, "joint_states", 5)
        if button is not None:
            self._buttons = node.create_publisher(Bool, "emergency_stop", 5)
        self.commands = robot.listen(SpindleCommand, "spindle_command")
        self.motor, self._zeros_at = [], []
        topic = "spindle_velocity_controller/commands"
        node.create_subscription(Float64MultiArray, topic, self._on_motor, 200)
        target = ("-p", f"target_flowers_per_metre:={target}")
        for name in ("detector", "spindle_controller", "spindle_drive"):
            robot.start(name, "--params-file", DEMO_CONFIG, *target, *arguments)
        node.create_timer(0.03, self._publish_state)
        node.create_timer(0.15, self._publish_frame)

    def _moved(self):
        now = time.monotonic()
        self._x, self._moved_at = self._x + self.speed * (now - self._moved_at), now
        return self._x

    def _on_motor(self, message):
        self.motor.append(message)
        if message.data[0] == 0:
            self._zeros_at.append(time.monotonic())

    def _publish_state(self):
        message, error = Odometry(header=self.robot.header("odom")), self.odom_error_m
        message.header.stamp.sec -= self.odom_delay_s
        if error is not None:
            message.pose.pose.position.x = self._moved() + error
            self._odom.publish(message)
        if (button := self.button) is not None:
            self._buttons.publish(Bool(data=button))
        if (feedback := self.feedback) is not None:
            commanded = sum(message.data[0] for message in self.motor[-1:])
            self._joints.publish(JointState(name=["spindle"], velocity=[feedback * commanded]))

    def _publish_frame(self):
        header, left = self.robot.header(), round(self._moved() * self.PX_PER_M)
        frame = self.trees.take(np.arange(left, left + self.WIDTH) % self.trees.shape[1], 1)
        focal, (height, width) = 1.2 * self.PX_PER_M, frame.shape[:2]
        matrix = [focal, 0.0, width / 2, 0.0, focal, height / 2, 0.0, 0.0, 1.0]
        self._infos.publish(CameraInfo(header=header, width=width, height=height, k=matrix))
        if self.filming:
            self._images.publish(serialised(image_message(header, frame)))

    def arm(self):
        return self.robot.call(SetBool, "spindle_controller/arm", data=True)

    def start_thinning(self):
        self.robot.until(lambda: self.commands and self.commands[-1].recommended_rpm > 0)
        assert self.arm().success
        self.robot.until(lambda: self.motor and self.motor[-1].data[0] > 0)

    def seconds_to_zero(self, fault, *arguments):
        self._zeros_at.clear()
        started = time.monotonic()
        fault(*arguments)
        return self.robot.until(lambda: self._zeros_at, seconds=5)[0] - started

    def stays_stopped(self):
        self.robot.until(lambda: self.motor[-1].data[0] == 0, seconds=5)
        first = len(self.motor)
        self.robot.until(lambda: len(self.motor) > first + 40)
        return not any(message.data[0] for message in self.motor[first:])


@pytest.fixture(scope="session")
def trees(orchard_photo):
    return orchard_photo[700:1400, 900:1700].copy()


@pytest.fixture
def drive_off(robot, trees):
    return partial(Vehicle, robot, trees)


@pytest.fixture
def vehicle(drive_off):
    return drive_off(20)
