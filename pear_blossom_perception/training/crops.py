"""Random crops of labelled pictures, and batches of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch

from ..arrays import Array
from ..detection import maps
from .colour import vary_colour, whitened
from .loss import Batch
from .pool import Picture, Pool

# The sides of the batches' crops, in turn. Small crops hold more flowers for their pixels; large
# ones show EMA and SoftPool the wide context that they meet in a frame.
_SIDES = (192, 192, 192, 320)
_ZOOM = (0.75, 1.7)
_PASTED, _MINGLED, _WHITENED, _SPLICED = 0.4, 0.2, 0.15, 0.08


class Crop(NamedTuple):
    pixels: Array
    boxes: Array
    classes: Array
    judged: Array
    wood: Array


def random_batch(
    pools: Sequence[Pool], shares: Sequence[float], seed: Sequence[int], step: int, size: int = 12
) -> Batch:
    """Depends on the seed and the step alone, so a resumed run carries on where it was.

    The first pool holds the real photos. A batch of large crops has the area of `size` small ones.
    """
    rng = np.random.default_rng([*seed, step])
    side = _SIDES[step % len(_SIDES)]
    number = math.ceil(size * (_SIDES[0] / side) ** 2)
    crops = [
        _sample(pools[i], pools[0], side, rng) for i in rng.choice(len(pools), number, p=shares)
    ]
    rows = [
        np.column_stack([np.full(len(crop.boxes), index), crop.classes, crop.boxes])
        for index, crop in enumerate(crops)
    ]
    pixels = np.stack([vary_colour(crop.pixels, rng) for crop in crops])
    return Batch(
        torch.from_numpy(pixels).permute(0, 3, 1, 2),
        torch.from_numpy(np.vstack(rows)).float(),
        torch.from_numpy(np.stack([crop.judged for crop in crops])),
        torch.from_numpy(np.stack([crop.wood for crop in crops])),
    )


def _sample(pool: Pool, real: Pool, side: int, rng: np.random.Generator) -> Crop:
    picture = pool.draw(rng)
    crop = random_crop(picture, pool.scale, side, rng)
    if crop.pixels.shape[2] == 4 and rng.random() < _PASTED:
        # From the same photo, so that the light does not give the pasted flowers away.
        crop = _pasted(random_crop(picture, pool.scale, side, rng), crop)
    elif pool is not real and not pool.off_scale and rng.random() < _MINGLED:
        # Real flowers among drawn ones keep the network from treating the two apart.
        front = random_crop(real.draw(rng), 1.2 * real.scale, side, rng, near_a_flower=1)
        if front.pixels.shape[2] == 4:
            back = crop._replace(pixels=cv2.cvtColor(crop.pixels, cv2.COLOR_BGR2BGRA))
            crop = _pasted(front._replace(pixels=whitened(front.pixels, rng)), back)
    if rng.random() < _WHITENED:
        crop = crop._replace(pixels=whitened(crop.pixels, rng))
    crop = crop._replace(pixels=_colour_only(crop))
    if rng.random() < _SPLICED:
        crop = _spliced(crop, random_crop(pool.draw(rng), pool.scale, side, rng), rng)
    if pool.off_scale:
        everywhere = np.ones_like(crop.judged)
        return Crop(crop.pixels, crop.boxes[:0], crop.classes[:0], everywhere, -everywhere)
    return crop


def _colour_only(crop: Crop) -> Array:
    return cv2.cvtColor(crop.pixels, cv2.COLOR_BGRA2BGR)


def _spliced(upper: Crop, lower: Crop, rng: np.random.Generator) -> Crop:
    """The top of one crop over the bottom of another. A flower on the seam is unclear."""
    cell = int(len(upper.judged) * rng.uniform(0.3, 0.7))
    seam = cell * maps.STRIDE
    boxes, classes = (
        np.vstack([upper.boxes, lower.boxes]),
        np.hstack([upper.classes, lower.classes]),
    )
    kept = np.hstack([upper.boxes[:, 3] <= seam, lower.boxes[:, 1] >= seam])
    cut = (boxes[:, 1] < seam) & (boxes[:, 3] > seam)
    judged = np.vstack([upper.judged[:cell], lower.judged[cell:]])
    return Crop(
        np.vstack([upper.pixels[:seam], _colour_only(lower)[seam:]]),
        boxes[kept],
        classes[kept],
        judged * _judged_map(boxes[cut], len(upper.pixels)),
        np.vstack([upper.wood[:cell], lower.wood[cell:]]),
    )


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


def random_crop(
    picture: Picture, scale: float, side: int, rng: np.random.Generator, near_a_flower: float = 0.7
) -> Crop:
    labels = picture.labels
    zoom = scale * np.exp(rng.uniform(*np.log(_ZOOM)))
    angle = rng.normal(0, 0.12) + (np.pi / 2 * rng.integers(4) if rng.random() < 0.5 else 0)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = zoom * turn * np.exp(rng.normal(0, 0.06, 2)) * [rng.choice([-1, 1]), 1]
    size = np.array(picture.pixels.shape[1::-1]) / picture.stored_scale
    reach = side / zoom / 2
    centre = rng.uniform(0, size)
    if len(labels.boxes) and rng.random() < near_a_flower:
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
