"""`yolov7e-lite`: YOLOv7-E cut down for small flowers and small boards."""

from collections import OrderedDict

from torch import Tensor, nn
from torch.nn import functional

from .attention import Ema
from .blocks import Conv, Elan, doubled, predictor
from .pyramid import Sppcspcs

# Where each output map starts: flowers and wood are rare, and boxes small.
_PRIORS = (-5.0, -5.0, 0.0, 0.0, 1.0, 1.0, -3.0)


class Yolov7eLite(nn.Module):
    """Takes (N, 3, H, W) BGR values from 0 to 255; gives the maps that `detection.maps` describes.

    docs/models.md gives the measurements behind its shape.
    """

    def __init__(self) -> None:
        super().__init__()
        self.to_8 = nn.Sequential(
            Conv(3, 16, 3, 2),
            Conv(16, 32, 3, 2),
            Conv(32, 32, 3),
            Conv(32, 64, 3, 2),
            Elan(64, 64, 48),
        )
        self.to_16 = nn.Sequential(Conv(64, 96, 3, 2), Elan(96, 96, 64))
        self.to_32 = nn.Sequential(
            OrderedDict(
                down=Conv(96, 96, 3, 2),
                elan=Elan(96, 96, 48),
                attention=Ema(96),
                pyramid=Sppcspcs(96, 96, 32),
            )
        )
        self.from_16 = Conv(96, 64, 3)
        self.head = nn.Sequential(Conv(64, 64, 3), Conv(64, 64, 3))
        # Each cell at stride 8 predicts its four cells at stride 4, which buds need.
        self.predict = predictor(64, _PRIORS, 4)

    def forward(self, pixels: Tensor) -> Tensor:
        at_8 = self.to_8(pixels / 255)
        at_16 = self.to_16(at_8)
        at_16 = at_16 + doubled(self.to_32(at_16))
        at_8 = at_8 + doubled(self.from_16(at_16))
        return functional.pixel_shuffle(self.predict(self.head(at_8)), 2)
