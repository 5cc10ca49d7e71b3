"""Notices an input that has fallen silent, or whose stamps are off."""

import math


def stamped(age_s: float) -> str:
    return f"stamped {abs(age_s):.2f} s {'after' if age_s < 0 else 'before'} the present"


class Watchdog:
    """An input is fresh while its stamps advance, and keep near the controller's own clock."""

    def __init__(self, topic: str) -> None:
        self._topic = topic
        self._stamp, self._heard_at, self._age_s = math.nan, -math.inf, 0.0

    def feed(self, stamp: float, now: float, age_s: float = 0.0) -> str | None:
        """Gives the fault, if the stamp is before the last one."""
        backwards = stamp < self._stamp
        if stamp != self._stamp:
            self._stamp, self._heard_at, self._age_s = stamp, now, age_s
        return f"{self._topic}'s time went backwards" if backwards else None

    def fault(self, now: float, timeout_s: float) -> str | None:
        if self._heard_at == -math.inf:
            return f"no {self._topic} yet"
        if self._stamp == 0 and now - self._heard_at > timeout_s:
            return f"{self._topic} is stale: its stamps are zero"
        if now - self._heard_at > timeout_s:
            return f"{self._topic} is stale"
        if abs(self._age_s) > timeout_s:
            return f"{self._topic} is stale: {stamped(self._age_s)}"
        return None
