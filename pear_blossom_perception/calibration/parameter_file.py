"""Puts fitted parameters into a ROS parameter file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from ..errors import InputError, naming
from ..thinning.settings import ControllerSettings

_NODE = "spindle_controller"


def parameter_file(fitted: Mapping[str, float], base: Path | None) -> str:
    """`base` with these parameters in the controller's section, or that section alone."""
    with naming(base or "the fit"):
        try:
            tree = yaml.safe_load(base.read_bytes()) if base else {}
        except yaml.YAMLError as error:
            raise InputError(f"not YAML: {' '.join(str(error).split())}") from None
        if not isinstance(tree, dict):
            raise InputError("not a ROS parameter file")
        sections = _sections(tree, "")
        if len(sections) > 1:
            raise InputError(f"it has several {_NODE} sections, and a fit is for one spindle")
        if not sections:
            sections.append({})
            tree[f"/**/{_NODE}"] = {"ros__parameters": sections[0]}
        sections[0].update({name: float(f"{value:.4g}") for name, value in fitted.items()})
        known = ControllerSettings.model_fields
        ControllerSettings.parse({name: sections[0][name] for name in sections[0].keys() & known})
    return f"# Written by `pear-blossom calibrate`.\n{yaml.safe_dump(tree, sort_keys=False)}"


def _sections(tree: dict[Any, Any], title: str) -> list[dict[str, Any]]:
    found = []
    for key, branch in tree.items():
        if isinstance(branch, dict) and key != "ros__parameters":
            found += _sections(branch, str(key))
        elif isinstance(branch, dict) and title.rpartition("/")[2] == _NODE:
            found.append(branch)
    return found
