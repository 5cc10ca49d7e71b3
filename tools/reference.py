"""Prints docs/reference.md from the declarations of parameters, messages and commands."""

import argparse
import json
import os
from pathlib import Path

from pear_blossom_perception.canopy.settings import DetectorSettings
from pear_blossom_perception.cli.options import parser
from pear_blossom_perception.nodes.bag_player import PlayerSettings
from pear_blossom_perception.nodes.demo_vehicle import VehicleSettings
from pear_blossom_perception.settings import Settings
from pear_blossom_perception.thinning.settings import ControllerSettings, DriveSettings

NODES: dict[str, type[Settings]] = {
    "detector": DetectorSettings,
    "spindle_controller": ControllerSettings,
    "spindle_drive": DriveSettings,
    "demo_vehicle": VehicleSettings,
    "bag_player": PlayerSettings,
}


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
    print("# Reference\n\nWritten by `make reference`. Topics are in [robot.md](robot.md#topics).")
    parameters()
    messages()
    commands()
