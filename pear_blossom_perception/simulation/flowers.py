"""Draws a pear blossom or bud, `place` metres from its spur."""

import numpy as np

from ..arrays import Array
from .look import paint
from .pen import Pen

STALK = (70, 165, 135)
_SUN = np.array([-0.35, -0.6, -0.72])  # towards it: right, down, away
_RIM = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_RIM), np.sin(_RIM)])
_PETAL = np.column_stack([0.54 + 0.46 * _CIRCLE[:, 0], _CIRCLE[:, 1] * (1 + 0.26 * _CIRCLE[:, 0])])
_SEPALS = np.resize([1.0, 0.45, 0.45], (len(_RIM), 1))
# White, greenish, cream and blushing buds, and how common each is.
_BUD_TINTS, _BUD_SHARES = (
    ((1, 1, 1), (0.8, 0.98, 0.93), (0.86, 0.97, 1), (0.92, 0.87, 1)),
    (0.55, 0.15, 0.15, 0.15),
)


def draw_blossom(pen: Pen, place: Array, owner: int) -> None:
    """Five cupped petals round a green eye and dark anthers, seen from any side."""
    rng, look = pen.rng, pen.look
    facing = place / np.linalg.norm(place) + rng.normal([0, 0, -0.35], 0.38)
    facing /= np.linalg.norm(facing)
    axes = np.vstack([np.linalg.svd(facing[None])[2][1:], facing])
    radius = rng.uniform(0.013, 0.018)
    half_open = rng.random() < 0.15
    cup = rng.uniform(0.9, 1.5) if half_open else look.cupping * rng.uniform(0.4, 1.6)
    radius /= np.hypot(1, 0.7 * cup)
    place = place - 0.35 * cup * radius * facing  # its base, so that its middle is where it was
    cups = cup + rng.normal(0, 0.18, (5, 1))
    turns = rng.uniform(0, 2) + np.arange(5) * 0.4 * np.pi + rng.normal(0, 0.08, 5)
    outward = np.column_stack([np.cos(turns), np.sin(turns)]) @ axes[:2]
    sideways = np.column_stack([-np.sin(turns), np.cos(turns)]) @ axes[:2]
    crinkle = rng.normal(1, rng.uniform(0.01, 0.05), (2, 5, len(_RIM)))
    out = _PETAL[:, 0] * rng.normal(1, 0.08, (5, 1)) * crinkle[0]
    breadth = (0.5 if half_open else look.petal_breadth) * rng.normal(1, 0.07, (5, 1))
    side = _PETAL[:, 1] * breadth * crinkle[1] ** 2
    lift = cups * out**2 + (cups + 0.3) * side**2 + rng.normal(0, 0.25, (5, 1)) * side
    petals = out[..., None] * outward[:, None] + side[..., None] * sideways[:, None]
    petals = place + radius * (petals + lift[..., None] * facing)
    normals = facing - cups * outward
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    # Petals let light through, so a back that faces away from the sun is not much darker.
    light = 1.03 - look.contrast * (0.5 * (1 - abs(normals @ _SUN)) + rng.uniform(0, 0.12, 5))
    light -= look.contrast * rng.uniform(0, 0.35)

    # A petal that shows its back stands between the camera and the flower's heart.
    order = np.argsort(-petals[..., 2].mean(1))
    backs = normals[order, 2] > 0
    for index in order[~backs]:
        pen.surface(petals[index], look.petal, light[index], owner)
    disc = radius * _CIRCLE @ axes[:2]
    if facing[2] < 0.35:
        _heart(pen, place, disc, radius * facing, owner)
    for index in order[backs]:
        pen.surface(petals[index], look.petal, light[index], owner)
    if facing[2] > -0.1:
        pen.fill(place + 0.34 * disc * _SEPALS - 0.1 * radius * facing, paint(look.calyx, 0.85))
        pen.stroke(np.array([[place, 0.6 * place]]), paint(STALK, 0.85), 0.0013)


def _heart(pen: Pen, place: Array, disc: Array, axis: Array, owner: int) -> None:
    rng, look = pen.rng, pen.look
    eye = tuple(look.eye * rng.normal(1, 0.08, 3))
    pen.glow(place, rng.uniform(0.005, 0.01), tuple((0.35 + np.divide(eye, 340)).clip(0, 1)))
    middle = place + rng.uniform(0.1, 0.19) * disc * rng.uniform(0.75, 1.2, (len(disc), 1))
    pen.fill(middle, paint(eye, rng.uniform(0.5, 1.05)))
    pen.claim(middle, owner)
    # From afar an anther is under a pixel, so fewer of them give the right tone.
    count = int(rng.integers(10, 23) * min(1, pen.px_per_m / 2600))
    spokes = disc[rng.integers(len(disc), size=count)]
    spread = look.stamen_reach * rng.uniform(0.35, 1.1, (count, 1))
    tips = place + spokes * spread + axis * look.stamen_reach * rng.uniform(0.4, 1.3, (count, 1))
    tips += rng.normal(0, 0.0005, tips.shape)
    if pen.px_per_m > 2000:
        filaments = np.stack([place + 0.1 * spokes, tips], 1)
        pen.stroke(filaments, paint(look.petal, rng.uniform(0.75, 1.05)), 0.0003)
    anther = paint(look.anther, rng.uniform(0.6, 1.2))
    pen.stroke(np.stack([tips, tips + 0.0003], 1), anther, rng.uniform(3, 10) / 1e4)


def draw_bud(pen: Pen, place: Array, owner: int, ripeness: float) -> None:
    """A pale ball in a green calyx: tight at a `ripeness` of 0, and a balloon at 1."""
    rng, look = pen.rng, pen.look
    radius = (0.0031 + 0.0036 * ripeness) * rng.uniform(0.85, 1.15)
    along = place[:2] / np.linalg.norm(place)
    ball = radius * (_CIRCLE + rng.uniform(-0.1, 0.45) * (_CIRCLE @ along)[:, None] * along)
    ball *= rng.normal(1, 0.025, (len(ball), 1))
    colour = tuple(np.multiply(look.petal, _BUD_TINTS[rng.choice(4, p=_BUD_SHARES)]))
    light = 1.02 - look.contrast * rng.uniform(0, 0.45)
    calyx = place[:2] - 0.9 * radius * along
    green = paint(look.calyx, rng.uniform(0.7, 1.15))
    pen.fill(calyx + 0.0026 * _CIRCLE, green)
    pen.surface(place[:2] + ball, colour, light, owner)
    if ripeness > 0.5:
        fold = rng.normal(0, 0.15 * radius, 2)
        pen.surface(place[:2] + fold + ball * rng.uniform(0.55, 0.8, 2), colour, light, owner)
    pen.fill(calyx + rng.uniform(0.002, 0.0042) * np.linalg.norm(along) * _CIRCLE * _SEPALS, green)
