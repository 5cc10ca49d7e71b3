"""The mapped row between the camera and the spindle, and the speed that it calls for."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array
from ..canopy.load import RowLoad
from ..canopy.odometer import Fix
from .dose import rpm_to_remove, share_to_remove
from .settings import ControllerSettings

_STEP_M = 0.05
_SEAM_M = 0.03  # odometry noise may open a gap this wide between neighbouring stretches
_KEPT_M = 5.0


class Advice(NamedTuple):
    rpm: float
    reason: str


class Schedule:
    """Places are odometer distances at which the camera faced them."""

    def __init__(self) -> None:
        self._row: int | None = None
        self._stretches: dict[tuple[int, int], tuple[float, float, float]] = {}
        self._thinned_to_m = -math.inf

    def add(self, load: RowLoad, fix: Fix, settings: ControllerSettings) -> None:
        self._follow(fix)
        for stretch in load.stretches:
            start = fix.distance_of(*stretch.point) - stretch.length_m / 2
            density = stretch.counts.sum() / stretch.length_m if stretch.seen else math.nan
            self._stretches[load.row, stretch.index] = start, start + stretch.length_m, density
        self._stretches = {
            key: stretch
            for key, stretch in self._stretches.items()
            if key[0] == load.row
            and abs(stretch[0] - fix.distance_m) < settings.camera_lead_m + _KEPT_M
        }

    def mark_thinned(self, fix: Fix) -> None:
        self._thinned_to_m = max(self._thinned_to_m, fix.distance_m)

    def advise(self, fix: Fix, settings: ControllerSettings) -> Advice:
        """The gentlest dose from here to where the spindle will be once it has followed."""
        self._follow(fix)
        if fix.speed_m_s < settings.min_speed_m_s:
            backwards = fix.speed_m_s < -settings.min_speed_m_s
            return Advice(0.0, "reversing" if backwards else "standing still")
        if fix.distance_m < self._thinned_to_m - 2 * _STEP_M:
            return Advice(0.0, "this stretch is already thinned")
        width, ahead = settings.strike_width_m, fix.speed_m_s * settings.ramp_time_s
        if width / 2 + ahead > settings.camera_lead_m:
            return Advice(0.0, "too fast for the camera's lead")
        start = fix.distance_m - settings.camera_lead_m - width / 2
        steps = np.arange(round((width + ahead) / _STEP_M)) + 0.5
        densities = self._densities(start + steps * _STEP_M)
        if np.isnan(densities).any():
            return Advice(0.0, "this stretch was not seen")
        under_the_strings = sliding_window_view(densities, round(width / _STEP_M)).mean(1)
        load = float(under_the_strings.min()) / settings.visibility
        share = share_to_remove(load, settings)
        if share == 0:
            return Advice(0.0, f"{load:.0f} flowers a metre is at or under the target")
        rpm = rpm_to_remove(share, fix.speed_m_s, settings)
        if rpm == 0:
            return Advice(0.0, f"min_rpm would remove more than the {share:.0%} wanted")
        return Advice(rpm, f"removing {share:.0%} of {load:.0f} flowers a metre")

    def _densities(self, places: Array) -> Array:
        """Flowers per metre at each place; NaN where it is unseen or unmapped."""
        before_all = (-np.inf, -np.inf, np.nan)
        starts, stops, densities = np.array([before_all, *sorted(self._stretches.values())]).T
        index = np.searchsorted(starts, places, "right") - 1
        return np.where(places <= stops[index] + _SEAM_M, densities[index], np.nan)

    def _follow(self, fix: Fix) -> None:
        if fix.row != self._row:
            self._row, self._stretches, self._thinned_to_m = fix.row, {}, -math.inf
