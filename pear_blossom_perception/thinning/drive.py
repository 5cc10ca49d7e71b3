"""The last check before the motor. ros2_control holds a speed for ever, so this must not."""

import math

from .settings import DriveSettings
from .watchdog import stamped

RAD_S_PER_RPM = math.tau / 60
TIMEOUT_S = 0.2
MAX_STAMP_ERROR_S = 0.25


class DriveGate:
    """`now` is steady time in seconds."""

    def __init__(self, settings: DriveSettings) -> None:
        self._settings = settings
        self._rpm, self._heard_at = 0.0, -math.inf
        self._refusal: str | None = None

    def on_command(self, rpm: float, age_s: float, now: float) -> None:
        """`age_s` is the drive's own clock less the command's stamp."""
        self._rpm, self._heard_at, self._refusal = rpm, now, None
        if not math.isfinite(rpm):
            self._refusal = "the command is not finite"
        elif not abs(age_s) <= MAX_STAMP_ERROR_S:
            self._refusal = f"the command is {stamped(age_s)}"

    def fault(self, now: float) -> str | None:
        return "no spindle_command" if now - self._heard_at > TIMEOUT_S else self._refusal

    def velocity_rad_s(self, now: float) -> float:
        if self.fault(now) or self._rpm <= 0:
            return 0.0
        speed = min(self._rpm, self._settings.max_rpm) * RAD_S_PER_RPM
        return -speed if self._settings.reverse else speed
