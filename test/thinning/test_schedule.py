import math

import pytest

from pear_blossom_perception.canopy.load import BranchLoad
from pear_blossom_perception.errors import InputError
from pear_blossom_perception.simulation.spindle import Spindle
from pear_blossom_perception.thinning.dose import removal_at


def share(vehicle, speed=1.0):
    """What the spindle removes once it has reached the mapped row."""
    rpm = vehicle.profile(4, speed)[1][-1]
    return removal_at(rpm, speed, vehicle.controller.settings)


def test_more_flowers_give_more_speed_and_the_target_gives_none(build):
    rpm = [build(lambda x, n=n: n).profile(4)[1][-1] for n in (0, 99.99, 120, 150, 190)]
    assert rpm[0] == rpm[1] == 0 < rpm[2] < rpm[3] < rpm[4]


def test_hidden_flowers_are_allowed_for(build):
    assert build(lambda x: 90, visibility=0.5).profile(4)[1][-1] == pytest.approx(
        build(lambda x: 180).profile(4)[1][-1]
    )


def test_the_strings_never_reach_an_unseen_stretch(build):
    places, rpm = build(lambda x: None if 4 < x < 4.1 else 200).profile(9)
    assert not rpm[(places > 3.75) & (places < 4.35)].any()
    assert rpm[-1] > 0


def test_a_stop_gives_zero_and_driving_on_resumes(thinning):
    assert thinning.run(0.3, speed=0)[-1][::3] == (0, "standing still")
    assert thinning.run(0.3)[-1].rpm > 0


def test_backing_up_does_not_thin_a_stretch_twice(thinning):
    assert not any(command.rpm for command in thinning.run(1, speed=-1)[3:])
    assert not any(command.rpm for command in thinning.run(0.7))
    assert thinning.run(0.5)[-1].rpm > 0


def test_after_a_turn_the_old_rows_load_is_forgotten(thinning):
    thinning.yaw, thinning.load = math.pi, lambda x: 0
    assert not any(command.rpm for command in thinning.run(5))


@pytest.mark.parametrize("speed", [0.4, 1, 2.2])
def test_the_dose_lands_on_the_heavy_trees_and_the_spindle_has_slowed_by_the_light(build, speed):
    places, commands = build(lambda x: 200 if 3 < x < 7 else 60).profile(12, speed)
    rpm = Spindle().following(commands, 0.05)
    assert places[rpm > 50].min() == pytest.approx(3, abs=0.2)
    assert places[rpm > 50].max() == pytest.approx(7, abs=0.2)
    assert (
        places[commands < 0.9 * commands.max()][places[commands < 0.9 * commands.max()] > 5][0]
        < 6.8
    )


@pytest.mark.parametrize(
    ("settings", "wanted"),
    [
        ({}, 80 / 180),
        ({"max_removal": 0.3, "trim_percent": 50}, 0.3),
        ({"trim_percent": -25}, 60 / 180),
        ({"band_top_m": 1}, 35 / 135),
        ({"band_bottom_m": 0.2, "band_top_m": 1.5}, 30.5 / 130.5),
        ({"band_bottom_m": 1}, 0),
        ({"band_top_m": 2.5}, 0),
        ({"visibility": 1.1, "crowded_visibility": 0.9, "crowded_count_per_metre": 360}, 80 / 180),
    ],
)
def test_the_share_removed_follows_the_settings(build, settings, wanted):
    assert share(build(**settings)) == pytest.approx(wanted, abs=0.002)


def test_a_band_that_the_camera_does_not_cover_is_named(build):
    assert "sees heights of 0.00 to 2.00 m" in build(band_top_m=2.5).run(4)[-1].reason


def test_a_target_per_tree_is_spread_over_the_spacing(build):
    machine = build().controller.settings.model_dump(exclude_unset=True)
    with pytest.raises(InputError, match="not both"):
        build(target_flowers_per_tree=150, tree_spacing_m=1.5)
    del machine["target_flowers_per_metre"]
    with pytest.raises(InputError, match="needs tree_spacing_m"):
        build(machine=machine, target_flowers_per_tree=150)
    per_tree = build(machine=machine, target_flowers_per_tree=150, tree_spacing_m=1.5)
    assert share(per_tree) == pytest.approx(80 / 180)


@pytest.mark.parametrize(
    ("light", "wanted"),
    [((8, 1.0), 0.25), ((5, 1.0), 0), ((4, 0.25), 80 / 180), ((1, 1.0), 80 / 180)],
    ids=["light", "too-light", "a-small-part-of-the-wood", "a-stray-flower"],
)
def test_a_light_branch_beside_a_heavy_one_limits_the_dose(build, light, wanted):
    branches = [BranchLoad(1, 50, 10, 1.0), BranchLoad(2, light[0], 0, light[1])]
    vehicle = build(branches=branches)
    assert share(vehicle) == pytest.approx(wanted)
    assert ("light branch" in vehicle.tick().reason) == (wanted < 0.4)


def test_it_does_not_go_beyond_the_trials(build):
    tried = {"tried_min_speed_m_s": 0.8, "tried_max_speed_m_s": 1}
    assert build(**tried).run(8, speed=0.6)[-1].reason.endswith("slower than any trial (0.8 m/s)")
    fast, faster = (build(**tried).profile(5, speed)[1][-1] for speed in (1.2, 2))
    assert fast == pytest.approx(faster)
    assert build(tried_max_rpm=200).profile(4)[1][-1] == 200
    assert build(tried_min_rpm=320).profile(4)[1][-1] == 0
