"""Blocks of ShuffleNetv2 (Ma et al., 2018) and GhostNet (Han et al., 2020)."""

import torch
from torch import Tensor, nn

from .blocks import Conv


class _Depthwise(Conv):
    def __init__(self, channels: int, stride: int) -> None:
        super().__init__(channels, channels, 3, stride, groups=channels, linear=True)
        self._strided = stride > 1

    def forward(self, x: Tensor) -> Tensor:
        if not (self._strided and self.training and x.is_cpu):
            return super().forward(x)
        # On a CPU this gradient takes ten times as long in bfloat16.
        with torch.autocast("cpu", enabled=False):
            return super().forward(x.float()).to(x.dtype)


class Shuffle(nn.Module):
    """Works on half of the channels, or on all at stride two, and interleaves the halves."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        half = outputs // 2
        self.side = nn.Sequential(_Depthwise(inputs, 2), Conv(inputs, half)) if stride > 1 else None
        self.main = nn.Sequential(
            Conv(inputs if stride > 1 else half, half), _Depthwise(half, stride), Conv(half, half)
        )

    def forward(self, x: Tensor) -> Tensor:
        kept, worked = x.chunk(2, 1) if self.side is None else (self.side(x), x)
        halves = kept, self.main(worked)
        if not self.training:
            # OpenVINO runs this form as one layer, and the other ten times as slowly.
            _, channels, height, width = (both := torch.cat(halves, 1)).shape
            apart = both.view(-1, 2, channels // 2, height, width)
            return apart.transpose(1, 2).reshape(-1, channels, height, width)
        # With channels last, as they lie in memory, interleaving is a single copy.
        return (
            torch.stack([x.permute(0, 2, 3, 1) for x in halves], 4).flatten(3).permute(0, 3, 1, 2)
        )


class Ghost(nn.Module):
    """A convolution makes half of the outputs, and a cheap depthwise one the rest from those."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, linear: bool = False
    ) -> None:
        super().__init__()
        half = outputs // 2
        self.primary = Conv(inputs, half, kernel, stride, linear=linear)
        self.cheap = Conv(half, half, 3, groups=half, linear=linear)

    def forward(self, x: Tensor) -> Tensor:
        x = self.primary(x)
        return torch.cat([x, self.cheap(x)], 1)


class GhostC3(nn.Module):
    """YOLOv5's cross-stage block, with a Ghost bottleneck."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        half = outputs // 2
        self.entry, self.shortcut = Conv(inputs, half), Conv(inputs, half)
        self.bottleneck = nn.Sequential(Ghost(half, outputs), Ghost(outputs, half, linear=True))
        self.merge = Conv(outputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        entered = self.entry(x)
        return self.merge(torch.cat([entered + self.bottleneck(entered), self.shortcut(x)], 1))
