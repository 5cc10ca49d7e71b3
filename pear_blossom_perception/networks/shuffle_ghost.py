"""`yolov5s-shuffle-ghost`: YOLOv5s with ShuffleNetv2 and Ghost modules (Shang et al., 2023)."""

import torch
from torch import Tensor, nn

from .anchor_head import AnchorHead
from .blocks import Conv, doubled
from .light_blocks import Ghost, GhostC3, Shuffle


def _stage(inputs: int, outputs: int, units: int) -> nn.Module:
    rest = (Shuffle(outputs, outputs) for _ in range(units - 1))
    return nn.Sequential(Shuffle(inputs, outputs, 2), *rest)


class ShuffleGhost(nn.Module):
    """The paper gives no widths. These fill its 0.61 MB, and favour stride 8, where buds are."""

    def __init__(self) -> None:
        super().__init__()
        self.to_8 = nn.Sequential(Conv(3, 16, 3, 2), Conv(16, 32, 3, 2), _stage(32, 96, 4))
        self.to_16 = _stage(96, 128, 4)
        self.to_32 = _stage(128, 128, 2)
        self.from_32, self.top_down_16 = Ghost(128, 64), GhostC3(192, 96)
        self.from_16, self.top_down_8 = Ghost(96, 64), GhostC3(160, 96)
        self.from_8, self.bottom_up_16 = Ghost(96, 64, 3, 2), GhostC3(128, 96)
        self.from_neck, self.bottom_up_32 = Ghost(96, 64, 3, 2), GhostC3(128, 64)
        self.head = AnchorHead((96, 96, 64))

    def forward(self, pixels: Tensor) -> Tensor:
        at_8 = self.to_8(pixels / 255)
        at_16 = self.to_16(at_8)
        at_32 = self.from_32(self.to_32(at_16))
        at_16 = self.from_16(self.top_down_16(torch.cat([doubled(at_32), at_16], 1)))
        at_8 = self.top_down_8(torch.cat([doubled(at_16), at_8], 1))
        at_16 = self.bottom_up_16(torch.cat([self.from_8(at_8), at_16], 1))
        at_32 = self.bottom_up_32(torch.cat([self.from_neck(at_16), at_32], 1))
        return self.head([at_8, at_16, at_32])
