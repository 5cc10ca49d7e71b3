"""The networks by name, and their weights as arrays."""

import torch
from torch import nn

from ..arrays import Array
from ..errors import InputError
from .lite import Yolov7eLite
from .shape import Shape
from .shuffle_ghost import ShuffleGhost
from .yolov7e import Yolov7e

_FIXED = {"yolov7e-lite": Yolov7eLite, "yolov5s-shuffle-ghost": ShuffleGhost}


def new_network(architecture: str, shape: Shape = Shape()) -> nn.Module:
    if architecture == "yolov7e":
        return Yolov7e(shape)
    if architecture not in _FIXED:
        raise InputError(f"this release has no network '{architecture}'")
    if shape != Shape():
        raise InputError(f"{architecture} has one shape; the width and switches are for yolov7e")
    return _FIXED[architecture]()


def network_of(architecture: str, shape: Shape, weights: dict[str, Array]) -> nn.Module:
    if not weights:
        raise InputError("an ONNX file holds no weights for torch; use the .safetensors model")
    network = new_network(architecture, shape)
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    return network


def weights_of(network: nn.Module) -> dict[str, Array]:
    """Kernels, which are nearly all of the size, are rounded to FP16."""
    return {
        name: (value.half() if value.ndim > 1 else value).cpu().contiguous().numpy()
        for name, value in network.state_dict().items()
    }
