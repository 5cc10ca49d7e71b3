"""What `replay` writes frame by frame, so that it need not keep frames."""

import csv
from contextlib import ExitStack
from pathlib import Path

import cv2

from ..arrays import Array
from ..bags import messages
from ..bags.packing import pack_detections
from ..bags.recording import Frame
from ..bags.writing import BagWriter
from ..canopy.annotation import annotate
from ..canopy.pipeline import Survey
from ..detection.photos import write_photo
from ..errors import InputError
from ..thinning.controller import Command


class Writers(ExitStack):
    """`video_hz` and `save_every` are 0 where no video, or no frames, are wanted."""

    def __init__(self, folder: Path, bag: bool, video_hz: float, save_every: int) -> None:
        super().__init__()
        self._folder, self._video_hz, self._save_every = folder, video_hz, save_every
        self._table = csv.writer(self.enter_context((folder / "frames.csv").open("w", newline="")))
        self._table.writerow(["frame", "stamp_s", "blossoms", "buds", "branches", "warning"])
        self._bag = self.enter_context(BagWriter(folder / "replay")) if bag else None
        self._video: tuple[cv2.VideoWriter, tuple[int, int]] | None = None

    def add_frame(
        self, number: int, frame: Frame, pixels: Array, survey: Survey, now: float
    ) -> None:
        counts, lines = survey.branches.counts.sum(0), len(survey.branches.lines)
        self._table.writerow(
            [number, f"{frame.stamp:.3f}", *counts, lines, "; ".join(survey.warnings)]
        )
        if self._save_every and number % self._save_every == 0:
            write_photo(self._folder / f"frames/frame-{number:06}.png", pixels)
        if not (self._bag or self._video_hz):
            return
        picture = annotate(pixels, survey.sighting, survey.branches, survey.identified.ids)
        if self._video_hz:
            self._film(picture)
        if bag := self._bag:
            header = messages.header_at(frame.stamp, frame.frame_id)
            packed = pack_detections(header, survey.sighting.flowers, survey.flower_ids)
            bag.add_bytes("/replay/detections", now, "vision_msgs/msg/Detection2DArray", packed)
            bag.add("/replay/branch_counts", now, messages.branch_counts_message(header, survey))
            bag.add("/replay/branch_details", now, messages.branch_details_message(header, survey))
            bag.add(
                "/replay/annotated_image/compressed", now, messages.jpeg_message(header, picture)
            )
            if survey.load:
                in_odom = messages.header_at(frame.stamp, "odom")
                bag.add("/replay/row_load", now, messages.row_load_message(in_odom, survey.load))

    def add_command(self, command: Command, now: float) -> None:
        if self._bag:
            message = messages.command_message(messages.header_at(now, ""), command)
            self._bag.add("/replay/spindle_command", now, message)

    def _film(self, picture: Array) -> None:
        if self._video is None:
            size = picture.shape[1] // 2 * 2, picture.shape[0] // 2 * 2
            path, codec = (
                str(self._folder.absolute() / "annotated.mp4"),
                cv2.VideoWriter.fourcc(*"mp4v"),
            )
            self._video = cv2.VideoWriter(path, codec, self._video_hz, size), size
            self.callback(self._video[0].release)
            if not self._video[0].isOpened():
                raise InputError("this OpenCV cannot write MP4 video")
        video, size = self._video
        video.write(cv2.resize(picture, size))
