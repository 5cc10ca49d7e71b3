"""Runs a model's ONNX graph on the CPU."""

import os
from functools import lru_cache

# Without this, the import sends a usage event to an outside host.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino

from ..arrays import Array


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
