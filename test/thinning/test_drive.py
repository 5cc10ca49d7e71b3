import math

import pytest

from pear_blossom_perception.thinning.drive import DriveGate
from pear_blossom_perception.thinning.settings import DriveSettings


@pytest.mark.parametrize(
    ("rpm", "age_s", "silence_s", "rad_s"),
    [
        (60, 0, 0.1, math.tau),
        (9000, 0, 0, 5 * math.tau),
        (-60, 0, 0, 0),
        (math.nan, 0, 0, 0),
        (math.inf, 0, 0, 0),
        (60, 0.3, 0, 0),
        (60, -0.3, 0, 0),
        (60, 0, 0.21, 0),
    ],
)
def test_only_a_fresh_and_sane_command_passes(rpm, age_s, silence_s, rad_s):
    gate = DriveGate(DriveSettings(max_rpm=300.0))
    gate.on_command(120, 0, 9.99)
    gate.on_command(rpm, age_s, 10)
    assert gate.velocity_rad_s(10 + silence_s) == pytest.approx(rad_s)


def test_a_reversed_drive_starts_at_zero_and_then_turns_the_other_way():
    gate = DriveGate(DriveSettings(reverse=True))
    assert gate.velocity_rad_s(0) == 0
    gate.on_command(60, 0, 0)
    assert gate.velocity_rad_s(0) == pytest.approx(-math.tau)
