import cv2
import numpy as np
import pytest

from pear_blossom_perception.datasets.reading import read_labels
from pear_blossom_perception.detection import maps
from pear_blossom_perception.detection.boxes import BLOSSOM, Detections
from pear_blossom_perception.detection.fusion import fuse
from pear_blossom_perception.detection.photo_detector import detector_for_photos
from pear_blossom_perception.detection.tiles import Tiled
from pear_blossom_perception.evaluation.metrics import Matching
from pear_blossom_perception.simulation.close_up import close_up, foliage
from pear_blossom_perception.simulation.distractors import DISTRACTORS
from pear_blossom_perception.simulation.look import Look


@pytest.fixture(scope="module")
def photos(model, detector):
    return detector_for_photos(model, detector.network, None, single_pass=False)


@pytest.mark.parametrize("shape", [(32, 64), (448, 448), (480, 1312), (864, 832)])
def test_tiles_give_what_the_whole_picture_gives(shape):
    def network(picture):
        near = cv2.blur(
            picture[..., 0].astype(np.float32) - maps.PADDING[0], (61, 61), borderType=0
        )
        return np.stack([near[:: maps.STRIDE, :: maps.STRIDE]] * maps.CHANNELS)

    picture = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    np.testing.assert_allclose(Tiled(network)(picture), network(picture), atol=1e-3)


def test_views_vote_on_each_flower():
    def view(*rows):
        left, score, kind = np.reshape(rows, (-1, 3)).T
        return Detections(left[:, None] * [1, 0, 1, 0] + [0, 0, 20, 20], score, kind.astype(int))

    fused = fuse(
        [view((0, 0.6, 0), (1, 0.1, 0)), view((2, 0.6, 0), (50, 0.8, 1)), view((1, 0.4, 1)), view()]
    )
    np.testing.assert_allclose(fused.scores, [0.4, 0.2])
    np.testing.assert_allclose(fused.boxes[:, 0], [1, 50])
    assert fused.classes.tolist() == [0, 1]


@pytest.mark.parametrize("blossom_px", [15, 40, 120, 500])
def test_real_flowers_are_found_at_any_size(photos, data, blossom_px):
    photo = read_labels(data / "pear/val.json")[1]
    zoom = blossom_px / 50
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    pixels = cv2.resize(photo.read(), None, None, zoom, zoom, method)
    found = photos.detect(pixels, 0.02).detections
    figures = Matching([photo.labels.scaled(zoom)], [found]).figures(photos.threshold)
    assert figures["mAP50"] > 0.6


def test_drawn_close_ups_are_counted(photos):
    rng = np.random.default_rng(0)
    pictures, labels = zip(*(close_up(1200, 4000, rng) for _ in range(4)), strict=True)
    found = [photos.detect(picture, 0.02).detections for picture in pictures]
    figures = Matching(labels, found).figures(photos.threshold)
    assert figures["mAP50"] > 0.7
    assert figures["count_error"] < 0.25


@pytest.mark.parametrize("distractor", DISTRACTORS)
def test_bright_things_are_not_blossoms(photos, distractor):
    rng, false = np.random.default_rng(0), 0
    for blossom_px in (20, 40, 90):
        pixels = cv2.cvtColor(foliage(640, Look(), rng), cv2.COLOR_BGR2BGRA)
        distractor(pixels, blossom_px, rng)
        false += photos.detect(cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR)).flowers.count(BLOSSOM)
    assert false <= 2


@pytest.mark.parametrize("shape", [(1, 1), (5, 3), (3, 4000), (480, 640)])
def test_a_white_photo_of_any_shape_has_no_flowers(photos, shape):
    assert len(photos.detect(np.full((*shape, 3), 255, np.uint8)).flowers) == 0


def test_a_lower_min_score_adds_boxes_but_counts_the_same(photos, pear_frame):
    plain, wide = photos.detect(pear_frame), photos.detect(pear_frame, 0.001)
    assert len(wide.detections) > len(plain.detections)
    np.testing.assert_array_equal(wide.flowers.boxes, plain.flowers.boxes)
