"""Sky, a far hedge, and ground that slides past with the parallax of its distance."""

import cv2
import numpy as np
from scipy import ndimage

from ..arrays import Array
from ..canopy.lens import Lens
from .look import Look, paint

_TEXELS, _TEXELS_PER_M = 1024, 110.0


def blotches(shape: tuple[int, int], roughness: float, rng: np.random.Generator) -> Array:
    """Fractal noise of unit spread that tiles. `roughness` is near 0.5 for grass, 2 for clouds."""
    frequency = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1]))
    frequency[0, 0] = np.inf
    spectrum = np.fft.rfft2(rng.standard_normal(shape)) / frequency**roughness
    noise = np.fft.irfft2(spectrum, shape)
    return (noise / noise.std()).astype(np.float32)


class Backdrop:
    def __init__(self, lens: Lens, height_m: float, look: Look, rng: np.random.Generator) -> None:
        self._lens, self._height_m = lens, height_m
        # The ground is drawn from where it is near enough to show a texture.
        self._horizon = min(round(lens.cy + lens.fy * height_m / 25), lens.height - 1)
        self._far = self._draw_far(look, rng)
        shape = (_TEXELS, _TEXELS)
        blades = ndimage.gaussian_filter(blotches(shape, 0.7, rng), (1.6, 0), mode="wrap")
        dry = blotches(shape, 1.3, rng)[..., None] * [2, 4, 9]
        grass = (look.grass + dry) * (1 + 0.17 * blades[..., None])
        self._grass = cv2.cvtColor(grass.clip(0, 255).astype(np.uint8), cv2.COLOR_BGR2BGRA)

    def draw(self, position_m: float) -> Array:
        """A new BGRA picture."""
        lens, pixels = self._lens, self._far.copy()
        # From (column, row below the horizon, 1) to a place on the ground, over its distance.
        ground = np.array([[lens.fy / lens.fx, 0, -lens.cx * lens.fy / lens.fx], [0, 0, lens.fy]])
        drop = np.array([0, 1, self._horizon - lens.cy])
        ground = ground * self._height_m + np.outer(
            [position_m % (_TEXELS / _TEXELS_PER_M), 0], drop
        )
        below = pixels[self._horizon :]
        # Half size is twice as fast, and the texture has no finer detail near the camera.
        half = cv2.warpPerspective(
            self._grass,
            np.vstack([ground * _TEXELS_PER_M, drop]) * [2, 2, 1],
            (lens.width // 2, len(below) // 2 + 1),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_WRAP,
        )
        cv2.resize(half, below.shape[1::-1], below)
        return pixels

    def _draw_far(self, look: Look, rng: np.random.Generator) -> Array:
        lens = self._lens
        shape = (self._horizon + 1, lens.width)
        rows = np.arange(shape[0], dtype=np.float32)[:, None]
        cloud = cv2.resize(blotches((shape[0] // 2 + 2, shape[1] // 5 + 2), 1.9, rng), shape[::-1])
        white = (0.3 * cloud + look.cloud - 0.45).clip(0, 1) + 0.5 * (rows / lens.cy) ** 3
        sky = look.sky + white.clip(0, 1)[..., None] * np.subtract((240, 236, 233), look.sky)
        top = lens.cy - lens.fy * (0.035 + 0.012 * blotches((2, lens.width), 1.1, rng)[0])
        hedge = np.add(paint(look.leaf, 0.5)[:3], paint(look.sky, 0.22)[:3])
        hedge = hedge * (1 + 0.1 * blotches(shape, 1.0, rng)[..., None])
        far: Array = np.where((rows > top)[..., None], hedge, sky).clip(0, 255).astype(np.uint8)
        far = cv2.copyMakeBorder(far, 0, lens.height - shape[0], 0, 0, cv2.BORDER_REPLICATE)
        return cv2.cvtColor(far, cv2.COLOR_BGR2BGRA)
