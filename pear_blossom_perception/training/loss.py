"""A task-aligned detection loss (Feng et al., 2021), and a loss for the wood map."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from ..detection import maps

_REACH = 2  # a box chooses among the cells this near its centre
_CELLS_PER_BOX = 6
_BOX_WEIGHT, _WOOD_WEIGHT = 2.0, 4.0


class Batch(NamedTuple):
    """`boxes` has a row for each flower: its crop's index, its class, and its corners in pixels.

    `judged` is 0 on cells where flowers are unclear. `wood` is negative where it is unknown.
    """

    pixels: Tensor
    boxes: Tensor
    judged: Tensor
    wood: Tensor


def loss(output: Tensor, batch: Batch) -> Tensor:
    """Scores learn the IoU of their box, boxes learn by GIoU, and wood by cross-entropy."""
    _, channels, height, width = output.shape
    cells = output.float().permute(0, 2, 3, 1).reshape(-1, channels)
    classes, truth = batch.boxes[:, 1:2].long(), batch.boxes[:, None, 2:] / maps.STRIDE

    steps = torch.arange(-_REACH, _REACH + 1, device=output.device)
    places = ((truth[..., :2] + truth[..., 2:]) / 2).long() + torch.cartesian_prod(steps, steps)
    inside = (places >= 0).all(2) & (places[..., 0] < width) & (places[..., 1] < height)
    index = (
        (batch.boxes[:, :1].long() * height + places[..., 1]) * width + places[..., 0]
    ) * inside
    offsets, log_sizes = cells[index][..., maps.BOX].chunk(2, 2)
    centres, halves = places + 0.5 + offsets, log_sizes.clamp(max=maps.MAX_LOG_SIZE).exp() / 2
    iou, giou = _overlap(torch.cat([centres - halves, centres + halves], 2), truth)

    with torch.no_grad():
        iou = iou * inside
        fitness = cells[index, classes].sigmoid().sqrt() * iou**4
        chosen = torch.zeros_like(iou).scatter(1, fitness.topk(_CELLS_PER_BOX).indices, 1) * iou
        # A cell that two boxes chose goes to the one that it fits better.
        best = iou.new_zeros(len(cells)).scatter_reduce(0, index.ravel(), chosen.ravel(), "amax")
        positive = (chosen > 0) & (chosen == best[index])
        fitness = fitness * positive
        quality = fitness / (fitness.amax(1, True) + 1e-12) * (iou * positive).amax(1, True)
        kinds = maps.SCORES.stop
        target = iou.new_zeros(len(cells), kinds)
        target.view(-1).scatter_reduce_(
            0, (kinds * index + classes).ravel(), quality.ravel(), "amax"
        )
        judged = torch.maximum(batch.judged.ravel(), (best > 0).float())

    scores = cross_entropy(cells[:, maps.SCORES], target, judged[:, None], reduction="sum")
    boxes = ((1 - giou) * quality).sum()
    wood = batch.wood.ravel()
    wood_loss = cross_entropy(cells[:, maps.WOOD], wood.clamp(min=0), (wood >= 0).float())
    flowers = quality.sum().clamp(min=len(output))
    return (scores + _BOX_WEIGHT * boxes) / flowers + _WOOD_WEIGHT * wood_loss


def _overlap(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """IoU and generalised IoU."""
    low, high = torch.minimum(a, b), torch.maximum(a, b)
    shared = (low[..., 2:] - high[..., :2]).clamp(min=0).prod(-1)
    hull = (high[..., 2:] - low[..., :2]).prod(-1)
    union = (a[..., 2:] - a[..., :2]).prod(-1) + (b[..., 2:] - b[..., :2]).prod(-1) - shared
    return shared / union, shared / union - 1 + union / hull
