import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree

from pear_blossom_perception.canopy.branches import UNASSIGNED, find_branches
from pear_blossom_perception.detection.boxes import Detections
from pear_blossom_perception.detection.detector import Sighting
from pear_blossom_perception.simulation.camera import RowCamera
from pear_blossom_perception.simulation.settings import RowSettings


def owners_of(flowers, lines):
    """With one pixel a cell. Each line is (x0, y0, x1, y1)."""
    wood = np.zeros((160, 160), np.float32)
    for line in lines:
        cv2.line(wood, line[:2], line[2:], 0.9, 2)
    centres = np.array(flowers, float)
    count = len(centres)
    found = Detections(np.hstack([centres - 2, centres + 2]), np.ones(count), np.zeros(count, int))
    return find_branches(Sighting(found, np.ones(count, bool), wood, 1.0)).owners.tolist()


def test_a_trunk_stays_whole_at_a_fork_and_the_limb_is_its_own():
    low, high, limb = owners_of(
        [(80, 140), (80, 20), (130, 60)], [(80, 5, 80, 155), (80, 90, 140, 55)]
    )
    assert low == high != limb
    assert UNASSIGNED not in (low, limb)


def test_a_trunk_carries_on_behind_a_wide_mass_of_leaves():
    low, high = owners_of([(80, 150), (84, 10)], [(80, 155, 81, 100), (83, 55, 84, 5)])
    assert low == high != UNASSIGNED


def test_opposite_limbs_and_the_limbs_of_two_trees_stay_apart():
    trunks = [(40, 5, 40, 155), (140, 5, 140, 155)]
    limbs = [(5, 80, 40, 84), (40, 84, 90, 78), (90, 78, 140, 84)]
    owners = owners_of([(12, 80), (65, 80), (115, 80), (40, 20), (140, 20)], trunks + limbs)
    assert len(set(owners) - {UNASSIGNED}) == 5


def test_limbs_carry_on_through_a_crossing():
    flowers = [(20, 20), (140, 140), (20, 140), (140, 20)]
    a, a_again, b, b_again = owners_of(flowers, [(10, 10, 150, 150), (10, 150, 150, 10)])
    assert a == a_again != b == b_again


def test_a_limb_carries_on_behind_leaves_but_not_to_its_neighbour():
    lines = [(10, 50, 70, 50), (84, 50, 150, 50), (84, 68, 150, 68)]
    before, after, neighbour = owners_of([(20, 50), (140, 50), (140, 68)], lines)
    assert before == after != neighbour


@pytest.mark.parametrize("lines", [[], [(10, 10, 150, 10)]])
def test_a_flower_far_from_wood_is_unassigned(lines):
    assert owners_of([(80, 120)], lines) == [UNASSIGNED]


@pytest.mark.parametrize("seed", range(15))
def test_counts_add_up_to_the_totals_on_any_wood(seed):
    rng = np.random.default_rng(seed)
    wood = cv2.resize(rng.random((rng.integers(2, 60),) * 2, np.float32) ** 3, (120, 90))
    corners = rng.uniform(0, 480, (200, 2))
    found = Detections(
        np.hstack([corners, corners + 9]), rng.random(200), rng.integers(2, size=200)
    )
    sighting = Sighting(found, found.scores > 0.5, wood, 4.0)
    totals = find_branches(sighting).counts.sum(0)
    assert totals.tolist() == [sighting.flowers.count(kind) for kind in (0, 1)]


def test_traced_lines_follow_the_simulated_wood(detector, row_camera):
    frame, labels = row_camera.labelled_frame(1.5)
    branches = find_branches(detector.detect(frame))
    truth = KDTree(
        np.vstack([np.linspace(line[:-1], line[1:], 30).reshape(-1, 2) for line in labels.wood])
    )
    assert len(branches.lines) >= 6
    assert np.mean(truth.query(np.vstack(branches.lines))[0] < 15) > 0.85
    assert branches.counts[-1].sum() < 0.15 * branches.counts.sum()


@pytest.mark.parametrize("system", ["spindle", "y_trellis"])
def test_wires_and_posts_are_not_limbs(detector, system):
    frame, labels = RowCamera(RowSettings(seed=2, system=system, gap_share=1)).labelled_frame(2.2)
    assert labels.wood == []
    assert (
        sum(cv2.arcLength(line, False) for line in find_branches(detector.detect(frame)).lines)
        < 200
    )
