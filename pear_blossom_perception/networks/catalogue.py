"""The networks by name, and their weights as arrays."""

import torch
from torch import nn

from ..arrays import Array
from ..errors import InputError
from .lite import Yolov7eLite

_NETWORKS = {"yolov7e-lite": Yolov7eLite}


def new_network(architecture: str) -> nn.Module:
    if architecture not in _NETWORKS:
        raise InputError(f"this release has no network '{architecture}'")
    return _NETWORKS[architecture]()


def network_of(architecture: str, weights: dict[str, Array]) -> nn.Module:
    if not weights:
        raise InputError("an ONNX file holds no weights for torch; use the .safetensors model")
    network = new_network(architecture)
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    return network


def weights_of(network: nn.Module) -> dict[str, Array]:
    return {name: value.cpu().contiguous().numpy() for name, value in network.state_dict().items()}
