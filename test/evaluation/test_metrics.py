import numpy as np

from pear_blossom_perception.datasets.labels import Labels
from pear_blossom_perception.detection.boxes import Detections
from pear_blossom_perception.evaluation.metrics import Matching


def boxes(*lefts):
    return np.reshape([[left, 0, left + 10, 10] for left in lefts], (-1, 4)).astype(float)


def blossoms(*lefts):
    return Detections(boxes(*lefts), np.linspace(0.9, 0.6, len(lefts)), np.zeros(len(lefts), int))


def test_errors_in_two_photos_do_not_cancel_and_unclear_places_are_not_judged():
    labels = [Labels(boxes(0, 20), np.zeros(2, int), boxes(100), None)] * 2
    figures = Matching(labels, [blossoms(0, 20, 100, 60), blossoms(0)]).figures(0.5)
    assert figures["count_error"] == 0.5
    assert figures["count_bias"] == 0
    assert figures["precision"] == figures["recall"] == 0.75
    assert figures["mAP50"] == figures["AP50_blossom"] == 0.752


def test_no_detections_score_zero():
    figures = Matching([Labels(boxes(0), np.zeros(1, int), boxes(), None)], [blossoms()]).figures(
        0.5
    )
    assert (figures["mAP50"], figures["count_error"]) == (0, 1)


def test_verdicts_and_the_stricter_map():
    labels = [Labels(boxes(0, 20), np.zeros(2, int), boxes(100), None)]
    matching = Matching(labels, [blossoms(1, 100, 60)], strict=True)
    lefts = {name: found[:, 0].tolist() for name, found in matching.verdicts(0, 0.5).items()}
    assert lefts == {"right": [1], "false": [60], "missed": [20]}
    # An IoU of 0.82 passes seven of the ten thresholds.
    assert matching.figures(0.5)["mAP50-95"] == round(0.7 * 51 / 101, 3)
