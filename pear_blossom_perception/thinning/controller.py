"""The safety state machine around the schedule."""

import math
from enum import IntEnum
from typing import NamedTuple

from ..canopy.load import RowLoad
from ..canopy.odometer import Odometer, Pose
from .feedback import Feedback
from .schedule import Advice, Schedule
from .settings import NEEDED_TO_ARM, ControllerSettings


class State(IntEnum):
    """The same numbers as in SpindleCommand.msg."""

    DISARMED = 0
    IDLE = 1
    THINNING = 2
    FAULT = 3


class Command(NamedTuple):
    rpm: float
    recommended_rpm: float
    state: State
    reason: str


class _Watchdog:
    """An input is fresh while its stamps advance, and keep near the controller's own clock."""

    def __init__(self, topic: str) -> None:
        self._topic = topic
        self._stamp, self._heard_at, self._age_s = math.nan, -math.inf, 0.0

    def feed(self, stamp: float, now: float, age_s: float) -> None:
        if stamp != self._stamp:
            self._stamp, self._heard_at, self._age_s = stamp, now, age_s

    def silence_s(self, now: float) -> float:
        return now - self._heard_at + max(self._age_s, 0)

    def fault(self, now: float, timeout_s: float) -> str | None:
        if self._heard_at == -math.inf:
            return f"no {self._topic} yet"
        if now - self._heard_at > timeout_s:
            return f"{self._topic} is stale"
        if abs(self._age_s) > timeout_s:
            return f"{self._topic} is stale: stamped {self._age_s:.2f} s before the present"
        return None


class Controller:
    """Starts disarmed. A fault while armed gives zero until it has gone and `arm` is called again.

    `now` is steady time in seconds. `age_s` is how old a message's stamp was when it arrived.
    """

    def __init__(self, settings: ControllerSettings) -> None:
        self.settings = settings
        self._odometer, self._schedule, self._feedback = Odometer(), Schedule(), Feedback()
        self._odom, self._load = _Watchdog("odom"), _Watchdog("row_load")
        self._armed = self._emergency = False
        self._fault: str | None = None
        self._rpm = 0.0

    def on_pose(self, pose: Pose, now: float, age_s: float = 0.0) -> None:
        self._trip(self._odometer.update(pose))
        self._odom.feed(pose.stamp, now, age_s)

    def on_load(self, load: RowLoad, stamp: float, now: float, age_s: float = 0.0) -> None:
        if not all(
            math.isfinite(sum(s.point) + s.length_m + s.counts.sum()) and s.length_m > 0
            for s in load.stretches
        ):
            self._trip("row_load is not finite")
            return
        self._load.feed(stamp, now, age_s)
        # A frame from before a turn or a jump has no place on the present row.
        if fix := self._odometer.at(stamp):
            self._schedule.add(load, fix, self.settings)

    def on_emergency_stop(self, pressed: bool) -> None:
        self._emergency = pressed
        self._trip("emergency stop" if pressed else None)

    def on_spindle_speed(self, rpm: float, now: float) -> None:
        self._feedback.measured(rpm, now)

    def arm(self, now: float) -> str | None:
        """Gives the reason, if it refuses."""
        unset = [name for name in NEEDED_TO_ARM if name not in self.settings.model_fields_set]
        refusal = f"set {', '.join(unset)} first" if unset else self._hazard(now)
        if refusal is None:
            self._armed, self._fault = True, None
        return refusal

    def disarm(self) -> None:
        self._armed, self._fault = False, None

    def command(self, now: float) -> Command:
        hazard = self._hazard(now)
        self._trip(hazard)
        fix = self._odometer.latest
        advice = Advice(0.0, hazard or "")
        if fix and not hazard:
            fix = self._odometer.at(fix.pose.stamp + self._odom.silence_s(now)) or fix
            advice = self._schedule.advise(fix, self.settings)
        self._rpm = advice.rpm if self._armed else 0.0
        if fix and self._rpm:
            self._schedule.mark_thinned(fix)
            return Command(self._rpm, advice.rpm, State.THINNING, advice.reason)
        if self._fault:
            return Command(0.0, advice.rpm, State.FAULT, f"{self._fault}; arm again to resume")
        if self._armed:
            return Command(0.0, 0.0, State.IDLE, advice.reason)
        return Command(0.0, advice.rpm, State.DISARMED, f"disarmed; {advice.reason}")

    def _hazard(self, now: float) -> str | None:
        if self._emergency:
            return "emergency stop"
        return (
            self._odom.fault(now, self.settings.odom_timeout_s)
            or (None if self._odometer.latest else "odometry is not finite")
            or self._load.fault(now, self.settings.load_timeout_s)
            or self._feedback.fault(self._rpm, now, self.settings)
        )

    def _trip(self, fault: str | None) -> None:
        if fault and self._armed:
            self._armed, self._fault = False, fault
