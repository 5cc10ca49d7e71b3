"""Average precision and count error, with pycocotools doing the matching."""

import contextlib
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from ..arrays import Array
from ..detection.boxes import CLASSES, Detections
from .labels import Labels


class Matching:
    """Detections matched to labels at IoU 0.5, photo by photo, with no cap on their number."""

    def __init__(self, labels: Sequence[Labels], detections: Sequence[Detections]) -> None:
        truth, found = [], []
        for photo, (known, seen) in enumerate(zip(labels, detections, strict=True)):
            for box, kind in zip(known.boxes, known.classes, strict=True):
                truth.append(_record(photo, box, kind, iscrowd=0))
            for kind in range(len(CLASSES)):
                truth.extend(_record(photo, box, kind, iscrowd=1) for box in known.unclear)
            for box, kind, score in zip(seen.boxes, seen.classes, seen.scores, strict=True):
                found.append(_record(photo, box, kind, score=score))
        with contextlib.redirect_stdout(io.StringIO()):
            run = COCOeval(_indexed(truth, len(labels)), _indexed(found, len(labels)), "bbox")
            run.params.iouThrs = np.array([0.5])
            run.params.maxDets = [len(found) + 1]
            run.params.areaRng, run.params.areaRngLbl = [[0, np.inf]], ["all"]
            run.evaluate()
            run.accumulate()
        precision = np.asarray(run.eval["precision"])[0, :, :, 0, 0].mean(0)
        # A class with no labels has no AP, and is left out of the mean.
        self._ap = {name: ap for name, ap in zip(CLASSES, precision, strict=True) if ap >= 0}
        self.mean_ap = float(np.mean(list(self._ap.values())))
        self._wanted = np.array([len(known.boxes) for known in labels])
        judged = [
            (result["image_id"], score, match > 0)
            for result in filter(None, run.evalImgs)
            for score, match, unclear in zip(
                result["dtScores"], result["dtMatches"][0], result["dtIgnore"][0], strict=True
            )
            if not unclear
        ]
        self._photos, self._scores, self._right = np.reshape(judged, (-1, 3)).T

    def _miscounts(self, threshold: float) -> Array:
        photos = self._photos[self._scores >= threshold].astype(int)
        return np.bincount(photos, minlength=len(self._wanted)) - self._wanted

    def count_error(self, threshold: float) -> float:
        """The sum of each photo's absolute error in flowers, over the labelled total."""
        return float(np.abs(self._miscounts(threshold)).sum() / self._wanted.sum())

    def figures(self, threshold: float) -> dict[str, float]:
        right = self._right[self._scores >= threshold]
        figures = {
            "mAP50": self.mean_ap,
            **{f"AP50_{name}": value for name, value in self._ap.items()},
            "precision": right.sum() / max(len(right), 1),
            "recall": right.sum() / self._wanted.sum(),
            "count_error": self.count_error(threshold),
            "count_bias": self._miscounts(threshold).sum() / self._wanted.sum(),
        }
        return {name: round(float(value), 3) for name, value in figures.items()}


def _record(photo: int, box: Array, kind: int, **more: float) -> dict[str, Any]:
    width, height = box[2:] - box[:2]
    bbox = [box[0], box[1], width, height]
    return {"image_id": photo, "category_id": kind, "bbox": bbox, "area": width * height, **more}


def _indexed(records: list[dict[str, Any]], photos: int) -> COCO:
    coco: Any = COCO()
    coco.dataset = {
        "images": [{"id": photo} for photo in range(photos)],
        "categories": [{"id": kind} for kind in range(len(CLASSES))],
        "annotations": [{"id": number, **record} for number, record in enumerate(records, 1)],
    }
    coco.createIndex()
    return coco
