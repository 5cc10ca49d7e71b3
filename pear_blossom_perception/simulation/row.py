"""The truth: trees, limbs and flowers in metres. x runs along the row, y into it and z up."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from ..arrays import Array
from ..detection.boxes import BLOSSOM, BUD
from ..settings import Settings

_LEAFY_SPURS = 100
_MEAN_CLUSTER = 7.5


class RowSettings(Settings):
    seed: int = Field(0, ge=0, description="Chooses the row.")
    tree_spacing_m: float = Field(1.0, ge=0.3, le=6, description="From trunk to trunk.")
    canopy_depth_m: float = Field(0.4, ge=0, le=1, description="Reach to each side of the trunks.")
    row_spacing_m: float = Field(3.5, ge=1.5, le=10, description="To the row behind.")
    flowers_per_tree: float = Field(280.0, ge=0, le=3000, description="The mean load.")
    load_cv: float = Field(0.4, ge=0, le=2, description="The loads' coefficient of variation.")
    bud_share: float = Field(0.25, ge=0, le=1, description="The share of flowers not yet open.")
    gap_share: float = Field(0.06, ge=0, le=1, description="The share of trees that are missing.")


@dataclass(frozen=True)
class Limb:
    """A trunk or limb: (N, 3) points on its centre line, and the radius at each."""

    points: Array
    radii: Array


@dataclass(frozen=True)
class Spur:
    """A rosette of leaves on a limb, and its cluster. `flowers` are (N, 3) offsets from `place`."""

    limb: int
    place: Array
    flowers: Array
    classes: Array


@dataclass(frozen=True)
class Tree:
    """A missing tree has no limbs and no spurs."""

    limbs: list[Limb]
    spurs: list[Spur]

    @property
    def flowers(self) -> Array:
        """(N, 3) places of all blossoms and buds."""
        return np.vstack([np.empty((0, 3)), *(spur.place + spur.flowers for spur in self.spurs)])


def grow_tree(row: RowSettings, index: int) -> Tree:
    """The spindle tree in the middle of the row's `index`th spacing. The row begins at x = 0."""
    rng = np.random.default_rng([row.seed, abs(index)])
    if index < 0 or rng.random() < row.gap_share:
        return Tree([], [])
    heights = np.linspace(0, rng.uniform(1.8, 1.95), 14)
    sway = np.cumsum(rng.normal(0, 0.009, len(heights))) + (index + 0.5) * row.tree_spacing_m
    trunk = Limb(np.column_stack([sway, 0 * sway, heights]), np.linspace(0.032, 0.004, len(sway)))
    limbs = [trunk]
    for number, height in enumerate(np.linspace(0.66, 1.6, rng.integers(11, 15))):
        bearing = 2.4 * number + rng.normal(0, 0.35) + index
        limbs.append(_limb(row, trunk, height + rng.normal(0, 0.02), bearing, rng))

    spread = np.sqrt(np.log1p(row.load_cv**2))
    load = row.flowers_per_tree * rng.lognormal(-(spread**2) / 2, spread)
    sizes = [*rng.integers(6, 10, round(load / _MEAN_CLUSTER)), *[0] * _LEAFY_SPURS]
    lengths = np.array([np.linalg.norm(limb.points[-1] - limb.points[0]) for limb in limbs])
    lengths[0] *= 0.55
    spurs = []
    for size, number in zip(
        sizes, rng.choice(len(limbs), len(sizes), p=lengths / lengths.sum()), strict=True
    ):
        place = _along(limbs[number].points, rng.uniform(0.2 if number else 0.4, 1))
        spurs.append(Spur(int(number), place, *cluster(size, row.bud_share, rng)))
    return Tree(limbs, spurs)


def cluster(size: int, bud_share: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """A corymb: offsets and classes of flowers on a dome, of which the outer ones open first."""
    axis = rng.normal([0, -0.7, 0.6], 0.55)
    axis /= np.linalg.norm(axis)
    across = np.linalg.svd(axis[None])[2][1:]
    order = np.arange(size)
    tilt = 1.45 * np.sqrt((order + 0.2) / max(size, 1)) + rng.normal(0, 0.1, size)
    turn = 2.4 * order + rng.normal(0, 0.2, size)
    outward = np.column_stack([np.cos(turn), np.sin(turn)]) @ across
    directions = np.cos(tilt)[:, None] * axis + np.sin(tilt)[:, None] * outward
    share = rng.beta(2 * bud_share + 1e-6, 2 * (1 - bud_share) + 1e-6)
    classes = np.where(order < rng.binomial(size, share), BUD, BLOSSOM)
    return directions * rng.uniform(0.028, 0.043, (size, 1)), classes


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
    points += _along(trunk.points, height / trunk.points[-1, 2])
    return Limb(points, np.linspace(0.003 + 0.006 * length, 0.0025, len(steps)))


def _along(points: Array, share: float) -> Array:
    index, rest = divmod(share * (len(points) - 1), 1)
    return (1 - rest) * points[int(index)] + rest * points[min(int(index) + 1, len(points) - 1)]
