"""Keeps the photos that a model is tuned on apart from those that it learns from."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ..errors import InputError
from .labels import LabelledPhoto

_HELD_OUT = 5  # one photo in this many


def split(
    photos: Sequence[LabelledPhoto], validation: Sequence[LabelledPhoto] | None = None
) -> tuple[list[LabelledPhoto], list[LabelledPhoto]]:
    """Training and validation photos. Copies of one photo never fall on both sides.

    Without `validation` it is the data set's own, or else a fifth of the photos with flowers,
    the same ones each time. A lone photo has to serve as both.
    """
    validation = validation or [photo for photo in photos if photo.part == "val"]
    origin_of = cache(_origin)
    apart = {origin_of(p.path) for p in [*validation, *(p for p in photos if p.part == "test")]}
    origins = [origin_of(photo.path) for photo in photos]
    left = [pair for pair in zip(origins, photos, strict=True) if pair[0] not in apart]
    flowering = sorted({origin for origin, photo in left if len(photo.labels.boxes)})
    if not flowering:
        raise InputError("every photo with flowers is a validation or test photo")
    held = set() if validation or len(flowering) == 1 else set(flowering[::_HELD_OUT])
    training = [photo for origin, photo in left if origin not in held]
    validation = validation or [photo for origin, photo in left if origin in held] or training
    if not any(len(photo.labels.boxes) for photo in validation):
        raise InputError("no flower is labelled in the validation photos")
    return training, list(validation)


def _origin(path: Path) -> bytes:
    """Roboflow names each augmented copy of a photo `NAME.rf.HASH.jpg`."""
    name, copied, _ = path.name.partition(".rf.")
    return hashlib.sha256(name.encode() if copied else path.read_bytes()).digest()
