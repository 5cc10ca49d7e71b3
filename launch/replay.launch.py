"""A recording through the live detector and controller, out of reach of any real drive."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, SetEnvironmentVariable, Shutdown
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

from pear_blossom_perception.nodes.isolation import isolated_environment

PACKAGE = "pear_blossom_perception"


def generate_launch_description() -> LaunchDescription:
    config = PathJoinSubstitution([FindPackageShare(PACKAGE), "config"])
    namespace, environment = LaunchConfiguration("namespace"), isolated_environment()
    arguments = [
        ("bag", None, "A bag or a video."),
        ("loop", "false", "Start again at the end."),
        ("rate", "1.0", "How fast to play."),
        ("camera_topic", "", "In the bag, if it has several."),
        ("odom_topic", "", "In the bag, if it has several."),
        ("config", [config, "/thinning.yaml"], "The parameter file."),
        ("namespace", "replay", "The one that the parameter file is written for."),
        ("rviz", "false", "Open rviz."),
    ]
    kinds = {"bag": str, "loop": bool, "rate": float, "camera_topic": str, "odom_topic": str}
    player = Node(
        package=PACKAGE,
        executable="bag_player",
        namespace=namespace,
        parameters=[
            {
                name: ParameterValue(LaunchConfiguration(name), value_type=kind)
                for name, kind in kinds.items()
            }
        ],
        output="screen",
        on_exit=Shutdown(),
    )
    # No spindle_drive: in a replay nothing turns commands into a motor's speed.
    nodes = [
        Node(
            package=PACKAGE,
            executable=executable,
            namespace=namespace,
            ros_arguments=[
                "--params-file",
                LaunchConfiguration("config"),
                "--params-file",
                [config, "/replay.yaml"],
            ],
            output="screen",
            on_exit=Shutdown(),
        )
        for executable in ("detector", "spindle_controller")
    ]
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=namespace,
        arguments=["-d", [config, "/thinning.rviz"]],
        parameters=[{"use_sim_time": True}],
        condition=IfCondition(LaunchConfiguration("rviz")),
    )
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=text)
                for name, default, text in arguments
            ),
            *(SetEnvironmentVariable(name, value) for name, value in environment.items()),
            LogInfo(msg=f"The replay is in ROS_DOMAIN_ID={environment['ROS_DOMAIN_ID']}"),
            *nodes,
            player,
            rviz,
        ]
    )
