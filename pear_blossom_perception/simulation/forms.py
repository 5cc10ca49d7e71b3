"""The wood of a tree, and what holds it up. x runs along the row, y into it and z up."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from .settings import RowSettings

_FORK_M, _TOP_M = 0.55, 1.9  # of a Y-trellis
_WIRES_M = (0.85, 1.3, 1.75)
_TREES_PER_POST = 4


@dataclass(frozen=True)
class Limb:
    """A trunk or limb: (N, 3) points on its centre line, and the radius at each."""

    points: Array
    radii: Array


def spindle(row: RowSettings, index: int, rng: np.random.Generator) -> list[Limb]:
    """One upright trunk, and limbs all round it that get shorter towards the top."""
    heights = np.linspace(0, rng.uniform(1.8, 1.95), 14)
    sway = np.cumsum(rng.normal(0, 0.009, len(heights))) + (index + 0.5) * row.tree_spacing_m
    trunk = Limb(np.column_stack([sway, 0 * sway, heights]), np.linspace(0.032, 0.004, len(sway)))
    limbs = [trunk]
    for number, height in enumerate(np.linspace(0.66, 1.6, rng.integers(11, 15))):
        bearing = 2.4 * number + rng.normal(0, 0.35) + index
        limbs.append(_limb(row, trunk, height + rng.normal(0, 0.02), bearing, rng))
    return limbs


def y_trellis(row: RowSettings, index: int, rng: np.random.Generator) -> list[Limb]:
    """A short trunk, two arms that lean out to the two sides, and limbs tied along the row."""
    foot = np.array([(index + 0.5) * row.tree_spacing_m, 0, 0])
    steps = np.linspace(0, 1, 12)[:, None]
    limbs = [Limb(foot + steps * [0, 0, _FORK_M], np.linspace(0.036, 0.03, len(steps)))]
    fan = rng.choice([-1, 1]) * rng.uniform(0.15, 0.28) * row.tree_spacing_m
    for side in (-1, 1):
        reach = [side * fan, side * row.canopy_depth_m, _TOP_M - _FORK_M]
        arm = foot + [0, 0, _FORK_M] + steps ** [0.7, 1, 1] * reach
        arm[1:, 0] += np.cumsum(rng.normal(0, 0.006, len(arm) - 1))
        limbs.append(Limb(arm, np.linspace(0.022, 0.005, len(arm))))
        for number, share in enumerate(np.linspace(0.22, 0.88, rng.integers(5, 7))):
            length = (-1) ** number * rng.uniform(0.25, 0.42) * row.tree_spacing_m
            points = along(arm, share + rng.normal(0, 0.02)) + steps * [length, 0, 0]
            points[:, 2] += rng.uniform(0.02, 0.14) * steps[:, 0] ** 0.6
            points[1:, ::2] += rng.normal(0, 0.004, (len(steps) - 1, 2))
            limbs.append(Limb(points, np.linspace(0.008, 0.003, len(steps))))
    return limbs


def supports(row: RowSettings, index: int) -> list[Limb]:
    """The wires across one tree's spacing, and any post in it."""
    start, steps = index * row.tree_spacing_m, np.linspace(0, 1, 5)[:, None]
    leans = (-1, 1) if row.system == "y_trellis" else (0,)
    parts = []
    for lean in leans:
        post = np.array([start, 0, 0]) + steps * [0, 0, _TOP_M + 0.1]
        post[:, 1] = lean * row.canopy_depth_m * (post[:, 2] - _FORK_M).clip(0) / (_TOP_M - _FORK_M)
        if index % _TREES_PER_POST == row.seed % _TREES_PER_POST:
            parts.append(Limb(post, np.full(len(steps), 0.02 if lean else 0.035)))
        for height in _WIRES_M:
            end = along(post, height / post[-1, 2])
            parts.append(
                Limb(end + steps * [row.tree_spacing_m, 0, 0], np.full(len(steps), 0.0013))
            )
    return parts


def _limb(
    row: RowSettings, trunk: Limb, height: float, bearing: float, rng: np.random.Generator
) -> Limb:
    steps = np.linspace(0, 1, 9)
    length = np.interp(height, [0.66, 1.6], [1.0, 0.5]) * rng.uniform(0.8, 1)
    bearings = bearing + rng.normal(0, 0.3) * steps
    rise = rng.uniform(0.1, 0.42) * steps + rng.normal(0, 0.1) * steps**2
    reach = [0.58 * row.tree_spacing_m * np.cos(bearings), row.canopy_depth_m * np.sin(bearings)]
    points = length * np.column_stack([reach[0] * steps, reach[1] * steps, rise])
    points[1:, ::2] += rng.normal(0, 0.005, (len(steps) - 1, 2))
    points += along(trunk.points, height / trunk.points[-1, 2])
    return Limb(points, np.linspace(0.003 + 0.006 * length, 0.0025, len(steps)))


def along(points: Array, share: float) -> Array:
    index, rest = divmod(share * (len(points) - 1), 1)
    return (1 - rest) * points[int(index)] + rest * points[min(int(index) + 1, len(points) - 1)]
