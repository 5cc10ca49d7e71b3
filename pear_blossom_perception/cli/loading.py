"""The detector that `--model`, `--runtime` and `--blossom-px` ask for."""

from argparse import Namespace
from dataclasses import replace

from ..detection.detector import Detector
from ..detection.model_file import load_model
from ..detection.runtimes import open_runtime


def load_detector(options: Namespace) -> Detector:
    model = load_model(options.model)
    detector = Detector.of(model, open_runtime(model, options.runtime))
    if options.blossom_px:
        return replace(detector, scale=model.info.blossom_px / options.blossom_px)
    return detector
