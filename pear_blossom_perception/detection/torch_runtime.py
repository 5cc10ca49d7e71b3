"""Runs a torch network: on CUDA in FP16, or on the CPU as the reference."""

import torch
from torch import Tensor, nn

from ..arrays import Array
from ..networks.deployed import Deployed


class TorchRuntime:
    """The maps stay on the device."""

    def __init__(self, network: nn.Module, device: str) -> None:
        self.name, self._device = f"torch-{device}", device
        self._network = Deployed(network, half=device == "cuda")
        self._network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.inference_mode()
    def __call__(self, picture: Array) -> Tensor:
        return self._network(torch.from_numpy(picture).to(self._device)[None])[0]
