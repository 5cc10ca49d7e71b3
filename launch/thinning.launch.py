"""The robot: the detector, the spindle's controller and its drive."""

import os
import time
from pathlib import PurePosixPath

from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
)
from launch.conditions import IfCondition
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from pear_blossom_perception.nodes.transport import frames_environment

PACKAGE = "pear_blossom_perception"


def generate_launch_description() -> LaunchDescription:
    config = PathJoinSubstitution([FindPackageShare(PACKAGE), "config"])
    namespace, camera = LaunchConfiguration("namespace"), LaunchConfiguration("camera")
    arguments = [
        ("config", [config, "/thinning.yaml"], "The parameter file."),
        ("namespace", "", "Such as left or right, on a machine with two sides."),
        ("camera", "camera", "The namespace of image_raw and camera_info."),
        ("camera_launch", "", "The launch file of the camera's driver, to start it here."),
        ("odom", "odom", "The odometry topic."),
        ("emergency_stop", "emergency_stop", "The emergency stop's topic."),
        ("rviz", "false", "Open rviz."),
        ("record", "false", "Record what `pear-blossom replay` needs, in the current folder."),
        ("gps", "fix", "The NavSatFix topic to record."),
    ]
    remappings = [
        *((f"camera/{name}", [camera, f"/{name}"]) for name in ("image_raw", "camera_info")),
        *((name, LaunchConfiguration(name)) for name in ("odom", "emergency_stop")),
    ]
    nodes = [
        Node(
            package=PACKAGE,
            executable=executable,
            namespace=namespace,
            # As a plain argument, a file that is missing is an error instead of a warning.
            ros_arguments=["--params-file", LaunchConfiguration("config")],
            remappings=remappings,
            output="screen",
            # The drive comes back with a zero, which ros2_control needs; the controller, disarmed.
            respawn=True,
            respawn_delay=0.5,
            on_exit=lambda event, _: [Shutdown()] if event.returncode == os.EX_CONFIG else [],
        )
        for executable in ("detector", "spindle_controller", "spindle_drive")
    ]
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=namespace,
        arguments=["-d", [config, "/thinning.rviz"]],
        condition=IfCondition(LaunchConfiguration("rviz")),
    )
    recorded = [
        *([camera, f"/{name}"] for name in ("image_raw", "image_raw/compressed", "camera_info")),
        *([LaunchConfiguration(name)] for name in ("odom", "emergency_stop", "gps")),
        ["spindle_command"],
        ["/diagnostics"],
    ]

    def recorder(context: LaunchContext) -> list[ExecuteProcess]:
        root = PurePosixPath("/", namespace.perform(context))
        names = (
            perform_substitutions(context, normalize_to_list_of_substitutions(name))
            for name in recorded
        )
        folder = "-".join(["drive", *root.parts[1:], time.strftime("%Y%m%d-%H%M%S")])
        command = ["ros2", "bag", "record", "-o", folder, *(str(root / name) for name in names)]
        return [ExecuteProcess(cmd=command, output="screen")]

    def driver(context: LaunchContext) -> list[GroupAction]:
        if not (path := LaunchConfiguration("camera_launch").perform(context)):
            return []
        profile = [SetEnvironmentVariable(*pair) for pair in frames_environment().items()]
        included = IncludeLaunchDescription(AnyLaunchDescriptionSource(path))
        # Its own arguments may have the names of this file's.
        return [GroupAction([*profile, included], forwarding=False)]

    record = OpaqueFunction(function=recorder, condition=IfCondition(LaunchConfiguration("record")))
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in arguments
    ]
    return LaunchDescription([*declared, *nodes, rviz, record, OpaqueFunction(function=driver)])
