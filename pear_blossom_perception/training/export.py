"""Networks as ONNX graphs, in FP32 and INT8."""

import io
import logging
import os
import re
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from ..arrays import Array
from ..detection import maps
from ..networks.blocks import fused


class _FromBytes(nn.Module):
    """Takes a picture as cameras and OpenCV hold it."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, picture: Tensor) -> Tensor:
        return self.network(picture.permute(0, 3, 1, 2).float())


class _Pictures(quantization.CalibrationDataReader):
    def __init__(self, pictures: Iterable[Array]) -> None:
        self._feeds = ({"picture": picture[None]} for picture in pictures)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def to_onnx(network: nn.Module) -> bytes:
    """From `picture`, (1, H, W, 3) BGR bytes of any aligned size, to `maps`."""
    example = torch.zeros(1, 2 * maps.ALIGNMENT, 2 * maps.ALIGNMENT, 3, dtype=torch.uint8)
    graph = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it is the one that JetPack 6's torch has.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _FromBytes(fused(network).cpu()).eval(),
            (example,),
            graph,  # type: ignore[arg-type]
            input_names=["picture"],
            output_names=["maps"],
            dynamic_axes={"picture": {1: "height", 2: "width"}, "maps": {2: "rows", 3: "columns"}},
            opset_version=17,
            dynamo=False,
        )
    return graph.getvalue()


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
