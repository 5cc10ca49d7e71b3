"""Bright things in an orchard that are not flowers, drawn on a BGRA picture."""

import cv2
import numpy as np

from ..arrays import Array
from .look import Look, paint


def twigs_against_sky(pixels: Array, blossom_px: float, rng: np.random.Generator) -> None:
    """A thicket, whose gaps are white and about as large as flowers."""
    height, width = pixels.shape[:2]
    pixels[:] = paint(Look().petal, rng.uniform(0.9, 1.05))
    for _ in range(round(rng.uniform(1, 5) * height * width / blossom_px**2)):
        steps = rng.normal(rng.normal(0, 0.6, 2), 0.25, (5, 2)) * blossom_px
        twig = (rng.uniform(0, [width, height]) + steps.cumsum(0)).astype(np.int32)
        colour = paint(Look().bark if rng.random() < 0.7 else Look().leaf, rng.uniform(0.4, 1.3))
        thickness = 1 + int(rng.exponential(0.07) * blossom_px)
        cv2.polylines(pixels, [twig], False, colour, thickness, cv2.LINE_AA)


def hail_net(pixels: Array, blossom_px: float, rng: np.random.Generator) -> None:
    """A white or black mesh, gathered into folds."""
    y, x = np.indices(pixels.shape[:2], np.float32) / blossom_px
    turn, threads = rng.uniform(0, np.pi), rng.uniform(6, 25)
    along, across = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
    folds = np.sin(rng.uniform(0.5, 2) * across + np.sin(0.4 * along))
    mesh = np.maximum(np.sin(threads * along), np.sin(threads * (across + 0.2 * folds)))
    cover = (2 * mesh + folds - 0.8).clip(0, 0.9)[..., None]
    pixels[..., :3] = pixels[..., :3] * (1 - cover) + cover * rng.choice([245, 245, 25])


def tags(pixels: Array, blossom_px: float, rng: np.random.Generator) -> None:
    """White labels with writing on them, and strips of tape."""
    for _ in range(rng.integers(2, 7)):
        centre = rng.uniform(0, pixels.shape[1::-1])
        size = blossom_px * rng.uniform([0.3, 0.7], [1.3, 3.5])
        corners = cv2.boxPoints((tuple(centre), tuple(size), rng.uniform(0, 180)))
        white = paint(Look().petal, rng.uniform(0.8, 1.05))
        cv2.fillPoly(pixels, [corners.astype(np.int32)], white, cv2.LINE_AA)
        if rng.random() < 0.6:
            writing = centre + 0.6 * rng.dirichlet(np.ones(4) / 2, 7) @ (corners - centre)
            cv2.polylines(pixels, [writing.astype(np.int32)], False, (40, 30, 30, 255), 1)


def dandelions(pixels: Array, blossom_px: float, rng: np.random.Generator) -> None:
    """Yellow heads, and grey clocks of seed."""
    for _ in range(rng.integers(4, 16)):
        centre, in_seed = rng.uniform(0, pixels.shape[1::-1]), rng.random() < 0.35
        turns = rng.uniform(0, 2 * np.pi, 110)
        radii = blossom_px * rng.uniform(0.2, 0.7) * rng.uniform(0.8, 1, (len(turns), 1))
        squash = [1, 1 if in_seed else rng.uniform(0.5, 1)]
        tips = centre + radii * np.column_stack([np.cos(turns), np.sin(turns)]) * squash
        rays = np.stack([centre + (tips - centre) * (0.35 * in_seed), tips], 1).astype(np.int32)
        colour = paint((205, 212, 212) if in_seed else (25, 215, 250), rng.uniform(0.8, 1.1))
        cv2.polylines(pixels, list(rays), False, colour, 1 if in_seed else 2, cv2.LINE_AA)


DISTRACTORS = (twigs_against_sky, hail_net, tags, dandelions)
