"""From counted flowers to the share to remove, and from that share to rpm.

Flowers are taken to survive as exp(-k · rpm^a / speed^b), with k fixed by the trial run.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from .settings import ControllerSettings

# Ground speed wavers, so this share to each side of the trials' speeds counts as tried.
SPEED_SLACK = 0.1
# The lowest working speed is chosen over stopping from this share of what it removes.
_WORTH_THE_LOWEST = 0.85


def visibility_at(counted_per_metre: ArrayLike, settings: ControllerSettings) -> Array:
    ends = settings.visibility, settings.crowded_visibility
    crowded = settings.crowded_count_per_metre
    return np.interp(counted_per_metre, [0, crowded or 1], ends if crowded else [ends[0]] * 2)  # type: ignore[arg-type]


def share_to_remove(
    flowers_per_metre: ArrayLike, settings: ControllerSettings, light_branch: ArrayLike = math.inf
) -> Array:
    """`light_branch` is the flowers per metre of wood on the branch that limits the dose."""
    excess = 1 - settings.target / np.maximum(flowers_per_metre, settings.target)
    floor = settings.min_flowers_per_branch_metre
    spare = 1 - floor / np.maximum(light_branch, max(floor, 1e-9))
    trimmed = excess * (1 + settings.trim_percent / 100)
    return np.minimum(np.minimum(trimmed, spare), settings.max_removal)


def removal_at(rpm: ArrayLike, speed_m_s: float, settings: ControllerSettings) -> Array:
    severity = np.divide(rpm, settings.trial_rpm) ** settings.rpm_exponent
    severity /= (speed_m_s / settings.trial_speed_m_s) ** settings.speed_exponent
    return -np.expm1(severity * math.log1p(-settings.trial_removal))


def rpm_to_remove(share: ArrayLike, speed_m_s: float, settings: ControllerSettings) -> Array:
    """Zero, or a working speed. Faster than any trial, it is the gentler dose of the fastest."""
    speed = min(speed_m_s, settings.tried_max_speed_m_s * (1 + SPEED_SLACK))
    severity = np.log1p(np.negative(share)) / math.log1p(-settings.trial_removal)
    severity *= (speed / settings.trial_speed_m_s) ** settings.speed_exponent
    rpm = settings.trial_rpm * severity ** (1 / settings.rpm_exponent)
    lowest, highest = settings.working_rpm
    least = removal_at(lowest, speed, settings)
    worth_it = np.greater(share, _WORTH_THE_LOWEST * least) & (least <= settings.max_removal)
    return np.where(worth_it, np.clip(rpm, lowest, highest), 0.0)
