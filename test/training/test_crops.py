from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

from pear_blossom_perception.datasets.labels import Labels
from pear_blossom_perception.datasets.reading import read_labels
from pear_blossom_perception.detection import maps
from pear_blossom_perception.detection.photos import write_photo
from pear_blossom_perception.training.crops import random_batch, random_crop
from pear_blossom_perception.training.feed import BLOSSOM_PX, Feed, Pace
from pear_blossom_perception.training.loss import loss
from pear_blossom_perception.training.pool import Picture, Pool


def dots_on_a_wire(scale):
    """Red discs, masked for pasting, and a green line of wood."""
    pixels, radius = np.zeros((900, 1200, 4), np.uint8), round(12 / scale)
    centres = np.array([(x, y) for x in range(100, 1200, 200) for y in (200, 650)])
    for centre in centres.tolist():
        cv2.circle(pixels, centre, radius, (0, 0, 255, 255), -1)
    pixels[430 - radius // 2 : 430 + radius // 2] = 0, 255, 0, 0
    boxes = np.hstack([centres - radius, centres + radius + 1]).astype(float)
    wood = [np.array([[0.0, 430], [1200, 430]])]
    return Pool.of(
        [Picture(pixels, Labels(boxes, np.zeros(12, int), np.empty((0, 4)), wood))], scale
    )


@pytest.mark.parametrize("scale", [0.3, 0.7])
def test_labels_move_with_the_pixels(scale):
    pool, rng, checked = dots_on_a_wire(scale), np.random.default_rng(0), 0
    for _ in range(40):
        crop = random_crop(pool.draw(rng), scale, 192, rng)
        stats = cv2.connectedComponentsWithStats(np.uint8(crop.pixels[..., 2] > 127))[2][1:]
        discs = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
        for box in crop.boxes[((crop.boxes > 0) & (crop.boxes < 192)).all(1)]:
            assert np.abs(discs - box).max(1).min() < 1.5
            checked += 1
        green = cv2.resize(crop.pixels[..., 1], crop.wood.shape, interpolation=cv2.INTER_AREA)
        assert (green[crop.wood > 0.9] > 60).all()
    assert checked > 20


def test_after_pasting_splicing_and_recolouring_each_box_is_still_on_a_flower():
    pools, checked = [dots_on_a_wire(0.7)], 0
    for step in range(30):
        batch = random_batch(pools, [1], [0], step)
        for crop, _, left, top, right, bottom in batch.boxes.int().tolist():
            red = batch.pixels[crop, 2]
            assert red[(top + bottom) // 2, (left + right) // 2] > red.min() + 60
            checked += 1
    assert checked > 300


def test_an_off_scale_pool_has_no_flowers_to_find():
    batch = random_batch([dots_on_a_wire(0.7).off_scale_by(0.2)], [1], [0], 0)
    assert (len(batch.boxes), batch.judged.min()) == (0, 1)


def test_photos_of_the_rarer_class_are_drawn_more_often():
    def picture(kind):
        labels = Labels(np.ones((9, 4)), np.full(9, kind), np.empty((0, 4)), None)
        return Picture(np.empty(0), labels)

    pool, rng = Pool([picture(1), *[picture(0)] * 9], 1), np.random.default_rng(0)
    assert 0.18 < np.mean([pool.draw(rng).labels.classes[0] for _ in range(1000)]) < 0.3


def test_a_close_up_among_far_photos_is_brought_to_the_same_size(coco_file):
    (far,) = read_labels(coco_file)
    part = far.read()[400:700, 480:780]
    write_photo(path := coco_file.with_name("near.png"), cv2.resize(part, None, fx=5, fy=5))
    boxes = far.labels.boxes - [480, 400, 480, 400]
    inside = ((boxes > 0) & (boxes < 300)).all(1)
    labels = Labels(boxes[inside], far.labels.classes[inside], np.empty((0, 4)), None)
    near = replace(far, path=path, labels=labels.scaled(5))
    feed = Feed([far, far, near], 0, 0, [0])
    boxes = torch.vstack([feed[step].boxes for step in range(8)])
    assert (boxes[:, 4:] - boxes[:, 2:4]).max() < 3.5 * BLOSSOM_PX


def test_a_resumed_run_gets_the_batches_that_the_first_would_have(coco_file):
    feed = Feed(read_labels(coco_file), 0, 0, [5])
    from_the_start = Feed(read_labels(coco_file), 0, 0, [5], Pace(workers=2)).batches(0)
    third = [next(from_the_start) for _ in range(3)][-1]
    torch.testing.assert_close(next(feed.batches(2)), third)


def test_maps_that_minimise_the_loss_decode_to_the_labels():
    batch = random_batch([dots_on_a_wire(0.7)], [1], [1], 0)
    priors = torch.tensor([-5.0, -5, 0, 0, 1.5, 1.5, -3]).view(1, -1, 1, 1)
    output = priors.repeat(len(batch.pixels), 1, *batch.wood.shape[1:]).requires_grad_()
    optimiser = torch.optim.Adam([output], 0.1)
    for step in range(160):
        optimiser.param_groups[0]["lr"] = 0.2 * (1 - step / 160)
        optimiser.zero_grad()
        loss(output, batch).backward()
        optimiser.step()
    assert len(batch.boxes) > 5
    for crop, _, *box in batch.boxes.tolist():
        found = maps.candidates(output[int(crop)].detach().numpy(), 0.3)
        assert np.abs(found.boxes - box).max(1).min() < 2
    assert ((output[:, maps.WOOD] > 0) == (batch.wood > 0.5)).float().mean() > 0.99
