import cv2
import numpy as np
import pytest
import torch

from pear_blossom_perception.detection import maps
from pear_blossom_perception.evaluation.labels import Labels
from pear_blossom_perception.training.crops import batches, random_crop
from pear_blossom_perception.training.loss import loss
from pear_blossom_perception.training.pool import Pool


def dots_on_a_wire(scale):
    """Red discs, masked for pasting, and a green line of wood."""
    pixels, radius = np.zeros((900, 1200, 4), np.uint8), round(12 / scale)
    centres = np.array([(x, y) for x in range(100, 1200, 200) for y in (200, 650)])
    for centre in centres.tolist():
        cv2.circle(pixels, centre, radius, (0, 0, 255, 255), -1)
    pixels[430 - radius // 2 : 430 + radius // 2] = 0, 255, 0, 0
    boxes = np.hstack([centres - radius, centres + radius + 1]).astype(float)
    wood = [np.array([[0.0, 430], [1200, 430]])]
    return Pool([(pixels, Labels(boxes, np.zeros(12, int), np.empty((0, 4)), wood))], scale)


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


def test_a_resumed_run_gets_the_batches_that_the_first_would_have():
    pools = [dots_on_a_wire(0.7)]
    from_the_start = batches(pools, [1], 5, 0)
    third = [next(from_the_start) for _ in range(3)][-1]
    torch.testing.assert_close(next(batches(pools, [1], 5, 2)), third)


def test_maps_that_minimise_the_loss_decode_to_the_labels():
    batch = next(batches([dots_on_a_wire(0.7)], [1], 1, 0))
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
