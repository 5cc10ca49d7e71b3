import numpy as np
import pytest

from pear_blossom_perception.detection.soft_nms import soft_nms


def textbook(boxes, scores, sigma, min_score):
    """The paper's figure 8, with equation 3 as the decay; or plain NMS."""
    scores, waiting, kept = scores.astype(float), np.arange(len(scores)), []
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
    while len(waiting) and scores[best := waiting[scores[waiting].argmax()]] >= min_score:
        kept.append(best)
        waiting = waiting[waiting != best]
        low = np.maximum(boxes[best, :2], boxes[waiting, :2])
        high = np.minimum(boxes[best, 2:], boxes[waiting, 2:])
        shared = (high - low).clip(0).prod(1)
        iou = shared / (areas[best] + areas[waiting] - shared)
        scores[waiting] *= np.exp(-(iou**2) / sigma) if sigma else iou <= 0.45
    return kept, scores[kept]


@pytest.mark.parametrize("seed", range(60))
def test_it_equals_the_textbook_loop(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(1, 400)
    flowers = rng.uniform(-50, rng.uniform(0, 600), (count // 5 + 1, 2))
    centres = rng.choice(flowers, count) + rng.normal(0, 3, (count, 2))
    halves = rng.lognormal(2.2, rng.uniform(0.1, 1.2), (count, 2))
    boxes, scores = np.hstack([centres - halves, centres + halves]), rng.random(count)
    if seed % 3 == 0:
        scores = scores.round(1)  # INT8 networks give many equal scores
    sigma, min_score = rng.choice([0.1, 0.5, 2, None]), rng.choice([0.001, 0.05, 0.4])

    kept, final = soft_nms(boxes, scores, sigma, min_score)
    expected, expected_scores = textbook(boxes, scores, sigma, min_score)
    assert kept.tolist() == expected
    np.testing.assert_allclose(final, expected_scores, rtol=1e-9)


def test_an_overlapped_flower_is_lowered_and_not_removed():
    boxes = np.array([[0, 0, 30, 10], [10, 0, 40, 10]])
    kept, scores = soft_nms(boxes, np.array([0.9, 0.8]), 0.5, 0.1)
    assert kept.tolist() == [0, 1]
    assert scores == pytest.approx([0.9, 0.8 * np.exp(-(0.5**2) / 0.5)])


def test_there_is_no_cap_on_boxes():
    corners = 20.0 * np.indices((200, 200)).reshape(2, -1).T
    kept, _ = soft_nms(np.hstack([corners, corners + 15]), np.full(40_000, 0.9), 0.5, 0.1)
    assert len(kept) == 40_000


def test_no_boxes_give_none():
    kept, scores = soft_nms(np.empty((0, 4)), np.empty(0), 0.5, 0.1)
    assert len(kept) == len(scores) == 0
