"""From flowers per metre to the share to remove, and from that share to rpm."""

import math

from .settings import ControllerSettings


def share_to_remove(flowers_per_metre: float, settings: ControllerSettings) -> float:
    if not flowers_per_metre > settings.target_flowers_per_metre:
        return 0.0
    return min(1 - settings.target_flowers_per_metre / flowers_per_metre, settings.max_removal)


def rpm_to_remove(share: float, speed_m_s: float, settings: ControllerSettings) -> float:
    """Zero where even the lowest working speed would remove too many.

    Flowers are taken to survive as exp(-k · rpm^a / speed^b), with k fixed by the trial run.
    """
    severity = math.log1p(-share) / math.log1p(-settings.trial_removal)
    severity *= (speed_m_s / settings.trial_speed_m_s) ** settings.speed_exponent
    rpm = settings.trial_rpm * math.pow(severity, 1 / settings.rpm_exponent)
    return min(rpm, settings.max_rpm) if rpm >= settings.min_rpm else 0.0
