"""`yolov7e`: YOLOv7 (Wang et al., 2022) with EMA and SPPCSPCS (Zhang et al., 2024)."""

from collections import OrderedDict

import torch
from torch import Tensor, nn

from .anchor_head import AnchorHead
from .attention import Ema
from .blocks import Conv, Elan, Mp, RepConv, doubled
from .pyramid import Sppcspcs
from .shape import Shape


class Yolov7e(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        # Named for the channels at width 1. Multiples of two keep EMA's eight groups whole.
        c32 = 2 * max(1, round(16 * shape.width))
        c64, c128, c256, c512, c1024 = (c32 << doublings for doublings in range(1, 6))

        def elan(inputs: int, outputs: int, hidden: int) -> Elan:
            return Elan(inputs, outputs, hidden, depth=4, entry=hidden, tap=2)

        def elan_w(outputs: int) -> Elan:
            return Elan(2 * outputs, outputs, outputs // 2, depth=4, entry=outputs)

        def attended(channels: int, then: nn.Module) -> nn.Module:
            attention = Ema(channels) if shape.ema else nn.Identity()
            return nn.Sequential(OrderedDict(attention=attention, then=then))

        self.to_4 = nn.Sequential(
            Conv(3, c32, 3),
            Conv(c32, c64, 3, 2),
            Conv(c64, c64, 3),
            Conv(c64, c128, 3, 2),
            elan(c128, c256, c64),
        )
        self.to_8 = nn.Sequential(Mp(c256, c256), elan(c256, c512, c128))
        self.to_16 = nn.Sequential(Mp(c512, c512), elan(c512, c1024, c256))
        self.to_32 = nn.Sequential(Mp(c1024, c1024), elan(c1024, c1024, c256))

        self.across_8 = attended(c512, Conv(c512, c128))
        self.across_16 = attended(c1024, Conv(c1024, c256))
        self.across_32 = attended(c1024, Sppcspcs(c1024, c512, c512, shape.softpool))
        self.from_32, self.top_down_16 = Conv(c512, c256), elan_w(c256)
        self.from_16, self.top_down_8 = Conv(c256, c128), elan_w(c128)
        self.from_8, self.bottom_up_16 = Mp(c128, c256), elan_w(c256)
        self.from_neck, self.bottom_up_32 = Mp(c256, c512), elan_w(c512)
        self.last = nn.ModuleList(RepConv(inputs, 2 * inputs) for inputs in (c128, c256, c512))
        self.head = AnchorHead((c256, c512, c1024))

    def forward(self, pixels: Tensor) -> Tensor:
        at_8 = self.to_8(self.to_4(pixels / 255))
        at_16 = self.to_16(at_8)
        at_32 = self.across_32(self.to_32(at_16))
        at_16 = self.top_down_16(
            torch.cat([self.across_16(at_16), doubled(self.from_32(at_32))], 1)
        )
        at_8 = self.top_down_8(torch.cat([self.across_8(at_8), doubled(self.from_16(at_16))], 1))
        at_16 = self.bottom_up_16(torch.cat([self.from_8(at_8), at_16], 1))
        at_32 = self.bottom_up_32(torch.cat([self.from_neck(at_16), at_32], 1))
        return self.head([conv(x) for conv, x in zip(self.last, (at_8, at_16, at_32), strict=True)])
