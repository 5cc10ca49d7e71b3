"""A drive over rough ground: where the camera truly is, and what odometry says."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Array
from ..canopy.lens import Lens
from ..canopy.odometer import Fix, Pose

# At a roughness of 1: the largest pitch, yaw and roll of the camera, and heave in metres.
_BUMPS = np.array([*np.radians([1.0, 0.5, 1.0]), 0.015])
_BUMPS_PER_S = (0.7, 4.0)
_WAVES = 3


@dataclass(frozen=True)
class Moment:
    """One frame's time. `turn` takes directions from a level camera's axes to the true one's."""

    fix: Fix
    position_m: float
    turn: Array
    heave_m: float

    def turned(self, frame: Array, lens: Lens) -> Array:
        """The picture that the jolted camera takes, from a level one's."""
        matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
        warp = matrix @ self.turn @ np.linalg.inv(matrix)
        return cv2.warpPerspective(frame, warp, frame.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def drive(
    positions_m: Array,
    rate_hz: float,
    slip: float = 0.0,
    roughness: float = 0.0,
    dropped: float = 0.0,
    seed: int = 0,
) -> Iterator[Moment]:
    """The wheels over-read by `slip` on average, unevenly. A share of the frames is `dropped`."""
    rng = np.random.default_rng(seed)
    stamps, steps = (
        np.arange(len(positions_m)) / rate_hz,
        np.diff(positions_m, prepend=positions_m[0]),
    )
    read = steps * (1 + slip * (1 + np.sin(2.3 * positions_m)))
    odometer = positions_m[0] + read.cumsum()
    rates = rng.uniform(*_BUMPS_PER_S, (len(_BUMPS), _WAVES))
    phases = rng.random(rates.shape)
    for stamp, position, distance, step in zip(stamps, positions_m, odometer, read, strict=True):
        bumps = roughness * _BUMPS * np.sin(2 * np.pi * (rates * stamp + phases)).mean(1)
        if rng.random() >= dropped:
            fix = Fix(Pose(stamp, distance, 0.0, 0.0), 1, distance, step * rate_hz)
            yield Moment(fix, position, cv2.Rodrigues(bumps[:3])[0], bumps[3])
