"""Real node processes, and a probe that plays the rest of the robot."""

import itertools
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest
import rclpy
from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Header

EXECUTABLES = Path(get_package_prefix("pear_blossom_perception"), "lib/pear_blossom_perception")
NUMBERS = itertools.count()


class Robot:
    def __init__(self, logs):
        self.namespace = f"/test_{next(NUMBERS)}"
        self.node = rclpy.create_node("probe", namespace=self.namespace)
        self.processes, self._logs = {}, logs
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
        client = self.node.create_client(kind, service)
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
