"""Simulated pear to train on: frames of the row, and close-ups over real backgrounds."""

import cv2
import numpy as np

from ..arrays import Array
from ..canopy.lens import Lens
from ..simulation.camera import Rig, RowCamera
from ..simulation.canvas import Canvas
from ..simulation.close_up import close_up, foliage
from ..simulation.look import Look
from ..simulation.row import cluster
from ..simulation.settings import RowSettings
from ..simulation.spurs import draw_spur
from .crops import random_crop
from .pool import Picture, Pool

# Rows with smaller seeds are never trained on, so tests and the demo can use them.
FIRST_SEED = 1_000_000
ROW_PX_PER_M, CLOSE_PX_PER_M = 900.0, 1300.0
_SIDE = 448


def close_ups(real: Pool, count: int, nearness: float, rng: np.random.Generator) -> list[Picture]:
    pictures = []
    for _ in range(count):
        background = _flowerless_crop(real, rng) if rng.random() < 0.55 else None
        px_per_m = nearness * CLOSE_PX_PER_M * np.exp(rng.uniform(-0.3, 0.5))
        pictures.append(Picture(*close_up(_SIDE, px_per_m, rng, background)))
    return pictures


def sample() -> Array:
    """One cluster, 96 pixels square."""
    rng, look = np.random.default_rng(0), Look()
    canvas = Canvas(cv2.cvtColor(foliage(96, look, rng), cv2.COLOR_BGR2BGRA))
    canvas.paste(draw_spur(*cluster(8, 0.3, rng), ROW_PX_PER_M, look, rng), 48, 48)
    return cv2.cvtColor(canvas.pixels, cv2.COLOR_BGRA2BGR)


def row_frames(rng: np.random.Generator) -> list[Picture]:
    """Three frames of one random row."""
    row = RowSettings(
        seed=FIRST_SEED + int(rng.integers(1 << 30)),
        system="y_trellis" if rng.random() < 0.4 else "spindle",
        flowers_per_tree=rng.uniform(150, 550),
        bud_share=rng.uniform(0.1, 0.6),
        row_spacing_m=rng.uniform(3, 4.2),
    )
    focal = 1.2 * ROW_PX_PER_M
    rig = Rig(Lens(1280, 1216, focal, focal, 640, 608), height_m=rng.uniform(1, 1.4))
    camera = RowCamera(row, rig, Look.random(rng))
    return [Picture(*camera.labelled_frame(x, rng.uniform(0, 2.5))) for x in (0.8, 2.1, 3.4)]


def _flowerless_crop(real: Pool, rng: np.random.Generator) -> Array | None:
    for _ in range(30):
        crop = random_crop(real.draw(rng), 1.3 * real.scale, _SIDE, rng, near_a_flower=0)
        if len(crop.boxes) == 0 and crop.judged.all():
            pixels = np.ascontiguousarray(crop.pixels[..., :3])
            # White specks may be flowers of the row behind, which must not be taught as background.
            specks = cv2.morphologyEx(pixels.min(2), cv2.MORPH_TOPHAT, np.ones((25, 25), np.uint8))
            blur = (specks > 110).mean() > 0.008 or rng.random() < 0.1
            return cv2.GaussianBlur(pixels, (0, 0), rng.uniform(4, 7)) if blur else pixels
    return None
