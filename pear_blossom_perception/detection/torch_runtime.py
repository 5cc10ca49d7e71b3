"""Runs a torch network: on CUDA in mixed precision, or on the CPU as the reference."""

import torch
from torch import nn

from ..arrays import Array
from ..networks.blocks import fused


class TorchRuntime:
    def __init__(self, network: nn.Module, device: str) -> None:
        self.name = f"torch-{device}"
        self._device = device
        self._network = fused(network).to(device)

    @torch.inference_mode()
    def __call__(self, picture: Array) -> Array:
        pixels = torch.from_numpy(picture).to(self._device)[None].permute(0, 3, 1, 2).float()
        with torch.autocast(self._device, enabled=self._device == "cuda"):
            return self._network(pixels)[0].float().cpu().numpy()
