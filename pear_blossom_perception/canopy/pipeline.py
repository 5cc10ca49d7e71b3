"""Everything that happens to one camera frame."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from threading import Lock

import numpy as np

from ..arrays import Array
from ..detection.detector import Detector, Sighting
from ..detection.model_file import load_model
from ..detection.runtime_names import ON_THE_GPU
from ..detection.runtimes import open_runtime
from .branch_ids import Identified
from .branches import Branches, find_branches
from .lens import BLOSSOM_M, Lens
from .load import RowLoad
from .odometer import Fix
from .quality import picture_fault
from .roll import turned_back, upright
from .row_map import RowMap
from .settings import DetectorSettings
from .view import View

_MAX_SCALE = 2.0
_FROZEN_OVER_M = 0.02


@dataclass(frozen=True)
class Survey:
    """Without odometry there is no `load`, no `flower_ids`, and a branch's id is for this frame.

    `warnings` say what is wrong with the camera.
    """

    view: View
    sighting: Sighting
    branches: Branches
    identified: Identified
    flower_ids: Array | None
    load: RowLoad | None
    warnings: list[str]


@dataclass(frozen=True)
class Look:
    """What one frame shows by itself."""

    frame: Array
    view: View
    sighting: Sighting
    branches: Branches
    warnings: list[str]


class Pipeline:
    """Threads may `look` at once. On the CPU, the network serves `cores` of them side by side."""

    def __init__(self, settings: DetectorSettings, cores: int = 1) -> None:
        self.settings, self.cores = settings, cores
        model = load_model(settings.model)
        self.runtime = open_runtime(model, settings.runtime, cores)
        self._turns = Lock() if self.runtime.name in ON_THE_GPU else nullcontext()
        self._detector = Detector.of(model, self.runtime)
        self._blossom_px = model.info.blossom_px
        self._map = RowMap()
        self._last_sample: Array = np.empty(0)
        self._changed_at_m = 0.0

    def update(self, frame: Array, fix: Fix | None = None, lens: Lens | None = None) -> Survey:
        """`fix` is where the vehicle was at the frame's stamp, and `lens` is from camera_info."""
        return self.place(self.look(frame, lens), fix)

    def detector_for(self, lens: Lens | None) -> Detector:
        """With a lens, frames are resized so that blossoms at the row have the model's own size.

        Without one they get the scale of the model's training photos.
        """
        if lens is None:
            return self._detector
        scale = self._blossom_px * self.settings.camera_distance_m / (BLOSSOM_M * lens.fx)
        return replace(self._detector, scale=min(scale, _MAX_SCALE))

    def look(self, frame: Array, lens: Lens | None) -> Look:
        """Changes nothing, so frames may come in any order."""
        height, width = frame.shape[:2]
        warnings = []
        if lens and (lens.width, lens.height) != (width, height):
            warnings.append(
                f"camera_info is for {lens.width}x{lens.height} and frames are {width}x{height}, "
                "so the row counts as unseen"
            )
            lens = None
        roll = self.settings.camera_roll_deg
        with self._turns:
            sighting = self.detector_for(lens).detect(upright(frame, roll))
        found = turned_back(sighting, find_branches(sighting), frame, roll)
        lens = lens or Lens.from_field_of_view(width, height, self.settings.field_of_view_deg)
        view = View(lens, self.settings)
        if fault := picture_fault(frame, view.blossom * lens.fx):
            warnings.append(f"{fault}, so the row counts as unseen")
        return Look(frame, view, *found, warnings)

    def place(self, look: Look, fix: Fix | None) -> Survey:
        """Adds the next frame to the row's map."""
        view, sighting, branches, warnings = look.view, look.sighting, look.branches, look.warnings
        if fix is None:
            return Survey(
                view, sighting, branches, Identified.in_one_frame(branches), None, None, warnings
            )
        if self._frozen(look.frame, fix):
            warnings.append(
                "the picture does not change as the vehicle moves, so the row is unseen"
            )
        mapped = self._map.update(fix, view, sighting, branches, usable=not warnings)
        if stray := self._map.stray_motion:
            warnings.append(
                f"the picture moves {stray} for camera_side {self.settings.camera_side} and "
                f"camera_roll_deg {self.settings.camera_roll_deg}, so the row counts as unseen"
            )
        return Survey(
            view, sighting, branches, mapped.branches, mapped.flower_ids, mapped.load, warnings
        )

    def _frozen(self, frame: Array, fix: Fix) -> bool:
        sample = frame[::16, ::16]
        if not np.array_equal(sample, self._last_sample):
            self._last_sample, self._changed_at_m = sample.copy(), fix.distance_m
        return abs(fix.distance_m - self._changed_at_m) > _FROZEN_OVER_M
