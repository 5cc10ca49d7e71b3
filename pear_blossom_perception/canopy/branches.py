"""Gives each flower in a frame to a branch, and counts them."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Array
from ..detection.boxes import CLASSES
from ..detection.detector import Sighting
from .nearby import Nearby
from .tracing import trace

UNASSIGNED = -1
_REACH_CELLS = 17  # about three blossoms' widths
# A twig must be clearly nearer than a limb to take a flower: it lies this far out of the picture.
_TWIG_HANDICAP, _LONG_LIMB = 7, 80


@dataclass(frozen=True)
class Branches:
    """A branch's id is its index in `lines`, which are (N, 2) centre lines in the frame's pixels.

    `owners` has the id of each detection's branch, or `UNASSIGNED`. `counts` has a row of blossoms
    and buds for each branch, and a last row for the unassigned.
    """

    lines: list[Array]
    owners: Array
    counts: Array


def find_branches(sighting: Sighting) -> Branches:
    lines = trace(sighting.wood)
    detections = sighting.detections
    owners = np.full(len(detections), UNASSIGNED)
    if lines:
        lengths = np.array([len(line) for line in lines])
        ids = np.repeat(np.arange(len(lines)), lengths)
        handicaps = _TWIG_HANDICAP * (1 - lengths / _LONG_LIMB).clip(0)
        wood = Nearby(np.column_stack([np.vstack(lines), handicaps[ids]])[::2])
        centres = np.column_stack([detections.centres / sighting.cell_px, np.zeros(len(owners))])
        owners = np.append(ids[::2], UNASSIGNED)[wood.nearest(centres, _REACH_CELLS)[1]]
    counts = np.zeros((len(lines) + 1, len(CLASSES)), int)
    np.add.at(counts, (owners[sighting.counted], detections.classes[sighting.counted]), 1)
    simple = [cv2.approxPolyDP(line.astype(np.float32), 1.0, False)[:, 0] for line in lines]
    return Branches([line * np.float32(sighting.cell_px) for line in simple], owners, counts)
