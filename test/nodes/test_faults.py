"""Each fault, staged against the three real processes, ends in zero at the drive's topic."""

import math
import signal

import pytest
from pear_blossom_perception.msg import RowLoad, RowStretch, SpindleCommand
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from std_msgs.msg import Bool

WATCHFUL = (
    "-p",
    "spindle_joint:=spindle",
    "-p",
    "emergency_stop_timeout_s:=0.5",
    "-p",
    "min_flowers_per_branch_metre:=0.0",
)
# The vehicle's attribute, its faulty value, and the reason that the controller must give.
STAGED = {
    "emergency stop": ("button", True, "emergency stop;"),
    "silent emergency stop": ("button", None, "emergency_stop is stale"),
    "silent camera": ("filming", False, "row_load is stale"),
    "silent odometry": ("odom_error_m", None, "is stale"),
    "odometry not finite": ("odom_error_m", math.nan, "not finite"),
    "odometry jumps": ("odom_error_m", 30.0, "odometry jumped"),
    "time goes backwards": ("odom_delay_s", 2, "went backwards"),
    "too fast": ("speed", 4.0, "too fast"),
    "silent feedback": ("feedback", None, "no speed for 'spindle'"),
    "stall": ("feedback", 0.0, "stalled"),
    "overspeed": ("feedback", 30.0, "overspeed"),
}


def test_each_fault_of_an_input_gives_zero_until_armed_again(robot, drive_off, record_property):
    vehicle = drive_off(20, *WATCHFUL, button=False)
    for name, (attribute, faulty, reason) in STAGED.items():
        # Once what the last fault left unseen has passed, any zero is this fault's doing.
        robot.until(
            lambda: (
                all(command.recommended_rpm for command in vehicle.commands[-110:])
                and vehicle.commands
            )
        )
        vehicle.start_thinning()
        sound = getattr(vehicle, attribute)
        record_property(name, vehicle.seconds_to_zero(setattr, vehicle, attribute, faulty))
        robot.until(lambda: vehicle.commands[-1].state == SpindleCommand.FAULT)
        assert reason in vehicle.commands[-1].reason
        setattr(vehicle, attribute, sound)
        robot.until(lambda: vehicle.commands[-1].recommended_rpm > 0)
        assert vehicle.stays_stopped(), name


@pytest.mark.parametrize(("count", "reason"), [(math.nan, "not finite"), (1e6, "jumped")])
def test_a_bad_load_gives_zero(robot, vehicle, record_property, count, reason):
    loads = robot.node.create_publisher(RowLoad, "row_load", 5)
    vehicle.start_thinning()
    stretch = RowStretch(length=0.1, seen=True, blossoms=[count], buds=[0.0])
    bad = RowLoad(header=robot.header(), band_edges=[0.0, 2.0], stretches=[stretch])
    record_property(f"load {reason}", vehicle.seconds_to_zero(loads.publish, bad))
    assert vehicle.stays_stopped()
    robot.until(lambda: reason in robot.diagnosis("spindle_controller"))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP], ids=lambda how: how.name)
@pytest.mark.parametrize(
    ("victim", "witness", "reason"),
    [
        ("detector", "spindle_controller", "row_load is stale"),
        ("spindle_controller", "spindle_drive", "stopped: no spindle_command"),
    ],
)
def test_a_dead_or_hung_node_gives_zero(
    robot, vehicle, record_property, how, victim, witness, reason
):
    vehicle.start_thinning()
    seconds = vehicle.seconds_to_zero(robot.processes[victim].send_signal, how)
    record_property(f"{how.name} {victim}", seconds)
    assert vehicle.stays_stopped()
    robot.until(lambda: robot.diagnosis(witness).startswith(reason))


def test_a_controller_that_wakes_from_a_hang_does_not_carry_on(robot, vehicle):
    vehicle.start_thinning()
    controller = robot.processes["spindle_controller"]
    vehicle.seconds_to_zero(controller.send_signal, signal.SIGSTOP)
    assert vehicle.stays_stopped()
    controller.send_signal(signal.SIGCONT)
    robot.until(lambda: vehicle.commands[-1].state == SpindleCommand.FAULT)
    assert vehicle.stays_stopped()


@pytest.mark.parametrize(
    "qos",
    [QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL), qos_profile_sensor_data],
    ids=["latched", "best-effort"],
)
def test_one_press_of_the_emergency_stop_latches(robot, vehicle, qos):
    button = robot.node.create_publisher(Bool, "emergency_stop", qos)
    vehicle.start_thinning()
    button.publish(Bool(data=True))
    robot.until(lambda: "emergency stop" in vehicle.commands[-1].reason)
    assert vehicle.arm().message == "not armed: emergency stop"
    button.publish(Bool(data=False))
    assert vehicle.stays_stopped()
    assert vehicle.commands[-1].state == SpindleCommand.FAULT


def test_the_drives_last_word_is_zero(robot, vehicle, record_property):
    vehicle.start_thinning()
    drive = robot.processes["spindle_drive"]
    record_property(
        "SIGINT spindle_drive", vehicle.seconds_to_zero(drive.send_signal, signal.SIGINT)
    )
    assert drive.wait(10) == 0
    assert vehicle.motor[-1].data[0] == 0
