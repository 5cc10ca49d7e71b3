"""Chooses what runs a model, and proves it on the model's known answer."""

import ctypes
import importlib.util
from typing import Protocol

from ..arrays import Array, DeviceArray
from ..errors import InputError
from .model_file import Model
from .runtime_names import ON_THE_GPU, RuntimeName

_NO_GPU = (34, 100)  # the driver is only the toolkit's stub; it has no device to show


class Runtime(Protocol):
    name: str

    def __call__(self, picture: Array) -> DeviceArray:
        """From an (H, W, 3) BGR picture to the maps that `detection.maps` describes."""


def open_runtime(model: Model, name: RuntimeName = "auto", streams: int = 1) -> Runtime:
    """`auto` is TensorRT or else torch where there is an NVIDIA GPU, and OpenVINO elsewhere.

    On the CPU, threads may call it at once, and `streams` of them are served side by side.
    """
    if name == "auto":
        name = _fastest(model)
    try:
        runtime = _start(model, name, streams)
        model.info.known_answer.check(runtime)
    except (InputError, ImportError, OSError, RuntimeError) as error:
        cause = " ".join(str(error).split())[-300:]
        way_out = "; to leave the GPU unused, choose the runtime openvino" * (name in ON_THE_GPU)
        raise InputError(f"model {model.name} cannot run on {name}: {cause}{way_out}") from None
    return runtime


def gpu_present() -> bool:
    """Even one that cannot be used. Asking the driver spares other machines torch's import."""
    return _driver_status() not in _NO_GPU


def _driver_status() -> int:
    try:
        return int(ctypes.CDLL("libcuda.so.1").cuInit(0))
    except OSError:
        return _NO_GPU[-1]


def _fastest(model: Model) -> RuntimeName:
    if not gpu_present():
        return "openvino"
    if not model.weights:
        return "tensorrt-int8"
    return "tensorrt" if importlib.util.find_spec("tensorrt") else "torch-cuda"


def _require_cuda() -> None:
    if status := _driver_status():
        absent = status in _NO_GPU
        raise InputError("no NVIDIA GPU" if absent else f"NVIDIA's driver gives error {status}")
    if importlib.util.find_spec("torch") is None:
        raise InputError("the GPU needs torch built for CUDA, and no torch is installed")
    import torch

    if not torch.version.cuda:
        raise InputError(f"the GPU needs torch built for CUDA, and {torch.__version__} is not")
    torch.cuda.init()


def _start(model: Model, name: RuntimeName, streams: int) -> Runtime:
    if name == "openvino":
        from .openvino_runtime import OpenVinoRuntime

        return OpenVinoRuntime(model.graph, streams)
    if name in ON_THE_GPU:
        _require_cuda()
    if name.startswith("tensorrt"):
        from .tensorrt_runtime import TensorRtRuntime

        return TensorRtRuntime(model, int8=name == "tensorrt-int8")
    from ..networks.catalogue import network_of
    from .torch_runtime import TorchRuntime

    network = network_of(model.info.architecture, model.info.shape, model.weights)
    return TorchRuntime(network, name.split("-")[1])
