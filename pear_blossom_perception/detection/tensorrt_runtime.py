"""Runs a model on TensorRT. torch holds the GPU's memory, and the maps stay there."""

from functools import lru_cache, partial
from hashlib import sha256

import torch

from ..arrays import Array
from ..networks.catalogue import network_of
from ..networks.deployed import to_onnx
from . import maps, tensorrt_engine
from .engine_cache import cached
from .model_file import Model
from .tensorrt_engine import Engine, Sides
from .tensorrt_graph import for_tensorrt

_DEVICE = "cuda"


class TensorRtRuntime:
    """In FP16, or with `int8` from the graph that the model's file holds."""

    def __init__(self, model: Model, int8: bool) -> None:
        self.name = "tensorrt-int8" if int8 else "tensorrt"
        info, graph = model.info, model.graph
        if not int8:
            graph = to_onnx(network_of(info.architecture, info.shape, model.weights), half=True)
        self._graph, self._answer = for_tensorrt(graph), info.known_answer
        self._engine = lru_cache(2)(self._open)

    def __call__(self, picture: Array) -> torch.Tensor:
        return _run(self._engine(picture.shape[:2]), picture)

    def _open(self, sides: Sides) -> Engine:
        key = sha256(self._graph).digest(), sides, tensorrt_engine.VERSION
        build = partial(tensorrt_engine.build, self._graph, sides, self._answer.pixels.shape[:2])
        return cached((*key, torch.cuda.get_device_name()), build, self._proven)

    def _proven(self, plan: bytes) -> Engine:
        engine = Engine(plan)
        self._answer.check(partial(_run, engine))
        return engine


def _run(engine: Engine, picture: Array) -> torch.Tensor:
    height, width = picture.shape[:2]
    pixels = torch.from_numpy(picture).contiguous().to(_DEVICE)
    output = torch.empty(maps.CHANNELS, height // maps.STRIDE, width // maps.STRIDE, device=_DEVICE)
    stream = torch.cuda.current_stream().cuda_stream
    engine.enqueue((height, width), pixels.data_ptr(), output.data_ptr(), stream)
    return output
