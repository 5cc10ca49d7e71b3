"""Runs a model's ONNX graph on the CPU."""

import math
import os
import threading
from functools import lru_cache

# Without this, the import sends a usage event to an outside host.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino

from ..arrays import Array


def convolution_flops(graph: bytes, shape: tuple[int, ...]) -> int:
    """Two for each multiplication, on a picture of this shape."""
    model = openvino.Core().read_model(graph)
    model.reshape([1, *shape])
    return sum(
        2 * math.prod(node.get_input_shape(1)) * math.prod(list(node.get_output_shape(0))[2:])
        for node in model.get_ops()
        if node.get_type_name() in ("Convolution", "GroupConvolution")
    )


class OpenVinoRuntime:
    """With one stream a picture gets all cores. A stream for each core does more in a second."""

    name = "openvino"

    def __init__(self, graph: bytes, streams: int = 1) -> None:
        self._core = openvino.Core()
        self._model = self._core.read_model(graph)
        # Without the precision hint, SoftPool's exponentials would run in bfloat16 or FP16. Pinned
        # threads would make two cameras' detectors fight over the same cores.
        self._hints = {"INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
        if streams > 1:
            self._hints |= {"NUM_STREAMS": streams, "INFERENCE_NUM_THREADS": streams}
        self._lock = threading.Lock()
        self._compiled = lru_cache(2)(self._compile)
        self._request = lru_cache(streams + 1)(self._new_request)

    def _compile(self, shape: tuple[int, ...]) -> openvino.CompiledModel:
        self._model.reshape([1, *shape])
        return self._core.compile_model(self._model, "CPU", self._hints)

    def _new_request(self, shape: tuple[int, ...], thread: int) -> openvino.InferRequest:
        with self._lock:
            return self._compiled(shape).create_infer_request()

    def __call__(self, picture: Array) -> Array:
        request = self._request(picture.shape, threading.get_ident())
        return request.infer(picture[None], share_inputs=True)[0][0]
