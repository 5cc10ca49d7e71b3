"""Draws a trunk, limb, post or wire."""

import cv2
import numpy as np

from ..arrays import Array
from .canvas import SUBPIXEL_BITS, Canvas, subpixel
from .look import Look, paint

# Bands from one edge (-1) to the other (1), and their brightness: a lit cylinder.
_BANDS = ((-1, 1, 0.62), (-0.85, 0.55, 0.88), (-0.7, 0.1, 1.1), (-0.55, -0.25, 1.28))
# Flecks of bark: how far along the limb, how far across it, and their length.
_FLECKS = np.random.default_rng(0).uniform([0, -0.85, 0.1], [1, 0.5, 0.35], (400, 3))


def draw_limb(canvas: Canvas, line: Array, radii: Array, look: Look, living: bool = True) -> None:
    """`line` is (N, 2) and `radii` (N,), both in pixels. Posts and wires are not `living`."""
    base = look.bark if living else look.post
    heading = np.gradient(line, axis=0)
    normals = heading[:, ::-1] * [-1, 1] * (radii / (np.hypot(*heading.T) + 1e-9))[:, None]
    if normals.sum() < 0:
        normals = -normals
    for first, last, brightness in _BANDS:
        band = np.vstack([line + first * normals, (line + last * normals)[::-1]])
        colour = paint(base, brightness)
        cv2.fillPoly(canvas.pixels, [subpixel(band)], colour, cv2.LINE_AA, SUBPIXEL_BITS)
    outline = np.vstack([line - normals, (line + normals)[::-1]])
    canvas.add_wood(line if living else None, outline)
    if not living:
        return
    along, across, length = _FLECKS[: int(0.5 * radii[0] ** 2)].T
    knots = np.linspace(0, 1, len(line))
    centre, normal = (
        np.column_stack([np.interp(along, knots, axis) for axis in values.T])
        for values in (line, normals)
    )
    ends = [centre + normal * offset[:, None] for offset in (across, across + length)]
    flecks = list(subpixel(np.stack(ends, 1)))
    for some, brightness in ((flecks[::2], 0.6), (flecks[1::2], 1.45)):
        cv2.polylines(canvas.pixels, some, False, paint(base, brightness), shift=SUBPIXEL_BITS)
