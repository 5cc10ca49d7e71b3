"""The settings that `--config` and the options beside it ask for."""

from argparse import Namespace
from typing import TypeVar

from ..canopy.settings import DetectorSettings
from ..errors import naming
from ..parameter_files import parameters_for
from ..settings import Settings
from ..thinning.node_settings import own_parameters
from ..thinning.settings import ControllerSettings

_Settings = TypeVar("_Settings", bound=Settings)


def configured(options: Namespace) -> tuple[DetectorSettings, ControllerSettings]:
    def settings(node: str, kind: type[_Settings], **chosen: object) -> _Settings:
        path = options.config
        given = parameters_for(path, node, options.namespace, kind.model_fields) if path else {}
        chosen = {name: value for name, value in chosen.items() if value is not None}
        with naming(path or node):
            return kind.parse(own_parameters(given, kind) | chosen)

    detector = settings("detector", DetectorSettings, model=options.model, runtime=options.runtime)
    return detector, settings("spindle_controller", ControllerSettings)
