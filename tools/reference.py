"""Prints docs/reference.md from the declarations of parameters, messages and commands."""

import argparse
import json
import os
from pathlib import Path

import rclpy

from pear_blossom_perception.canopy.settings import DetectorSettings
from pear_blossom_perception.cli.options import parser
from pear_blossom_perception.nodes.bag_player import PlayerSettings
from pear_blossom_perception.nodes.demo_vehicle import VehicleSettings
from pear_blossom_perception.nodes.detector import DetectorNode
from pear_blossom_perception.nodes.isolation import isolated_environment
from pear_blossom_perception.nodes.spindle_controller import ControllerNode
from pear_blossom_perception.nodes.spindle_drive import DriveNode
from pear_blossom_perception.settings import Settings
from pear_blossom_perception.thinning.settings import ControllerSettings, DriveSettings

NODES: dict[str, type[Settings]] = {
    "detector": DetectorSettings,
    "spindle_controller": ControllerSettings,
    "spindle_drive": DriveSettings,
    "demo_vehicle": VehicleSettings,
    "bag_player": PlayerSettings,
}


_OF_EVERY_NODE = ("parameter_events", "transition_event")


def topics() -> None:
    """From the real nodes."""
    print("\n## Topics\n\n[robot.md](robot.md#topics) says what they carry.\n")
    print("| Node | | Name | Type |\n|---|---|---|---|")
    os.environ.update(isolated_environment())
    rclpy.init(args=["--ros-args", "-p", "runtime:=openvino", "--log-level", "error"])
    kinds: tuple[type[rclpy.node.Node], ...] = DetectorNode, ControllerNode, DriveNode
    for name, kind in zip(NODES, kinds, strict=False):
        node = kind(name)
        ends = [("in", each.topic_name, each.msg_type) for each in node.subscriptions]
        ends += [("out", each.topic_name, each.msg_type) for each in node.publishers]
        ends += [
            ("service", f"{name}/{s.srv_name[2:]}", s.srv_type)
            for s in node.services
            if "~" in s.srv_name
        ]
        for way, topic, message in sorted(set(ends), key=lambda end: end[:2]):
            if not topic.endswith(_OF_EVERY_NODE):
                shown = topic if topic == "/diagnostics" else topic.lstrip("/")
                package = message.__module__.partition(".")[0]
                print(f"| `{name}` | {way} | `{shown}` | {package}/{message.__name__} |")
        node.destroy_node()
    rclpy.shutdown()


def parameters() -> None:
    print("\n## Parameters\n\nA name or value that is not listed here ends the node at start.")
    for node, kind in NODES.items():
        print(f"\n### {node}\n\n| Name | Default | Allowed | Meaning |\n|---|---|---|---|")
        for name, field in kind.model_fields.items():
            default = json.dumps(field.default)
            print(f"| `{name}` | `{default}` | {kind.limits(name)} | {field.description} |")


def messages() -> None:
    print("\n## Messages")
    for path in sorted((Path(__file__).parents[1] / "msg").glob("*.msg")):
        print(f"\n### {path.stem}\n\n```\n{path.read_text()}```")


def commands() -> None:
    print("\n## Commands\n\nDefaults are in brackets.")
    os.environ["COLUMNS"] = "100"
    (group,) = (a for a in parser()._actions if isinstance(a, argparse._SubParsersAction))
    for name, command in group.choices.items():
        print(f"\n### {name}\n\n```\n{command.format_help()}```")


if __name__ == "__main__":
    print("# Reference\n\nWritten by `make reference`.")
    topics()
    parameters()
    messages()
    commands()
