"""Convolution blocks of the YOLOv7 family (Wang et al., 2022)."""

import torch
from torch import Tensor, nn


class Conv(nn.Sequential):
    """Convolution, batch normalisation and ReLU, which runtimes fuse into one INT8 kernel."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> None:
        super().__init__(
            nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False),
            nn.BatchNorm2d(outputs, momentum=0.03),
            nn.ReLU(inplace=True),
        )


class Elan(nn.Module):
    """Efficient layer aggregation: a chain of 3x3 convolutions whose every stage is merged."""

    def __init__(self, channels: int, hidden: int, depth: int = 2) -> None:
        super().__init__()
        self.chain = nn.ModuleList(
            Conv(hidden if stage else channels, hidden, 3) for stage in range(depth)
        )
        self.merge = Conv(channels + depth * hidden, channels)

    def forward(self, x: Tensor) -> Tensor:
        stages = [x]
        for conv in self.chain:
            stages.append(conv(stages[-1]))
        return self.merge(torch.cat(stages, 1))
