"""YOLO and Darknet labels: a text file for each photo, and a list of class names."""

import re
from pathlib import Path

import numpy as np

from ..detection.photos import photo_size
from ..errors import InputError, naming
from ..files import read_text, read_yaml
from .album import Album
from .class_names import ClassNames
from .labels import Box, LabelledPhoto, Labels, checked_box

_NAME_LISTS = ("classes.txt", "*.names", "*.labels", "*.yaml", "*.yml")
_FOLDERS_UP = 3
_LIKE_A_LABEL = re.compile(r"\s*\d+([ \t]+[\d.eE+-]+){4,}\s")


class YoloReader:
    def __init__(self, album: Album, classes: ClassNames) -> None:
        self._album, self._classes = album, classes
        self._names: dict[Path, dict[str, str]] = {}

    def read(self, path: Path) -> list[LabelledPhoto]:
        """Text that has no photo and does not look like labels is some other file."""
        photo = self._album.find(path)
        if photo is None:
            if _LIKE_A_LABEL.match(path.read_bytes()[:4096].decode("latin-1") + "\n"):
                raise InputError(f"no photo is named {path.stem}")
            return []
        if path.parent not in self._names:
            self._names[path.parent] = _class_list(path.parent)
        size, boxes = photo_size(photo), []
        for number, line in enumerate(read_text(path).splitlines(), 1):
            if words := line.partition("#")[0].split():
                with naming(f"line {number}"):
                    boxes.append(self._box(words, self._names[path.parent], size))
        return [LabelledPhoto(photo, path, Labels.of(boxes))]

    def _box(self, words: list[str], names: dict[str, str], size: tuple[int, int]) -> Box:
        try:
            index, *values = map(float, words)
        except ValueError:
            raise InputError(
                f"{' '.join(words)!r:.60} is not numbers with decimal points"
            ) from None
        if len(values) in (4, 5):  # a fifth is a detector's score
            centre, half = np.array(values[:2]), np.array(values[2:4]) / 2
            shares = np.hstack([centre - half, centre + half])
        elif len(values) >= 6 and len(values) % 2 == 0:
            outline = np.reshape(values, (-1, 2))
            shares = np.hstack([outline.min(0), outline.max(0)])
        else:
            raise InputError("a line holds a class and then x, y, width and height, or an outline")
        if shares.max() > 1.5:
            raise InputError("places must be shares of the photo's size, from 0 to 1")
        number = f"{index:g}"
        kind = self._classes[number if number in self._classes else names.get(number, number)]
        return checked_box((shares * np.tile(size, 2)).tolist(), kind, size)


def _class_list(folder: Path) -> dict[str, str]:
    """Each class number's name, from the nearest list in or above `folder`."""
    for near in [folder, *folder.parents][: _FOLDERS_UP + 1]:
        lists = {
            path: names
            for pattern in _NAME_LISTS
            for path in sorted(near.glob(pattern))
            if not path.name.startswith(".") and (names := _names_in(path))
        }
        if len({tuple(sorted(names.items())) for names in lists.values()}) > 1:
            raise InputError(f"{' and '.join(map(str, lists))} list different classes")
        if lists:
            return lists.popitem()[1]
    return {}


def _names_in(path: Path) -> dict[str, str]:
    with naming(path):
        if path.suffix not in (".yaml", ".yml"):
            lines = read_text(path).strip().splitlines()
            return {str(number): line.strip() for number, line in enumerate(lines)}
        fields = read_yaml(path, all_text=True)
    names = fields.get("names") if isinstance(fields, dict) else None
    if isinstance(names, list):
        names = dict(enumerate(names))
    return {str(key): str(name) for key, name in names.items()} if isinstance(names, dict) else {}
