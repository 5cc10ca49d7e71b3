"""Efficient Multi-scale Attention (Ouyang et al., 2023)."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def _mean(x: Tensor, *axes: int) -> Tensor:
    if not x.requires_grad:
        return x.mean(axes, keepdim=True)
    # The gradient of `mean` comes channels-first, which makes all that it touches far slower.
    sums = x.permute(0, 2, 3, 1).sum([axis - 1 for axis in axes], True).permute(0, 3, 1, 2)
    return sums * (sums.numel() / x.numel())


class Ema(nn.Module):
    """Gates each group of channels by two paths that weigh each other's features.

    All groups share one set of 10c² + 4c parameters, where c is `channels / groups`. The shared
    convolutions run as grouped ones, so the features never leave their memory layout.
    """

    def __init__(self, channels: int, groups: int = 8) -> None:
        super().__init__()
        self.groups = groups
        self.width = channels // groups
        self.directional = nn.Conv2d(self.width, self.width, 1)
        self.local = nn.Conv2d(self.width, self.width, 3, padding=1)
        self.norm = nn.GroupNorm(self.width, self.width)
        blocks = torch.block_diag(*[torch.ones(self.width, self.width)] * groups)
        self.sum_in_group: Tensor
        self.register_buffer("sum_in_group", blocks[..., None, None], persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        rows = self._per_group(self.directional, _mean(x, 3)).sigmoid()
        columns = self._per_group(self.directional, _mean(x, 2)).sigmoid()
        gated = x * rows * columns
        centred = gated - _mean(gated, 2, 3)
        spread = _mean(centred * centred, 2, 3) + self.norm.eps
        gain, offset = (
            self._for_all(p).to(x.dtype).view(1, -1, 1, 1)
            for p in (self.norm.weight, self.norm.bias)
        )
        normed = centred * (gain / spread.sqrt()) + offset
        local = self._per_group(self.local, x)
        # A normalised channel's mean over the picture is its offset.
        crossed = self._softmax(offset) * local
        crossed = crossed + self._softmax(_mean(local, 2, 3)) * normed
        return x * functional.conv2d(crossed, self.sum_in_group).sigmoid()

    def _per_group(self, conv: nn.Conv2d, x: Tensor) -> Tensor:
        assert conv.bias is not None
        weight, bias = self._for_all(conv.weight), self._for_all(conv.bias)
        return functional.conv2d(x, weight, bias, padding=conv.padding, groups=self.groups)

    def _for_all(self, shared: Tensor) -> Tensor:
        """Unlike `repeat`, this is exported as a constant, which TensorRT's convolutions need."""
        return torch.cat([shared] * self.groups)

    def _softmax(self, pooled: Tensor) -> Tensor:
        grouped = pooled.reshape(-1, self.groups, self.width).softmax(2)
        return grouped.reshape(-1, self.groups * self.width, 1, 1)
