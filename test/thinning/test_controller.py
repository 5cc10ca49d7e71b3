import math
import pickle
import random

import numpy as np
import pytest

from pear_blossom_perception.canopy.load import RowLoad, Stretch
from pear_blossom_perception.canopy.odometer import Pose
from pear_blossom_perception.thinning.controller import Controller, State
from pear_blossom_perception.thinning.settings import ControllerSettings


def test_it_starts_disarmed_and_only_recommends(build):
    commands = build().run(4)
    assert {(command.rpm, command.state) for command in commands} == {(0, State.DISARMED)}
    assert commands[-1].recommended_rpm > 0


def test_arming_is_refused_until_the_machine_is_described(build):
    vehicle = build(machine={"target_flowers_per_metre": 100})
    assert vehicle.arm() == "set camera_lead_m, trial_rpm, trial_speed_m_s, trial_removal first"


def test_arming_is_refused_without_inputs():
    assert Controller(ControllerSettings(mode="manual", manual_rpm=200)).arm(0) == "no odom yet"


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
    thinning.controller.on_emergency_stop(True, thinning.now)
    assert thinning.arm() == "emergency stop"
    thinning.controller.on_emergency_stop(False, thinning.now)
    assert {(c.rpm, c.state) for c in thinning.run(1)} == {(0, State.FAULT)}


@pytest.mark.parametrize(
    ("measured", "reason"),
    [
        (0, "stalled"),
        (600, "overspeed"),
        (420, "overspeed"),
        (None, "no speed for 'spindle'"),
        (math.nan, "nan rpm"),
    ],
)
def test_bad_feedback_is_a_fault(build, measured, reason):
    vehicle = build(spindle_joint="spindle")
    vehicle.tick(spindle=0)
    assert vehicle.arm() is None
    assert vehicle.run(4, spindle=250)[-1].rpm > 0
    command = vehicle.run(1.2, spindle=measured)[-1]
    assert command.rpm == 0
    assert reason in command.reason


def test_driving_too_fast_for_the_cameras_lead_is_a_fault(thinning):
    command = thinning.run(1, speed=4)[-1]
    assert (command.rpm, command.state) == (0, State.FAULT)
    assert "too fast for the camera's lead" in command.reason
    assert not any(command.rpm for command in thinning.run(2))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"stamp": -1}, "row_load's time went backwards"),
        ({"ahead": 100}, "jumped away"),
        ({"count": 1e5}, "jumped to a count"),
        ({"count": -1}, "jumped to a count"),
        ({"edges": [0, 1, 2]}, "other bands"),
        ({"edges": [0, math.nan]}, "band_edges"),
    ],
)
def test_a_load_that_jumps_is_a_fault(thinning, change, reason):
    load = {"stamp": 0, "ahead": 0, "count": 9, "edges": [0, 2]} | change
    point, counts = (thinning.x + load["ahead"], 0), np.full((1, 2), load["count"])
    message = RowLoad(1, np.array(load["edges"]), [Stretch(0, point, 0.1, True, counts, [])])
    thinning.controller.on_load(message, thinning.now + load["stamp"], thinning.now)
    command = thinning.tick()
    assert (command.rpm, command.state) == (0, State.FAULT)
    assert reason in command.reason


def test_a_configured_emergency_stop_must_keep_talking(build):
    vehicle = build(emergency_stop_timeout_s=0.3)
    assert vehicle.arm() == "no emergency_stop yet"
    for _ in range(70):
        vehicle.controller.on_emergency_stop(False, vehicle.now)
        assert vehicle.arm() is None
        command = vehicle.tick()
    assert command.rpm > 0
    assert vehicle.run(0.4)[-1][::3] == (0, "emergency_stop is stale; arm again to resume")


def test_manual_mode_needs_no_camera_or_calibration_but_stops_with_the_vehicle(build):
    vehicle = build(machine={"mode": "manual"})
    assert vehicle.arm() == "set manual_rpm first"
    vehicle.change(manual_rpm=200)
    assert vehicle.arm() is None
    assert vehicle.run(2, camera=False)[-1].rpm == 200
    assert vehicle.run(0.5, speed=0, camera=False)[-1].rpm == 0
    vehicle.yaw = 0.6
    assert "a turn ends a manual run" in vehicle.tick().reason


def test_a_change_of_mode_disarms(thinning):
    thinning.change(mode="manual", manual_rpm=300)
    assert thinning.tick()[:3] == (0, 300, State.DISARMED)


def heavy(x):
    return 500 + 400 * math.sin(3 * x)


def test_no_sequence_of_events_turns_the_spindle_when_it_must_not(build):
    """Each of 10,000 sequences starts from where an earlier one ended, or from sound thinning."""
    vehicle = build(heavy, camera_lead_m=1, ramp_time_s=0.2, tried_max_rpm=400)
    vehicle.profile(2)
    starts, rng, turned = [pickle.dumps((vehicle, True, False))], random.Random(0), 0
    for _ in range(10_000):
        vehicle, may_turn, pressed = pickle.loads(rng.choice([starts[0], *starts[-3:]]))
        controller = vehicle.controller
        for event in rng.choices(range(14), k=5):
            if event < 3:
                may_turn |= vehicle.arm() is None
            elif event == 3:
                controller.disarm()
                may_turn = False
            elif event < 7:
                controller.on_emergency_stop(pressed := event == 4, vehicle.now)
                may_turn &= not pressed
            elif event == 7:
                mode = rng.choice(["automatic", "automatic", "manual"])
                may_turn &= mode == controller.settings.mode
                vehicle.change(mode=mode, manual_rpm=300, trim_percent=rng.uniform(-50, 50))
            elif event == 8:
                pose = rng.choice([Pose(vehicle.now - 1, vehicle.x, 0, 0), Pose(0, math.nan, 0, 0)])
                controller.on_pose(pose, vehicle.now)
                may_turn = False
            elif event == 9:
                vehicle.now += 0.8
                may_turn &= controller.command(vehicle.now).rpm > 0
                assert not may_turn
            how = {"speed": rng.choice([1, 1, 2, 2, 0, -1, 9]), "camera": rng.random() < 0.3}
            command = vehicle.tick(odom=rng.random() < 0.9, **how)
            may_turn &= command.state != State.FAULT
            assert command.rpm == 0 or (may_turn and not pressed and 50 <= command.rpm <= 400)
            assert (command.rpm > 0) == (command.state == State.THINNING)
            turned += command.rpm > 0
        starts[4:] = []
        starts[1:] = [*starts[-2:], pickle.dumps((vehicle, may_turn, pressed))]
    assert turned > 3000
