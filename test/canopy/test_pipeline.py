"""With the shipped model."""

from collections import Counter, defaultdict

import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree

from pear_blossom_perception.canopy.lens import Lens
from pear_blossom_perception.canopy.load import FinishedMap
from pear_blossom_perception.canopy.pipeline import Pipeline
from pear_blossom_perception.canopy.settings import DetectorSettings
from pear_blossom_perception.detection.photo_detector import detector_for_photos
from pear_blossom_perception.simulation import trials
from pear_blossom_perception.simulation.camera import RowCamera
from pear_blossom_perception.simulation.drive import drive
from pear_blossom_perception.simulation.row import flowers_of, grow_tree
from pear_blossom_perception.simulation.settings import RowSettings


@pytest.fixture
def pipeline():
    return Pipeline(DetectorSettings())


@pytest.fixture(scope="module")
def frames(row_camera):
    return [
        (moment.fix, row_camera.frame(moment.position_m)) for moment in drive(np.r_[3:6:0.15], 10)
    ]


@pytest.mark.parametrize("system", ["spindle", "y_trellis"])
def test_the_map_counts_the_visible_flowers_of_each_tree(pipeline, system):
    row = RowSettings(seed=3, system=system)
    camera, way = RowCamera(row, trials.WHOLE_TREE), np.r_[-1:6.4:0.2]
    found = trials.filmed(pipeline, camera, drive(way, 10, roughness=1))
    places = flowers_of(row, 6)[0][:, 0]
    visible = np.histogram(places[trials.visible_shares(camera, 6, way[::2]) >= 0.5], range(6))[0]
    counted = [found.flowers(start, start + 1) for start in range(5)]
    assert np.corrcoef(visible, counted)[0, 1] > 0.95
    assert sum(counted) == pytest.approx(visible.sum(), rel=0.1)


def test_the_row_behind_is_not_counted(pipeline):
    only_the_row_behind = RowCamera(RowSettings(seed=5, gap_share=1.0))
    found = trials.filmed(pipeline, only_the_row_behind, drive(np.r_[0:4:0.2], 10))
    assert len(found.seen) > 35
    assert found.flowers() < 0.02 * 4 * RowSettings().flowers_per_tree


@pytest.mark.parametrize(("speed", "rate"), [(0.6, 10), (2.2, 10)])
def test_a_pan_across_a_photo_counts_what_detect_does(pipeline, model, orchard_photo, speed, rate):
    photo = orchard_photo[600:1400, 600:2040].copy()
    photos = detector_for_photos(model, pipeline.runtime, None, single_pass=False)
    found = trials.panned(pipeline, photo, 1030, drive(np.r_[-0.7 : 2.6 : speed / rate], rate))
    assert found.flowers(0, 1440 / 1030) == pytest.approx(
        len(photos.detect(photo).flowers), rel=0.15
    )


