"""What a bag or a video says of a drive, as the pipeline's values in the order they came."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cv2

from ..arrays import Array
from ..canopy.lens import Lens
from ..canopy.odometer import Pose
from ..errors import InputError, naming
from .bag import Bag, is_bag
from .images import compressed_to_bgr, image_to_bgr
from .parsing import is_rectified, lens_of, pose_of, seconds
from .topics import choose_topics


class Frame(NamedTuple):
    """`pixels` raises an InputError if the frame cannot be read."""

    stamp: float
    frame_id: str
    pixels: Callable[[], Array]


class Position(NamedTuple):
    latitude: float
    longitude: float


class Button(NamedTuple):
    pressed: bool


class RobotsCommand(NamedTuple):
    rpm: float
    recommended_rpm: float


Value = Frame | Pose | Lens | Position | Button | RobotsCommand
Event = tuple[float, Value]


@dataclass(frozen=True)
class Recording:
    """`events` come with the time that each was logged. `topics` says which serves as what."""

    events: Callable[[], Iterator[Event]]
    frames: int
    topics: dict[str, str]
    cut_short: Callable[[], list[str]]


def open_recording(path: Path, named: Mapping[str, str | None]) -> Recording:
    """`named` has any topics that the user chose, by role."""
    with naming(path):
        path.stat()
        if not is_bag(path):
            return _video(path)
        bag = Bag(path)
        topics = choose_topics(bag.topics, named)
    frames = bag.topics[topics["camera"]][1]
    return Recording(partial(_events, bag, topics), frames, topics, lambda: bag.cut_short)


def _events(bag: Bag, topics: dict[str, str]) -> Iterator[Event]:
    rectified = is_rectified(topics["camera"])
    values: dict[str, Callable[[Any], Value | None]] = {
        "camera": _frame,
        "camera_info": lambda message: lens_of(message, rectified),
        "odom": pose_of,
        "gps": lambda fix: (
            Position(fix.latitude, fix.longitude) if fix.status.status >= 0 else None
        ),
        "emergency_stop": lambda message: Button(message.data),
        "commands": lambda message: RobotsCommand(message.rpm, message.recommended_rpm),
    }
    roles = {topic: role for role, topic in topics.items()}
    for record in bag.records(roles):
        try:
            value = values[roles[record.topic]](bag.message_of(record))
        except InputError as error:
            lost = Frame(record.logged_s, "", partial(_refuse, error))
            value = lost if roles[record.topic] == "camera" else None
        if value is not None:
            yield record.logged_s, value


def _frame(message: Any) -> Frame:
    decode = image_to_bgr if hasattr(message, "encoding") else compressed_to_bgr
    return Frame(seconds(message.header), message.header.frame_id, partial(decode, message))


def _refuse(error: InputError) -> Array:
    raise error


def _video(path: Path) -> Recording:
    def opened() -> cv2.VideoCapture:
        return cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)

    if not (video := opened()).grab():
        raise InputError("not a bag (.mcap, .db3, .bag) or a video that can be read")

    def events() -> Iterator[Event]:
        video = opened()
        while (read := video.read())[0]:
            stamp = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
            yield stamp, Frame(stamp, "camera", read[1].view)

    return Recording(events, max(int(video.get(cv2.CAP_PROP_FRAME_COUNT)), 0), {}, list)
