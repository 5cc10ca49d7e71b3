import numpy as np
import pytest

from pear_blossom_perception.canopy.branches import find_branches
from pear_blossom_perception.canopy.odometer import Fix, Pose
from pear_blossom_perception.canopy.pipeline import Pipeline
from pear_blossom_perception.canopy.row_map import RowMap
from pear_blossom_perception.canopy.settings import DetectorSettings
from pear_blossom_perception.detection.boxes import Detections
from pear_blossom_perception.detection.detector import Sighting
from pear_blossom_perception.simulation.camera import RowCamera
from pear_blossom_perception.simulation.row import grow_tree
from pear_blossom_perception.simulation.settings import RowSettings


def fix_at(x):
    return Fix(Pose(0, x, 0, 0), 1, x, 1.0)


def final_stretches(loads):
    return list({s.index: s for load in loads for s in load.stretches}.values())


def mapped(camera, flowers, places, side="left"):
    """The map of a drive with a detector that sees exactly the flowers in its picture."""
    lens, row_map, loads = camera.rig.lens, RowMap(DetectorSettings(camera_side=side)), []
    for place in places:
        centres = camera.project(flowers, place)
        centres = centres[((centres > 0) & (centres < [lens.width, lens.height])).all(1)]
        if side == "right":
            centres[:, 0] = lens.width - centres[:, 0]
        ones = np.ones(len(centres), int)
        found = Detections(np.hstack([centres - 9, centres + 9]), ones, ones)
        sighting = Sighting(found, ones > 0, np.zeros((8, 8), np.float32), 4)
        loads.append(row_map.update(fix_at(place), lens, sighting, find_branches(sighting)))
    return final_stretches(loads), loads[-1].band_edges_m


@pytest.mark.parametrize(
    "places",
    [
        np.arange(-1, 9, 0.4 / 30),
        np.arange(-1, 9, 2.2 / 10),
        np.r_[-1:4:0.1, [4] * 200, 4:3:-0.1, 3:9:0.1],
    ],
    ids=["slow", "fast", "stopping-and-reversing"],
)
def test_the_row_total_is_right_at_any_speed(row_camera, places):
    flowers = np.vstack([grow_tree(row_camera.row, index).flowers for index in range(8)])
    stretches, _ = mapped(row_camera, flowers, places)
    assert sum(s.counts.sum() for s in stretches) == pytest.approx(len(flowers), rel=0.05)


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_flower_is_mapped_once_at_its_place_and_height(row_camera, side):
    stretches, edges = mapped(row_camera, np.array([[2.04, 0, 1.6]]), np.r_[0:4:0.13], side)
    (stretch,) = (s for s in stretches if s.counts.any())
    band = stretch.counts.sum(1).argmax()
    assert stretch.point == pytest.approx((2.05, 0))
    assert stretch.counts.sum() == pytest.approx(1)
    assert edges[band] <= 1.6 < edges[band + 1]


def surveyed(camera, places):
    pipeline = Pipeline(DetectorSettings())
    loads = [pipeline.update(camera.frame(x), fix_at(x), camera.rig.lens).load for x in places]
    return final_stretches(loads)


def test_the_shipped_model_maps_heavy_and_light_trees_and_their_branches(row_camera):
    stretches = surveyed(row_camera, np.r_[-0.4:8.4:0.2])
    places, counts = zip(*((s.point[0], s.counts.sum()) for s in stretches), strict=True)
    flowers = np.vstack([grow_tree(row_camera.row, index).flowers for index in range(9)])
    true = np.histogram(flowers[:, 0], range(9))[0]
    counted = np.histogram(places, range(9), weights=counts)[0]
    assert np.corrcoef(true, counted)[0, 1] > 0.95
    assert 0.6 < counted.sum() / true.sum() < 0.95
    assert all(s.branches for s in stretches if s.counts.sum() > 30)


def test_the_row_behind_is_not_counted():
    only_the_row_behind = RowCamera(RowSettings(seed=5, gap_share=1.0))
    stretches = surveyed(only_the_row_behind, np.r_[0:5:0.5])
    assert sum(s.counts.sum() for s in stretches) < 0.02 * 5 * RowSettings().flowers_per_tree


def test_a_frozen_picture_leaves_the_row_unseen(pear_frame):
    pipeline = Pipeline(DetectorSettings())
    surveys = [pipeline.update(pear_frame, fix_at(x)) for x in np.r_[0:1.5:0.1]]
    assert all(stretch.seen for stretch in surveys[0].load.stretches)
    assert not any(stretch.seen for stretch in surveys[-1].load.stretches)
    assert "does not change" in surveys[-1].warnings[0]


def test_camera_info_for_another_size_leaves_the_row_unseen(pear_frame, row_camera):
    survey = Pipeline(DetectorSettings()).update(pear_frame, fix_at(0), row_camera.rig.lens)
    assert len(survey.sighting.flowers) > 0
    assert not any(stretch.seen for stretch in survey.load.stretches)
    assert "1280x1080 and frames are 640x480" in survey.warnings[0]
