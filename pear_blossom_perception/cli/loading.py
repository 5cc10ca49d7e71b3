"""The detector that the options of `detect` and `evaluate` ask for."""

from argparse import Namespace

from ..detection.detector import Detector
from ..detection.model_file import Model, load_model
from ..detection.photo_detector import PhotoDetector, detector_for_photos
from ..detection.runtimes import Runtime, open_runtime


def load_detector(options: Namespace) -> tuple[Detector | PhotoDetector, Model, Runtime]:
    model = load_model(options.model)
    runtime = open_runtime(model, options.runtime)
    detector = detector_for_photos(model, runtime, options.blossom_px, options.single_pass)
    return detector, model, runtime
