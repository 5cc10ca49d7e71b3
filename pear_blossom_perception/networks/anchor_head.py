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

    no_box: Tensor
    anchors: Tensor
    quarters: Tensor

    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__()
        self.predict = nn.ModuleList(predictor(width, _PRIORS, 3) for width in channels)
        self.wood = predictor(channels[0], [_WOOD_PRIOR], 4)
        # Buffers, as a CUDA graph cannot copy constants from the host. All are exact in FP16.
        for name, values in (
            ("no_box", _NO_BOX),
            ("anchors", list(ANCHORS.values())),
            ("quarters", list(zip(*_QUARTERS, strict=True))),
        ):
            self.register_buffer(name, torch.tensor(values).float()[..., None, None], False)

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        grids = [
            self._decoded(conv(level).float().unflatten(1, (-1, 3)), index)
            for index, (conv, level) in enumerate(zip(self.predict, levels, strict=True))
        ]
        packed = 0 * grids[-1][:, :, 0] + self.no_box.float()
        for grid in reversed(grids):
            quarters = torch.cat([grid, packed[:, :, None]], 2)
            packed = functional.pixel_shuffle(quarters.flatten(1, 2), 2)
        return torch.cat([packed, functional.pixel_shuffle(self.wood(levels[0]).float(), 2)], 1)

    def _decoded(self, raw: Tensor, level: int) -> Tensor:
        """From (N, 7, 3 anchors, H, W) in YOLO's terms to the score and box maps' terms."""
        objectness, classes, centre, size = raw.split([1, _CLASSES, 2, 2], 1)
        # The logit of sigmoid(objectness) * sigmoid(class).
        against_object, against_class = ((-x).clamp(-20, 20).exp() for x in (objectness, classes))
        scores = -(against_object + against_class + against_object * against_class).log()
        cells = list(ANCHORS)[level] / _CELL_PX
        # A box that is handed down always lands in the last map cell of its anchor's quarter.
        lands_at = (self.quarters.float() + 1) * cells / 2 - 0.5
        offsets = (2 * centre.sigmoid() - 0.5) * cells - lands_at
        sizes = self.anchors[level].float() / _CELL_PX * (2 * size.sigmoid()) ** 2
        return torch.cat([scores, offsets, (sizes + 1e-3).log()], 1)
