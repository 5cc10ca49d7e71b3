"""YOLO's prediction layers: three anchors at each of strides 8, 16 and 32."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from .blocks import predictor

_CLASSES, _CELL_PX = 2, 4
# Square, in pixels at the working scale, where a bud is about 9 wide and a blossom 22.
ANCHORS = {8: (8, 13, 21), 16: (26, 36, 48), 32: (56, 72, 96)}
# Where objectness, the classes, the centre and the size start.
_PRIORS = (-4.5, *[0.0] * (_CLASSES + 4))
_WOOD_PRIOR = -3.0
_NO_BOX = (*[-20.0] * _CLASSES, 0, 0, 0, 0)
_QUARTERS = ((0, 0), (1, 0), (0, 1))


class AnchorHead(nn.Module):
    """Gives the maps that `detection.maps` describes, with a cell for each anchor's box.

    The four quarters of a grid cell hold its three anchors and, in the last, a cell handed down
    from the coarser grids. So every box has a place at stride 4, and none is dropped.
    """

    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__()
        self.predict = nn.ModuleList(predictor(width, _PRIORS, 3) for width in channels)
        self.wood = predictor(channels[0], [_WOOD_PRIOR], 4)

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        grids = [
            _decoded(conv(level).float().unflatten(1, (-1, 3)), stride)
            for stride, conv, level in zip(ANCHORS, self.predict, levels, strict=True)
        ]
        no_box = grids[-1].new_tensor(_NO_BOX).view(-1, 1, 1)
        packed = 0 * grids[-1][:, :, 0] + no_box
        for grid in reversed(grids):
            quarters = torch.cat([grid, packed[:, :, None]], 2)
            packed = functional.pixel_shuffle(quarters.flatten(1, 2), 2)
        return torch.cat([packed, functional.pixel_shuffle(self.wood(levels[0]).float(), 2)], 1)


def _decoded(raw: Tensor, stride: int) -> Tensor:
    """From (N, 7, 3 anchors, H, W) in YOLO's terms to the score and box maps' terms."""
    objectness, classes, centre, size = raw.split([1, _CLASSES, 2, 2], 1)
    # The logit of sigmoid(objectness) * sigmoid(class).
    against_object, against_class = ((-x).clamp(-20, 20).exp() for x in (objectness, classes))
    scores = -(against_object + against_class + against_object * against_class).log()
    cells = stride / _CELL_PX
    # A box that is handed down always lands in the last map cell of its anchor's quarter.
    lands_at = (raw.new_tensor(_QUARTERS).T + 1) * cells / 2 - 0.5
    offsets = (2 * centre.sigmoid() - 0.5) * cells - lands_at[..., None, None]
    anchors = raw.new_tensor(ANCHORS[stride]).view(-1, 1, 1) / _CELL_PX
    return torch.cat([scores, offsets, (anchors * (2 * size.sigmoid()) ** 2 + 1e-3).log()], 1)
