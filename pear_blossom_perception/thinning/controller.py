"""The safety state machine around the schedule."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..canopy.load import RowLoad
from ..canopy.odometer import Fix, Odometer, Pose
from .feedback import Feedback
from .schedule import Advice, Schedule
from .settings import ControllerSettings
from .watchdog import Watchdog

PERIOD_S = 0.02
_HUNG_AFTER_S = 0.5
_MOST_FLOWERS_PER_M = 20_000
_FARTHEST_STRETCH_M = 25.0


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


class Controller:
    """Starts disarmed. A fault while armed gives zero until it has gone and `arm` is called again.

    `now` is steady time in seconds. `age_s` is how old a message's stamp was when it arrived.
    """

    def __init__(self, settings: ControllerSettings) -> None:
        self.settings = settings
        self._odometer, self._schedule, self._feedback = Odometer(), Schedule(), Feedback()
        self._odom, self._load, self._button = map(Watchdog, ("odom", "row_load", "emergency_stop"))
        self._armed = self._emergency = False
        self._fault: str | None = None
        self._rpm, self._commanded_at = 0.0, math.inf

    def reconfigure(self, settings: ControllerSettings) -> None:
        """A change that would have been armed otherwise, or not at all, disarms."""
        if self._armed and (settings.mode != self.settings.mode or settings.missing_to_arm):
            self.disarm()
        self.settings = settings

    def on_pose(self, pose: Pose, now: float, age_s: float = 0.0) -> None:
        before = self._odometer.latest
        self._trip(self._odometer.update(pose))
        self._odom.feed(pose.stamp, now, age_s)
        after = self._odometer.latest
        if self._manual and before and after and after.row != before.row:
            self._trip("a turn ends a manual run")

    def on_load(self, load: RowLoad, stamp: float, now: float, age_s: float = 0.0) -> None:
        # A frame from before a turn or a jump has no place on the present row.
        fix = self._odometer.at(stamp)
        fault = _fault_in(load, fix) or self._load.feed(stamp, now, age_s)
        if fault and not self._manual:
            self._trip(fault)
        if fix and not fault:
            self._schedule.add(load, fix, self.settings)

    def on_emergency_stop(self, pressed: bool, now: float) -> None:
        self._emergency = pressed
        self._button.feed(now, now)
        self._trip("emergency stop" if pressed else None)

    def on_spindle_speed(self, rpm: float, now: float) -> None:
        self._feedback.measured(rpm, now)

    def refusal(self, now: float) -> str | None:
        """Why it cannot be armed."""
        unset = self.settings.missing_to_arm
        return f"set {', '.join(unset)} first" if unset else self._hazard(now)

    def arm(self, now: float) -> str | None:
        """Gives the reason, if it refuses."""
        if (refusal := self.refusal(now)) is None:
            self._armed, self._fault, self._commanded_at = True, None, now
        return refusal

    def disarm(self) -> None:
        self._armed, self._fault = False, None

    def command(self, now: float, clock_s: float | None = None) -> Command:
        """`clock_s` is the time by the clock that stamps odometry, where it is known."""
        # The drive has stopped the spindle meanwhile, and nobody expects it to start by itself.
        self._trip("the controller hung" if now - self._commanded_at > _HUNG_AFTER_S else None)
        self._commanded_at = now
        hazard = self._hazard(now)
        self._trip(hazard)
        fix = self._odometer.latest
        advice = Advice(0.0, hazard or "")
        if fix and not hazard:
            fix = self._odometer.at(max(clock_s or 0, fix.pose.stamp)) or fix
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

    def plan(self) -> tuple[Fix, Array] | None:
        """Where the vehicle is, and rows of place and rpm from the spindle to the camera."""
        fix = self._odometer.latest
        return fix and (fix, self._schedule.plan(fix, self.settings))

    @property
    def _manual(self) -> bool:
        return self.settings.mode == "manual"

    def _hazard(self, now: float) -> str | None:
        settings, fix = self.settings, self._odometer.latest
        if self._emergency:
            return "emergency stop"
        timeout = settings.emergency_stop_timeout_s
        fault = (
            (self._button.fault(now, timeout) if timeout else None)
            or self._odom.fault(now, settings.odom_timeout_s)
            or (None if fix else "odometry is not finite")
            or self._feedback.fault(self._rpm, now, settings)
        )
        if fault or self._manual or fix is None:
            return fault
        if (
            settings.strike_width_m / 2 + fix.speed_m_s * settings.ramp_time_s
            > settings.camera_lead_m
        ):
            return "too fast for the camera's lead"
        return self._load.fault(now, settings.load_timeout_s)

    def _trip(self, fault: str | None) -> None:
        if fault and self._armed:
            self._armed, self._fault = False, fault


def _fault_in(load: RowLoad, fix: Fix | None) -> str | None:
    edges = load.band_edges_m
    if not (len(edges) > 1 and np.isfinite(edges).all() and (np.diff(edges) >= 0).all()):
        return "row_load has no sound band_edges"
    for stretch in load.stretches:
        counts = stretch.counts.ravel().tolist()
        total = sum(counts)
        if not math.isfinite(sum(stretch.point) + stretch.length_m + total):
            return "row_load is not finite"
        if len(stretch.counts) != len(edges) - 1 or stretch.length_m <= 0:
            return "row_load has a stretch with no length, or with other bands"
        if min(counts) < 0 or total > _MOST_FLOWERS_PER_M * stretch.length_m:
            return "row_load jumped to a count that no tree has"
        if fix and math.dist(stretch.point, fix.pose[1:3]) > _FARTHEST_STRETCH_M:
            return "row_load jumped away from the vehicle"
    return None
