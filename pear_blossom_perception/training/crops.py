"""Random crops of labelled pictures, and batches of them."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import cv2
import numpy as np
import torch

from ..arrays import Array
from ..detection import maps
from .colour import vary_colour
from .loss import Batch
from .pool import Picture, Pool

# Side and number of a batch's crops, in turn. Small crops hold more flowers for their pixels;
# large ones show EMA and SoftPool the wide context that they meet in a frame.
_BATCHES = ((192, 12), (192, 12), (192, 12), (320, 5))
_ZOOM = (0.72, 1.35)
_NEAR_A_FLOWER = 0.7
_PASTED = 0.4


class Crop(NamedTuple):
    pixels: Array
    boxes: Array
    classes: Array
    judged: Array
    wood: Array


def batches(
    pools: Sequence[Pool], shares: Sequence[float], seed: int, first_step: int
) -> Iterator[Batch]:
    """Endless batches. Each depends on the seed and its step alone, so a resumed run carries on."""
    for step in count(first_step):
        rng = np.random.default_rng([seed, step])
        side, number = _BATCHES[step % len(_BATCHES)]
        crops = [_sample(pools[i], side, rng) for i in rng.choice(len(pools), number, p=shares)]
        rows = [
            np.column_stack([np.full(len(crop.boxes), index), crop.classes, crop.boxes])
            for index, crop in enumerate(crops)
        ]
        pixels = np.stack([vary_colour(crop.pixels, rng) for crop in crops])
        yield Batch(
            torch.from_numpy(pixels).permute(0, 3, 1, 2).float(),
            torch.from_numpy(np.vstack(rows)).float(),
            torch.from_numpy(np.stack([crop.judged for crop in crops])),
            torch.from_numpy(np.stack([crop.wood for crop in crops])),
        )


def _sample(pool: Pool, side: int, rng: np.random.Generator) -> Crop:
    picture = pool.draw(rng)
    crop = random_crop(picture, pool.scale, side, rng)
    if picture.pixels.shape[2] == 3:
        return crop
    if rng.random() < _PASTED:
        # From the same photo, so that the light does not give the pasted flowers away.
        crop = _pasted(random_crop(picture, pool.scale, side, rng), crop)
    return crop._replace(pixels=cv2.cvtColor(crop.pixels, cv2.COLOR_BGRA2BGR))


def _pasted(front: Crop, back: Crop) -> Crop:
    """Copy-paste (Ghiasi et al., 2021): the masked flowers of one crop, over another."""
    cover = cv2.GaussianBlur(front.pixels[..., 3], (3, 3), 0.6).astype(np.float32) / 255
    pixels = cv2.blendLinear(front.pixels, back.pixels, cover, 1 - cover)
    sums = cv2.integral(cover)
    left, top, right, bottom = back.boxes.astype(int).T
    covered = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    kept = covered < 0.4 * (right - left) * (bottom - top)
    judged = front.judged * back.judged * _judged_map(back.boxes[~kept], len(pixels))
    boxes = np.vstack([front.boxes, back.boxes[kept]])
    return Crop(pixels, boxes, np.hstack([front.classes, back.classes[kept]]), judged, back.wood)


def random_crop(picture: Picture, scale: float, side: int, rng: np.random.Generator) -> Crop:
    labels = picture.labels
    zoom = scale * np.exp(rng.uniform(*np.log(_ZOOM)))
    angle = rng.normal(0, 0.12) + (np.pi / 2 * rng.integers(4) if rng.random() < 0.5 else 0)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = zoom * turn * np.exp(rng.normal(0, 0.06, 2)) * [rng.choice([-1, 1]), 1]
    size = np.array(picture.pixels.shape[1::-1]) / picture.stored_scale
    reach = side / zoom / 2
    centre = rng.uniform(0, size)
    if len(labels.boxes) and rng.random() < _NEAR_A_FLOWER:
        centre = rng.choice(labels.boxes)[:2] + rng.uniform(-0.8, 0.8, 2) * reach
    margin = np.minimum(0.8 * reach, size / 2)
    shift = side / 2 - linear @ np.clip(centre, margin, size - margin)

    # Labels measure from a pixel's corner, and OpenCV from its centre.
    stored = linear / picture.stored_scale
    warp = np.column_stack([stored, shift + stored.sum(1) / 2 - 0.5])
    pixels = cv2.warpAffine(picture.pixels, warp, (side, side), borderValue=maps.PADDING)

    whole = _moved(labels.boxes, linear, shift)
    boxes = whole.clip(0, side)
    shown = (boxes[:, 2:] - boxes[:, :2]).prod(1) / (whole[:, 2:] - whole[:, :2]).prod(1)
    kept = shown > 0.5
    unclear = np.vstack([_moved(labels.unclear, linear, shift), boxes[~kept & (shown > 0.15)]])
    wood = _wood_map(labels.wood, linear, shift, side)
    return Crop(pixels, boxes[kept], labels.classes[kept], _judged_map(unclear, side), wood)


def _moved(boxes: Array, linear: Array, shift: Array) -> Array:
    """A flower fills an ellipse, not its box's corners, so turning it does not swell the box."""
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2 @ linear.T + shift
    halves = np.sqrt(((boxes[:, 2:] - boxes[:, :2]) / 2) ** 2 @ linear.T**2)
    return np.hstack([centres - halves, centres + halves])


def _judged_map(unclear: Array, side: int) -> Array:
    judged = np.ones((side // maps.STRIDE,) * 2, np.float32)
    cells = np.round(unclear / maps.STRIDE + [-0.25, -0.25, 0.25, 0.25]).clip(0, len(judged))
    for left, top, right, bottom in cells[(cells[:, 2:] > cells[:, :2]).all(1)].astype(int):
        judged[top:bottom, left:right] = 0
    return judged


def _wood_map(lines: list[Array] | None, linear: Array, shift: Array, side: int) -> Array:
    shape = (side // maps.STRIDE, side // maps.STRIDE)
    if lines is None:
        return np.full(shape, -1, np.float32)
    drawn = np.zeros((side, side), np.uint8)
    moved = [(line @ linear.T + shift).astype(np.int32) for line in lines]
    cv2.polylines(drawn, moved, False, (1,), 2 * maps.STRIDE)
    return cv2.resize(drawn.astype(np.float32), shape, interpolation=cv2.INTER_AREA)
