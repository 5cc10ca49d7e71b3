"""Finding, reading and writing photo files."""

import io
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from ..arrays import Array
from ..errors import InputError, naming
from ..files import files_under, write_whole
from .jpeg import decode_jpeg

MAX_PIXELS = 120_000_000
_ORIENTATION = 274  # its EXIF tag
# Pictures that `detect` wrote are not counted again when their folder is.
ANNOTATED_ENDING = ".annotated.jpg"
# HEIC is listed so that such a photo is reported, not passed over.
_ENDINGS = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", ".heic", ".heif"}


def find_photos(paths: Iterable[Path]) -> list[Path]:
    """The given files, and the photos in the given folders and their subfolders, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        photos = photos_under(path) if path.is_dir() else [path]
        if not photos:
            raise InputError(f"{path}: no photos in this folder")
        found.update((photo.resolve(), photo) for photo in photos)
    return list(found.values())


def photos_under(folder: Path) -> list[Path]:
    return [
        path
        for path in files_under(folder)
        if path.suffix.lower() in _ENDINGS and not path.name.endswith(ANNOTATED_ENDING)
    ]


def _header(file: IO[bytes]) -> Image.Image:
    """Pillow reads the size from the header, before any memory is spent on pixels."""
    too_large = InputError(f"the picture is over the limit of {MAX_PIXELS // 10**6} megapixels")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            header = Image.open(file)
    except Image.DecompressionBombError:
        raise too_large from None
    except (UnidentifiedImageError, OSError, ValueError):
        raise InputError("not a JPEG, PNG, TIFF, WebP or BMP picture (HEIC is not read)") from None
    if header.width * header.height > MAX_PIXELS:
        raise too_large
    if Image.getmodebase(header.mode) == "L":
        raise InputError("the picture is grey, and flowers are found by their colour too")
    return header


def photo_size(path: Path) -> tuple[int, int]:
    """The width and height of what `read_photo` gives."""
    with naming(path), path.open("rb") as file:
        header = _header(file)
        if header.getexif().get(_ORIENTATION, 1) == 1:
            return header.size
    # Which formats are turned differs between Pillow and OpenCV, and between their versions.
    height, width = read_photo(path).shape[:2]
    return width, height


def decode_photo(content: bytes, upright: bool = True) -> Array:
    """A picture file's pixels as 8-bit BGR, turned as its EXIF tag says if `upright`."""
    header = _header(io.BytesIO(content))
    if header.format in ("JPEG", "MPO") and header.mode == "RGB":
        stored = decode_jpeg(content, thumbnail=upright)
        if not upright:
            return stored
    flags = cv2.IMREAD_COLOR | (0 if upright else cv2.IMREAD_IGNORE_ORIENTATION)
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    if pixels is None:
        raise InputError("the picture is damaged or cut short")
    return pixels


def read_photo(path: Path) -> Array:
    with naming(path):
        return decode_photo(path.read_bytes())


def write_photo(path: Path, pixels: Array) -> None:
    write_whole(path, cv2.imencode(path.suffix, pixels)[1].tobytes())
