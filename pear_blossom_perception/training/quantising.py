"""From an FP32 graph to an INT8 one."""

import logging
import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnx
from onnxruntime import quantization

from ..arrays import Array


class _Pictures(quantization.CalibrationDataReader):
    def __init__(self, pictures: Iterable[Array]) -> None:
        self._feeds = ({"picture": picture[None]} for picture in pictures)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def to_int8(graph: bytes, pictures: Iterable[Array]) -> bytes:
    """Quantises the convolutions to the ranges that `pictures` bring.

    EMA and the prediction layers stay in FP32.
    """
    model = onnx.load_from_string(graph)
    exact = [node.name for node in model.graph.node if re.search("/attention/|/predict", node.name)]
    logging.disable(logging.WARNING)  # its advice to pre-process is for graphs with unfused layers
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "int8.onnx"
            quantization.quantize_static(
                model,
                path,
                _Pictures(pictures),
                op_types_to_quantize=["Conv"],
                nodes_to_exclude=exact,
                activation_type=quantization.QuantType.QUInt8,
                per_channel=True,
                reduce_range=True,  # 8-bit weights overflow on processors without VNNI
                extra_options={
                    "OpTypesToExcludeOutputQuantization": ["Conv"],
                    "QuantizeBias": False,
                    "CalibMovingAverage": True,
                },
            )
            return path.read_bytes()
    finally:
        logging.disable(logging.NOTSET)
