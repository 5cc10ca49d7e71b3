"""Reads a file or folder of labels, whichever tool saved it."""

import logging
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from ..errors import InputError, naming
from ..files import files_under, read_text
from .album import Album
from .class_names import ClassNames
from .coco import read_coco
from .labels import LabelledPhoto
from .voc import read_voc
from .yolo import YoloReader

_PHOTO_FOLDERS = ("images", "JPEGImages")
_LABEL_FOLDERS = ("labels", "annotations", "Annotations")
_PARTS = {"val": "val", "valid": "val", "validation": "val", "test": "test"}
# Darknet's and ultralytics' descriptions of the folder that they are in.
_DESCRIPTIONS = (".yaml", ".yml", ".data")


def read_labels(path: Path, classes: ClassNames | None = None) -> list[LabelledPhoto]:
    """A photo with no label file may not have been looked at yet, so it is left out."""
    classes = classes or ClassNames()
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    path = Path(os.path.normpath(path.absolute()))
    if path.suffix.lower() in _DESCRIPTIONS:
        path = path.parent
    folder = path if path.is_dir() else path.parent
    album = Album([folder, *_twins(folder, _LABEL_FOLDERS, _PHOTO_FOLDERS)])
    files = [path]
    if path.is_dir():
        folders = [folder, *_twins(folder, _PHOTO_FOLDERS, _LABEL_FOLDERS)]
        files = [file for each in folders for file in files_under(each)]

    yolo = YoloReader(album, classes)
    readers = {".json": read_coco, ".xml": read_voc, ".txt": lambda file, *_: yolo.read(file)}
    photos: dict[Path, LabelledPhoto] = {}
    for file in (file for file in files if file.suffix.lower() in readers):
        with naming(file):
            for photo in readers[file.suffix.lower()](file, album, classes):
                if (other := photos.setdefault(photo.path.resolve(), photo)) is not photo:
                    raise InputError(f"{photo.path.name} is also labelled in {other.source}")
    if not photos:
        raise InputError(f"{path}: no COCO, YOLO or Pascal VOC labels")
    if not any(len(photo.labels.boxes) for photo in photos.values()):
        raise InputError(f"{path}: no flower is labelled")
    if not path.is_dir():
        return list(photos.values())
    if unlabelled := [photo for photo in album.photos if photo.resolve() not in photos]:
        logging.warning("left out for want of labels: %s, of %d", unlabelled[0], len(unlabelled))
    listed = dict(_listed_parts(files))
    return [
        replace(photo, part=listed.get(photo.path.stem) or _named_part(photo, folder))
        for photo in photos.values()
    ]


def _twins(folder: Path, these: tuple[str, ...], those: tuple[str, ...]) -> list[Path]:
    """For `set/images/val`, that is `set/labels/val`."""
    for above in (folder, folder.parent):
        if above.name in these:
            twins = (above.with_name(name) / folder.relative_to(above) for name in those)
            return list({twin.stat().st_ino: twin for twin in twins if twin.is_dir()}.values())
    return []


def _named_part(photo: LabelledPhoto, folder: Path) -> str | None:
    """From names like `valid/`, `val.json` and `instances_val2017.json`."""
    place = Path(os.path.relpath(photo.source, folder))
    named = place.with_suffix("") if place.suffix.lower() == ".json" else place.parent
    words = re.findall("[a-z]+", str(named).lower())
    return next((_PARTS[word] for word in reversed(words) if word in _PARTS), None)


def _listed_parts(files: list[Path]) -> Iterator[tuple[str, str]]:
    """From the lists of photos that Darknet and VOC keep, such as `val.txt`."""
    for file in files:
        if file.suffix == ".txt" and file.stem.lower() in _PARTS:
            with naming(file):
                for line in read_text(file).splitlines():
                    name = PureWindowsPath(line.strip())
                    yield from ((key, _PARTS[file.stem.lower()]) for key in (name.name, name.stem))
