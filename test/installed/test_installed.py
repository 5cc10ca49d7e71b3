"""What `colcon test` runs: the installed package, with nothing from the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

from ament_index_python import get_package_prefix

PACKAGE = "pear_blossom_perception"
PREFIX = Path(get_package_prefix(PACKAGE))


def test_the_command_replays_a_drive_with_the_shipped_model(tmp_path):
    for words in (
        "simulate --out bag --trees 1 --speed 2",
        "replay bag --out out --runtime openvino",
    ):
        command = [sys.executable, PREFIX / "bin/pear-blossom", *words.split()]
        subprocess.run(command, cwd=tmp_path, check=True)
    assert json.loads((tmp_path / "out/summary.json").read_text())["blossoms"] > 50


def test_each_node_starts_on_the_robots_file_and_ends_cleanly(tmp_path):
    from pear_blossom_perception.nodes.isolation import isolated_environment

    os.environ.update(isolated_environment())
    import rclpy
    from diagnostic_msgs.msg import DiagnosticArray

    context = rclpy.Context()
    context.init()
    probe, heard = rclpy.create_node("probe", context=context), set()
    probe.create_subscription(
        DiagnosticArray, "/diagnostics", lambda a: heard.add(a.status[0].name), 9
    )
    executor = rclpy.executors.SingleThreadedExecutor(context=context)
    executor.add_node(probe)
    names = ("detector", "spindle_controller", "spindle_drive")
    config = PREFIX / "share" / PACKAGE / "config/thinning.yaml"
    arguments = ["--ros-args", "--params-file", config, "-p", "runtime:=openvino"]
    nodes = [
        subprocess.Popen(
            [sys.executable, PREFIX / "lib" / PACKAGE / name, *arguments], cwd=tmp_path
        )
        for name in names
    ]
    try:
        for _ in range(1200):
            if len(heard) < len(names) and all(node.poll() is None for node in nodes):
                executor.spin_once(timeout_sec=0.1)
    finally:
        for node in nodes:
            node.terminate()
        context.shutdown()
    assert heard == {f"/{name}" for name in names}
    assert [node.wait(30) for node in nodes] == [0, 0, 0]
