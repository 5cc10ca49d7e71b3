"""Draws a spur: its leaves, and its blossoms and buds on their stalks."""

import cv2
import numpy as np

from ..arrays import Array
from ..detection.boxes import BLOSSOM
from .canvas import SUBPIXEL_BITS, Sprite, subpixel
from .look import Colour, Look, paint

REACH_M = 0.066
_OVERSAMPLING = 2
_STALK, _EYE = (70, 165, 135), (70, 178, 168)
_SUN = np.array([-0.35, -0.6, -0.72])  # towards it: right, down, away

_RIM = np.linspace(0, 2 * np.pi, 14, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_RIM), np.sin(_RIM)])
_PETAL = np.column_stack([0.55 + 0.45 * _CIRCLE[:, 0], _CIRCLE[:, 1] * (1 + 0.28 * _CIRCLE[:, 0])])
_RIB = np.linspace(0, 1, 8)
_HALF_LEAF = np.column_stack([_RIB, np.sin(np.pi * _RIB**0.8) * (1 - 0.25 * _RIB)])


def draw_spur(
    flowers: Array, classes: Array, px_per_m: float, look: Look, rng: np.random.Generator
) -> Sprite:
    """`flowers` are offsets from the spur in the row's axes, in metres."""
    side = 2 * int(np.ceil(REACH_M * px_per_m))
    pen = _Pen(side * _OVERSAMPLING, px_per_m * _OVERSAMPLING, look, rng)
    places = flowers[:, [0, 2, 1]] * [1, -1, 1]
    for _ in range(rng.integers(3, 7)):
        pen.leaf()
    for place in places:
        pen.stroke(np.array([[[0, 0], place[:2]]]), paint(_STALK, 0.9), 0.0012)
    areas = np.ones(len(places))
    for index in np.argsort(-places[:, 2]):
        draw = pen.blossom if classes[index] == BLOSSOM else pen.bud
        areas[index] = max(draw(places[index], 2 + int(index)) / _OVERSAMPLING**2, 1)
    if rng.random() < 0.25:
        pen.leaf()
    pixels = cv2.resize(pen.pixels, (side, side), interpolation=cv2.INTER_AREA)
    dapple = np.ones((7, 7, 4), np.float32)
    dapple[..., :3] = rng.normal(rng.uniform(1 - 0.5 * look.contrast, 1.04), 0.035, (7, 7, 1))
    pixels = cv2.multiply(pixels, cv2.resize(dapple, (side, side)), dtype=cv2.CV_8U)
    return Sprite(pixels, pen.owners[::_OVERSAMPLING, ::_OVERSAMPLING].copy(), classes, areas)


