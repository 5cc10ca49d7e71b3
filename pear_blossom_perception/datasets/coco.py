"""COCO files, as CVAT, Label Studio and Roboflow save them."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError

from ..detection.photos import photo_size
from ..errors import InputError, describe, naming
from .album import Album
from .class_names import ClassNames
from .labels import BACKGROUND, UNCLEAR, LabelledPhoto, Labels, check_size, checked_box

_BOOKKEEPING = ("license", "date_captured", "path", "_url", "_name", "_id")


class _Line(BaseModel):
    points: list[tuple[FiniteFloat, FiniteFloat]]


class _Image(BaseModel, extra="allow"):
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
    branch: int | None = None


class _Category(BaseModel):
    id: int | str
    name: str


class _Coco(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def read_coco(path: Path, album: Album, classes: ClassNames) -> list[LabelledPhoto]:
    """JSON that has no annotations is some other file, and gives no photos."""
    try:
        fields = json.loads(path.read_bytes())
        if not isinstance(fields, dict) or "annotations" not in fields:
            return []
        coco = _Coco.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"not COCO labels: {describe(error)}") from None
    except ValueError as error:
        raise InputError(f"not JSON: {error}") from None

    names = {str(category.id): category.name for category in coco.categories}
    found = {str(image.id): _find(image, path, album) for image in coco.images}
    if len(found) < len(coco.images):
        raise InputError("two images share an id")
    boxes, branches = defaultdict(list), defaultdict(list)
    for index, label in enumerate(coco.annotations):
        with naming(f"annotations.{index}"):
            if (image_id := str(label.image_id)) not in found:
                raise InputError(f"no image has id {image_id}")
            kind = classes[names.get(str(label.category_id), str(label.category_id))]
            kind = UNCLEAR if label.iscrowd and kind != BACKGROUND else kind
            left, top, width, height = label.bbox
            corners = (left, top, left + width, top + height)
            boxes[image_id].append(checked_box(corners, kind, found[image_id][1]))
            if kind >= 0:
                branches[image_id].append(-1 if label.branch is None else label.branch)

    photos = []
    for image in coco.images:
        photo, _ = found[str(image.id)]
        wood = [np.array(line.points) for line in image.branches or [] if len(line.points) > 1]
        labels = Labels.of(boxes[str(image.id)], None if image.branches is None else wood)
        if max(branches[str(image.id)], default=-1) >= 0:
            labels = replace(labels, branches=np.array(branches[str(image.id)]))
        instances = path.parent / "instances" / f"{photo.stem}.png"
        instance_map = instances if instances.exists() else None
        photos.append(LabelledPhoto(photo, path, labels, instance_map, _tags(image)))
    return photos


def _find(image: _Image, source: Path, album: Album) -> tuple[Path, tuple[int, int]]:
    photo = album.find(source, image.file_name)
    if photo is None:
        raise InputError(f"no photo at {source.parent / image.file_name}, or of that name near it")
    size = photo_size(photo)
    check_size(photo, size, image.width, image.height)
    return photo, size


def _tags(image: _Image) -> dict[str, str]:
    """The image's other keys, and its `tags`: a mapping, or a list of words."""
    extra = dict(image.model_extra or {})
    listed = extra.pop("tags", {})
    if isinstance(listed, (list, str)):
        listed = dict.fromkeys(map(str, listed if isinstance(listed, list) else [listed]), "yes")
    return {
        key: str(value)
        for key, value in {**extra, **(listed if isinstance(listed, dict) else {})}.items()
        if isinstance(value, (str, int, float)) and not key.endswith(_BOOKKEEPING)
    }
