"""A node's settings as ROS parameters."""

import sys
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from ..canopy.settings import DetectorSettings
from ..errors import InputError
from ..settings import Settings
from ..thinning.settings import ControllerSettings, DriveSettings
from .parameter_files import refuse_missed_section

_Settings = TypeVar("_Settings", bound=Settings)
_ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides.")
# A file may give its parameters to every node under `/**`.
_ANY_NODE = {
    *DetectorSettings.model_fields,
    *ControllerSettings.model_fields,
    *DriveSettings.model_fields,
}


def declare(node: Node, kind: type[_Settings], changeable: Collection[str] = ()) -> _Settings:
    """Checks and declares the parameters of a node that was made with `NODE_OPTIONS`."""
    received = node.get_parameters_by_prefix("")
    refuse_missed_section(node.get_fully_qualified_name(), received, sys.argv)
    given = {
        name: parameter.value
        for name, parameter in received.items()
        if not name.startswith(_ROS_OWN) and (name in kind.model_fields or name not in _ANY_NODE)
    }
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
        changes = {p.name: p.value for p in parameters if not p.name.startswith(_ROS_OWN)}
        try:
            apply(settings.parse(given | changes))
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        given.update(changes)
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(change)


# Declaring whatever was given is the only way to see a misspelt name, which ROS would ignore.
NODE_OPTIONS = {"automatically_declare_parameters_from_overrides": True}
