"""Chooses what runs a model, and proves it on the model's known answer."""

import ctypes
import importlib.util
from typing import Literal, Protocol

from ..arrays import Array
from ..errors import InputError
from .model_file import Model

RuntimeName = Literal["auto", "openvino", "torch-cuda", "torch-cpu"]


class Runtime(Protocol):
    name: str

    def __call__(self, picture: Array) -> Array:
        """From an (H, W, 3) BGR picture to the maps that `detection.maps` describes."""


def open_runtime(model: Model, name: RuntimeName = "auto") -> Runtime:
    """`auto` is torch on CUDA where that is present, and OpenVINO otherwise."""
    if name == "auto":
        name = "torch-cuda" if model.weights and _torch_has_cuda() else "openvino"
    try:
        runtime = _start(model, name)
        model.info.known_answer.check(runtime)
    except (InputError, ImportError, RuntimeError) as error:
        cause = " ".join(str(error).split())[-300:]
        raise InputError(f"model {model.name} cannot run on {name}: {cause}") from None
    return runtime


def unused_gpu(model: Model, runtime: Runtime) -> str | None:
    """How to put the GPU to use, if there is one and the model runs on the CPU."""
    if runtime.name == "torch-cuda" or not gpu_present():
        return None
    if not model.weights:
        return "the GPU is unused: it needs the .safetensors model"
    return "the GPU is unused: it needs torch built for CUDA, and the runtime `auto`"


def gpu_present() -> bool:
    """Asks NVIDIA's driver, so that a machine without one never imports torch."""
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def _torch_has_cuda() -> bool:
    if not gpu_present() or importlib.util.find_spec("torch") is None:
        return False
    import torch

    return torch.cuda.is_available()


def _start(model: Model, name: RuntimeName) -> Runtime:
    if name == "openvino":
        from .openvino_runtime import OpenVinoRuntime

        return OpenVinoRuntime(model.graph)
    if name == "torch-cuda" and not _torch_has_cuda():
        raise InputError("that needs an NVIDIA GPU, and torch built for CUDA")
    from ..networks.catalogue import network_of
    from .torch_runtime import TorchRuntime

    network = network_of(model.info.architecture, model.info.shape, model.weights)
    return TorchRuntime(network, name.split("-")[1])
