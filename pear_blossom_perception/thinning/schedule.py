"""The speed that the row calls for, where the spindle is now."""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from ..arrays import Array
from ..canopy.load import RowLoad
from ..canopy.odometer import Fix
from .dose import SPEED_SLACK, rpm_to_remove, share_to_remove, visibility_at
from .row_ahead import RowAhead
from .settings import ControllerSettings

_STEP_M = 0.05
_PLANNED_PLACES = 11
_LIGHT_MARGIN_STEPS = 4  # a light stretch is spared this far to each side


class Advice(NamedTuple):
    rpm: float
    reason: str


class Schedule:
    def __init__(self) -> None:
        self._row: int | None = None
        self._ahead = RowAhead()
        self._thinned_to_m = -math.inf

    def add(self, load: RowLoad, fix: Fix, settings: ControllerSettings) -> None:
        self._follow(fix)
        self._ahead.add(load, fix, settings)

    def mark_thinned(self, fix: Fix) -> None:
        self._thinned_to_m = max(self._thinned_to_m, fix.distance_m)

    def advise(self, fix: Fix, settings: ControllerSettings) -> Advice:
        self._follow(fix)
        if fix.speed_m_s < settings.min_speed_m_s:
            backwards = fix.speed_m_s < -settings.min_speed_m_s
            return Advice(0.0, "reversing" if backwards else "standing still")
        if fix.distance_m < self._thinned_to_m - 2 * _STEP_M:
            return Advice(0.0, "this stretch is already thinned")
        if settings.mode == "manual":
            return Advice(settings.manual_rpm, f"manual, at {settings.manual_rpm:g} rpm")
        if fix.speed_m_s < settings.tried_min_speed_m_s * (1 - SPEED_SLACK):
            return Advice(0.0, f"slower than any trial ({settings.tried_min_speed_m_s:g} m/s)")
        return self._dose(fix.distance_m - settings.camera_lead_m, fix.speed_m_s, settings)

    def plan(self, fix: Fix, settings: ControllerSettings) -> Array:
        """Rows of place and rpm, if the vehicle keeps its speed."""
        ways = np.linspace(0, settings.camera_lead_m, _PLANNED_PLACES)
        ahead = (fix._replace(distance_m=fix.distance_m + way) for way in ways)
        rpm = [self.advise(there, settings).rpm for there in ahead]
        return np.column_stack([fix.distance_m - settings.camera_lead_m + ways, rpm])

    def _dose(self, spindle_m: float, speed_m_s: float, settings: ControllerSettings) -> Advice:
        ramp = speed_m_s * settings.ramp_time_s / _STEP_M  # lengths here are in steps
        strike, window = (
            round(m / _STEP_M) for m in (settings.strike_width_m, settings.tree_spacing_m)
        )
        side, ahead = max(strike, window) // 2 + _LIGHT_MARGIN_STEPS + 1, math.ceil(ramp)
        places = spindle_m + (np.arange(-side, ahead + side + 1) + 0.5) * _STEP_M
        densities = self._ahead.densities(places)
        if np.isnan(densities[side - strike // 2 : side + strike // 2 + ahead]).any():
            return Advice(0.0, self._ahead.band_fault or "this stretch was not seen")

        # Further off, what is unknown counts as bare, which can only lower the dose.
        counted = uniform_filter1d(np.fmax(densities, 0), window)
        visibility = visibility_at(counted, settings)
        loads, way = counted / visibility, np.s_[side : side + ahead + 1]
        lightest = minimum_filter1d(loads, 2 * _LIGHT_MARGIN_STEPS + 1)[way]
        loads = np.where(lightest > settings.target + 1e-6, loads[way], lightest - 1e-6)
        reach = settings.strike_width_m / 2
        branches = [self._ahead.light_branch(at - reach, at + reach) for at in places[way][::2]]
        light_branch = np.repeat(branches, 2)[: len(loads)] / visibility[way]
        shares = share_to_remove(loads, settings, light_branch)
        wanted = rpm_to_remove(shares, speed_m_s, settings)

        rpm = _ramped(wanted, settings.max_rpm / max(ramp, 1e-6), settings.working_rpm[0])
        load, share = max(loads[0], 0), shares[0]
        limited = share < share_to_remove(load, settings)
        if rpm and not wanted[0]:
            return Advice(rpm, "spinning up for the stretch ahead")
        if rpm:
            why = "; slowing for what is ahead" if rpm < wanted[0] else ""
            why += "; limited by a light branch" if limited else ""
            return Advice(rpm, f"removing {share:.0%} of {load:.0f} flowers a metre{why}")
        if load <= settings.target:
            return Advice(0.0, f"{load:.0f} flowers a metre is at or under the target")
        if limited:
            return Advice(0.0, "a light branch here has too few flowers to spare")
        return Advice(0.0, f"the lowest speed would remove more than the {share:.0%} wanted")

    def _follow(self, fix: Fix) -> None:
        if fix.row != self._row:
            self._row, self._ahead, self._thinned_to_m = fix.row, RowAhead(), -math.inf


def _ramped(wanted: Array, per_step: float, lowest: float) -> float:
    """The command now, for the rpm `wanted` at each step ahead and a ramp of `per_step`.

    The spindle changes speed on the heavier side. Only the part of a ramp that is under the
    `lowest` working speed falls where no thinning is wanted.
    """
    if wanted[0]:
        return float((np.maximum(wanted, lowest) + per_step * np.arange(len(wanted))).min())
    return lowest if wanted[: 1 + int(lowest / per_step)].any() else 0.0
