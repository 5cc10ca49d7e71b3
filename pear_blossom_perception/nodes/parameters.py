"""A node's settings as ROS parameters."""

import sys
from collections.abc import Callable, Collection
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from ..errors import InputError
from ..parameter_files import refuse_missed_section
from ..settings import Settings
from ..thinning.node_settings import ROS_OWN, own_parameters

_Settings = TypeVar("_Settings", bound=Settings)


def declare(node: Node, kind: type[_Settings], changeable: Collection[str] = ()) -> _Settings:
    """Checks and declares the parameters of a node that was made with `NODE_OPTIONS`."""
    received = node.get_parameters_by_prefix("")
    for path in (value for option, value in pairwise(sys.argv) if option == "--params-file"):
        refuse_missed_section(
            Path(path), node.get_fully_qualified_name(), received, kind.model_fields
        )
    given = own_parameters({name: parameter.value for name, parameter in received.items()}, kind)
    settings = kind.parse(given)
    for name, field in kind.model_fields.items():
        if name in given:
            node.undeclare_parameter(name)
        descriptor = ParameterDescriptor(
            description=field.description,
            additional_constraints=kind.limits(name),
            read_only=name not in changeable,
            dynamic_typing=True,
        )
        node.declare_parameter(name, getattr(settings, name), descriptor, ignore_override=True)
    return settings


def on_change(node: Node, settings: _Settings, apply: Callable[[_Settings], None]) -> None:
    """Hands `apply` the new settings after each good change, and refuses a bad one."""
    given: dict[str, Any] = settings.model_dump(exclude_unset=True)

    def change(parameters: list[Parameter]) -> SetParametersResult:
        changes = {p.name: p.value for p in parameters if not p.name.startswith(ROS_OWN)}
        try:
            apply(settings.parse(given | changes))
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        given.update(changes)
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(change)


# Declaring whatever was given is the only way to see a misspelt name, which ROS would ignore.
NODE_OPTIONS = {"automatically_declare_parameters_from_overrides": True}
