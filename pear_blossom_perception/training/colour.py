"""Random changes of light, colour and sharpness, as between days and cameras."""

import cv2
import numpy as np

from ..arrays import Array

_LEVELS = np.linspace(0, 1, 256)[:, None, None]
_NOISE = np.random.default_rng(0).standard_normal((640, 640, 3), np.float32)
_GREY_AXIS = np.ones(3) / np.sqrt(3)


def vary_colour(pixels: Array, rng: np.random.Generator) -> Array:
    for chance, change in (
        (0.05, _equalised),
        (1.0, _hue_and_saturation),
        (1.0, _exposed),
        (0.2, _refocused),
        (0.08, _smeared),
        (0.2, _noisy),
    ):
        if rng.random() < chance:
            pixels = change(pixels, rng)
    return pixels


def whitened(pixels: Array, rng: np.random.Generator) -> Array:
    """Apple buds are pink, and pear buds white. A fourth channel says where the flowers are."""
    blue, green, red, *mask = cv2.split(pixels.astype(np.float32))
    if mask:
        pinkness = ((red - green) / 14).clip(0, 1) * cv2.blur(mask[0], (3, 3)) / 255
        red = 255 * (red / 255) ** rng.uniform(0.4, 0.9)
    else:
        pinkness = (np.minimum(red - green, 2 * (blue - green) + 16) / 16).clip(0, 1)
    white = cv2.merge([red * rng.uniform(0.86, 1), red, red, *mask]).astype(np.uint8)
    return cv2.blendLinear(white, pixels, pinkness, 1 - pinkness)


def _equalised(pixels: Array, rng: np.random.Generator) -> Array:
    luma, *chroma = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_BGR2YCrCb))
    luma = cv2.createCLAHE(rng.uniform(1, 2.5), (2, 2)).apply(luma)
    return cv2.cvtColor(cv2.merge([luma, *chroma]), cv2.COLOR_YCrCb2BGR)


def _hue_and_saturation(pixels: Array, rng: np.random.Generator) -> Array:
    saturation = np.exp(rng.normal(0, 0.2))
    turn = cv2.Rodrigues(_GREY_AXIS * rng.normal(0, 0.06))[0]
    return cv2.transform(pixels, saturation * turn + (1 - saturation) / 3)


def _exposed(pixels: Array, rng: np.random.Generator) -> Array:
    """Exposure, white balance, contrast and haze."""
    gains = np.exp(rng.normal(0, 0.16) + rng.normal(0, 0.035, 3))
    haze = rng.uniform(0, 0.25) if rng.random() < 0.15 else 0
    curve = haze + (1 - haze) * gains * _LEVELS ** np.exp(rng.normal(0, 0.16))
    return cv2.LUT(pixels, (255 * curve.clip(0, 1)).astype(np.uint8))


def _refocused(pixels: Array, rng: np.random.Generator) -> Array:
    softer = cv2.GaussianBlur(pixels, (5, 5), rng.uniform(0.4, 1.0))
    amount = rng.choice([1, -0.7])
    return cv2.addWeighted(softer, amount, pixels, 1 - amount, 0)


def _smeared(pixels: Array, rng: np.random.Generator) -> Array:
    """Motion blur, of 2 to 5 pixels."""
    turn, kernel = rng.uniform(0, np.pi), np.zeros((5, 5), np.float32)
    path = np.linspace(-1, 1, 16)[:, None] * rng.uniform(1, 2.4) * [np.sin(turn), np.cos(turn)]
    np.add.at(kernel, tuple((2 + path.round().astype(int)).T), 1 / len(path))
    return cv2.filter2D(pixels, -1, kernel)


def _noisy(pixels: Array, rng: np.random.Generator) -> Array:
    height, width = pixels.shape[:2]
    top, left = rng.integers(len(_NOISE) - np.array([height, width]))
    noise = _NOISE[top : top + height, left : left + width]
    return cv2.addWeighted(pixels, 1, noise, rng.uniform(1, 6), 0, dtype=cv2.CV_8U)
