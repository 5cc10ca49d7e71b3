import math

import numpy as np
import pytest

from pear_blossom_perception.canopy.odometer import Odometer, Pose


def driven(yaw=0.0, speed=1.5):
    """After two seconds in a straight line, at 20 Hz."""
    odometer = Odometer()
    for t in np.linspace(0, 2, 41):
        pose = Pose(t, 7 + speed * t * math.cos(yaw), speed * t * math.sin(yaw), yaw)
        assert odometer.update(pose) is None
    return odometer


@pytest.mark.parametrize("yaw", [0, 2, -math.pi])
@pytest.mark.parametrize("speed", [1.5, -0.5])
@pytest.mark.parametrize("stamp", [1.013, 2.1])
def test_distance_and_speed_are_signed_and_interpolated_at_any_heading(yaw, speed, stamp):
    fix = driven(yaw, speed).at(stamp)
    assert (fix.distance_m, fix.speed_m_s) == pytest.approx((speed * stamp, speed))
    assert fix.distance_of(*fix.point_at(0.7)) == pytest.approx(0.7)


@pytest.mark.parametrize("stamp", [-1, 2.5])
def test_a_time_that_odometry_does_not_cover_has_no_place(stamp):
    assert driven().at(stamp) is None


@pytest.mark.parametrize(
    ("pose", "fault"),
    [
        (Pose(2.05, 15, 0, 0), "odometry jumped"),
        (Pose(0.5, 10, 0, 0), "odometry's time went backwards"),
        (Pose(2.05, 10, 0, 1), None),
    ],
)
def test_a_jump_or_a_turn_starts_a_new_row(pose, fault):
    odometer = driven()
    row = odometer.latest.row
    assert odometer.update(pose) == fault
    assert odometer.latest.row == row + 1


def test_a_gently_curving_row_stays_one_row():
    odometer, radius = Odometer(), 40
    for t in np.arange(0, 60, 0.1):
        odometer.update(
            Pose(t, radius * math.sin(t / radius), -radius * math.cos(t / radius), t / radius)
        )
    assert odometer.latest.row == 1
    assert odometer.latest.distance_m == pytest.approx(59.9, rel=1e-3)
