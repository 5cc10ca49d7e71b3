"""The mix of real and simulated pictures that a run learns from, as a stream of batches."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from typing import TypeVar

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
from .team import Team

BLOSSOM_PX = 21.7
# Flowers this many times too small or too large teach the network to stay silent there, so that
# `detect` can find a photo's scale.
_TOO_SMALL, _TOO_LARGE = 0.17, 6.5
_OFF_SCALE_SHARE = 0.05

T = TypeVar("T")
_Draw = Callable[[np.random.Generator], list[Picture]]


@dataclass(frozen=True)
class Pace:
    """`workers` are processes that draw pictures and cut crops. With none, this one does."""

    batch: int = 12
    workers: int = 0

    @classmethod
    def of(cls, team: Team, batch: int | None) -> "Pace":
        """A GPU learns faster than one process cuts crops, and small batches leave it idle."""
        if team.device.type != "cuda":
            return cls(batch or cls.batch)
        cores = len(os.sched_getaffinity(0)) // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        return cls(batch or 48, int(np.clip(cores - 1, 1, 12)))


class Feed(Dataset[Batch]):
    """`scale` resizes the photos so that their median blossom is `BLOSSOM_PX` wide."""

    def __init__(
        self,
        photos: Sequence[LabelledPhoto],
        simulated: float,
        minutes: float,
        seed: Sequence[int],
        pace: Pace = Pace(),
    ) -> None:
        self._seed, self._pace = seed, pace
        if pace.workers:
            cv2.setNumThreads(0)  # its threads would not survive the fork
        self.scale = float(f"{BLOSSOM_PX / _typical_blossom_px(photos):.2g}")
        decoded = (_picture(photo, self.scale) for photo in tqdm(photos, "reading photos"))
        real = Pool.of(decoded, self.scale)
        mix = [
            (real, 1 - simulated),
            (real.off_scale_by(_TOO_SMALL), 0.7 * _OFF_SCALE_SHARE * (1 - simulated)),
            (real.off_scale_by(_TOO_LARGE), 0.3 * _OFF_SCALE_SHARE * (1 - simulated)),
        ]
        if simulated:
            mix += [(pool, share * simulated) for pool, share in self._simulated(real, minutes)]
        self.pools = [pool for pool, _ in mix]
        total = sum(share for _, share in mix)
        self.shares = [share / total for _, share in mix]

    def _simulated(self, real: Pool, minutes: float) -> list[tuple[Pool, float]]:
        # A longer or faster run needs more pictures, or it learns them by heart.
        cores = max(1, self._pace.workers)
        rows = min(math.ceil(minutes / 3 * cores), 40 * cores, 120)

        def drawn(kind: int, draw: _Draw) -> Iterator[Picture]:
            lots = self._loaded(_Drawings(draw, [self._seed[0], 1, kind]), range(rows))
            return chain.from_iterable(tqdm(lots, f"drawing pear {kind}/3", rows))

        frames = Pool.of(drawn(1, drawn_pear.row_frames), _scale_of(drawn_pear.ROW_PX_PER_M))
        scenes = drawn(2, partial(drawn_pear.close_ups, real, 60, 1))
        close = Pool.of(scenes, _scale_of(drawn_pear.CLOSE_PX_PER_M))
        macro = Pool.of(drawn(3, partial(drawn_pear.close_ups, real, 2, 3)), 1)
        return [
            (frames, 0.3),
            (close, 0.7),
            (close.off_scale_by(_TOO_SMALL), 0.3 * _OFF_SCALE_SHARE),
            (macro.off_scale_by(_TOO_LARGE * close.scale / 3), 0.7 * _OFF_SCALE_SHARE),
        ]

    def __getitem__(self, step: int) -> Batch:
        return random_batch(self.pools, self.shares, self._seed, step, self._pace.batch)

    def batches(self, first_step: int) -> Iterator[Batch]:
        """Endless."""
        return self._loaded(self, count(first_step))

    def _loaded(self, source: Dataset[T], indices: Iterable[int]) -> Iterator[T]:
        workers = self._pace.workers
        return iter(DataLoader(source, None, sampler=indices, num_workers=workers))


@dataclass(frozen=True)
class _Drawings(Dataset[list[Picture]]):
    draw: _Draw
    seed: Sequence[int]

    def __getitem__(self, index: int) -> list[Picture]:
        return self.draw(np.random.default_rng([*self.seed, index]))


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
