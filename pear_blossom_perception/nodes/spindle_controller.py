"""The `spindle_controller` node."""

import time

from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Header
from std_srvs.srv import SetBool

from .. import msg  # type: ignore[attr-defined]
from ..arrays import Array
from ..bags.parsing import pose_of, row_load_of, seconds
from ..canopy.odometer import Fix
from ..thinning.controller import PERIOD_S, Command, Controller, State
from ..thinning.drive import RAD_S_PER_RPM
from ..thinning.settings import CHANGEABLE, ControllerSettings
from .diagnostics import ERROR, OK, WARN, Health, publish_diagnostics
from .markers import Markers, spindle_markers
from .newest import NewestOnly
from .parameters import NODE_OPTIONS, declare, on_change
from .subscriptions import MatchingSubscription, best_effort
from .timing import age_s, steady_timer

_DRAW_EVERY_S = 0.25
_LEVELS = {State.DISARMED: WARN, State.IDLE: OK, State.THINNING: OK, State.FAULT: ERROR}


class ControllerNode(Node):
    def __init__(self, name: str) -> None:
        super().__init__(name, **NODE_OPTIONS)
        settings = declare(self, ControllerSettings, CHANGEABLE)
        self._controller = Controller(settings)
        self._command = Command(0.0, 0.0, State.DISARMED, "starting")
        on_change(self, settings, self._controller.reconfigure)
        self._publisher = self.create_publisher(msg.SpindleCommand, "spindle_command", 10)
        self.create_subscription(msg.RowLoad, "row_load", self._on_load, 20)
        self.create_subscription(Odometry, "odom", self._on_odom, best_effort(20))
        self.create_subscription(JointState, "joint_states", self._on_joints, best_effort(5))
        # Twice: the first hears any publisher from its first message, and the second loses none.
        self.create_subscription(Bool, "emergency_stop", self._on_emergency, best_effort(20))
        MatchingSubscription(self, Bool, "emergency_stop", self._on_emergency, 20, latched=True)
        self.create_service(SetBool, "~/arm", self._on_arm)
        steady_timer(self, PERIOD_S, self._publish)
        self._markers, self._odom_frame = Markers(self), ""
        self._artist: NewestOnly[tuple[Fix, Array]] = NewestOnly(self._draw)
        steady_timer(self, _DRAW_EVERY_S, self._offer_drawing)
        publish_diagnostics(self, self._health)

    def destroy_node(self) -> None:
        self._controller.disarm()
        self._publish()
        self._artist.close()
        super().destroy_node()

    def _on_load(self, message: msg.RowLoad) -> None:
        header = message.header
        load = row_load_of(message)
        self._controller.on_load(load, seconds(header), time.monotonic(), age_s(self, header))

    def _on_odom(self, message: Odometry) -> None:
        self._odom_frame = message.header.frame_id
        self._controller.on_pose(pose_of(message), time.monotonic(), age_s(self, message.header))

    def _on_emergency(self, message: Bool) -> None:
        self._controller.on_emergency_stop(message.data, time.monotonic())
        self._publish()

    def _on_joints(self, message: JointState) -> None:
        speeds = dict(zip(message.name, message.velocity, strict=False))
        if (speed := speeds.get(self._controller.settings.spindle_joint)) is not None:
            self._controller.on_spindle_speed(speed / RAD_S_PER_RPM, time.monotonic())

    def _on_arm(self, request: SetBool.Request, _: SetBool.Response) -> SetBool.Response:
        if not request.data:
            self._controller.disarm()
        elif refusal := self._controller.arm(time.monotonic()):
            return SetBool.Response(success=False, message=f"not armed: {refusal}")
        self._publish()
        return SetBool.Response(success=True, message="armed" if request.data else "disarmed")

    def _publish(self) -> None:
        clock, before = self.get_clock().now(), self._command
        command = self._controller.command(time.monotonic(), clock.nanoseconds / 1e9)
        self._command = command
        message = msg.SpindleCommand(**command._replace(state=int(command.state))._asdict())  # type: ignore[arg-type]
        message.header.stamp = clock.to_msg()
        self._publisher.publish(message)
        if command.state == State.FAULT != before.state:
            self.get_logger().error(f"stopped: {command.reason}")

    def _offer_drawing(self) -> None:
        if self._markers.wanted and (planned := self._controller.plan()):
            self._artist.offer(planned)

    def _draw(self, planned: tuple[Fix, Array]) -> None:
        (fix, plan), lead = planned, self._controller.settings.camera_lead_m
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id=self._odom_frame)
        self._markers.publish(header, fix.row, spindle_markers(self._command, fix, lead, plan))

    def _health(self) -> Health:
        rpm, recommended, state, reason = self._command
        values = {"state": state.name, "rpm": round(rpm), "recommended_rpm": round(recommended)}
        values["can_arm"] = self._controller.refusal(time.monotonic()) or "yes"
        return Health(_LEVELS[state], reason, values)
