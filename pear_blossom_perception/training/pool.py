"""Decoded photos to cut crops from, kept on disk so that a large set needs little memory."""

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Array
from ..datasets.labels import Labels
from ..detection.boxes import CLASSES


@dataclass(frozen=True)
class Picture:
    """`pixels` are the labelled photo shrunk by `stored_scale`. A fourth channel masks flowers."""

    pixels: Array
    labels: Labels
    stored_scale: float = 1.0


class Pool:
    """Pictures of one kind. `scale` brings their flowers to the network's working size.

    An `off_scale` pool shows them far too small or too large, where nothing should be found.
    """

    def __init__(self, pictures: Sequence[Picture], scale: float, off_scale: bool = False) -> None:
        self.pictures, self.scale, self.off_scale = pictures, scale, off_scale
        counts = np.array(
            [np.bincount(picture.labels.classes, minlength=len(CLASSES)) for picture in pictures]
        )
        rarity = (counts.sum() + 1) / (counts.sum(0) + 1) / len(CLASSES)
        flowers = counts @ rarity
        self._ends = np.sqrt(flowers + 0.1 * flowers.mean() + 1).cumsum()

    @classmethod
    def of(cls, pictures: Iterable[Picture], scale: float) -> "Pool":
        return cls(_stored(pictures, scale), scale)

    def off_scale_by(self, factor: float) -> "Pool":
        scale = factor * self.scale
        return Pool(_stored(self.pictures, scale) if factor < 1 else self.pictures, scale, True)

    def draw(self, rng: np.random.Generator) -> Picture:
        """A random picture; those with more flowers, or more of the rarer class, come more."""
        return self.pictures[np.searchsorted(self._ends, rng.uniform(0, self._ends[-1]))]


def _stored(pictures: Iterable[Picture], scale: float) -> list[Picture]:
    # Crops are sampled linearly, which aliases under half size.
    enough = scale / 0.6
    places = []
    with tempfile.TemporaryFile() as store:
        for picture in pictures:
            shrink = min(1.0, enough / picture.stored_scale)
            small = cv2.resize(picture.pixels, None, None, shrink, shrink, cv2.INTER_AREA)
            places.append(
                (store.tell(), small.shape, picture.labels, shrink * picture.stored_scale)
            )
            store.write(small.data)
        store.flush()
        mapped = np.memmap(store, np.uint8, "r")
    return [
        Picture(np.ndarray(shape, np.uint8, mapped, start), labels, stored_scale)
        for start, shape, labels, stored_scale in places
    ]
