"""A frame in, flowers and wood out."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..arrays import Array, DeviceArray, on_host
from ..errors import InputError
from . import maps
from .boxes import Detections
from .model_file import Model
from .soft_nms import soft_nms

# The network's memory grows with its input: about 1 GB at this size.
MAX_WORKING_PIXELS = 50_000_000


@dataclass(frozen=True)
class Sighting:
    """One frame's result. `wood` is a map of probabilities whose cells are `cell_px` wide."""

    detections: Detections
    counted: Array
    wood: Array
    cell_px: float

    @cached_property
    def flowers(self) -> Detections:
        """The detections that pass the counting threshold."""
        return self.detections[self.counted]


def largest_scale(frame: Array, max_pixels: int) -> float:
    return 0.999 * (max_pixels / (frame.shape[0] * frame.shape[1])) ** 0.5


def resized(frame: Array, scale: float, max_pixels: int = MAX_WORKING_PIXELS) -> Array:
    """The frame at its working scale, padded to a size that a network takes."""
    height, width = frame.shape[:2]
    if min(height, width) * scale < 0.99 or height * width * scale**2 > max_pixels:
        raise InputError(
            f"a {width}x{height} picture at scale {scale:.3g} is outside the limits of "
            f"1 pixel a side and {max_pixels // 10**6} megapixels"
        )
    # Linear is three times as fast, and skips no pixel down to half size.
    method = cv2.INTER_LINEAR if scale >= 0.5 else cv2.INTER_AREA
    rows, columns = (round(side * scale) for side in frame.shape[:2])
    picture = np.empty((*(n + -n % maps.ALIGNMENT for n in (rows, columns)), 3), np.uint8)
    picture[rows:] = picture[:, columns:] = maps.PADDING[0]
    cv2.resize(frame, None, picture[:rows, :columns], scale, scale, method)
    return picture


@dataclass(frozen=True)
class Detector:
    """Runs `network` on frames resized by `scale`, and counts the boxes that reach `threshold`.

    `sigma` is Soft-NMS's, or None for plain NMS.
    """

    network: maps.Network
    scale: float
    sigma: float | None
    threshold: float
    max_pixels: int = MAX_WORKING_PIXELS

    @classmethod
    def of(cls, model: Model, network: maps.Network) -> "Detector":
        """With the scale and thresholds that the model carries."""
        return cls(network, model.info.scale, model.info.sigma, model.info.threshold)

    def detect(self, frame: Array, min_score: float | None = None) -> Sighting:
        """Finds the flowers in an (H, W, 3) BGR frame. Boxes are in that frame's pixels.

        A `min_score` under the threshold adds boxes that are not counted. It never changes counts.
        """
        return self.decode(self.maps_of(frame), frame.shape[:2], min_score)

    def maps_of(self, frame: Array) -> DeviceArray:
        return self.network(resized(frame, self.scale, self.max_pixels))

    def decode(
        self, output: DeviceArray, shape: tuple[int, ...], min_score: float | None
    ) -> Sighting:
        """From the maps of a frame of this height and width."""
        floor = self.threshold if min_score is None else min(min_score, self.threshold)
        height, width = shape
        cell_px = maps.STRIDE / self.scale
        output = output[:, : int(np.ceil(height / cell_px)), : int(np.ceil(width / cell_px))]
        found = maps.candidates(output, floor)
        boxes = np.clip(found.boxes / self.scale, 0, [width, height, width, height])
        inside = (boxes[:, 2] > boxes[:, 0]) & (boxes[:, 3] > boxes[:, 1])
        kept, scores = soft_nms(boxes, found.scores * inside, self.sigma, floor)
        detections = Detections(boxes[kept], scores, found.classes[kept])
        wood = maps.probability(on_host(output[maps.WOOD]))
        return Sighting(detections, scores >= self.threshold, wood, cell_px)
