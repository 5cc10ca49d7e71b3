"""The truth: trees, limbs and flowers in metres. x runs along the row, y into it and z up."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..detection.boxes import BLOSSOM, BUD
from .forms import Limb, along, spindle, y_trellis
from .settings import RowSettings

_LEAFY_SPURS = 100
_MEAN_CLUSTER = 7.5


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


def flowers_of(row: RowSettings, trees: int) -> tuple[Array, Array]:
    """The places and classes of all flowers on the row's first trees."""
    grown = [grow_tree(row, index) for index in range(trees)]
    classes = [spur.classes for tree in grown for spur in tree.spurs]
    return np.vstack([tree.flowers for tree in grown]), np.hstack([np.empty(0, int), *classes])


def flowers_per_tree(row: RowSettings, trees: int) -> Array:
    """In each tree's spacing, whichever tree they grow on."""
    edges = np.arange(trees + 1) * row.tree_spacing_m
    return np.histogram(flowers_of(row, trees + 1)[0][:, 0], edges)[0]


def flower_id(tree: int, flower: int) -> int:
    """Of a row in `Tree.flowers`."""
    return 1_000_000 * tree + flower


def grow_tree(row: RowSettings, index: int) -> Tree:
    """The tree in the middle of the row's `index`th spacing. The row begins at x = 0."""
    rng = np.random.default_rng([row.seed, abs(index)])
    if index < 0 or 0 < row.trees <= index or rng.random() < row.gap_share:
        return Tree([], [])
    limbs = {"spindle": spindle, "y_trellis": y_trellis}[row.system](row, index, rng)

    spread = np.sqrt(np.log1p(row.load_cv**2))
    load = row.flowers_per_tree * rng.lognormal(-(spread**2) / 2, spread)
    sizes = [*rng.integers(6, 10, round(load / _MEAN_CLUSTER)), *[0] * _LEAFY_SPURS]
    lengths = np.array([np.linalg.norm(limb.points[-1] - limb.points[0]) for limb in limbs])
    lengths[0] *= 0.55 if row.system == "spindle" else 0  # a trunk bears few spurs, or none
    spurs = []
    for size, number in zip(
        sizes, rng.choice(len(limbs), len(sizes), p=lengths / lengths.sum()), strict=True
    ):
        place = along(limbs[number].points, rng.uniform(0.2 if number else 0.4, 1))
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
