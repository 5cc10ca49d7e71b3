"""What can vary within one architecture. This module needs no torch."""

from pydantic import BaseModel, Field


class Shape(BaseModel, frozen=True):
    """`width` scales the channels. Without `ema` and `softpool`, `yolov7e` is plain YOLOv7."""

    width: float = Field(default=1.0, ge=0.05, le=2)
    ema: bool = True
    softpool: bool = True