def test_branches_keep_their_ids_and_have_one_record_each(pipeline, row_camera, frames):
    found, given, ranges = FinishedMap(), defaultdict(Counter), []
    limbs = [limb for index in (3, 4, 5) for limb in grow_tree(row_camera.row, index).limbs]
    marks = np.array([limb.points[-3] for limb in limbs])
    for fix, frame in frames:
        survey = pipeline.update(frame, fix, row_camera.rig.lens)
        found.add(survey.load)
        known = survey.identified
        assert len(set(known.ids)) == len(known.ids)
        dense = [
            np.linspace(line[:-1], line[1:], 40).reshape(-1, 2) for line in survey.branches.lines
        ]
        lines = np.repeat(np.arange(len(dense)), [len(line) for line in dense])
        misses, nearest = KDTree(np.vstack(dense)).query(row_camera.project(marks, fix.distance_m))
        for limb in np.flatnonzero(misses < 6):
            given[limb][known.ids[lines[nearest[limb]]]] += 1
            ranges.append(known.ranges_m[lines[nearest[limb]]] - 1.2 - marks[limb, 1])
    assert sum(max(ids.values()) for ids in given.values()) > 0.75 * len(ranges) > 75
    assert np.nanmedian(np.abs(ranges)) < 0.06
    records = found.branches
    assert sum(b.blossoms + b.buds for b in records) == pytest.approx(found.flowers(), rel=0.15)
    assert 0.25 < np.median([b.length_m for b in records if b.blossoms > 5]) < 0.8


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda frame: cv2.blur(frame, (16, 1)), "blurred"),
        (lambda frame: cv2.GaussianBlur(frame, (0, 0), 4), "blurred"),
        (lambda frame: frame // 8, "too dark"),
        (lambda frame: 190 + frame // 4, "glare"),
        (lambda frame: 80 + frame // 40, "covered"),
        (lambda frame: frame[..., [1, 1, 1]].copy(), "grey"),
    ],
)
def test_bad_pictures_leave_the_row_unseen_until_they_end(
    pipeline, row_camera, frames, spoil, cause
):
    found = FinishedMap()
    for number, (fix, frame) in enumerate(frames):
        survey = pipeline.update(spoil(frame) if number < 8 else frame, fix, row_camera.rig.lens)
        found.add(survey.load)
        assert cause in survey.warnings[0] if number < 8 else not survey.warnings
    assert 3.9 < min(stretch.point[0] for stretch in found.seen) < 4.5


def test_a_frozen_picture_leaves_the_row_unseen(pipeline, pear_frame):
    surveys = [pipeline.update(pear_frame, moment.fix) for moment in drive(np.r_[0:1.5:0.1], 10)]
    assert not any(stretch.seen for survey in surveys for stretch in survey.load.stretches)
    assert "does not change" in surveys[-1].warnings[0]


def test_camera_info_for_another_size_leaves_the_row_unseen(pipeline, row_camera, frames):
    for fix, frame in frames[8:12]:
        survey = pipeline.update(frame[380:860, 320:960], fix, row_camera.rig.lens)
    assert len(survey.sighting.flowers) > 0
    assert not any(stretch.seen for stretch in survey.load.stretches)
    assert "1280x1080 and frames are 640x480" in survey.warnings[0]


def test_the_wrong_side_is_named(row_camera, frames):
    pipeline = Pipeline(DetectorSettings(camera_side="right"))
    for fix, frame in frames[:6]:
        survey = pipeline.update(frame, fix, row_camera.rig.lens)
    assert "wrong way for camera_side right" in survey.warnings[0]


def test_without_odometry_there_are_branches_but_no_map(pipeline, pear_frame):
    survey = pipeline.update(pear_frame)
    assert survey.load is survey.flower_ids is None
    assert survey.branches.counts[:-1].sum() > 0
    assert np.isnan(survey.identified.lengths_m).all()


def turned_drive(frames, lens, turned_deg, **settings):
    """The picture needs `turned_deg` clockwise to stand upright."""
    pipeline, found = Pipeline(DetectorSettings(**settings)), FinishedMap()
    if turned_deg % 180:
        lens = Lens(lens.height, lens.width, lens.fy, lens.fx, lens.cy, lens.cx)
    for fix, frame in frames:
        survey = pipeline.update(np.rot90(frame, turned_deg // 90).copy(), fix, lens)
        found.add(survey.load)
    return survey, found


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_rolled_camera_maps_the_same_row_with_boxes_in_its_own_pixels(
    row_camera, frames, degrees
):
    lens = row_camera.rig.lens
    level, expected = turned_drive(frames[:8], lens, 0)
    rolled, found = turned_drive(frames[:8], lens, degrees, camera_roll_deg=degrees)
    assert not rolled.warnings
    np.testing.assert_allclose(*([s.counts for s in each.seen] for each in (found, expected)))
    assert expected.flowers() > 300

    def drawn(survey, shape):
        picture = np.zeros(shape, np.uint8)
        for left, top, right, bottom in survey.sighting.flowers.boxes.round().astype(int):
            picture[top:bottom, left:right] = 1
        return cv2.polylines(picture, [line.astype(int) for line in survey.branches.lines], 0, 1, 9)

    right = np.rot90(drawn(level, (lens.height, lens.width)), degrees // 90)
    assert (drawn(rolled, right.shape) != right).sum() < 0.1 * right.sum()


@pytest.mark.parametrize("step_m", [0.03, 0.2])
@pytest.mark.parametrize(
    ("degrees", "motion"), [(90, "up or down"), (180, "the wrong way"), (270, "up or down")]
)
def test_a_rolled_camera_that_nobody_declared_is_named(row_camera, degrees, motion, step_m):
    moments = drive(np.r_[3:4.1:step_m], 10)
    frames = [(moment.fix, row_camera.frame(moment.position_m)) for moment in moments]
    survey, _ = turned_drive(frames, row_camera.rig.lens, degrees)
    assert f"moves {motion} for camera_side left and camera_roll_deg 0" in survey.warnings[0]
    assert not any(stretch.seen for stretch in survey.load.stretches)


def test_a_change_of_resolution_keeps_the_counts(pipeline, row_camera, frames):
    _, expected = turned_drive(frames, row_camera.rig.lens, 0)
    found, larger = FinishedMap(), Lens.from_field_of_view(1920, 1620, 67.0)
    for number, (fix, frame) in enumerate(frames):
        lens = row_camera.rig.lens if number < 10 else larger
        survey = pipeline.update(cv2.resize(frame, (lens.width, lens.height)), fix, lens)
        found.add(survey.load)
    assert not survey.warnings
    assert 1800 < survey.sighting.flowers.boxes[:, 2].max() <= 1920
    seen = [s for s in found.seen if expected.stretches[1, s.index].seen]
    true = sum(expected.stretches[1, s.index].counts.sum() for s in seen)
    assert 0.85 * true < sum(s.counts.sum() for s in seen) < 1.05 * true


@pytest.mark.parametrize("kind", ["noise", "coarse noise", "white"])
def test_frames_of_nothing_leave_nothing_piling_up(pipeline, kind):
    rng, tracks = np.random.default_rng(0), []
    for moment in drive(np.r_[0:1:0.025], 30):
        side = 480 if kind == "noise" else 60
        frame = rng.integers(255 * (kind == "white"), 256, (side, side, 3), np.uint8)
        survey = pipeline.update(cv2.resize(frame, (480, 480)), moment.fix)
        tracks.append(len(pipeline._map._tracker.tracks))
    assert max(tracks) < 2000
    assert sum(s.counts.sum() for s in survey.load.stretches if s.seen) < 30
