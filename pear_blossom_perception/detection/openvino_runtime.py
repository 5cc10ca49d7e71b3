"""Runs a model's ONNX graph on the CPU."""

import math
import os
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
    name = "openvino"

    def __init__(self, graph: bytes) -> None:
        self._core = openvino.Core()
        self._model = self._core.read_model(graph)
        self._request = lru_cache(2)(self._compile)

    def _compile(self, shape: tuple[int, ...]) -> openvino.InferRequest:
        self._model.reshape([1, *shape])
        # Without the precision hint, SoftPool's exponentials would run in bfloat16 or FP16.
        hints = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_PRECISION_HINT": "f32"}
        return self._core.compile_model(self._model, "CPU", hints).create_infer_request()

    def __call__(self, picture: Array) -> Array:
        return self._request(picture.shape).infer(picture[None], share_inputs=True)[0][0]
