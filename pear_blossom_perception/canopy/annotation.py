"""Draws boxes, branches and counts on a frame."""

import colorsys

import cv2
import numpy as np

from ..arrays import Array
from ..detection.boxes import BLOSSOM, BUD
from ..detection.detector import Sighting
from .branches import UNASSIGNED, Branches

_COLOURS = {BLOSSOM: (0, 220, 255), BUD: (255, 60, 255)}


def hue_of(branch_id: int) -> float:
    """Neighbouring ids get hues far apart."""
    return float(0.618 * branch_id % 1)


def annotate(
    frame: Array, sighting: Sighting, branches: Branches, ids: Array | None = None
) -> Array:
    """A copy of the frame. Each branch is tagged `id: blossoms+buds`, and has a colour.

    A flower has its class's colour on its box, and its branch's on a dot in the middle.
    """
    ids = np.arange(len(branches.lines)) if ids is None else ids
    picture = frame.copy()
    size = (max(frame.shape[:2]) / 1280) ** 0.6
    pen = max(1, round(size))
    hues = map(hue_of, ids)
    colours = [tuple(255 * part for part in colorsys.hsv_to_rgb(hue, 0.65, 1)) for hue in hues]
    for line, colour in zip(branches.lines, colours, strict=True):
        cv2.polylines(picture, [line.astype(np.int32)], False, colour, 2 * pen, cv2.LINE_AA)
    flowers = sighting.flowers
    for box, kind in zip(flowers.boxes.round().astype(int).tolist(), flowers.classes, strict=True):
        cv2.rectangle(picture, box[:2], box[2:], _COLOURS[kind], pen)
    owners = branches.owners[sighting.counted]
    for centre, owner in zip(flowers.centres.round().astype(int).tolist(), owners, strict=True):
        if owner != UNASSIGNED:
            cv2.circle(picture, centre, 2 * pen, colours[owner], -1, cv2.LINE_AA)
    for number, (blossoms, buds) in enumerate(branches.counts[:-1]):
        if blossoms + buds:
            line = branches.lines[number]
            tip = line[0] if line[0, 1] < line[-1, 1] else line[-1]
            draw_tag(picture, f"{ids[number]}: {blossoms}+{buds}", tip, 0.5 * size, colours[number])
    for row, (kind, name) in enumerate(((BLOSSOM, "blossoms"), (BUD, "buds")), 1):
        place = np.array([12, 36 * row]) * size
        draw_tag(picture, f"{flowers.count(kind)} {name}", place, 0.8 * size, _COLOURS[kind])
    return picture


def draw_tag(
    picture: Array, text: str, place: Array, size: float, colour: tuple[float, ...]
) -> None:
    font, pen = cv2.FONT_HERSHEY_SIMPLEX, max(1, round(2 * size))
    (width, height), below = cv2.getTextSize(text, font, size, pen)
    x, y = int(min(place[0], picture.shape[1] - width)), int(max(place[1], height))
    cv2.rectangle(picture, (x - 2, y - height - 3), (x + width + 2, y + below), (30, 30, 30), -1)
    cv2.putText(picture, text, (x, y), font, size, colour, pen, cv2.LINE_AA)
