"""The live nodes on a recording."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from pear_blossom_perception.msg import BranchCountArray, RowLoad, SpindleCommand
from rosgraph_msgs.msg import Clock
from std_srvs.srv import SetBool

from pear_blossom_perception.bags.bag import Bag
from pear_blossom_perception.bags.messages import header_at
from pear_blossom_perception.bags.parsing import seconds
from pear_blossom_perception.bags.recording import Frame, open_recording
from pear_blossom_perception.bags.types import new, serialised
from pear_blossom_perception.canopy.lens import Lens
from pear_blossom_perception.cli.main import main
from pear_blossom_perception.nodes.vehicle_topics import VehicleTopics

CONFIG = Path(__file__).parents[2] / "config"
FILES = ("--params-file", CONFIG / "demo.yaml", "--params-file", CONFIG / "replay.yaml")


def test_fed_in_lock_step_they_give_replays_counts_and_commands(robot, simulated_bag, tmp_path):
    options = ["--config", str(CONFIG / "demo.yaml"), "--write-bag"]
    assert main(["replay", str(simulated_bag), "--out", str(tmp_path / "out"), *options]) == 0
    bag, replayed = Bag(tmp_path / "out/replay"), {}
    for record in bag.records(bag.topics):
        message = bag.message_of(record)
        replayed[record.topic, round(seconds(message.header), 3)] = message

    topics, clock = VehicleTopics(robot.node), robot.node.create_publisher(Clock, "/clock", 10)
    counts, loads = (
        robot.listen(BranchCountArray, "branch_counts"),
        robot.listen(RowLoad, "row_load"),
    )
    commands = robot.listen(SpindleCommand, "spindle_command")
    robot.start("detector", *FILES)
    robot.start(
        "spindle_controller", *FILES, "-p", "load_timeout_s:=3.0", "-p", "odom_timeout_s:=1.0"
    )
    robot.until(lambda: robot.diagnosis("detector") and commands and topics.watched)
    rpm = []
    for stamp, value in open_recording(simulated_bag, {}).events():
        clock.publish(serialised(new("rosgraph_msgs/Clock", clock=header_at(stamp, "").stamp)))
        if isinstance(value, Lens):
            topics.publish_info(stamp, value)
            robot.settle(commands)
        elif not isinstance(value, Frame):
            topics.publish_pose(value)
        else:
            topics.publish_frame(stamp, value.pixels())
            robot.until(
                lambda at=stamp: counts and loads and abs(seconds(counts[-1].header) - at) < 1e-3
            )
            robot.call(SetBool, "spindle_controller/arm", data=True)
            robot.settle(commands)
            rpm.append((commands[-1].rpm, replayed["/replay/spindle_command", round(stamp, 3)].rpm))

    assert len(counts) == len(loads) == 35
    for live, load in zip(counts, loads, strict=True):
        stamp = round(seconds(live.header), 3)
        ours, theirs = (
            [(b.id, b.blossoms, b.buds) for b in message.branches]
            for message in (live, replayed["/replay/branch_counts", stamp])
        )
        assert ours == theirs
        ours, theirs = (
            [[*s.blossoms, *s.buds] for s in message.stretches]
            for message in (load, replayed["/replay/row_load", stamp])
        )
        np.testing.assert_allclose(ours, theirs, atol=1e-4)
    live, expected = np.array(rpm).T
    assert np.count_nonzero(expected) > 5
    np.testing.assert_allclose(live, expected, atol=0.5)


def test_the_player_loops_on_the_bags_clock_and_arms_again(robot, simulated_bag):
    commands = robot.listen(SpindleCommand, "spindle_command")
    for name in ("detector", "spindle_controller"):
        robot.start(name, *FILES)
    robot.start("bag_player", "-p", f"bag:={simulated_bag}", "-p", "loop:=true")

    def thinning_laps():
        stamps = [seconds(command.header) for command in commands if command.rpm]
        return stamps and 1 + np.count_nonzero(np.diff(stamps) < 0)

    robot.until(lambda: thinning_laps() == 2, seconds=60)
    assert all(0 <= seconds(c.header) - 1.7e9 < 5 for c in commands if c.rpm)
    published = robot.node.get_publisher_names_and_types_by_node("bag_player", robot.namespace)
    assert not [topic for topic, _ in published if "command" in topic]


def test_a_replay_runs_under_ros2_launch(simulated_bag):
    pytest.importorskip("ros2launch", reason="the ROS wheels have no `ros2 launch`")
    command = [
        "ros2",
        "launch",
        "pear_blossom_perception",
        "replay.launch.py",
        f"bag:={simulated_bag}",
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=90)
    assert "the recording has ended" in done.stdout
    assert done.stdout.count("process has finished cleanly") == 3
    assert "spindle_drive" not in done.stdout
