"""Grad-CAM (Selvaraju et al., 2017): where a network's evidence for each class lies."""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..arrays import Array
from ..detection import maps


def grad_cam(network: nn.Module, picture: Array, threshold: float) -> Array:
    """A map from 0 to 1 for each class, at the features that the prediction layers read.

    What it explains is the sum of that class's scores, where they reach `threshold`.
    """
    network = copy.deepcopy(network).eval().requires_grad_(False)
    features: list[Tensor] = []

    def watch(_: nn.Module, inputs: tuple[Tensor]) -> Tensor:
        features.append(inputs[0].detach().requires_grad_())
        return features[-1]

    for name, module in network.named_modules():
        if "predict" in name and isinstance(module, nn.Conv2d):
            module.register_forward_pre_hook(watch)
    scores = network(torch.from_numpy(picture)[None].permute(0, 3, 1, 2).float())[0, maps.SCORES]
    heats = []
    for score in scores.sigmoid():
        gradients = torch.autograd.grad(
            score[score >= threshold].sum(), features, retain_graph=True
        )
        heat = torch.zeros_like(score)
        for level, gradient in zip(features, gradients, strict=True):
            weighted = (gradient.sum((2, 3), keepdim=True) * level.detach()).sum(1, keepdim=True)
            # Features are never negative, so their sum has an offset that is the same all over.
            weighted = (weighted - weighted.median()).relu()
            heat += functional.interpolate(weighted, score.shape, mode="bilinear")[0, 0]
        heats.append(heat / heat.max().clamp(min=1e-12))
    return torch.stack(heats).numpy()
