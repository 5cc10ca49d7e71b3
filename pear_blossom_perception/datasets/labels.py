"""Labelled photos, and reading them from a COCO file."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath

import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError

from ..arrays import Array
from ..detection.boxes import CLASSES
from ..detection.photos import read_photo
from ..errors import InputError, describe, naming


@dataclass(frozen=True)
class Labels:
    """What is in one picture. Boxes are (N, 4) left, top, right and bottom in pixels.

    A detection in an `unclear` box is neither rewarded nor punished. `wood` holds the centre lines
    of trunks and limbs, or is None where nobody traced them.
    """

    boxes: Array
    classes: Array
    unclear: Array
    wood: list[Array] | None


@dataclass(frozen=True)
class LabelledPhoto:
    name: str
    read: Callable[[], Array]
    labels: Labels
    instance_map: Path | None


class _Line(BaseModel):
    points: list[tuple[FiniteFloat, FiniteFloat]]


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: int | None = None
    height: int | None = None
    branches: list[_Line] | None = None


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int | str
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    iscrowd: bool = False


class _Category(BaseModel):
    id: int | str
    name: str


class _Coco(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def read_coco(path: Path) -> list[LabelledPhoto]:
    """Classes are matched by name. Photos are looked for from the file's own folder."""
    with naming(path):
        try:
            coco = _Coco.model_validate(json.loads(path.read_bytes()))
        except ValidationError as error:
            raise InputError(f"not COCO labels: {describe(error)}") from None
        except ValueError as error:
            raise InputError(f"not JSON: {error}") from None
        return _photos(coco, path.parent)


def _photos(coco: _Coco, folder: Path) -> list[LabelledPhoto]:
    names = {str(category.id): category.name.strip().lower() for category in coco.categories}
    ids = {str(image.id) for image in coco.images}
    if len(ids) < len(coco.images):
        raise InputError("two images share an id")
    rows = defaultdict(list)
    for index, label in enumerate(coco.annotations):
        name = names.get(str(label.category_id), f"id {label.category_id}")
        left, top, width, height = label.bbox
        if name not in CLASSES:
            raise InputError(f"annotations.{index}: class {name!r} is not {' or '.join(CLASSES)}")
        if str(label.image_id) not in ids:
            raise InputError(f"annotations.{index}: no image has id {label.image_id}")
        if min(width, height) <= 0:
            raise InputError(f"annotations.{index}: the box has no area")
        row = (left, top, left + width, top + height, CLASSES.index(name), label.iscrowd)
        rows[str(label.image_id)].append(row)
    if all(label.iscrowd for label in coco.annotations):
        raise InputError("no flower is labelled")
    return [
        _photo(image, np.reshape(rows[str(image.id)], (-1, 6)), folder) for image in coco.images
    ]


def _photo(image: _Image, rows: Array, folder: Path) -> LabelledPhoto:
    path = folder / PureWindowsPath(image.file_name).as_posix()
    if not path.is_file():
        raise InputError(f"no photo at {path}")
    crowd = rows[:, 5] > 0
    wood = [np.array(line.points) for line in image.branches or [] if len(line.points) > 1]
    labels = Labels(
        boxes=rows[~crowd, :4],
        classes=rows[~crowd, 4].astype(int),
        unclear=np.unique(rows[crowd, :4], axis=0),
        wood=None if image.branches is None else wood,
    )
    instances = folder / "instances" / f"{path.stem}.png"
    read = partial(_read_as_labelled, path, image)
    return LabelledPhoto(image.file_name, read, labels, instances if instances.exists() else None)


def _read_as_labelled(path: Path, image: _Image) -> Array:
    pixels = read_photo(path)
    height, width = pixels.shape[:2]
    if (image.width or width, image.height or height) != (width, height):
        raise InputError(
            f"{path} is {width}x{height}, but was labelled at {image.width}x{image.height}"
        )
    return pixels
