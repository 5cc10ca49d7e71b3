"""Draws flat shapes on a sprite: shaded, mottled, and with shadows on what lies behind."""

import cv2
import numpy as np

from ..arrays import Array
from .backdrop import blotches
from .canvas import SUBPIXEL_BITS, subpixel
from .look import Colour, Look

_GRAIN = blotches((256, 256), 1.5, np.random.default_rng(0))
_CREASES = blotches((256, 256), 0.6, np.random.default_rng(1))


class Pen:
    """Takes points in metres from the sprite's centre: right, down and away from the camera.

    `pixels` and `owners` are as in a `Sprite`.
    """

    def __init__(self, side: int, px_per_m: float, look: Look, rng: np.random.Generator) -> None:
        self.pixels = np.zeros((side, side, 4), np.uint8)
        self.owners = np.zeros((side, side), np.uint8)
        self.px_per_m, self.look, self.rng = px_per_m, look, rng

    def stroke(self, lines: Array, colour: Colour, width_m: float) -> None:
        width = max(1, round(width_m * self.px_per_m))
        cv2.polylines(self.pixels, list(self._px(lines)), False, colour, width, shift=SUBPIXEL_BITS)

    def fill(self, outline: Array, colour: Colour) -> None:
        cv2.fillPoly(self.pixels, [self._px(outline)], colour, shift=SUBPIXEL_BITS)

    def claim(self, outline: Array, owner: int) -> None:
        cv2.fillPoly(self.owners, [self._px(outline)], (owner,), shift=SUBPIXEL_BITS)

    def surface(self, outline: Array, colour: Colour, light: float, owner: int) -> None:
        """A petal or a bud, whose brightness varies smoothly about `light`."""
        blur = 1 + round(0.0016 * self.px_per_m)
        corners = self._px(outline)
        low = np.maximum((corners.min(0) >> SUBPIXEL_BITS) - blur, 0)
        high = (corners.max(0) >> SUBPIXEL_BITS) + 2 * blur
        near = np.s_[low[1] : high[1], low[0] : high[0]]
        pixels = self.pixels[near]
        if not pixels.size:
            return
        mask = np.zeros(pixels.shape[:2], np.uint8)
        cv2.fillPoly(mask, [corners - (low << SUBPIXEL_BITS)], (255,), shift=SUBPIXEL_BITS)
        shadow = cv2.blur(mask, (2 * blur, 2 * blur), anchor=(blur, 3 * blur // 2))
        shade = cv2.convertScaleAbs(shadow, alpha=-0.04 - 0.6 * self.look.contrast, beta=255)
        opaque = np.full_like(mask, 255)
        cv2.multiply(pixels, cv2.merge([shade, shade, shade, opaque]), pixels, 1 / 255)

        x, y = self.rng.integers(len(_GRAIN) - 20, size=2)
        grain = cv2.resize(_GRAIN[y : y + 20, x : x + 20], mask.shape[::-1])
        lit = light + 0.3 * self.look.contrast * (grain - _GRAIN[y + 10, x + 10])
        creases = _CREASES[y : y + 14, x : x + 5]
        lit += self.look.wrinkling * cv2.resize(creases.T if x % 2 else creases, mask.shape[::-1])
        lit += (0.45 * self.look.contrast / 255) * (shadow - np.float32(225))
        channels = [cv2.convertScaleAbs(lit, alpha=value) for value in colour[:3]]
        cv2.copyTo(cv2.merge([*channels, opaque]), mask, pixels)
        self.owners[near][mask > 0] = owner

    def glow(self, centre: Array, radius_m: float, tint: Colour) -> None:
        """Tints what is drawn near `centre`, fading outwards."""
        reach = max(2, round(radius_m * self.px_per_m))
        x, y = (self._px(centre) >> SUBPIXEL_BITS) - reach
        pixels = self.pixels[max(y, 0) : y + 2 * reach, max(x, 0) : x + 2 * reach]
        if pixels.shape[:2] == (2 * reach, 2 * reach):
            bell = np.hanning(2 * reach).astype(np.float32)
            loss = np.outer(bell, bell)[..., None] * (1 - np.array([*tint, 1], np.float32))
            pixels[:] = pixels * (1 - loss)

    def _px(self, points: Array) -> Array:
        return subpixel(points[..., :2] * self.px_per_m + len(self.owners) / 2)
