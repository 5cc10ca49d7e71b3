"""The pictures that `evaluate` draws: P-R curves, the worst photos, and Grad-CAM."""

import io
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from ..arrays import Array
from ..canopy.annotation import draw_tag
from ..detection import maps
from ..detection.boxes import CLASSES
from ..detection.detector import largest_scale, resized
from ..detection.model_file import Model
from ..detection.photos import ANNOTATED_ENDING, write_photo
from ..files import write_whole
from .metrics import Matching
from .scoring import Scoring

_WORST = 5
_COLOURS = {"right": (80, 230, 80), "false": (40, 40, 255), "missed": (255, 200, 0)}
_GRAD_CAM_PIXELS = 8_000_000  # the network's own memory sets this


def draw_curves(matching: Matching, path: Path) -> None:
    figure = Figure((5.5, 4.5), 130, layout="constrained")
    axes = figure.subplots()
    for name, curve in matching.curves.items():
        axes.plot(np.linspace(0, 1, len(curve)), curve, label=f"{name}: AP {curve.mean():.3f}")
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02), title="At IoU 0.5")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    png = io.BytesIO()
    figure.savefig(png, format="png")
    write_whole(path, png.getvalue())


def draw_worst(scoring: Scoring, folder: Path) -> None:
    for index, name in _worst_names(scoring).items():
        pixels = scoring.photos[index].read()
        size = (max(pixels.shape) / 1280) ** 0.6
        verdicts = scoring.matching.verdicts(index, scoring.threshold)
        for row, (verdict, boxes) in enumerate(verdicts.items(), 1):
            colour, pen = _COLOURS[verdict], max(1, round(1.5 * size))
            for box in boxes.round().astype(int).tolist():
                cv2.rectangle(pixels, box, colour, pen)
            draw_tag(
                pixels,
                f"{len(boxes)} {verdict}",
                np.array([12, 36 * row]) * size,
                0.8 * size,
                colour,
            )
        write_photo(folder / f"{name}{ANNOTATED_ENDING}", pixels)


def draw_grad_cams(scoring: Scoring, model: Model, folder: Path) -> None:
    """For the worst photos, a picture for each class. This needs torch."""
    from ..networks.catalogue import network_of
    from .grad_cam import grad_cam

    network = network_of(model.info.architecture, model.info.shape, model.weights)
    for index, name in _worst_names(scoring).items():
        pixels = scoring.photos[index].read()
        scale = min(scoring.scales[index], largest_scale(pixels, _GRAD_CAM_PIXELS))
        heats = grad_cam(network, resized(pixels, scale), model.info.threshold)
        for kind, heat in zip(CLASSES, heats, strict=True):
            overlay = _overlaid(pixels, heat, maps.STRIDE / scale)
            write_photo(folder / f"{name}.{kind}{ANNOTATED_ENDING}", overlay)


def _worst_names(scoring: Scoring) -> dict[int, str]:
    ranked = enumerate(scoring.worst(_WORST), 1)
    return {index: f"{rank}-{scoring.photos[index].path.stem}" for rank, index in ranked}


def _overlaid(pixels: Array, heat: Array, cell_px: float) -> Array:
    height, width = pixels.shape[:2]
    warp = np.array([[cell_px, 0, (cell_px - 1) / 2], [0, cell_px, (cell_px - 1) / 2]])
    levels = cv2.warpAffine((255 * heat).astype(np.uint8), warp, (width, height))
    return cv2.addWeighted(pixels, 0.45, cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO), 0.75, 0)
