"""Draws a spur: its leaves, and its blossoms and buds on their stalks."""

import cv2
import numpy as np

from ..arrays import Array
from ..detection.boxes import BLOSSOM
from .canvas import Sprite
from .flowers import STALK, draw_blossom, draw_bud
from .look import Look, paint
from .pen import Pen

REACH_M = 0.066
_OVERSAMPLING = 2
_RIB = np.linspace(0, 1, 8)
_HALF_LEAF = np.column_stack([_RIB, np.sin(np.pi * _RIB**0.8) * (1 - 0.25 * _RIB)])


def draw_spur(
    flowers: Array, classes: Array, px_per_m: float, look: Look, rng: np.random.Generator
) -> Sprite:
    """`flowers` are offsets from the spur in the row's axes, in metres."""
    side = 2 * int(np.ceil(REACH_M * px_per_m))
    pen = Pen(side * _OVERSAMPLING, px_per_m * _OVERSAMPLING, look, rng)
    places = flowers[:, [0, 2, 1]] * [1, -1, 1]
    for _ in range(rng.integers(3, 7)):
        _leaf(pen)
    for place in places:
        pen.stroke(np.array([[[0, 0], place[:2]]]), paint(STALK, 0.9), 0.0012)
    areas = np.ones(len(places))
    for index in np.argsort(-places[:, 2]):
        owner = 2 + int(index)
        if classes[index] == BLOSSOM:
            draw_blossom(pen, places[index], owner)
        else:
            # A stalk lengthens as its bud swells.
            ripeness = np.interp(np.linalg.norm(places[index]), [0.012, 0.036], [0, 1])
            draw_bud(pen, places[index], owner, float(ripeness) * rng.uniform(0.4, 1))
        areas[index] = max(np.count_nonzero(pen.owners == owner) / _OVERSAMPLING**2, 1)
    if rng.random() < 0.25:
        _leaf(pen)
    pixels = cv2.resize(pen.pixels, (side, side), interpolation=cv2.INTER_AREA)
    dapple = np.ones((7, 7, 4), np.float32)
    dapple[..., :3] = rng.normal(rng.uniform(1 - 0.5 * look.contrast, 1.04), 0.035, (7, 7, 1))
    pixels = cv2.multiply(pixels, cv2.resize(dapple, (side, side)), dtype=cv2.CV_8U)
    return Sprite(pixels, pen.owners[::_OVERSAMPLING, ::_OVERSAMPLING].copy(), classes, areas)


def _leaf(pen: Pen) -> None:
    rng = pen.rng
    angle = rng.uniform(0, 2 * np.pi)
    along = np.array([np.cos(angle), np.sin(angle)])
    across = along[::-1] * [1, -1]
    length, bend = rng.uniform(0.022, 0.046), rng.normal(0, 0.15)
    rib = along * (0.014 + length * _RIB[:, None]) + across * bend * length * _RIB[:, None] ** 2
    colour = tuple(pen.look.leaf * rng.normal(1, 0.06, 3) * rng.uniform(0.7, 1.15))
    for width in (rng.uniform(0.15, 0.36), -rng.uniform(0.08, 0.36)):
        half = np.vstack([rib + across * _HALF_LEAF[:, 1:] * width * length, rib[::-1]])
        pen.fill(half, paint(colour, 1 + pen.look.contrast * rng.uniform(-0.8, 0.6)))
        pen.claim(half, 1)
    pen.stroke(np.vstack([[0, 0], rib])[None], paint(colour, 1.2), 0.0007)
