"""The `demo_vehicle` node: drives a simulated camera down a row, and reports what the nodes did."""

import math
import threading
import time
from pathlib import Path
from statistics import median

import numpy as np
from ament_index_python import get_package_share_directory
from pydantic import Field
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import SetBool

from .. import msg  # type: ignore[attr-defined]
from ..bags.images import image_to_bgr
from ..bags.parsing import row_load_of
from ..canopy.odometer import Odometer, Pose
from ..errors import InputError
from ..parameter_files import parameters_for
from ..replay.accuracy import HandCount, truth_table
from ..replay.log import DriveLog
from ..replay.report import write_report
from ..simulation.camera import RowCamera
from ..simulation.row import flowers_per_tree
from ..simulation.settings import RowSettings
from ..thinning.controller import Command, State
from ..thinning.drive import RAD_S_PER_RPM
from ..thinning.settings import ControllerSettings
from .parameters import NODE_OPTIONS, declare
from .timing import age_s, steady_timer
from .vehicle_topics import VehicleTopics

_RUN_UP_M = 1.5
_ARMING_TIMEOUT_S = 45.0
_SAMPLES = 2


class VehicleSettings(RowSettings):
    trees: int = Field(12, ge=1, le=24, description="How many trees to thin.")
    speed_m_s: float = Field(1.0, ge=0.3, le=2.2, description="Ground speed.")
    frame_rate_hz: float = Field(10.0, ge=5, le=30, description="The camera's rate.")
    camera_lead_m: float = ControllerSettings.model_fields["camera_lead_m"]  # type: ignore[assignment]
    report_folder: str = Field("demo-report", description="Where the report goes.")


class DemoVehicle(Node):
    """Stands before the row until the controller lets itself be armed, then drives to the end."""

    def __init__(self, name: str) -> None:
        super().__init__(name, **NODE_OPTIONS)
        self._settings = settings = declare(self, VehicleSettings)
        self._camera = RowCamera(settings)
        self._length_m = settings.trees * settings.tree_spacing_m
        machine = parameters_for(
            Path(get_package_share_directory("pear_blossom_perception"), "config/demo.yaml"),
            "spindle_controller",
            None,
        )
        self._log = DriveLog(ControllerSettings.parse(machine))
        self._odometer, self._latencies_s = Odometer(), list[float]()
        # Drawing a tree for the first time takes longer than a frame lasts.
        for place in np.arange(0, self._length_m + settings.camera_lead_m + 1):
            self._camera.frame(place)

        self._topics = VehicleTopics(self)
        self.create_subscription(msg.RowLoad, "row_load", self._on_load, 20)
        self.create_subscription(msg.SpindleCommand, "spindle_command", self._on_command, 20)
        topic = "spindle_velocity_controller/commands"
        self.create_subscription(Float64MultiArray, topic, self._on_drive, 20)
        self._drive_rpm = 0.0
        self._pictures = self.create_subscription(Image, "annotated_image", self._on_picture, 1)
        self._arm = self.create_client(SetBool, "spindle_controller/arm")
        self._refusal = "the controller did not answer"
        self._deadline = time.monotonic() + _ARMING_TIMEOUT_S
        self._set_off_at = math.inf
        steady_timer(self, 0.02, self._publish_odometry)
        self._arming = steady_timer(self, 0.5, self._try_arming)
        self._stop = threading.Event()
        self._filming = threading.Thread(target=self._film, daemon=True)
        self._filming.start()

    def destroy_node(self) -> None:
        self._stop.set()
        self._filming.join()
        super().destroy_node()

    @property
    def _place_m(self) -> float:
        """The camera's place along the row."""
        return self._settings.speed_m_s * max(time.monotonic() - self._set_off_at, 0) - _RUN_UP_M

    @property
    def _stamp(self) -> float:
        return float(self.get_clock().now().nanoseconds / 1e9)

    def _film(self) -> None:
        period = 1 / self._settings.frame_rate_hz
        while not self._stop.wait(period - time.monotonic() % period):
            stamp, place = self._stamp, self._place_m
            frame = self._camera.frame(place, self._settings.speed_m_s)
            self._topics.publish_info(stamp, self._camera.rig.lens)
            self._topics.publish_frame(stamp, frame)

    def _publish_odometry(self) -> None:
        pose = Pose(self._stamp, self._place_m, 0.0, 0.0)
        self._topics.publish_pose(pose)
        self._odometer.update(pose)
        if pose.x > self._length_m + self._settings.camera_lead_m:
            self._arm.call_async(SetBool.Request(data=False)).add_done_callback(self._finish)

    def _finish(self, _: object) -> None:
        settings, report = self._settings, Path(self._settings.report_folder, "report.html")
        edges = _RUN_UP_M + np.arange(settings.trees + 1) * settings.tree_spacing_m
        truth = zip(edges[:-1], edges[1:], flowers_per_tree(settings, settings.trees), strict=True)
        known = [HandCount(*tree, row=1) for tree in truth]
        blossoms, buds = self._log.totals.round().astype(int).tolist()
        timings = {"from a frame's stamp to its row_load, ms": 1000 * median(self._latencies_s)}
        summary = {"frames": len(self._latencies_s), "blossoms": blossoms, "buds": buds}
        write_report(report, "A simulated pear row", self._log, summary, timings, known)
        print(f"\nA simulated row, at {settings.speed_m_s:g} m/s:\n{truth_table(self._log, known)}")
        print(f"\nReport: {report.resolve()}", flush=True)
        raise SystemExit(0)

    def _try_arming(self) -> None:
        if time.monotonic() > self._deadline:
            raise InputError(f"the demo could not start: {self._refusal}")
        if self._arm.service_is_ready():
            call = self._arm.call_async(SetBool.Request(data=True))
            call.add_done_callback(lambda done: self._on_arming(done.result()))

    def _on_arming(self, answer: SetBool.Response) -> None:
        self._refusal = answer.message
        if answer.success:
            self._arming.cancel()
            self._set_off_at = min(self._set_off_at, time.monotonic())
            self.get_logger().info(f"armed; driving along {self._length_m:g} m of row")

    def _on_load(self, message: msg.RowLoad) -> None:
        self._log.add_load(row_load_of(message))
        self._latencies_s.append(age_s(self, message.header))

    def _on_command(self, message: msg.SpindleCommand) -> None:
        if message.state == message.FAULT:
            raise InputError(f"the demo stopped on a fault: {message.reason}")
        if fix := self._odometer.latest:
            state = State(message.state)
            self._log.add_command(
                fix, Command(self._drive_rpm, message.recommended_rpm, state, message.reason)
            )

    def _on_drive(self, message: Float64MultiArray) -> None:
        self._drive_rpm = message.data[0] / RAD_S_PER_RPM

    def _on_picture(self, message: Image) -> None:
        if self._place_m > min(1 + 2 * len(self._log.samples), self._length_m):
            self._log.add_sample(f"At {self._place_m + _RUN_UP_M:.1f} m", image_to_bgr(message))
        if len(self._log.samples) == _SAMPLES:
            self.destroy_subscription(self._pictures)
