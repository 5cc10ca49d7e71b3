"""Drives whose right answer is known, for the row map's tests and benchmark."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Array
from ..canopy.branches import find_branches
from ..canopy.lens import Lens
from ..canopy.load import FinishedMap
from ..canopy.pipeline import Pipeline
from ..canopy.row_map import RowMap
from ..canopy.settings import DetectorSettings
from ..canopy.view import View
from .camera import Rig, RowCamera
from .drive import Moment
from .pan import Pan
from .perfect import perfect_sighting
from .row import flower_id, grow_tree

# Upright, and wide enough to hold every flower of a simulated tree.
WHOLE_TREE = Rig(Lens.from_field_of_view(1080, 1600, 84.0))


@dataclass
class Trial:
    """`kept` says, each time that a flower was found again, whether it had its last id."""

    found: FinishedMap = field(default_factory=FinishedMap)
    kept: list[bool] = field(default_factory=list)
    _ids: dict[int, int] = field(default_factory=dict)

    def note_ids(self, truths: Array, ids: Array) -> None:
        for truth, given in zip(truths.tolist(), ids.tolist(), strict=True):
            if truth in self._ids:
                self.kept.append(self._ids[truth] == given)
            self._ids[truth] = given


def with_a_perfect_detector(
    flowers: Array,
    classes: Array,
    moments: Iterable[Moment],
    rig: Rig = WHOLE_TREE,
    settings: DetectorSettings = DetectorSettings(),
    looks_right: bool = False,
) -> Trial:
    trial, row_map, view = Trial(), RowMap(), View(rig.lens, settings)
    for moment in moments:
        sighting, truths = perfect_sighting(flowers, classes, rig, moment, looks_right)
        mapped = row_map.update(moment.fix, view, sighting, find_branches(sighting))
        trial.found.add(mapped.load)
        trial.note_ids(truths, mapped.flower_ids)
    return trial


def filmed(pipeline: Pipeline, camera: RowCamera, moments: Iterable[Moment]) -> FinishedMap:
    lens = camera.rig.lens
    frames = ((m, m.turned(camera.frame(m.position_m, m.fix.speed_m_s), lens)) for m in moments)
    return _mapped(pipeline, lens, frames)


def visible_shares(camera: RowCamera, trees: int, places_m: Sequence[float]) -> Array:
    """For each flower of the first trees: of the frames that hold it, the share that show it."""
    flowers = [grow_tree(camera.row, index).flowers for index in range(trees)]
    ids = [flower_id(index, n) for index, tree in enumerate(flowers) for n in range(len(tree))]
    lens, shows, holds = camera.rig.lens, Counter[int](), np.zeros(len(ids))
    for place in places_m:
        labels = camera.labelled_frame(place)[1]
        assert labels.ids is not None
        shows.update(labels.ids.tolist())
        centres = camera.project(np.vstack(flowers), place)
        holds += ((centres > 0) & (centres < [lens.width, lens.height])).all(1)
    return np.minimum([shows[flower] for flower in ids] / np.maximum(holds, 1), 1)


def panned(
    pipeline: Pipeline, photo: Array, px_per_m: float, moments: Iterable[Moment]
) -> FinishedMap:
    """The photo fills the frame's height."""
    pan = Pan(photo, px_per_m, 1280, len(photo))
    frames = ((moment, pan.frame(moment.position_m)) for moment in moments)
    return _mapped(pipeline, pan.lens(pipeline.settings.camera_distance_m), frames)


def _mapped(pipeline: Pipeline, lens: Lens, frames: Iterable[tuple[Moment, Array]]) -> FinishedMap:
    found = FinishedMap()
    for moment, frame in frames:
        load = pipeline.update(frame, moment.fix, lens).load
        assert load is not None
        found.add(load)
    return found
