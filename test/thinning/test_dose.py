import numpy as np
import pytest

from pear_blossom_perception.thinning.dose import removal_at, rpm_to_remove, share_to_remove
from pear_blossom_perception.thinning.settings import ControllerSettings


def test_the_trial_run_is_reproduced():
    settings = ControllerSettings(trial_rpm=300.0, trial_speed_m_s=1.5, trial_removal=0.3)
    assert rpm_to_remove(0.3, 1.5, settings) == pytest.approx(300)


@pytest.mark.parametrize(
    ("share", "cap", "rpm"), [(0.38, 0.5, 240), (0.3, 0.5, 0), (0.38, 0.38, 0)]
)
def test_the_lowest_speed_is_chosen_only_when_it_is_close_and_within_the_cap(share, cap, rpm):
    assert rpm_to_remove(share, 2.2, ControllerSettings(min_rpm=240, max_removal=cap)) == rpm


@pytest.mark.parametrize("seed", range(30))
def test_more_flowers_never_give_less_speed_and_the_limits_hold(seed):
    rng = np.random.default_rng(seed)
    settings = ControllerSettings(
        target_flowers_per_metre=rng.uniform(20, 400),
        max_removal=rng.uniform(0.1, 0.9),
        min_rpm=rng.uniform(0, 200),
        max_rpm=rng.uniform(200, 500),
        rpm_exponent=rng.uniform(0.5, 5),
    )
    target, speed = settings.target_flowers_per_metre, rng.uniform(0.2, 3)
    loads = np.sort([0, target, *rng.uniform(0, 2000, 100)])
    shares = share_to_remove(loads, settings)
    rpm = rpm_to_remove(shares, speed, settings)
    removed = removal_at(rpm, speed, settings)
    assert (removed <= np.minimum(shares / 0.85, settings.max_removal) + 1e-9).all()
    assert (np.diff(rpm) >= 0).all()
    assert not rpm[loads <= target].any()
    assert (shares <= settings.max_removal).all()
    assert (loads * (1 - shares) >= np.minimum(loads, target) - 1e-9).all()
    assert ((rpm == 0) | ((rpm >= settings.min_rpm) & (rpm <= settings.max_rpm))).all()
