"""Runs a torch network: on CUDA in FP16, or on the CPU as the reference."""

from functools import lru_cache

import torch
from torch import Tensor, nn

from ..arrays import Array
from ..networks.deployed import Deployed


def upload(picture: Array, target: Tensor) -> None:
    """Through pinned memory, so that the copy to a GPU does not wait."""
    source = torch.from_numpy(picture)
    target.copy_(source.pin_memory() if target.is_cuda else source, non_blocking=True)


class TorchRuntime:
    def __init__(self, network: nn.Module, device: str) -> None:
        self.name = f"torch-{device}"
        self._on_cuda = device == "cuda"
        self._network = Deployed(network, half=self._on_cuda)
        self._network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._recording = lru_cache(2)(self._record)

    @torch.inference_mode()
    def __call__(self, picture: Array) -> Tensor:
        if not self._on_cuda:
            return self._network(torch.from_numpy(picture)[None])[0]
        graph, pixels, maps = self._recording(picture.shape)
        upload(picture, pixels)
        graph.replay()
        return maps[0].clone()

    def _record(self, shape: tuple[int, ...]) -> tuple[torch.cuda.CUDAGraph, Tensor, Tensor]:
        """Starting the small kernels one by one from Python takes longer than running them."""
        pixels = torch.zeros((1, *shape), dtype=torch.uint8, device="cuda")
        self._network(pixels)  # loads cuDNN's kernels, which cannot be done while recording
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            maps = self._network(pixels)
        return graph, pixels, maps
