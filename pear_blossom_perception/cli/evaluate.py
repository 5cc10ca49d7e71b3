"""`pear-blossom evaluate`."""

import importlib.util
import json
import logging
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path
from statistics import median

from ..datasets.class_names import ClassNames
from ..datasets.reading import read_labels
from ..datasets.tags import tagged
from ..detection.model_file import Model
from ..evaluation.cost import cost
from ..evaluation.scoring import Scoring
from ..files import whole_folder
from .loading import load_detector


def run(options: Namespace) -> int:
    with whole_folder(options.out) if options.out else nullcontext() as folder:
        _evaluate(options, folder)
    return 0


def _evaluate(options: Namespace, folder: Path | None) -> None:
    photos = read_labels(options.labels, ClassNames(options.classes))
    if own := [photo for photo in photos if photo.part == "val"]:
        logging.warning("scoring the %d photos of its validation part", len(own))
        photos = own
    if options.tags:
        photos = tagged(photos, options.tags)
    detector, model, runtime = load_detector(options)
    scoring = Scoring(detector, photos)
    figures = {
        **scoring.figures(),
        "photos": len(photos),
        **cost(model, runtime),
        "ms_per_photo": round(1000 * median(scoring.seconds), 1),
        "runtime": runtime.name,
        "by_tag": scoring.by_tag(),
    }
    text = json.dumps(figures, indent=2)
    print(text)
    if folder:
        (folder / "figures.json").write_text(text)
        _draw(scoring, model, folder)


def _draw(scoring: Scoring, model: Model, folder: Path) -> None:
    from ..evaluation import pictures

    pictures.draw_curves(scoring.matching, folder / "precision_recall.png")
    pictures.draw_worst(scoring, folder / "worst")
    if model.weights and importlib.util.find_spec("torch"):
        pictures.draw_grad_cams(scoring, model, folder / "grad_cam")
    else:
        logging.warning("no Grad-CAM: that needs a .safetensors model, and the [train] extra")
