"""Compares the spindle's measured speed with its commands."""

import math

from .settings import ControllerSettings

_TIMEOUT_S = 0.5
_OVERSPEED = 1.15
# Against the command, once it has had the ramp and the grace to follow.
_STALLED_UNDER, _RUNAWAY_OVER, _SLACK_RPM = 0.25, 1.3, 30.0
_GRACE_S = 0.5


class Feedback:
    def __init__(self) -> None:
        self._rpm = 0.0
        self._heard_at = self._following_at = -math.inf

    def measured(self, rpm: float, now: float) -> None:
        self._rpm, self._heard_at = abs(rpm), now

    def fault(self, commanded_rpm: float, now: float, settings: ControllerSettings) -> str | None:
        if not settings.spindle_joint:
            return None
        stalled = self._rpm < _STALLED_UNDER * commanded_rpm
        running_away = commanded_rpm and self._rpm > _RUNAWAY_OVER * commanded_rpm + _SLACK_RPM
        if not (stalled or running_away):
            self._following_at = now
        if now - self._heard_at > _TIMEOUT_S:
            return f"no speed for '{settings.spindle_joint}' on joint_states"
        late = now - self._following_at > settings.ramp_time_s + _GRACE_S
        if not self._rpm <= _OVERSPEED * settings.max_rpm or (late and running_away):
            return f"overspeed: the spindle reports {self._rpm:.0f} rpm"
        return "the spindle has stalled" if late else None
