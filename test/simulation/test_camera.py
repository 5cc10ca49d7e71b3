import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree

from pear_blossom_perception.simulation.camera import Rig, RowCamera
from pear_blossom_perception.simulation.row import grow_tree
from pear_blossom_perception.simulation.settings import RowSettings


def test_a_frame_depends_on_the_seed_and_not_on_earlier_frames(row_camera):
    row_camera.frame(6.0)
    frame = row_camera.frame(1.3, 1.0)
    np.testing.assert_array_equal(frame, RowCamera(row_camera.row).labelled_frame(1.3, 1.0)[0])
    assert (frame != RowCamera(RowSettings(seed=4)).frame(1.3, 1.0)).mean() > 0.3


def test_labels_lie_on_white_flowers_where_the_truth_puts_them(row_camera):
    frame, labels = row_camera.labelled_frame(1.5)
    spurs = [spur for index in range(4) for spur in grow_tree(row_camera.row, index).spurs]
    truth = np.vstack([spur.place + spur.flowers * [1, 0, 1] for spur in spurs])
    centres = (labels.boxes[:, :2] + labels.boxes[:, 2:]) / 2
    assert len(centres) > 200
    assert np.percentile(KDTree(row_camera.project(truth, 1.5)).query(centres)[0], 95) < 8
    blue = [np.median(frame[y0:y1, x0:x1, 0]) for x0, y0, x1, y1 in labels.boxes.astype(int)]
    assert np.median(blue) > 130


def test_the_row_behind_moves_with_the_parallax_of_its_distance():
    camera = RowCamera(RowSettings(gap_share=1.0))
    first, second = (camera.frame(x)[420:520] for x in (0.0, 0.5))
    found = cv2.matchTemplate(first, second[:, 400:800], cv2.TM_SQDIFF).argmin()
    assert found - 400 == pytest.approx(0.5 * camera.rig.lens.fx / (1.2 + 3.5), abs=1)


def test_a_long_exposure_smears_along_the_row_only(row_camera):
    camera = RowCamera(row_camera.row, Rig(exposure_s=0.008))
    still, moving = (camera.frame(1.5, speed).astype(float) for speed in (0, 2.2))
    kept = [
        np.abs(np.diff(moving, axis=a)).mean() / np.abs(np.diff(still, axis=a)).mean()
        for a in (0, 1)
    ]
    assert kept[1] < 0.6 < kept[0]
