"""Pascal VOC labels, as LabelImg and CVAT save and open them: an XML file for each photo."""

from pathlib import Path
from typing import Any

from lxml import etree
from lxml.builder import E

from ..detection.boxes import CLASSES, Detections
from ..detection.photos import photo_size
from ..errors import InputError, naming
from .album import Album
from .class_names import ClassNames
from .labels import BACKGROUND, UNCLEAR, LabelledPhoto, Labels, check_size, checked_box

_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read_voc(path: Path, album: Album, classes: ClassNames) -> list[LabelledPhoto]:
    """XML that is not an `annotation` is some other file, and gives no photos."""
    try:
        root = etree.fromstring(path.read_bytes(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise InputError(f"not XML: {error.msg}") from None
    if root.tag != "annotation":
        return []
    # Files get renamed in pairs, which leaves the name inside out of date.
    photo = album.find(path)
    for written in filter(None, (root.findtext("path"), root.findtext("filename"))):
        photo = photo or album.find(path, written.strip())
    if photo is None:
        raise InputError(f"no photo is named {path.stem} or {root.findtext('filename')}")
    size = photo_size(photo)
    check_size(photo, size, _number(root, "size/width", "0"), _number(root, "size/height", "0"))
    boxes = []
    for item in root.iterfind("object"):
        corners = [_number(item, f"bndbox/{corner}") for corner in _CORNERS]
        difficult = _number(item, "difficult", "0")
        with naming(f"line {item.sourceline}"):
            kind = classes[item.findtext("name", "")]
            kind = UNCLEAR if difficult and kind != BACKGROUND else kind
            boxes.append(checked_box(corners, kind, size))
    return [LabelledPhoto(photo, path, Labels.of(boxes))]


def _number(parent: Any, place: str, default: str = "") -> float:
    element = parent.find(place)
    text = parent.findtext(place, "").strip() or default
    try:
        return float(text)
    except ValueError:
        line = (parent if element is None else element).sourceline
        raise InputError(f"line {line}: {place} is {text!r:.40}, not a number") from None


def voc_of(photo: Path, name: str, size: tuple[int, int], flowers: Detections) -> bytes:
    """`name` is what a labelling tool calls the photo."""
    root = E.annotation(
        E.folder(photo.absolute().parent.name),
        E.filename(name),
        E.path(str(photo.absolute())),
        E.source(E.database("model-labelled")),
        E.size(E.width(str(size[0])), E.height(str(size[1])), E.depth("3")),
        E.segmented("0"),
    )
    for box, kind in zip(flowers.boxes.round().astype(int), flowers.classes, strict=True):
        if (box[2:] > box[:2]).all():
            corners = (E(corner, str(value)) for corner, value in zip(_CORNERS, box, strict=True))
            flags = E.truncated("0"), E.difficult("0")
            root.append(E.object(E.name(CLASSES[kind]), *flags, E.bndbox(*corners)))
    return etree.tostring(root, encoding="utf-8", pretty_print=True)
