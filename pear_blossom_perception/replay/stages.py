"""Times each stage of a frame's way through the robot, one after another."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ..arrays import Array, on_host
from ..bags import messages
from ..bags.images import compressed_to_bgr
from ..bags.packing import pack_detections
from ..bags.types import serialised
from ..canopy.branches import find_branches
from ..canopy.lens import Lens
from ..canopy.odometer import Fix
from ..canopy.pipeline import Look, Pipeline, Survey
from ..canopy.quality import picture_fault
from ..canopy.view import View
from ..detection.detector import resized
from ..thinning.controller import Controller
from ..thinning.settings import ControllerSettings

T = TypeVar("T")
DECODING, NETWORK = "decoding JPEG", "network"


class Stages:
    """`ms` has each stage's time for each frame, and `flowers` each frame's count."""

    def __init__(self, pipeline: Pipeline, settings: ControllerSettings, lens: Lens) -> None:
        self.ms: dict[str, list[float]] = defaultdict(list)
        self.flowers: list[int] = []
        self._pipeline, self._controller = pipeline, Controller(settings)
        self._view, self._detector = View(lens, pipeline.settings), pipeline.detector_for(lens)

    def run(self, footage: Iterable[tuple[Fix, Array]]) -> None:
        # Made beforehand, so that making them does not push the stages out of the caches.
        header = messages.header_at(0, "camera")
        for fix, jpeg in [(fix, messages.jpeg_message(header, frame)) for fix, frame in footage]:
            look = self._look(self._timed(DECODING, compressed_to_bgr, jpeg))
            survey = self._timed("row map", self._pipeline.place, look, fix)
            self._timed("control", self._control, survey, fix)
            self._timed("messages", _pack, header, survey)
            self.flowers.append(len(survey.sighting.flowers))

    def _timed(self, stage: str, work: Callable[..., T], *arguments: object) -> T:
        started = time.perf_counter()
        result = work(*arguments)
        self.ms[stage].append(1000 * (time.perf_counter() - started))
        return result

    def _look(self, frame: Array) -> Look:
        detector, view = self._detector, self._view
        picture = self._timed("resizing", resized, frame, detector.scale)
        output = self._timed(NETWORK, self._network, picture)
        sighting = self._timed("boxes and Soft-NMS", detector.decode, output, frame.shape[:2], None)
        self._timed("picture check", picture_fault, frame, view.blossom * view.lens.fx)
        return Look(frame, view, sighting, self._timed("branches", find_branches, sighting), [])

    def _network(self, picture: Array) -> object:
        output = self._detector.network(picture)
        on_host(output[0, 0])  # waits for a GPU to finish
        return output

    def _control(self, survey: Survey, fix: Fix) -> None:
        assert survey.load
        now = fix.pose.stamp
        self._controller.on_pose(fix.pose, now)
        self._controller.on_load(survey.load, now, now)
        self._controller.command(now)


def _pack(header: Any, survey: Survey) -> None:
    assert survey.load
    pack_detections(header, survey.sighting.flowers, survey.flower_ids)
    serialised(messages.branch_counts_message(header, survey))
    serialised(messages.row_load_message(header, survey.load))
