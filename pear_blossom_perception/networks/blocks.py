"""Convolution blocks of the YOLOv7 family (Wang et al., 2022)."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval


class Conv(nn.Sequential):
    """Convolution, batch normalisation and ReLU, which runtimes fuse into one INT8 kernel."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 1,
        stride: int = 1,
        groups: int = 1,
        linear: bool = False,
    ) -> None:
        super().__init__(
            nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False),
            nn.BatchNorm2d(outputs, momentum=0.03),
            nn.Identity() if linear else nn.ReLU(inplace=True),
        )

    def folded(self) -> nn.Conv2d:
        """The convolution with the normalisation folded in."""
        conv, norm, _ = self
        assert isinstance(conv, nn.Conv2d)
        assert isinstance(norm, nn.BatchNorm2d)
        return fuse_conv_bn_eval(conv, norm)

    def fused(self) -> nn.Module:
        return nn.Sequential(self.folded(), self[2])


class RepConv(nn.Module):
    """Trains as a 3x3 and a 1x1 convolution side by side, and runs as one (Ding et al., 2021)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.wide = Conv(inputs, outputs, 3, linear=True)
        self.narrow = Conv(inputs, outputs, linear=True)
        self.activation = nn.ReLU(inplace=True)

    def forward(self, x: Tensor) -> Tensor:
        return self.activation(self.wide(x) + self.narrow(x))

    def fused(self) -> nn.Module:
        wide, narrow = self.wide.folded(), self.narrow.folded()
        assert wide.bias is not None
        assert narrow.bias is not None
        wide.weight.data += functional.pad(narrow.weight.data, (1, 1, 1, 1))
        wide.bias.data += narrow.bias.data
        return nn.Sequential(wide, self.activation)


class Elan(nn.Module):
    """Efficient layer aggregation: a chain of 3x3 convolutions whose stages are merged.

    With `entry`, two 1x1 convolutions of that width come first, and only the second feeds the
    chain. Every `tap`th stage is merged: each second one in ELAN, and each one in ELAN-W.
    """

    def __init__(
        self, inputs: int, outputs: int, hidden: int, depth: int = 2, entry: int = 0, tap: int = 1
    ) -> None:
        super().__init__()
        self.entry = nn.ModuleList(Conv(inputs, entry) for _ in range(2 if entry else 0))
        self.chain = nn.ModuleList(
            Conv(hidden if stage else entry or inputs, hidden, 3) for stage in range(depth)
        )
        self.merge = Conv((2 * entry or inputs) + depth // tap * hidden, outputs)
        self._tap = tap

    def forward(self, x: Tensor) -> Tensor:
        stages = [conv(x) for conv in self.entry] or [x]
        x = stages[-1]
        for number, conv in enumerate(self.chain, 1):
            x = conv(x)
            if number % self._tap == 0:
                stages.append(x)
        return self.merge(torch.cat(stages, 1))


class Mp(nn.Module):
    """Halves the resolution in two ways side by side: by a max pool and by a stride."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        half = outputs // 2
        self.pooled = nn.Sequential(nn.MaxPool2d(2), Conv(inputs, half))
        self.strided = nn.Sequential(Conv(inputs, half), Conv(half, half, 3, 2))

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([self.strided(x), self.pooled(x)], 1)


def predictor(inputs: int, priors: Sequence[float], copies: int) -> nn.Conv2d:
    """A prediction layer that starts near `priors`, with `copies` of each output side by side."""
    conv = nn.Conv2d(inputs, copies * len(priors), 1)
    conv.weight.data *= 0.1
    conv.bias = nn.Parameter(torch.tensor(priors).repeat_interleave(copies))
    return conv


def doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0)


def fused(network: nn.Module) -> nn.Module:
    """A copy for inference, with each `Conv` and `RepConv` as one plain convolution."""

    def fuse(module: nn.Module) -> nn.Module:
        if isinstance(module, (Conv, RepConv)):
            return module.fused()
        for name, child in module.named_children():
            setattr(module, name, fuse(child))
        return module

    return fuse(copy.deepcopy(network).eval())
