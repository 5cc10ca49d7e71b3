"""SoftPool (Stergiou et al., 2021) and the SPPCSPCS block that YOLOv7-E builds from it."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from .blocks import Conv

# Inputs from -38 to 110 are weighed exactly, and no FP16 input takes a sum past float32's range.
_CENTRE, _EXPONENTS = 40.0, (-78.0, 70.0)


def soft_pool(x: Tensor, kernels: Sequence[int]) -> list[Tensor]:
    """Each window's softmax-weighted mean, at stride one, for each odd kernel size.

    Windows are cut off at the border. The work is in float32, as eˣ overflows FP16 above 11.
    """
    values = x.float()
    weights = (values - _CENTRE).clamp(*_EXPONENTS).exp()
    both = torch.cat([values * weights, weights], 1)
    pooled = []
    for size in kernels:
        rows = functional.avg_pool2d(both, (1, size), 1, (0, size // 2))
        means = functional.avg_pool2d(rows, (size, 1), 1, (size // 2, 0))
        weighted, total = means.chunk(2, 1)
        pooled.append((weighted / total).to(x.dtype))
    return pooled


def max_pool(x: Tensor, kernels: Sequence[int]) -> list[Tensor]:
    return [functional.max_pool2d(x, size, 1, size // 2) for size in kernels]


class Sppcspcs(nn.Module):
    """YOLOv7's cross-stage spatial pyramid, with SoftPool for its max pools if `soft`."""

    kernels = (5, 9, 13)

    def __init__(self, inputs: int, outputs: int, hidden: int, soft: bool = True) -> None:
        super().__init__()
        self._pool = soft_pool if soft else max_pool
        self.shortcut = Conv(inputs, hidden)
        self.before = nn.Sequential(
            Conv(inputs, hidden), Conv(hidden, hidden, 3), Conv(hidden, hidden)
        )
        self.after = nn.Sequential(Conv(4 * hidden, hidden), Conv(hidden, hidden, 3))
        self.merge = Conv(2 * hidden, outputs)

    def forward(self, x: Tensor) -> Tensor:
        features = self.before(x)
        pyramid = self.after(torch.cat([features, *self._pool(features, self.kernels)], 1))
        return self.merge(torch.cat([pyramid, self.shortcut(x)], 1))
