"""A few limbs crowded with clusters, as in a photo taken by hand."""

from dataclasses import replace

import cv2
import numpy as np

from ..arrays import Array
from ..canopy.lens import BLOSSOM_M
from ..datasets.labels import Labels
from ..detection.boxes import BUD
from .backdrop import blotches
from .canvas import Canvas
from .distractors import DISTRACTORS
from .look import Look
from .row import cluster
from .spurs import draw_spur
from .wood import draw_limb


def close_up(
    side: int, px_per_m: float, rng: np.random.Generator, background: Array | None = None
) -> tuple[Array, Labels]:
    """A square BGR picture and its labels. Flowers far out of focus are not labelled."""
    look = Look.random(rng)
    pixels = cv2.cvtColor(
        foliage(side, look, rng) if background is None else background, cv2.COLOR_BGR2BGRA
    )
    blossom_px = BLOSSOM_M * px_per_m
    cluttered = rng.random() < 0.3
    if cluttered:
        DISTRACTORS[rng.integers(len(DISTRACTORS))](pixels, blossom_px, rng)
    elif rng.random() < 0.45:
        _limbs(Canvas(pixels), px_per_m * rng.uniform(0.5, 0.8), look, rng, most=2)
        pixels = cv2.GaussianBlur(pixels, (0, 0), blossom_px * rng.uniform(0.1, 0.22))
    canvas = Canvas(pixels, labelled=True)
    _limbs(canvas, px_per_m, look, rng, most=3)
    # Another's background may hold wood that nobody traced.
    labels = canvas.labels()
    untraced = background is not None or cluttered
    return _developed(canvas.pixels, rng), replace(labels, wood=None) if untraced else labels


def foliage(side: int, look: Look, rng: np.random.Generator) -> Array:
    """Leaves out of focus, with sky, darkness or a wall showing through them."""
    shape = (side // 2, side // 2)
    leaves = look.leaf * np.exp(0.4 * blotches(shape, rng.uniform(1, 2), rng))[..., None]
    gaps = blotches(shape, rng.uniform(1.2, 2), rng) + rng.normal(0, 1.4)
    wall = tuple(rng.uniform(90, 230) * rng.normal(1, 0.12, 3))
    beyond = [look.sky, (250, 248, 246), (18, 22, 20), wall, wall][rng.integers(5)]
    pixels = leaves + (rng.uniform(1, 6) * gaps).clip(0, 1)[..., None] * (beyond - leaves)
    pixels = cv2.GaussianBlur(pixels, (0, 0), rng.choice([0.3, 2, 5]))
    return cv2.resize(pixels.clip(0, 255).astype(np.uint8), (side, side))


def _limbs(
    canvas: Canvas, px_per_m: float, look: Look, rng: np.random.Generator, most: int
) -> None:
    side = len(canvas.pixels)
    bud_share, flowering = rng.uniform(0.03, 0.7), rng.uniform(0.55, 1)
    for _ in range(rng.integers(1, most + 1)):
        heading = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(0, 0.15, 10))
        line = np.cumsum(np.column_stack([np.cos(heading), np.sin(heading)]), 0) * side / 9
        line += rng.uniform(0.2, 0.8, 2) * side - line.mean(0)
        draw_limb(canvas, line, np.linspace(rng.uniform(0.003, 0.012), 0.003, 10) * px_per_m, look)
        nearness = np.sort(np.exp(rng.normal(0, 0.13, rng.integers(3, 7))))
        for place, near in zip(rng.choice(line, len(nearness)), nearness, strict=True):
            size = rng.integers(2, 11) if rng.random() < flowering else 0
            flowers, classes = cluster(size, bud_share, rng)
            # A cluster of buds is tight, and spreads as they open.
            closed = (classes == BUD).sum() / max(size, 1)
            flowers *= rng.uniform(0.7 - 0.4 * closed**2, 1.05 - 0.2 * closed)
            sprite = draw_spur(flowers, classes, px_per_m * near, look, rng)
            if rng.random() < 0.25:
                softness = BLOSSOM_M * px_per_m * rng.uniform(0.015, 0.05)
                sprite = replace(sprite, pixels=cv2.GaussianBlur(sprite.pixels, (0, 0), softness))
            canvas.paste(sprite, *rng.normal(place, 0.015 * px_per_m))


def _developed(pixels: Array, rng: np.random.Generator) -> Array:
    """Through a lens, a sensor of some resolution, sharpening and JPEG."""
    shrink = rng.uniform(0.35, 0.7) if rng.random() < 0.35 else 1
    soft = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR), (5, 5), rng.uniform(0.3, 0.8))
    small = cv2.resize(soft, None, None, shrink, shrink, cv2.INTER_AREA)
    sharpening = rng.uniform(0, 0.7)
    gain = rng.uniform(0.85, 1.3)  # sunlit petals are often burnt out
    small = cv2.addWeighted(
        small, gain * (1 + sharpening), cv2.blur(small, (3, 3)), -gain * sharpening, 0
    )
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(65, 96))]
    decoded = cv2.imdecode(cv2.imencode(".jpg", small, quality)[1], cv2.IMREAD_COLOR)
    assert decoded is not None
    return cv2.resize(decoded, pixels.shape[1::-1])
