from dataclasses import replace

import cv2
import numpy as np
import pytest

from pear_blossom_perception.canopy.lens import BLOSSOM_M
from pear_blossom_perception.datasets.reading import read_labels
from pear_blossom_perception.detection import maps
from pear_blossom_perception.detection.boxes import BUD
from pear_blossom_perception.detection.detector import Detector, resized
from pear_blossom_perception.detection.runtimes import open_runtime
from pear_blossom_perception.errors import InputError
from pear_blossom_perception.evaluation.metrics import Matching
from pear_blossom_perception.evaluation.scoring import Scoring


@pytest.fixture(scope="module")
def validation(data):
    return read_labels(data / "apple/val.json")


@pytest.fixture(scope="module")
def int8_figures(detector, validation):
    return Scoring(detector, validation).figures()


def test_one_pass_is_accurate_on_apple(int8_figures):
    assert int8_figures["mAP50"] >= 0.65
    assert int8_figures["count_error"] <= 0.12


@pytest.mark.parametrize("runtime", ["torch-cpu", "torch-cuda"])
def test_int8_is_as_accurate_as_torch(model, validation, int8_figures, runtime):
    if runtime == "torch-cuda" and not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("no GPU")
    reference = Detector.of(model, open_runtime(model, runtime))
    figures = Scoring(reference, validation).figures()
    assert int8_figures["mAP50"] == pytest.approx(figures["mAP50"], abs=0.02)


def test_it_finds_simulated_pear_that_it_was_not_trained_on(detector, row_camera):
    frames, labels = zip(*(row_camera.labelled_frame(x) for x in (1.5, 4.5, 7.5)), strict=True)
    rig = row_camera.rig
    detector = replace(
        detector, scale=21.7 * rig.distance_m / (BLOSSOM_M * rig.lens.fx)
    )  # the node's
    found = [detector.detect(frame, 0.05).detections for frame in frames]
    assert Matching(labels, found).figures(detector.threshold)["AP50_blossom"] > 0.7


def test_boxes_come_back_in_the_frames_own_pixels():
    def one_bud(picture):
        output = np.full((maps.CHANNELS, *np.array(picture.shape[:2]) // 4), -9.0, np.float32)
        output[:, 10, 20] = -9, 3, 0.5, 0, np.log(2), np.log(3), 0
        return output

    sighting = Detector(one_bud, 0.5, 0.5, 0.3).detect(np.zeros((301, 403, 3), np.uint8))
    assert sighting.flowers.classes.tolist() == [BUD]
    np.testing.assert_allclose(sighting.flowers.boxes, [[160, 72, 176, 96]], atol=1e-4)


def test_thousands_of_flowers_are_all_counted(detector, pear_frame):
    one = len(detector.detect(pear_frame).flowers)
    many = len(detector.detect(np.tile(pear_frame, (5, 5, 1))).flowers)
    assert many > 2000
    assert many == pytest.approx(25 * one, rel=0.1)


def test_a_lower_min_score_adds_boxes_but_counts_the_same(detector, pear_frame):
    plain, wide = detector.detect(pear_frame), detector.detect(pear_frame, 0.01)
    assert len(wide.detections) > len(plain.detections)
    np.testing.assert_array_equal(wide.flowers.boxes, plain.flowers.boxes)


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("shape", [(480, 640), (5, 3)])
def test_a_blank_frame_has_no_flowers(detector, level, shape):
    assert len(detector.detect(np.full((*shape, 3), level, np.uint8)).flowers) == 0


def test_a_picture_past_the_limit_is_refused(detector):
    huge = np.broadcast_to(np.uint8(0), (30_000, 30_000, 3))
    with pytest.raises(InputError, match=r"30000x30000 .* megapixels"):
        detector.detect(huge)


@pytest.mark.parametrize("seed", range(12))
def test_a_resized_frame_is_opencvs_with_padding(orchard_photo, seed):
    rng = np.random.default_rng(seed)
    frame = orchard_photo[600 : 600 + rng.integers(100, 500), 900 : 900 + rng.integers(100, 500)]
    scale = rng.choice([0.25, 0.5, 1.5, rng.uniform(0.1, 2)])
    method = cv2.INTER_LINEAR if scale >= 0.5 else cv2.INTER_AREA
    expected, picture = cv2.resize(frame, None, None, scale, scale, method), resized(frame, scale)
    below, beside = (-side % maps.ALIGNMENT for side in expected.shape[:2])
    padded = np.pad(expected, ((0, below), (0, beside), (0, 0)), constant_values=maps.PADDING[0])
    np.testing.assert_array_equal(picture, padded)
