"""The mix of real and simulated pictures that a run learns from, as a stream of batches."""

import math
import os
from collections.abc import Iterator, Sequence
from itertools import count

import cv2
import numpy as np
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from ..arrays import Array
from ..canopy.lens import BLOSSOM_M
from ..datasets.labels import LabelledPhoto
from ..detection.boxes import BLOSSOM, blossom_widths
from ..errors import InputError
from . import drawn_pear
from .crops import random_batch
from .loss import Batch
from .pool import Picture, Pool

BLOSSOM_PX = 21.7
# Flowers this many times too small or too large teach the network to stay silent there, so that
# `detect` can find a photo's scale.
_TOO_SMALL, _TOO_LARGE = 0.17, 6.5
_OFF_SCALE_SHARE = 0.05


class Feed(Dataset[Batch]):
    """`scale` resizes the photos so that their median blossom is `BLOSSOM_PX` wide."""

    def __init__(
        self, photos: Sequence[LabelledPhoto], simulated: float, minutes: float, seed: Sequence[int]
    ) -> None:
        self._seed = seed
        self.scale = float(f"{BLOSSOM_PX / _typical_blossom_px(photos):.2g}")
        decoded = (_picture(photo, self.scale) for photo in tqdm(photos, "reading photos"))
        real = Pool.of(decoded, self.scale)
        mix = [
            (real, 1 - simulated),
            (real.off_scale_by(_TOO_SMALL), 0.7 * _OFF_SCALE_SHARE * (1 - simulated)),
            (real.off_scale_by(_TOO_LARGE), 0.3 * _OFF_SCALE_SHARE * (1 - simulated)),
        ]
        if simulated:
            # A longer run needs more pictures, or it learns them by heart.
            rows = min(math.ceil(minutes / 3), 40)
            frames = tqdm(drawn_pear.row_frames(rows, seed[0]), "drawing rows", 3 * rows)
            scenes = tqdm(drawn_pear.close_ups(60 * rows, real, seed[0]), "drawing pear", 60 * rows)
            close = Pool.of(scenes, _scale_of(drawn_pear.CLOSE_PX_PER_M))
            macro = Pool.of(drawn_pear.close_ups(2 * rows, real, seed[0], nearness=3), 1)
            mix += [
                (Pool.of(frames, _scale_of(drawn_pear.ROW_PX_PER_M)), 0.3 * simulated),
                (close, 0.7 * simulated),
                (close.off_scale_by(_TOO_SMALL), 0.3 * _OFF_SCALE_SHARE * simulated),
                (
                    macro.off_scale_by(_TOO_LARGE * close.scale / 3),
                    0.7 * _OFF_SCALE_SHARE * simulated,
                ),
            ]
        self._pools = [pool for pool, _ in mix]
        total = sum(share for _, share in mix)
        self._shares = [share / total for _, share in mix]

    def __getitem__(self, step: int) -> Batch:
        return random_batch(self._pools, self._shares, self._seed, step)

    def batches(self, first_step: int, for_a_gpu: bool) -> Iterator[Batch]:
        """Endless. A GPU learns faster than one process cuts crops, so it gets several."""
        workers = min(8, os.cpu_count() or 1) if for_a_gpu else 0
        steps = count(first_step)
        return iter(DataLoader(self, None, sampler=steps, num_workers=workers))


def _scale_of(px_per_m: float) -> float:
    return BLOSSOM_PX / (BLOSSOM_M * px_per_m)


def _typical_blossom_px(photos: Sequence[LabelledPhoto]) -> float:
    boxes = np.vstack([photo.labels.boxes for photo in photos])
    classes = np.concatenate([photo.labels.classes for photo in photos])
    widths, open_ = blossom_widths(boxes, classes), classes == BLOSSOM
    typical = np.median(widths[open_] if open_.any() else widths)
    if typical < 6:
        raise InputError(f"the labelled flowers are {typical:.2g} px wide; boxes must be in pixels")
    return float(typical)


def _picture(photo: LabelledPhoto, scale: float) -> Picture:
    """A photo from much nearer or farther than the rest is treated as a resized copy of one."""
    factor = photo.labels.working_scale(scale, BLOSSOM_PX) / scale
    return Picture(_masked(photo), photo.labels.scaled(factor), 1 / factor)


def _masked(photo: LabelledPhoto) -> Array:
    """The photo, with its flowers' mask as a fourth channel where there is one."""
    pixels = photo.read()
    if photo.instance_map is None:
        return pixels
    instances = cv2.imdecode(np.fromfile(photo.instance_map, np.uint8), cv2.IMREAD_ANYDEPTH)
    if instances is None or instances.shape != pixels.shape[:2]:
        raise InputError(f"{photo.instance_map}: not a map of the same size as {photo.path.name}")
    return np.dstack([pixels, np.uint8(255) * (instances > 0)])
