"""Which of the parameters that a node was given are its own."""

from collections.abc import Mapping
from typing import Any

from ..canopy.settings import DetectorSettings
from ..settings import Settings
from .settings import ControllerSettings, DriveSettings

ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides")
# A file may give its parameters to every node under `/**`.
_ANY_NODE = {
    *DetectorSettings.model_fields,
    *ControllerSettings.model_fields,
    *DriveSettings.model_fields,
}


def own_parameters(given: Mapping[str, Any], kind: type[Settings]) -> dict[str, Any]:
    """A name that no node has is kept, so that it is refused."""
    return {
        name: value
        for name, value in given.items()
        if not name.startswith(ROS_OWN) and (name in kind.model_fields or name not in _ANY_NODE)
    }
