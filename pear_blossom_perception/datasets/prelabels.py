"""A model's boxes as labels for people to correct."""

import io
import zipfile
from pathlib import Path

from ..detection.boxes import Detections
from ..errors import InputError
from ..files import write_whole
from .voc import voc_of


class Prelabels:
    """Pascal VOC files in `folder` for LabelImg, and the same in `cvat.zip`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._names: set[Path] = set()

    def add(self, photo: Path, name: Path, size: tuple[int, int], flowers: Detections) -> bool:
        """A file that is there may hold corrections, so it stays. Says whether one was written."""
        label_name = name.with_suffix(".xml")
        if label_name in self._names:
            raise InputError(f"another photo's labels are named {label_name}; rename one photo")
        self._names.add(label_name)
        if (self._folder / label_name).exists():
            return False
        write_whole(self._folder / label_name, voc_of(photo, name.name, size, flowers))
        return True

    def pack(self) -> None:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name in sorted(self._names):
                archive.write(self._folder / name, Path("Annotations", name))
            listed = (f"{name.with_suffix('').as_posix()}\n" for name in sorted(self._names))
            archive.writestr("ImageSets/Main/default.txt", "".join(listed))
            archive.writestr(
                "labelmap.txt", "background:0,0,0::\nblossom:255,220,0::\nbud:255,60,255::\n"
            )
        write_whole(self._folder / "cvat.zip", packed.getvalue())
