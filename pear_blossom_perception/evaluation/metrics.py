"""Average precision and count error, with pycocotools doing the matching."""

import contextlib
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from ..arrays import Array
from ..datasets.labels import Labels
from ..detection.boxes import CLASSES, Detections


class Matching:
    """Detections matched to labels at IoU 0.5, photo by photo, with no cap on their number.

    `strict` also matches up to IoU 0.95, for mAP50-95. `curves` has each class's precision at 101
    recalls; a class with no labels has none, and is left out of the means. `owners` has the branch
    of each detection, as in `Branches`.
    """

    def __init__(
        self,
        labels: Sequence[Labels],
        detections: Sequence[Detections],
        strict: bool = False,
        owners: Sequence[Array] = (),
    ) -> None:
        truth, found = [], []
        for photo, (known, seen) in enumerate(zip(labels, detections, strict=True)):
            branches = [-1] * len(known.boxes) if known.branches is None else known.branches
            for box, kind, branch in zip(known.boxes, known.classes, branches, strict=True):
                truth.append(_record(photo, box, kind, iscrowd=0, branch=branch))
            for kind in range(len(CLASSES)):
                truth.extend(_record(photo, box, kind, iscrowd=1) for box in known.unclear)
            for box, kind, score in zip(seen.boxes, seen.classes, seen.scores, strict=True):
                found.append(_record(photo, box, kind, score=score))
        with contextlib.redirect_stdout(io.StringIO()):
            run = COCOeval(_indexed(truth, len(labels)), _indexed(found, len(labels)), "bbox")
            run.params.iouThrs = run.params.iouThrs[: None if strict else 1]
            run.params.maxDets = [len(found) + 1]
            run.params.areaRng, run.params.areaRngLbl = [[0, np.inf]], ["all"]
            run.evaluate()
            run.accumulate()
        precision = np.asarray(run.eval["precision"])[..., 0, 0]
        labelled = np.flatnonzero(precision[0, 0] >= 0)
        self.curves = {CLASSES[kind]: precision[0, :, kind] for kind in labelled}
        self.mean_ap = _share(precision[0][:, labelled].sum(), precision[0][:, labelled].size)
        self._strict = precision[..., labelled] if strict else None
        self._wanted = np.array([len(known.boxes) for known in labels])
        judged = [
            (result["image_id"], score, match > 0, *found[number - 1]["bbox"], match, number - 1)
            for result in filter(None, run.evalImgs)
            for number, score, match, unclear in zip(
                result["dtIds"],
                result["dtScores"],
                result["dtMatches"][0],
                result["dtIgnore"][0],
                strict=True,
            )
            if not unclear
        ]
        table = np.reshape(judged, (-1, 9))
        self._photos, self._scores, self._right = table[:, 0].astype(int), *table.T[1:3]
        self._boxes, self._matches = table[:, 3:7], table[:, 7].astype(int)
        self._true_branches = np.array([-1, *(label.get("branch", -1) for label in truth)])[
            self._matches
        ]
        self._owners = np.concatenate(owners)[table[:, 8].astype(int)] if owners else None
        self._labels = np.reshape(
            [
                (number, label["image_id"], *label["bbox"])
                for number, label in enumerate(truth, 1)
                if not label["iscrowd"]
            ],
            (-1, 6),
        )

    def _miscounts(self, threshold: float) -> Array:
        photos = self._photos[self._scores >= threshold]
        return np.bincount(photos, minlength=len(self._wanted)) - self._wanted

    def count_error(self, threshold: float) -> float:
        """The sum of each photo's absolute error in flowers, over the labelled total."""
        return _share(np.abs(self._miscounts(threshold)).sum(), self._wanted.sum())

    def verdicts(self, photo: int, threshold: float) -> dict[str, Array]:
        """One photo's right, false and missed flowers, as x, y, width and height."""
        counted = (self._photos == photo) & (self._scores >= threshold)
        labels = self._labels[self._labels[:, 1] == photo]
        return {
            "right": self._boxes[counted & (self._right > 0)],
            "false": self._boxes[counted & (self._right == 0)],
            "missed": labels[~np.isin(labels[:, 0], self._matches[counted]), 2:],
        }

    def _branch_f1(self, owners: Array, threshold: float) -> float:
        """Over the found flowers of labelled branches: F1 of the pairs put on one branch."""
        known = (self._true_branches >= 0) & (self._scores >= threshold)
        alone = -1 - np.arange(len(owners))
        guesses = np.where(owners < 0, alone, owners)
        table = np.column_stack([self._photos, self._true_branches, guesses])[known]
        sizes = (
            np.unique(table[:, columns], axis=0, return_counts=True)[1]
            for columns in ([0, 1, 2], [0, 1], [0, 2])
        )
        both, true, guessed = ((size * (size - 1)).sum() for size in sizes)
        return _share(2 * both, true + guessed)

    def figures(self, threshold: float) -> dict[str, float | None]:
        """A figure that would divide by zero is None."""
        right, wanted = self._right[self._scores >= threshold], self._wanted.sum()
        figures = {"mAP50": self.mean_ap}
        if self._strict is not None:
            figures["mAP50-95"] = _share(self._strict.sum(), self._strict.size)
        figures |= {
            **{f"AP50_{name}": curve.mean() for name, curve in self.curves.items()},
            "precision": right.sum() / max(len(right), 1),
            "recall": _share(right.sum(), wanted),
            "F1": _share(2 * right.sum(), len(right) + wanted),
            "count_error": self.count_error(threshold),
            "count_bias": _share(self._miscounts(threshold).sum(), wanted),
        }
        if self._owners is not None and (self._true_branches >= 0).any():
            figures["branch_F1"] = self._branch_f1(self._owners, threshold)
        return {
            name: None if np.isnan(value) else round(float(value), 3)
            for name, value in figures.items()
        }


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan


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
