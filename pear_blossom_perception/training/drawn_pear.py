"""Simulated pear to train on: frames of the row, and close scenes over real backgrounds."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from ..arrays import Array
from ..canopy.lens import Lens
from ..evaluation.labels import Labels
from ..simulation.backdrop import blotches
from ..simulation.camera import Rig, RowCamera
from ..simulation.canvas import Canvas
from ..simulation.look import Look
from ..simulation.row import RowSettings, cluster
from ..simulation.spurs import draw_spur
from ..simulation.wood import draw_limb
from .crops import random_crop
from .pool import Pool

# Rows with smaller seeds are never trained on, so tests and the demo can use them.
FIRST_SEED = 1_000_000
PX_PER_M = 900.0
_SCENE = 288


def row_frames(rows: int, seed: int) -> Iterator[tuple[Array, Labels]]:
    """Two frames from each of `rows` different rows."""
    rng = np.random.default_rng([seed, 1, 1])
    return (frame for _ in range(rows) for frame in _row_frames(rng))


def scenes(count: int, real: Pool, seed: int) -> Iterator[tuple[Array, Labels]]:
    rng = np.random.default_rng([seed, 1, 2])
    return (_scene(real, rng) for _ in range(count))


def sample() -> Array:
    """One cluster, 96 pixels square."""
    rng, look = np.random.default_rng(0), Look()
    canvas = Canvas(_blotchy(look, rng)[:96, :96].copy())
    canvas.paste(draw_spur(*cluster(8, 0.3, rng), PX_PER_M, look, rng), 48, 48)
    return cv2.cvtColor(canvas.pixels, cv2.COLOR_BGRA2BGR)


def _row_frames(rng: np.random.Generator) -> Iterator[tuple[Array, Labels]]:
    row = RowSettings(
        seed=FIRST_SEED + int(rng.integers(1 << 30)),
        flowers_per_tree=rng.uniform(150, 550),
        bud_share=rng.uniform(0.1, 0.6),
        row_spacing_m=rng.uniform(3, 4.2),
    )
    focal = 1.2 * PX_PER_M
    rig = Rig(Lens(1280, 1216, focal, focal, 640, 608), height_m=rng.uniform(1, 1.4))
    camera = RowCamera(row, rig, Look.random(rng))
    for position in (0.8, 2.0):
        yield camera.labelled_frame(position, rng.uniform(0, 2.5))


def _scene(real: Pool, rng: np.random.Generator) -> tuple[Array, Labels]:
    """A few limbs, crowded with clusters, at one distance."""
    look = Look.random(rng)
    background = _flowerless_crop(real, rng) if rng.random() < 0.7 else None
    if background is None:
        canvas = Canvas(_blotchy(look, rng), labelled=True)
    else:
        canvas = Canvas(cv2.cvtColor(background, cv2.COLOR_BGR2BGRA), labelled=True)
    px_per_m = PX_PER_M * np.exp(rng.uniform(-0.2, 0.7))
    bud_share, flowering = rng.uniform(0.05, 0.6), rng.uniform(0.35, 0.9)
    for _ in range(rng.integers(1, 4)):
        heading = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(0, 0.15, 10))
        line = np.cumsum(np.column_stack([np.cos(heading), np.sin(heading)]), 0) * _SCENE / 9
        line += rng.uniform(0.2, 0.8, 2) * _SCENE - line.mean(0)
        draw_limb(canvas, line, np.linspace(rng.uniform(0.003, 0.012), 0.003, 10) * px_per_m, look)
        for place in rng.choice(line, rng.integers(3, 8)):
            size = rng.integers(2, 10) if rng.random() < flowering else 0
            flowers, classes = cluster(size, bud_share, rng)
            sprite = draw_spur(flowers * rng.uniform(0.7, 1.05), classes, px_per_m, look, rng)
            canvas.paste(sprite, *rng.normal(place, 0.015 * px_per_m))
    pixels = cv2.cvtColor(canvas.pixels, cv2.COLOR_BGRA2BGR)
    pixels = cv2.GaussianBlur(pixels, (5, 5), rng.uniform(0.3, 0.9))
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 96))]
    decoded = cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], cv2.IMREAD_COLOR)
    assert decoded is not None
    # A real background may hold wood that nobody traced.
    labels = canvas.labels()
    return decoded, labels if background is None else replace(labels, wood=None)


def _flowerless_crop(real: Pool, rng: np.random.Generator) -> Array | None:
    for _ in range(20):
        crop = random_crop(real.draw(rng), real.scale, _SCENE, rng)
        if len(crop.boxes) == 0 and crop.judged.all():
            return cv2.GaussianBlur(crop.pixels[..., :3], (0, 0), rng.choice([0.3, 0.3, 2, 5]))
    return None


def _blotchy(look: Look, rng: np.random.Generator) -> Array:
    """Foliage out of focus, with bright sky showing through it."""
    shape = (_SCENE, _SCENE)
    foliage = look.leaf * np.exp(0.4 * blotches(shape, rng.uniform(1, 2), rng))[..., None]
    gaps = blotches(shape, rng.uniform(1.2, 2), rng) + rng.normal(-0.3, 1.2)
    sky = look.sky if rng.random() < 0.5 else (250, 248, 246)
    pixels = foliage + (rng.uniform(1, 6) * gaps).clip(0, 1)[..., None] * (sky - foliage)
    return cv2.cvtColor(pixels.clip(0, 255).astype(np.uint8), cv2.COLOR_BGR2BGRA)
