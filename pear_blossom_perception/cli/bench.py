"""`pear-blossom bench`."""

from argparse import Namespace
from collections.abc import Callable

import numpy as np
from tqdm import tqdm

from ..arrays import Array
from ..canopy.lens import BLOSSOM_M, Lens
from ..canopy.pipeline import Pipeline
from ..canopy.settings import DetectorSettings
from ..detection.photos import read_photo
from ..replay.stages import DECODING, Stages
from ..simulation.camera import Rig, RowCamera
from ..simulation.drive import drive
from ..simulation.pan import Pan
from ..simulation.settings import RowSettings
from .configuration import configured

_RATE_HZ, _SPEED_M_S = 30, 1.5
_WARM_UP_FRAMES = 5


def run(options: Namespace) -> int:
    detector, controller = configured(options)
    detector = detector.model_copy(
        update={"camera_side": "left", "camera_roll_deg": 0}
    )  # as filmed
    lens, film = _camera(options, detector)
    pipeline = Pipeline(detector)
    stages = Stages(pipeline, controller, lens)
    way = 1 + np.arange(_WARM_UP_FRAMES + options.frames) * _SPEED_M_S / _RATE_HZ
    moments = tqdm(drive(way, _RATE_HZ), "making frames", len(way), leave=False, disable=None)
    stages.run((moment.fix, film(moment.position_m)) for moment in moments)

    ms = {stage: np.array(times[_WARM_UP_FRAMES:]) for stage, times in stages.ms.items()}
    ms["all, from JPEG"] = np.sum(list(ms.values()), 0)
    ms["all, from raw"] = ms["all, from JPEG"] - ms[DECODING]
    print(
        f"{detector.model} on {pipeline.runtime.name}: {options.frames} "
        f"{'panned' if options.photo else 'simulated'} frames of {lens.width}x{lens.height}, "
        f"at scale {pipeline.detector_for(lens).scale:.2f}, "
        f"with {np.median(stages.flowers):.0f} flowers"
    )
    print(f"{'ms a frame':20}{'median':>8}{'p99':>8}")
    for stage, times in ms.items():
        print(f"{stage:20}{np.median(times):8.2f}{np.percentile(times, 99):8.2f}")
    raw, jpeg = (1000 / ms[f"all, from {kind}"].mean() for kind in ("raw", "JPEG"))
    print(f"One camera: up to {raw:.0f} raw or {jpeg:.0f} JPEG frames a second, without transport.")
    return 0


def _camera(
    options: Namespace, settings: DetectorSettings
) -> tuple[Lens, Callable[[float], Array]]:
    if options.photo:
        pan = Pan(read_photo(options.photo), options.blossom_px / BLOSSOM_M, *options.size)
        return pan.lens(settings.camera_distance_m), pan.frame
    width, height = options.size
    lens = Lens.from_field_of_view(width, height, settings.field_of_view_deg)
    rig = Rig(lens, settings.camera_distance_m, settings.camera_height_m)
    return lens, RowCamera(RowSettings(), rig).frame
