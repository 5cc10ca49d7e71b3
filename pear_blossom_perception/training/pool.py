"""Decoded photos to cut crops from, kept on disk so that a large set needs little memory."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Array
from ..evaluation.labels import Labels


@dataclass(frozen=True)
class Picture:
    """`pixels` are the labelled photo shrunk by `stored_scale`. A fourth channel masks flowers."""

    pixels: Array
    labels: Labels
    stored_scale: float


class Pool:
    """Pictures of one kind. `scale` brings their flowers to the network's working size."""

    def __init__(self, photos: Iterable[tuple[Array, Labels]], scale: float) -> None:
        self.scale = scale
        # Crops are sampled linearly, which aliases under half size.
        stored_scale = min(1.0, scale / 0.6)
        places = []
        with tempfile.TemporaryFile() as store:
            for pixels, labels in photos:
                small = cv2.resize(pixels, None, None, stored_scale, stored_scale, cv2.INTER_AREA)
                places.append((store.tell(), small.shape, labels))
                store.write(small.data)
            store.flush()
            mapped = np.memmap(store, np.uint8, "r")
        self.pictures = [
            Picture(np.ndarray(shape, np.uint8, mapped, start), labels, stored_scale)
            for start, shape, labels in places
        ]
        flowers = np.array([len(picture.labels.boxes) for picture in self.pictures])
        weights = np.sqrt(flowers + 0.1 * flowers.mean() + 1)
        self._chances = weights / weights.sum()

    def draw(self, rng: np.random.Generator) -> Picture:
        """A random picture; those with more flowers come more often."""
        return self.pictures[rng.choice(len(self.pictures), p=self._chances)]
