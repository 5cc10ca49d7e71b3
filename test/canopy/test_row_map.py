"""With a perfect detector."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from pear_blossom_perception.canopy.branches import find_branches
from pear_blossom_perception.canopy.row_map import RowMap
from pear_blossom_perception.canopy.settings import DetectorSettings
from pear_blossom_perception.canopy.view import View
from pear_blossom_perception.simulation.drive import drive
from pear_blossom_perception.simulation.perfect import perfect_sighting
from pear_blossom_perception.simulation.row import flowers_of
from pear_blossom_perception.simulation.settings import RowSettings
from pear_blossom_perception.simulation.trials import WHOLE_TREE, with_a_perfect_detector

ROUGH = {"slip": 0.1, "roughness": 1.0, "dropped": 0.1}
FLOWERS, CLASSES = flowers_of(RowSettings(seed=7), 4)
WAY = np.r_[-1.5:5.5:0.1]


def total(moments, flowers=FLOWERS, **options):
    return with_a_perfect_detector(flowers, CLASSES, moments, **options).found.flowers()


@pytest.mark.parametrize("ground", [{}, ROUGH], ids=["smooth", "rough"])
@pytest.mark.parametrize(("speed", "rate"), [(0.4, 30), (1, 5), (1.3, 15), (2.2, 10)])
def test_each_flower_counts_once_and_keeps_its_id(speed, rate, ground):
    moments = drive(np.r_[-1.5 : 5.5 : speed / rate], rate, **ground)
    trial = with_a_perfect_detector(FLOWERS, CLASSES, moments)
    counts = sum(stretch.counts.sum(0) for stretch in trial.found.seen)
    assert counts == pytest.approx(np.bincount(CLASSES), rel=0.03)
    assert np.mean(trial.kept) > (0.9 if ground else 0.98)


@pytest.mark.parametrize(
    "way",
    [
        np.r_[-1.5:2:0.1, [2] * 60, 2:5.5:0.1],
        np.r_[-1.5:3:0.1, 3:1.5:-0.07, 1.5:5.5:0.13],
        np.r_[-1.5:8:0.1, 8:-1.5:-0.11, -1.5:5.5:0.12],
        WAY[::-1],
    ],
    ids=["stopping", "backing-up", "driving-it-again", "backwards"],
)
def test_stops_and_reversing_count_nothing_twice(way):
    assert total(drive(way, 10, **ROUGH)) == pytest.approx(len(FLOWERS), rel=0.03)


@pytest.mark.parametrize("seed", range(4))
def test_flowers_of_the_row_behind_do_not_count(seed):
    spacing = np.random.default_rng(seed).uniform(2, 4)
    moments = drive(WAY[::2], 10, seed=seed, **ROUGH)
    assert total(moments, FLOWERS + [0, spacing, 0]) < 0.02 * len(FLOWERS)


def test_flowers_beyond_the_spindles_reach_do_not_count():
    settings = DetectorSettings(reach_past_trunks_m=0.1)
    within = (FLOWERS[:, 1] < 0.1).sum()
    assert total(drive(WAY, 10), settings=settings) == pytest.approx(within, rel=0.03)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("distortion", [(), (-0.22, 0.04, 0.001, -0.002, 0.0)])
def test_a_flower_is_mapped_at_its_place_and_height(side, distortion):
    rig = replace(WHOLE_TREE, lens=replace(WHOLE_TREE.lens, distortion=distortion))
    flower, settings = np.array([[2.04, -0.3, 1.78]]), DetectorSettings(camera_side=side)
    trial = with_a_perfect_detector(
        flower, CLASSES[:1], drive(WAY, 10), rig, settings, side == "right"
    )
    (stretch,) = (stretch for stretch in trial.found.seen if stretch.counts.any())
    bottom = 1.25 + 1.2 * View(rig.lens, settings).limits[0, 1]
    assert stretch.point == pytest.approx((2.05, 0))
    assert stretch.counts.sum() == pytest.approx(1)
    assert stretch.counts.sum(1).argmax() == 1.78 // 0.25 - bottom // 0.25


@pytest.mark.parametrize(("speed", "rate"), [(0.4, 30), (2.2, 10)])
def test_a_camera_on_the_other_side_than_configured_is_not_trusted(speed, rate):
    moments = drive(np.r_[0 : 3 : speed / rate], rate, **ROUGH)
    found = with_a_perfect_detector(FLOWERS, CLASSES, moments, looks_right=True).found
    assert len(found.stretches) > 25
    assert not found.seen


def test_what_passed_between_two_frames_is_not_called_empty():
    found = with_a_perfect_detector(FLOWERS, CLASSES, drive(np.r_[0:1:0.1, 3.4:5:0.1], 10)).found
    assert not [stretch for stretch in found.seen if 1.7 < stretch.point[0] < 2.7]


def test_heights_outside_the_picture_are_not_reported_and_a_new_row_starts_empty():
    rig = replace(WHOLE_TREE, lens=replace(WHOLE_TREE.lens, height=400, cy=200))
    row_map, view = RowMap(), View(rig.lens, DetectorSettings())
    for moment in drive(WAY[:30], 10):
        sighting, _ = perfect_sighting(FLOWERS, CLASSES, rig, moment)
        load = row_map.update(moment.fix, view, sighting, find_branches(sighting)).load
    assert load.band_edges_m == pytest.approx([0.98, 1, 1.25, 1.5, 1.52], abs=0.001)
    assert any(stretch.counts.any() for stretch in load.stretches)
    load = row_map.update(moment.fix._replace(row=2), view, sighting, find_branches(sighting)).load
    assert not any(stretch.seen or stretch.counts.any() for stretch in load.stretches)


def test_memory_stays_flat_along_a_row_and_at_a_standstill():
    row_map, view, sizes = RowMap(), View(WHOLE_TREE.lens, DetectorSettings()), []
    rng = np.random.default_rng(0)
    for moment in drive(np.r_[0:48:0.2, [48] * 120], 10):
        again = replace(moment, position_m=moment.position_m % 4)
        sighting, _ = perfect_sighting(FLOWERS, CLASSES, WHOLE_TREE, again)
        sighting.detections.boxes[:20] += np.tile(rng.uniform(-200, 200, (20, 2)), 2)
        row_map.update(moment.fix, view, sighting, find_branches(sighting))
        sizes.append(len(pickle.dumps(row_map)))
    assert max(sizes[120:]) < 1.2 * max(sizes[:120])
