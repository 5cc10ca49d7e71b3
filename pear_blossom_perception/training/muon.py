"""Muon (Jordan et al., 2024): momentum whose update is made orthogonal, for convolution kernels.

torch's own takes matrices only, and is newer than JetPack 6's torch.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.9
# Each round of this quintic pushes every singular value towards one.
_QUINTIC, _ROUNDS = (3.4445, -4.7750, 2.0315), 5


def orthogonalised(matrices: Tensor) -> Tensor:
    """(N, rows, columns) matrices with the same singular vectors, and singular values near one."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    linear, cubic, quintic = _QUINTIC
    for _ in range(_ROUNDS):
        gram = x @ x.mT
        x = torch.baddbmm(x, gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), x, beta=linear)
    return x


class Muon(torch.optim.Optimizer):
    """Its steps have the size of AdamW's, so the two share a learning rate and weight decay."""

    def __init__(self, kernels: Iterable[Tensor], weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(kernels, {"lr": 0.0, "weight_decay": weight_decay})
        self._dtype = dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        alike = defaultdict(list)
        for kernel in group["params"]:
            if not self.state[kernel]:
                self.state[kernel]["momentum"] = torch.zeros_like(kernel)
            momentum = self.state[kernel]["momentum"].lerp_(kernel.grad, 1 - _MOMENTUM)
            ahead = kernel.grad.lerp(momentum, _MOMENTUM).permute(0, 2, 3, 1).flatten(1)
            alike[ahead.shape].append((kernel.permute(0, 2, 3, 1), ahead.to(self._dtype)))
        for shape, pairs in alike.items():
            updates = orthogonalised(torch.stack([ahead for _, ahead in pairs]))
            size = 0.2 * max(shape) ** 0.5 * group["lr"]
            for (kernel, _), update in zip(pairs, updates, strict=True):
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.sub_(update.reshape(kernel.shape), alpha=size)
