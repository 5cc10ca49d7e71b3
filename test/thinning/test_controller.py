import math

import numpy as np
import pytest

from pear_blossom_perception.canopy.load import RowLoad, Stretch
from pear_blossom_perception.canopy.odometer import Pose
from pear_blossom_perception.thinning.controller import Controller, State
from pear_blossom_perception.thinning.settings import ControllerSettings

MACHINE = {
    "target_flowers_per_metre": 100,
    "camera_lead_m": 2,
    "trial_rpm": 240,
    "trial_speed_m_s": 1,
    "trial_removal": 0.4,
    "min_rpm": 50,
}
TICK = 0.05


class Vehicle:
    """Feeds a controller from a row whose flowers per metre are `load(x)`; None is unseen."""

    def __init__(self, load=lambda x: 180, machine=MACHINE, **settings):
        self.controller = Controller(ControllerSettings.parse(machine | settings))
        self.load, self.now, self.x, self.yaw = load, 100.0, 0.0, 0.0
        self.tick()

    def tick(self, speed=1.0, odom=True, camera=True, age=0.0, spindle=None):
        self.now += TICK
        self.x += speed * TICK * math.cos(self.yaw)
        if odom:
            self.controller.on_pose(Pose(self.now, self.x, 0, self.yaw), self.now, age)
        if camera:
            stretches = [self._stretch(round(self.x * 10) + step) for step in range(-3, 3)]
            self.controller.on_load(RowLoad(1, np.array([0, 2]), stretches), self.now, self.now)
        if spindle is not None:
            self.controller.on_spindle_speed(spindle, self.now)
        return self.controller.command(self.now)

    def _stretch(self, index):
        load = self.load(x := (index + 0.5) / 10)
        counts = np.array([[0.07, 0.03]]) * (999 if load is None else load)
        return Stretch(index, (x, 0), 0.1, load is not None, counts, [])

    def run(self, seconds, **how):
        return [self.tick(**how) for _ in range(round(seconds / TICK))]

    def arm(self):
        return self.controller.arm(self.now)

    def profile(self, metres, speed=1.0):
        """The spindle's places, and the rpm commanded at each."""
        assert self.arm() is None
        ticks = range(round(metres / speed / TICK))
        rpm, places = np.array([(self.tick(speed).rpm, self.x - 2) for _ in ticks]).T
        return places, rpm


@pytest.fixture
def thinning():
    vehicle = Vehicle()
    assert vehicle.profile(3)[1][-1] > 0
    return vehicle


def test_it_starts_disarmed_and_only_recommends():
    commands = Vehicle().run(4)
    assert {(command.rpm, command.state) for command in commands} == {(0, State.DISARMED)}
    assert commands[-1].recommended_rpm > 0


def test_arming_is_refused_until_the_machine_is_described():
    vehicle = Vehicle(machine={"target_flowers_per_metre": 100})
    assert vehicle.arm() == "set camera_lead_m, trial_rpm, trial_speed_m_s, trial_removal first"


def test_arming_is_refused_without_inputs():
    assert Controller(ControllerSettings.parse(MACHINE)).arm(0) == "no odom yet"


def test_more_flowers_give_more_speed_and_the_target_gives_none():
    rpm = [Vehicle(lambda x, n=n: n).profile(4)[1][-1] for n in (0, 99.99, 120, 150, 190)]
    assert rpm[0] == rpm[1] == 0 < rpm[2] < rpm[3] < rpm[4]


def test_hidden_flowers_are_allowed_for():
    assert Vehicle(lambda x: 90, visibility=0.5).profile(4)[1][-1] == pytest.approx(
        Vehicle(lambda x: 180).profile(4)[1][-1]
    )


@pytest.mark.parametrize("speed", [0.4, 1, 2.2])
def test_the_dose_lands_on_the_heavy_trees_and_ends_a_ramp_early(speed):
    places, rpm = Vehicle(lambda x: 200 if 3 < x < 7 else 0).profile(12, speed)
    assert places[rpm > 0].min() == pytest.approx(3, abs=0.15)
    assert places[rpm > 0].max() == pytest.approx(7 - 0.5 * speed, abs=0.15)


def test_the_strings_never_reach_an_unseen_stretch():
    places, rpm = Vehicle(lambda x: None if 4 < x < 4.1 else 200).profile(9)
    assert not rpm[(places > 3.75) & (places < 4.35)].any()
    assert rpm[-1] > 0


@pytest.mark.parametrize(
    ("how", "reason"),
    [
        ({"odom": False}, "odom is stale"),
        ({"camera": False}, "row_load is stale"),
        ({"age": 3600}, "stamped 3600.00 s before"),
        ({"speed": 100}, "odometry jumped"),
        ({"speed": math.nan, "camera": False}, "not finite"),
    ],
)
def test_bad_input_gives_zero_until_armed_again(thinning, how, reason):
    command = thinning.run(0.85, **how)[-1]
    assert (command.rpm, command.state) == (0, State.FAULT)
    assert reason in command.reason
    thinning.x = 50.0
    assert not any(command.rpm for command in thinning.run(4))
    assert thinning.profile(1)[1][-1] > 0


def test_a_load_that_is_not_finite_is_a_fault(thinning):
    thinning.load = lambda x: math.inf
    assert thinning.tick().state == State.FAULT


def test_releasing_the_emergency_stop_restarts_nothing(thinning):
    thinning.controller.on_emergency_stop(True)
    assert thinning.arm() == "emergency stop"
    thinning.controller.on_emergency_stop(False)
    assert {(c.rpm, c.state) for c in thinning.run(1)} == {(0, State.FAULT)}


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


def test_driving_too_fast_for_the_cameras_lead_gives_zero(thinning):
    assert thinning.run(1, speed=4)[-1][::3] == (0, "too fast for the camera's lead")


@pytest.mark.parametrize(
    ("measured", "reason"),
    [(0, "stalled"), (600, "overspeed"), (None, "no speed for 'spindle'"), (math.nan, "nan rpm")],
)
def test_bad_feedback_is_a_fault(measured, reason):
    vehicle = Vehicle(spindle_joint="spindle")
    vehicle.tick(spindle=0)
    assert vehicle.arm() is None
    assert vehicle.run(4, spindle=250)[-1].rpm > 0
    command = vehicle.run(1.2, spindle=measured)[-1]
    assert command.rpm == 0
    assert reason in command.reason


def test_no_sequence_of_events_turns_the_spindle_when_it_must_not():
    turned = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        vehicle = Vehicle(lambda x, rng=rng: rng.uniform(0, 900), camera_lead_m=1, ramp_time_s=0.1)
        controller, may_turn, pressed, how = vehicle.controller, False, False, {}
        for _ in range(200):
            event = rng.integers(60)
            if event < 6:
                may_turn |= vehicle.arm() is None
            elif event == 6:
                controller.disarm()
                may_turn = False
            elif event < 11:
                controller.on_emergency_stop(pressed := event == 7)
                may_turn &= not pressed
            elif event < 15:
                speed = rng.choice([1, 1, 2, 2, 0, -1, 50])
                how = {"speed": speed, "odom": rng.random() < 0.9, "camera": rng.random() < 0.9}
            command = vehicle.tick(**how)
            may_turn &= command.state != State.FAULT
            assert command.rpm == 0 or (may_turn and not pressed and 50 <= command.rpm <= 450)
            assert (command.rpm > 0) == (command.state == State.THINNING)
            turned += command.rpm > 0
    assert turned > 500
