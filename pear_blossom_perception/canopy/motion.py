"""How the camera moved between two frames, beyond what odometry says: bumps and wheel slip."""

from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array
from ..compiled import compiled
from .nearby import Nearby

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


@compiled("f8[:, ::1](f8[:, :], f8[:])")
def _flow(rays: Array, nearness: Array) -> Array:
    """How each part of a small motion moves the rays: for each, a row ahead and a row up."""
    flow = np.empty((2 * len(rays), 6))
    for ray, near in enumerate(nearness):
        u, v = rays[ray, 0], rays[ray, 1]
        ahead = (1 + u * u, u * v, -v, near, 0.0, u * near)
        up = (u * v, 1 + v * v, u, 0.0, near, v * near)
        for part in range(6):
            flow[2 * ray, part], flow[2 * ray + 1, part] = ahead[part], up[part]
    return flow


def shifts(rays: Array, nearness: Array, motion: Array) -> Array:
    """What a small motion adds to the rays. `nearness` is one over range."""
    return (_flow(rays, nearness) @ motion).reshape(-1, 2)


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
    flow, flowers = _flow(expected, nearness), Nearby(found)
    for gate in _GATES:
        nearest = flowers.nearest(expected + (flow @ motion).reshape(-1, 2), gate * blossom)[1]
        near = nearest >= 0
        rows = flow.compress(near.repeat(2), 0)
        moves = (found.take(nearest, 0) - expected).compress(near, 0).ravel()
        doubt = np.diag((0.5 * gate * blossom / _USUAL) ** 2)
        motion = np.linalg.solve(rows.T @ rows + doubt, moves @ rows)
    return motion if near.sum() >= max(_FEWEST, 0.4 * min(len(expected), len(found))) else None


class Drift(NamedTuple):
    """`sense` is 1 if the picture moved as the vehicle's step implies, -1 if against, else 0."""

    pitch: float
    sense: int
    strength: float


def drift(before: Array, after: Array, step: float, blossom: float) -> Drift:
    """For flowers of unknown range. `step` is how far a ray at the trunks should have moved.

    The flowers of a cluster shift alike, so true pairs pile up on a few offsets.
    """
    if min(len(before), len(after)) < _FEWEST:
        return Drift(0.0, 0, 0.0)
    reach = np.array([2 * abs(step) + blossom, _LARGEST_JOLT * blossom])
    votes = _offset_votes(before, after, reach, _BIN * blossom)
    # What stands out from a broad blur is not just one cluster lying over another.
    sharp = (votes - cv2.blur(votes, (9, 9))).clip(0) ** 3
    middle = len(votes) // 2
    against, along = (sharp[:middle], sharp[middle + 1 :])[:: 1 if step > 0 else -1]
    sense = int(along.sum() > 2 * against.sum()) - int(against.sum() > 2 * along.sum())
    pitch = (sharp.sum(0).argmax() - votes.shape[1] // 2) * _BIN * blossom
    return Drift(float(pitch), sense, float(sharp.max()))


def _offset_votes(sources: Array, targets: Array, reach: Array, bin_: float) -> Array:
    """A smoothed histogram of the offsets from some of `sources` to all `targets`."""
    voters = sources[:: -(-len(sources) // _VOTERS)]
    across, up = np.ceil(reach / bin_).astype(int).tolist()
    return cv2.GaussianBlur(_votes(voters / bin_, targets / bin_, across, up), (3, 3), 0)


@compiled("f4[:, ::1](f8[:, :], f8[:, :], i8, i8)")
def _votes(voters: Array, targets: Array, across: int, up: int) -> Array:
    votes = np.zeros((2 * across + 1, 2 * up + 1), np.float32)
    for target in range(len(targets)):
        x, y = targets[target, 0], targets[target, 1]
        for voter in range(len(voters)):
            rise, run = y - voters[voter, 1], x - voters[voter, 0]
            if (abs(rise) < up + 0.5) & (abs(run) < across + 0.5):
                votes[round(run) + across, round(rise) + up] += 1
    return votes
