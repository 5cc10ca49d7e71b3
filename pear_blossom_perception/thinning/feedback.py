"""Compares the spindle's measured speed with its commands."""

import math

from .settings import ControllerSettings

_TIMEOUT_S = 0.5
_OVERSPEED = 1.15
_STALLED_UNDER = 0.25
_STALL_GRACE_S = 0.5


class Feedback:
    def __init__(self) -> None:
        self._rpm = 0.0
        self._heard_at = self._following_at = -math.inf

    def measured(self, rpm: float, now: float) -> None:
        self._rpm, self._heard_at = abs(rpm), now

    def fault(self, commanded_rpm: float, now: float, settings: ControllerSettings) -> str | None:
        if not settings.spindle_joint:
            return None
        if self._rpm >= _STALLED_UNDER * commanded_rpm:
            self._following_at = now
        if now - self._heard_at > _TIMEOUT_S:
            return f"no speed for '{settings.spindle_joint}' on joint_states"
        if not self._rpm <= _OVERSPEED * settings.max_rpm:
            return f"overspeed: the spindle reports {self._rpm:.0f} rpm"
        if now - self._following_at > settings.ramp_time_s + _STALL_GRACE_S:
            return "the spindle has stalled"
        return None
