"""How the camera moved between two frames, beyond what odometry says: bumps and wheel slip."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree

from ..arrays import Array

# Angles are in widths of a blossom at the trunks.
_LARGEST_JOLT = 3.0
_BIN = 0.2
_WORST_SLIP = 0.2
_GATES = (1.0, 0.7, 0.5, 0.35, 0.25)
_VOTERS = 100
_FEWEST = 6
# Yaw, pitch and roll in radians; then slip, heave and sway in metres: what is usual in a frame.
_USUAL = np.array([0.01, 0.02, 0.02, 0.03, 0.02, 0.003])
YAW, PITCH, SLIP, HEAVE = 0, 1, 3, 4


def flow(rays: Array, nearness: Array) -> Array:
    """(N, 2, 6): how each part of a small motion moves the rays. `nearness` is one over range."""
    u, v = rays.T
    zero = np.zeros_like(u)
    ahead = [1 + u * u, u * v, -v, nearness, zero, u * nearness]
    up = [u * v, 1 + v * v, u, zero, nearness, v * nearness]
    return np.array([ahead, up]).transpose(2, 0, 1)


def jolt(
    expected: Array, nearness: Array, found: Array, step_m: float, blossom: float
) -> Array | None:
    """The motion that lays the `expected` rays on the `found` ones, or None if none stands out."""
    if min(len(expected), len(found)) < _FEWEST:
        return None
    reach = _LARGEST_JOLT * blossom + np.array([_WORST_SLIP * abs(step_m) * nearness.mean(), 0])
    votes = _offset_votes(expected, found, reach, _BIN * blossom)
    peak = np.array(np.unravel_index(votes.argmax(), votes.shape))
    motion = np.zeros(len(_USUAL))
    motion[[SLIP, PITCH]] = (peak - np.array(votes.shape) // 2) * _BIN * blossom
    motion[SLIP] /= max(nearness.mean(), 0.1)
    effect, tree = flow(expected, nearness), KDTree(found)
    for gate in _GATES:
        misses, nearest = tree.query(
            expected + effect @ motion, distance_upper_bound=gate * blossom
        )
        near = np.isfinite(misses)
        rows = effect[near].reshape(-1, len(motion))
        shifts = (found[nearest[near]] - expected[near]).ravel()
        doubt = np.diag((0.5 * gate * blossom / _USUAL) ** 2)
        motion = np.linalg.solve(rows.T @ rows + doubt, rows.T @ shifts)
    return motion if near.sum() >= max(_FEWEST, 0.4 * min(len(expected), len(found))) else None


class Drift(NamedTuple):
    """`sense` is 1 if the picture moved as the vehicle's step implies, -1 if against, else 0."""

    pitch: float
    sense: int


def drift(before: Array, after: Array, step: float, blossom: float) -> Drift:
    """For flowers of unknown range. `step` is how far a ray at the trunks should have moved.

    The flowers of a cluster shift alike, so true pairs pile up on a few offsets.
    """
    if min(len(before), len(after)) < _FEWEST:
        return Drift(0.0, 0)
    reach = np.array([2 * abs(step) + blossom, _LARGEST_JOLT * blossom])
    votes = _offset_votes(before, after, reach, _BIN * blossom)
    # What stands out from a broad blur is not just one cluster lying over another.
    sharp = (votes - cv2.blur(votes, (9, 9))).clip(0) ** 3
    middle = len(votes) // 2
    against, along = (sharp[:middle], sharp[middle + 1 :])[:: 1 if step > 0 else -1]
    sense = int(along.sum() > 2 * against.sum()) - int(against.sum() > 2 * along.sum())
    pitch = (sharp.sum(0).argmax() - votes.shape[1] // 2) * _BIN * blossom
    return Drift(float(pitch), sense)


def _offset_votes(sources: Array, targets: Array, reach: Array, bin_: float) -> Array:
    """A smoothed histogram of the offsets from some of `sources` to all `targets`."""
    voters = sources[:: -(-len(sources) // _VOTERS)]
    half = np.ceil(reach / bin_).astype(int)
    across, up = (np.rint((targets[:, n] - voters[:, n, None]) / bin_).astype(int) for n in (0, 1))
    near = (abs(across) <= half[0]) & (abs(up) <= half[1])
    shape = 2 * half + 1
    cells = (across[near] + half[0]) * shape[1] + up[near] + half[1]
    votes = np.bincount(cells, minlength=shape.prod()).reshape(shape).astype(np.float32)
    return cv2.GaussianBlur(votes, (3, 3), 0)
