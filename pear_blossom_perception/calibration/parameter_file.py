"""Puts fitted parameters into a ROS parameter file."""

from collections.abc import Mapping
from pathlib import Path

import yaml

from ..errors import InputError, naming
from ..parameter_files import load_tree, sections_for
from ..thinning.node_settings import own_parameters
from ..thinning.settings import ControllerSettings

_NODE = "spindle_controller"


def parameter_file(fitted: Mapping[str, float], base: Path | None) -> str:
    """`base` with these parameters in the controller's section, or that section alone."""
    tree = load_tree(base) if base else {}
    with naming(base or "the fit"):
        if not sections_for(_NODE, tree):
            tree[f"/**/{_NODE}"] = {"ros__parameters": {}}
        (_, section), *others = sections_for(_NODE, tree)
        if others:
            raise InputError(f"it has several {_NODE} sections, and a fit is for one spindle")
        section.update({name: float(f"{value:.4g}") for name, value in fitted.items()})
        ControllerSettings.parse(own_parameters(section, ControllerSettings))
    return f"# Written by `pear-blossom calibrate`.\n{yaml.safe_dump(tree, sort_keys=False)}"
