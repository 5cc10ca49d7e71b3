"""The `spindle_drive` node: a process of its own, so that it outlives a dead controller."""

import time

from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray

from .. import msg  # type: ignore[attr-defined]
from ..thinning.drive import DriveGate
from ..thinning.settings import DriveSettings
from .diagnostics import ERROR, OK, Health, publish_diagnostics
from .parameters import NODE_OPTIONS, declare
from .timing import age_s, steady_timer

_PERIOD_S = 0.02


class DriveNode(Node):
    def __init__(self, name: str) -> None:
        super().__init__(name, **NODE_OPTIONS)
        self._gate = DriveGate(declare(self, DriveSettings))
        topic = "spindle_velocity_controller/commands"
        self._publisher = self.create_publisher(Float64MultiArray, topic, 1)
        self.create_subscription(msg.SpindleCommand, "spindle_command", self._on_command, 1)
        steady_timer(self, _PERIOD_S, self._publish)
        publish_diagnostics(self, self._health)

    def destroy_node(self) -> None:
        self._publisher.publish(Float64MultiArray(data=[0.0]))
        self._publisher.wait_for_all_acked(Duration(seconds=0.5))
        super().destroy_node()

    def _on_command(self, message: msg.SpindleCommand) -> None:
        self._gate.on_command(message.rpm, age_s(self, message.header), time.monotonic())
        self._publish()

    def _publish(self) -> None:
        self._publisher.publish(
            Float64MultiArray(data=[self._gate.velocity_rad_s(time.monotonic())])
        )

    def _health(self) -> Health:
        now = time.monotonic()
        fault, values = self._gate.fault(now), {"rad_s": round(self._gate.velocity_rad_s(now), 2)}
        return (
            Health(ERROR, f"stopped: {fault}", values) if fault else Health(OK, "following", values)
        )
