"""Decodes a recording's frames and finds their flowers on all cores, ahead of the row's map."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from ..bags.recording import Button, Event, Frame, Position, RobotsCommand
from ..canopy.lens import Lens
from ..canopy.odometer import Pose
from ..canopy.pipeline import Look, Pipeline

_MOST_CORES = 4  # more only wait for Python's lock
_MOST_EVENTS = 10_000


class Looked(NamedTuple):
    """`look` raises an InputError if the frame cannot be read."""

    number: int
    frame: Frame
    look: "Future[Look]"


Ready = tuple[float, Looked | Pose | Position | Button | RobotsCommand]


def cores_to_use() -> int:
    return min(os.cpu_count() or 1, _MOST_CORES)


def looking_ahead(events: Iterable[Event], pipeline: Pipeline, every: int) -> Iterator[Ready]:
    """The events in order. Each `every`th frame is looked at, through the lens of its time."""

    def look(frame: Frame, lens: Lens | None) -> Look:
        return pipeline.look(frame.pixels(), lens)

    waiting: deque[Ready] = deque()
    lens, number, frames = None, -1, 0
    # One thread more than cores keeps them busy while another waits for Python's lock.
    with ThreadPoolExecutor(pipeline.cores + 1) as pool:
        for logged, value in events:
            if isinstance(value, Lens):
                lens = value
            elif not isinstance(value, Frame):
                waiting.append((logged, value))
            elif (number := number + 1) % every == 0:
                waiting.append((logged, Looked(number, value, pool.submit(look, value, lens))))
                frames += 1
            while frames > 2 * pipeline.cores + 1 or len(waiting) > _MOST_EVENTS:
                frames -= isinstance(waiting[0][1], Looked)
                yield waiting.popleft()
        yield from waiting
