"""The real nodes on a simulated row, out of reach of any real drive."""

from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription, LogInfo, SetEnvironmentVariable, Shutdown
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from pear_blossom_perception.nodes.isolation import isolated_environment

PACKAGE = "pear_blossom_perception"


def generate_launch_description() -> LaunchDescription:
    share = FindPackageShare(PACKAGE)
    config = PathJoinSubstitution([share, "config", "demo.yaml"])
    environment = isolated_environment()
    return LaunchDescription(
        [
            *(SetEnvironmentVariable(name, value) for name, value in environment.items()),
            LogInfo(
                msg=f"The demo is in ROS_DOMAIN_ID={environment['ROS_DOMAIN_ID']}, under /demo"
            ),
            IncludeLaunchDescription(
                PathJoinSubstitution([share, "launch", "thinning.launch.py"]),
                launch_arguments={"config": config, "namespace": "demo"}.items(),
            ),
            Node(
                package=PACKAGE,
                executable="demo_vehicle",
                namespace="demo",
                parameters=[config],
                output="screen",
                on_exit=Shutdown(),
            ),
        ]
    )
