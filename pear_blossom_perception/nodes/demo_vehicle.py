"""The `demo_vehicle` node: drives a simulated camera down a row, and reports what the nodes did."""

import math
import threading
import time
from pathlib import Path

import numpy as np
from nav_msgs.msg import Odometry
from pydantic import Field
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Float64MultiArray, Header
from std_srvs.srv import SetBool

from .. import msg  # type: ignore[attr-defined]
from ..bags.images import image_to_bgr
from ..errors import InputError
from ..evaluation.report import DriveRecord, write_report
from ..simulation.camera import RowCamera
from ..simulation.row import grow_tree
from ..simulation.settings import RowSettings
from ..thinning.drive import RAD_S_PER_RPM
from ..thinning.settings import ControllerSettings
from .messages import image_message, row_load_of
from .parameters import NODE_OPTIONS, declare
from .timing import steady_timer

_RUN_UP_M = 1.5
_ARMING_TIMEOUT_S = 45.0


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
        trees = [grow_tree(settings, index) for index in range(settings.trees + 1)]
        self._length_m = settings.trees * settings.tree_spacing_m
        self._record = DriveRecord(
            np.concatenate([tree.flowers[:, 0] for tree in trees]),
            np.linspace(0, self._length_m, settings.trees + 1),
        )
        # Drawing a tree for the first time takes longer than a frame lasts.
        for place in np.arange(0, self._length_m + settings.camera_lead_m + 1):
            self._camera.frame(place)

        self._images = self.create_publisher(Image, "camera/image_raw", 1)
        self._infos = self.create_publisher(CameraInfo, "camera/camera_info", 1)
        self._odometry = self.create_publisher(Odometry, "odom", 10)
        self.create_subscription(msg.RowLoad, "row_load", self._on_load, 20)
        self.create_subscription(msg.SpindleCommand, "spindle_command", self._on_command, 20)
        topic = "spindle_velocity_controller/commands"
        self.create_subscription(Float64MultiArray, topic, self._on_drive, 20)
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

    def _now(self, frame_id: str) -> tuple[Header, float]:
        """A header, and the camera's place at its stamp."""
        return Header(stamp=self.get_clock().now().to_msg(), frame_id=frame_id), self._place_m

    def _film(self) -> None:
        lens, period = self._camera.rig.lens, 1 / self._settings.frame_rate_hz
        matrix = [lens.fx, 0.0, lens.cx, 0.0, lens.fy, lens.cy, 0.0, 0.0, 1.0]
        while not self._stop.wait(period - time.monotonic() % period):
            header, place = self._now("camera")
            frame = self._camera.frame(place, self._settings.speed_m_s)
            self._infos.publish(
                CameraInfo(header=header, width=lens.width, height=lens.height, k=matrix)
            )
            self._images.publish(image_message(header, frame))

    def _publish_odometry(self) -> None:
        header, place = self._now("odom")
        message = Odometry(header=header, child_frame_id="base_link")
        message.pose.pose.position.x = place
        self._odometry.publish(message)
        if place > self._length_m + self._settings.camera_lead_m:
            self._arm.call_async(SetBool.Request(data=False)).add_done_callback(self._finish)

    def _finish(self, _: object) -> None:
        report = write_report(self._record, Path(self._settings.report_folder))
        print(f"\nA simulated row, at {self._settings.speed_m_s:g} m/s:\n{self._record.table()}")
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
        self._record.counted.add(row_load_of(message))

    def _on_command(self, message: msg.SpindleCommand) -> None:
        if message.state == message.FAULT:
            raise InputError(f"the demo stopped on a fault: {message.reason}")

    def _on_drive(self, message: Float64MultiArray) -> None:
        spindle_m = self._place_m - self._settings.camera_lead_m
        self._record.rpm.append((spindle_m, message.data[0] / RAD_S_PER_RPM))

    def _on_picture(self, message: Image) -> None:
        self._record.picture = image_to_bgr(message)
        if self._place_m > min(2.0, self._length_m / 2):
            self.destroy_subscription(self._pictures)
