from pathlib import Path

import pytest
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter

CONFIG = Path(__file__).parents[2] / "config"


@pytest.mark.parametrize(
    ("node", "arguments", "cause"),
    [
        ("detector", ["-p", "model:=gone.onnx"], "model gone.onnx: no such file"),
        ("detector", ["-p", "camera_side:=up"], "camera_side: Input should be 'left' or 'right'"),
        ("spindle_controller", ["-p", "max_rmp:=300"], "the nearest name is 'max_rpm'"),
        ("spindle_controller", ["-p", "max_removal:=50"], "max_removal: Input should be less than"),
        ("spindle_controller", ["-p", "min_rpm:=500"], "min_rpm (500) is over max_rpm (450)"),
        ("spindle_drive", ["-p", "max_rpm:=.nan"], "max_rpm: Input should be"),
    ],
)
def test_a_bad_parameter_ends_the_node_with_one_line(robot, node, arguments, cause):
    assert robot.start(node, *arguments).wait(30) != 0
    (line,) = robot.log(node).splitlines()
    assert cause in line


@pytest.mark.parametrize(
    "title", ["/**/spindle_driev", "spindle_drive", "/other/spindle_drive", "/**/motor"]
)
def test_a_section_that_misses_its_node_is_refused(robot, tmp_path, title):
    (file := tmp_path / "robot.yaml").write_text(f"{title}:\n  ros__parameters:\n    max_rpm: 200")
    assert robot.start("spindle_drive", "--params-file", file).wait(30) != 0
    assert f"'{title}' does not match {robot.namespace}/spindle_drive" in robot.log("spindle_drive")


def test_another_nodes_section_is_left_alone(robot, tmp_path):
    (file := tmp_path / "robot.yaml").write_text(
        "/**/mower:\n  ros__parameters: {max_rpm: 3000, blade: 2, height: 0.1}"
    )
    robot.start("spindle_drive", "--params-file", file)
    assert "no spindle_command" in robot.until(lambda: robot.diagnosis("spindle_drive"))


def test_a_missing_parameter_file_ends_the_node_without_a_traceback(robot):
    assert robot.start("spindle_drive", "--params-file", "gone.yaml").wait(30) != 0
    assert "gone.yaml" in robot.log("spindle_drive")
    assert "Traceback" not in robot.log("spindle_drive")


def test_the_robots_file_starts_every_node(robot):
    nodes = ("detector", "spindle_controller", "spindle_drive")
    for node in nodes:
        robot.start(node, "--params-file", CONFIG / "thinning.yaml")
    robot.until(lambda: all(map(robot.diagnosis, nodes)))
    assert robot.diagnosis("spindle_controller") == "disarmed; no odom yet"


def test_only_the_target_changes_at_run_time_and_only_to_a_good_value(robot):
    def set_parameter(name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        answer = robot.call(
            SetParameters, "spindle_controller/set_parameters", parameters=parameters
        )
        return answer.results[0].successful

    robot.start("spindle_controller", "--params-file", CONFIG / "demo.yaml", "-p", "max_rpm:=300")
    robot.until(lambda: robot.diagnosis("spindle_controller"))
    assert set_parameter("target_flowers_per_metre", 90)
    assert not set_parameter("target_flowers_per_metre", -1.0)
    assert not set_parameter("max_rpm", 400.0)
    names = ["max_rpm", "min_rpm"]
    values = robot.call(GetParameters, "spindle_controller/get_parameters", names=names).values
    assert [value.double_value for value in values] == [300, 50]
