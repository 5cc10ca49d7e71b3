"""A simulated spindle. Its law of removal is made up, and not of the form the controller fits."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..arrays import Array


@dataclass(frozen=True)
class Spindle:
    """Like a motor drive, it changes speed at one rate: from rest to `max_rpm` in `ramp_time_s`."""

    strike_width_m: float = 0.6
    ramp_time_s: float = 0.5
    max_rpm: float = 450.0

    def removal(self, rpm: Array, speed_m_s: float) -> Array:
        """The share removed by a pass at a steady speed: an S-curve that levels off at 90%."""
        harshness = rpm / (0.55 + 0.45 * speed_m_s) ** 0.45
        at_rest = expit(-250 / 60)
        return 0.9 * (expit((harshness - 250) / 60) - at_rest) / (1 - at_rest)

    def following(self, commands: Array, period_s: float) -> Array:
        """Its true speed under these commands."""
        most, rpm = self.max_rpm * period_s / self.ramp_time_s, np.zeros(len(commands))
        for tick in range(1, len(rpm)):
            rpm[tick] = rpm[tick - 1] + min(max(commands[tick - 1] - rpm[tick - 1], -most), most)
        return rpm

    def survival(
        self, flowers_m: Array, places_m: Array, commands: Array, speed_m_s: float
    ) -> Array:
        """Each flower's chance, as the spindle passes evenly spaced places under these commands."""
        step_m = places_m[1] - places_m[0]
        rpm = self.following(commands, step_m / speed_m_s)
        harm = np.cumsum(-np.log1p(-self.removal(rpm, speed_m_s))) * step_m / self.strike_width_m
        first, last = (
            np.interp(flowers_m + side * self.strike_width_m / 2, places_m, harm)
            for side in (-1, 1)
        )
        return np.exp(first - last)

    def trials(self, speeds_m_s: tuple[float, ...], rng: np.random.Generator) -> Array:
        """Rows of rpm, ground speed, and flowers before and after, miscounted by about 4%."""
        rows = []
        for speed in speeds_m_s:
            for rpm in np.repeat([130, 190, 250, 310, 370], 2):
                before = rng.integers(250, 500)
                after = rng.binomial(before, 1 - float(self.removal(rpm, speed)))
                rows.append(
                    [rpm, speed, *np.round(np.array([before, after]) * rng.normal(1, 0.04, 2))]
                )
        return np.array(rows)