class _Pen:
    """Takes points in metres from the sprite's centre: right, down and away from the camera."""

    def __init__(self, side: int, px_per_m: float, look: Look, rng: np.random.Generator) -> None:
        self.pixels = np.zeros((side, side, 4), np.uint8)
        self.owners = np.zeros((side, side), np.uint8)
        self._px_per_m, self._look, self._rng = px_per_m, look, rng

    def leaf(self) -> None:
        rng = self._rng
        angle = rng.uniform(0, 2 * np.pi)
        along = np.array([np.cos(angle), np.sin(angle)])
        across = along[::-1] * [1, -1]
        length, bend = rng.uniform(0.022, 0.046), rng.normal(0, 0.15)
        rib = along * (0.014 + length * _RIB[:, None]) + across * bend * length * _RIB[:, None] ** 2
        colour = tuple(self._look.leaf * rng.normal(1, 0.06, 3) * rng.uniform(0.7, 1.15))
        for width in (rng.uniform(0.15, 0.36), -rng.uniform(0.08, 0.36)):
            half = rib + across * _HALF_LEAF[:, 1:] * width * length
            half = np.vstack([half, rib[::-1]])
            self._fill(half, paint(colour, 1 + self._look.contrast * rng.uniform(-0.8, 0.6)))
            self._fill(half, (1,), self.owners)
        self.stroke(np.vstack([[0, 0], rib])[None], paint(colour, 1.2), 0.0007)

    def blossom(self, place: Array, owner: int) -> int:
        """Five cupped petals, a green eye and dark anthers. Gives the pixels that it covers."""
        rng, look = self._rng, self._look
        facing = place / np.linalg.norm(place) + rng.normal([0, 0, -0.55], 0.25)
        facing /= np.linalg.norm(facing)
        axes = np.vstack([np.linalg.svd(facing[None])[2][1:], facing])
        radius = rng.uniform(0.0125, 0.0175)
        cup = look.cupping * rng.uniform(0.4, 1.6) + rng.normal(0, 0.1, (5, 1))
        turns = rng.uniform(0, 2) + np.arange(5) * 0.4 * np.pi + rng.normal(0, 0.06, 5)
        outward = np.column_stack([np.cos(turns), np.sin(turns)]) @ axes[:2]
        sideways = np.column_stack([-np.sin(turns), np.cos(turns)]) @ axes[:2]
        out = _PETAL[:, 0] * rng.normal(1, 0.05, (5, 1))
        side = _PETAL[:, 1] * rng.uniform(0.31, 0.45) * rng.normal(1, 0.06, out.shape)
        lift = cup * (out**2 + 1.5 * side**2)
        petals = out[..., None] * outward[:, None] + side[..., None] * sideways[:, None]
        petals = place + radius * (petals + lift[..., None] * facing)
        from_front = facing[2] < 0
        normals = (facing - cup * outward) * (1 if from_front else -1)
        light = 1 - look.contrast * (0.55 * (1 - normals @ _SUN) + rng.uniform(-0.1, 0.2, 5))
        area = self._claim(list(petals), owner)

        middles = petals.mean(1, keepdims=True)
        lit = middles + 0.86 * (petals - middles)
        glint = middles + 0.55 * (petals - middles) + 0.1 * radius * (outward[:, None] + _SUN)
        for index in np.argsort(-middles[:, 0, 2]):
            self._fill(
                petals[index], paint(look.petal, light[index] * (0.97 - 0.3 * look.contrast))
            )
            self._fill(lit[index], paint(look.petal, light[index] * 0.98))
            self._fill(glint[index], paint(look.petal, light[index] * 1.02))
        disc = radius * _CIRCLE @ axes[:2]
        if not from_front:
            self._fill(place + disc * np.resize([0.36, 0.15], (len(disc), 1)), paint(_STALK, 0.85))
            self.stroke(np.array([[place, 0.5 * place]]), paint(_STALK, 0.85), 0.0012)
            return area
        self._fill(place + 0.27 * disc, paint(tuple(np.add(look.petal, _EYE) / 2), light.mean()))
        self._fill(place + rng.uniform(0.11, 0.19) * disc, paint(_EYE, rng.uniform(0.6, 1.05)))
        # From afar an anther is under a pixel, so fewer of them give the right tone.
        count = int(rng.integers(10, 23) * min(1, self._px_per_m / 2600))
        spokes = disc[rng.integers(len(disc), size=count)] * rng.uniform(0.18, 0.52, (count, 1))
        tips = place + spokes + radius * rng.normal(0.3 * facing, 0.04, (count, 3))
        self.stroke(
            np.stack([tips, tips + 0.0003], 1), paint(look.anther), rng.uniform(7, 12) / 1e4
        )
        return area

    def bud(self, place: Array, owner: int) -> int:
        """A white balloon in a green calyx. Gives the pixels that it covers."""
        rng, look = self._rng, self._look
        radius = rng.uniform(0.004, 0.0068)
        along = place[:2] / np.linalg.norm(place)
        ball = radius * (_CIRCLE + 0.2 * (_CIRCLE @ along)[:, None] * along)
        tint = [(1, 1, 1), (0.84, 0.98, 0.95), (0.94, 0.9, 1)][rng.choice(3, p=[0.6, 0.25, 0.15])]
        colour = tuple(np.multiply(look.petal, tint))
        area = self._claim([place[:2] + ball], owner)
        calyx = place[:2] - 0.8 * radius * along
        self._fill(calyx + 0.6 * ball, paint(_STALK))
        for size, shade in ((1, 0.9), (0.82, 0.45), (0.5, 0)):
            shifted = place[:2] + size * ball + (1 - size) * radius * _SUN[:2]
            self._fill(shifted, paint(colour, 1 - shade * (0.08 + 0.6 * look.contrast)))
        self._fill(calyx + 0.42 * np.linalg.norm(along) * ball, paint(_STALK))
        return area

    def stroke(self, lines: Array, colour: Colour, width_m: float) -> None:
        width = max(1, round(width_m * self._px_per_m))
        cv2.polylines(self.pixels, list(self._px(lines)), False, colour, width, shift=SUBPIXEL_BITS)

    def _claim(self, outlines: list[Array], owner: int) -> int:
        """Marks a flower's pixels as its own, and casts its shadow on what is behind it."""
        mask = np.zeros_like(self.owners)
        for outline in outlines:
            self._fill(outline, (255,), mask)
        left, top, width, height = cv2.boundingRect(mask)
        blur = 1 + round(0.002 * self._px_per_m)
        near = np.s_[
            max(top - blur, 0) : top + height + blur, max(left - blur, 0) : left + width + blur
        ]
        shadow = cv2.blur(mask[near], (2 * blur, 2 * blur), anchor=(blur, 2 * blur - 1))
        shade = cv2.convertScaleAbs(shadow, alpha=-0.1 - 0.6 * self._look.contrast, beta=255)
        light = cv2.merge([shade, shade, shade, np.full_like(shade, 255)])
        cv2.multiply(self.pixels[near], light, self.pixels[near], 1 / 255)
        self.owners[near][mask[near] > 0] = owner
        return cv2.countNonZero(mask[near])

    def _fill(self, outline: Array, colour: Colour, target: Array | None = None) -> None:
        target = self.pixels if target is None else target
        cv2.fillPoly(target, [self._px(outline)], colour, shift=SUBPIXEL_BITS)

    def _px(self, points: Array) -> Array:
        return subpixel(points[..., :2] * self._px_per_m + len(self.owners) / 2)
