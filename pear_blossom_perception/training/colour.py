"""Random changes of light, colour and sharpness, as between days and cameras."""

import cv2
import numpy as np

from ..arrays import Array

_LEVELS = np.linspace(0, 1, 256)[:, None, None]


def vary_colour(pixels: Array, rng: np.random.Generator) -> Array:
    if rng.random() < 0.15:
        pixels = _pink_to_white(pixels)
    saturation = np.exp(rng.normal(0, 0.2))
    pixels = cv2.transform(pixels, saturation * np.eye(3) + (1 - saturation) / 3)
    gains = np.exp(rng.normal(0, 0.16) + rng.normal(0, 0.035, 3))
    haze = rng.uniform(0, 0.25) if rng.random() < 0.2 else 0
    curve = haze + (1 - haze) * gains * _LEVELS ** np.exp(rng.normal(0, 0.16))
    pixels = cv2.LUT(pixels, (255 * curve.clip(0, 1)).astype(np.uint8))
    if rng.random() < 0.25:
        softer = cv2.GaussianBlur(pixels, (5, 5), rng.uniform(0.4, 0.9), sigmaY=0.5)
        amount = rng.choice([1, -0.7])
        pixels = cv2.addWeighted(softer, amount, pixels, 1 - amount, 0)
    if rng.random() < 0.2:
        noise = rng.standard_normal(pixels.shape, np.float32) * rng.uniform(1, 6)
        pixels = (pixels + noise).clip(0, 255).astype(np.uint8)
    return pixels


def _pink_to_white(pixels: Array) -> Array:
    """Apple buds are pink, and pear buds white."""
    blue, green, red = cv2.split(pixels.astype(np.float32))
    pinkness = (np.minimum(red - green, 2 * (blue - green) + 16) / 16).clip(0, 1)[..., None]
    white = red[..., None] * np.array([0.92, 1, 1], np.float32)
    return (pixels + pinkness * (white - pixels)).astype(np.uint8)
