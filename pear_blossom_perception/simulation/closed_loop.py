"""The controller and a simulated spindle, on a recorded drive."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..canopy.load import RowLoad
from ..canopy.odometer import Pose
from ..thinning.controller import Controller, State
from ..thinning.settings import ControllerSettings

_PERIOD_S = 0.02
_LATENCY_S = 0.1  # from a frame's stamp to its row_load


def commands_along(
    loads: Iterable[tuple[float, RowLoad]],
    start_m: float,
    speed_m_s: float,
    settings: ControllerSettings,
) -> tuple[Array, Array]:
    """The spindle's places and commands. The camera was at `start_m` at stamp zero.

    It rides ahead of the spindle, so what it sees does not depend on the commands.
    """
    controller, waiting, rpm = Controller(settings), deque(loads), []
    times = np.arange(0, waiting[-1][0], _PERIOD_S)
    places = start_m + speed_m_s * times
    for now, place in zip(times.tolist(), places.tolist(), strict=True):
        controller.on_pose(Pose(now, place, 0, 0), now)
        while waiting[0][0] + _LATENCY_S <= now:
            stamp, load = waiting.popleft()
            controller.on_load(load, stamp, now, now - stamp)
        command = controller.command(now)
        assert command.state != State.FAULT, command.reason
        if command.state == State.DISARMED:
            controller.arm(now)
        rpm.append(command.rpm)
    return places - settings.camera_lead_m, np.array(rpm)


class Outcome(NamedTuple):
    """RMS errors in flowers left, against the target or the load where that is lower."""

    per_tree: float
    per_half_metre: float
    lost_on_light_trees: float


def outcome(flowers_m: Array, survival: Array, trees: int, target: float) -> Outcome:
    """For trees a metre apart."""
    sums = []
    for length in (1.0, 0.5):
        edges = np.arange(0, trees + length / 2, length)
        own, left = (np.histogram(flowers_m, edges, weights=w)[0] for w in (None, survival))
        sums.append((own, left, np.sqrt(np.mean((left - np.minimum(own, target * length)) ** 2))))
    (own, left, per_tree), (*_, per_half_metre) = sums
    light = own <= target
    return Outcome(per_tree, per_half_metre, 1 - left[light].sum() / own[light].sum())
