import numpy as np
import torch

from pear_blossom_perception.detection import maps
from pear_blossom_perception.networks.anchor_head import ANCHORS, AnchorHead


def textbook(raw, stride):
    """YOLO's decoding, an anchor at a time: score, class, centre and size."""
    for anchor, side in enumerate(ANCHORS[stride]):
        for row, column in np.ndindex(*raw.shape[2:]):
            objectness, *classes, x, y, width, height = raw[:, anchor, row, column].sigmoid()
            centre = (2 * np.array([x, y]) - 0.5 + [column, row]) * stride
            size = side * (2 * np.array([width, height])) ** 2
            yield objectness * max(classes), np.argmax(classes), *centre, *size


@torch.no_grad()
def test_the_maps_hold_every_anchors_box_and_no_other():
    torch.manual_seed(0)
    head = AnchorHead((5, 6, 7))
    levels = [torch.randn(1, 5 + n, 8 >> n, 12 >> n) for n in range(3)]
    expected = []
    for conv, level, stride in zip(head.predict, levels, ANCHORS, strict=True):
        conv.weight.normal_(0, 0.15)
        conv.bias.zero_()
        expected += textbook(conv(level)[0].unflatten(0, (-1, 3)), stride)
    found = maps.candidates(head(levels)[0].numpy(), 1e-6)
    rows = np.column_stack([found.scores, found.classes, found.centres, found.sizes])
    expected = np.array(expected, float)
    expected[:, 4:] = expected[:, 4:].clip(max=maps.STRIDE * np.exp(maps.MAX_LOG_SIZE))
    assert len(rows) == len(expected) == 3 * (96 + 24 + 6)
    assert np.abs(rows[:, None] - expected).max(2).min(0).max() < 0.01
