"""A photo in, flowers and wood out: at any distance, and with time for several looks."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..arrays import Array
from .detector import Detector, Sighting, largest_scale
from .flower_size import blossom_width
from .fusion import fuse
from .maps import Network
from .model_file import Model
from .photos import MAX_PIXELS
from .tiles import Tiled

# Each view's zoom, and whether it is mirrored. The first sets the wood map's cells.
_VIEWS = ((1.0, False), (1.0, True), (1.4, False), (1.4, True))
_MIN_VIEW_SCORE = 0.03
_VIEW_SIGMA = 0.5  # mild, as fusing the views removes duplicates too


@dataclass(frozen=True)
class PhotoDetector:
    """Finds the blossoms' width, unless it is given as `width_px`, and fuses views round that.

    `blossom_px` is the width that the `single` detector's network is made for.
    """

    single: Detector
    blossom_px: float
    threshold: float
    width_px: float | None = None

    def detect(self, photo: Array, min_score: float | None = None) -> Sighting:
        """As `Detector.detect`."""
        tiled = replace(self.single, network=Tiled(self.single.network), max_pixels=MAX_PIXELS)
        tiled = replace(tiled, sigma=tiled.sigma and _VIEW_SIGMA)
        width = self.width_px or blossom_width(tiled, photo, self.blossom_px)
        limits = 1 / min(photo.shape[:2]), largest_scale(photo, MAX_PIXELS)
        mirror = cv2.flip(photo, 1)
        views = []
        woods: list[Array] = []
        for zoom, mirrored in _VIEWS:
            scale = float(np.clip(zoom * self.blossom_px / width, *limits))
            seen = replace(tiled, scale=scale, threshold=_MIN_VIEW_SCORE).detect(
                mirror if mirrored else photo
            )
            found = seen.detections
            if mirrored:
                boxes = found.boxes[:, [2, 1, 0, 3]]
                boxes[:, ::2] = photo.shape[1] - boxes[:, ::2]
                found = replace(found, boxes=boxes)
            views.append(found)
            if not woods:
                woods, cell_px = [seen.wood], seen.cell_px
            else:
                wood = cv2.flip(seen.wood, 1) if mirrored else seen.wood
                woods.append(cv2.resize(wood, woods[0].shape[::-1]))
        fused = fuse(views)
        floor = self.threshold if min_score is None else min(min_score, self.threshold)
        kept = fused[fused.scores >= floor]
        return Sighting(kept, kept.scores >= self.threshold, np.mean(woods, 0), cell_px)


def detector_for_photos(
    model: Model, network: Network, width_px: float | None, single_pass: bool
) -> Detector | PhotoDetector:
    """A model with no threshold for fused views is run once, as on a camera's frame."""
    single, info = Detector.of(model, network), model.info
    if info.photo_threshold and not single_pass:
        return PhotoDetector(single, info.blossom_px, info.photo_threshold, width_px)
    return replace(single, scale=info.blossom_px / width_px) if width_px else single
