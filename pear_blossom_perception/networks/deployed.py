"""A trained network as it is run: fused, taking bytes, in FP32 or FP16, and as an ONNX graph."""

import io
import warnings

import torch
from torch import Tensor, nn

from .attention import Ema
from .blocks import fused


class _InFloat32(nn.Module):
    def __init__(self, block: nn.Module) -> None:
        super().__init__()
        self.block = block.float()

    def forward(self, x: Tensor) -> Tensor:
        return self.block(x.float()).to(x.dtype)


class Deployed(nn.Module):
    """From (1, H, W, 3) BGR bytes, as cameras and OpenCV hold them, to FP32 maps.

    With `half` it works in FP16, but for EMA, whose squares overflow that from 256.
    """

    def __init__(self, network: nn.Module, half: bool = False) -> None:
        super().__init__()
        self._dtype = torch.float16 if half else torch.float32
        self.network = fused(network).to(self._dtype)
        for parent in list(self.network.modules()) if half else []:
            for name, child in parent.named_children():
                if isinstance(child, Ema):
                    setattr(parent, name, _InFloat32(child))
        self.eval().requires_grad_(False)

    def forward(self, picture: Tensor) -> Tensor:
        return self.network(picture.permute(0, 3, 1, 2).to(self._dtype)).float()


def to_onnx(network: nn.Module, half: bool = False) -> bytes:
    """From `picture`, of any aligned size, to `maps`."""
    graph = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it is the one that JetPack 6's torch has.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            Deployed(network, half).cpu(),
            (torch.zeros(1, 64, 64, 3, dtype=torch.uint8),),
            graph,  # type: ignore[arg-type]
            input_names=["picture"],
            output_names=["maps"],
            dynamic_axes={"picture": {1: "height", 2: "width"}, "maps": {2: "rows", 3: "columns"}},
            opset_version=17,
            dynamo=False,
        )
    return graph.getvalue()
