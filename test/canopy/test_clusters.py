import numpy as np

from pear_blossom_perception.canopy.branches import Branches
from pear_blossom_perception.canopy.clusters import count_clusters
from pear_blossom_perception.detection.boxes import Detections
from pear_blossom_perception.detection.detector import Sighting


def test_touching_flowers_of_one_branch_are_the_fewest_clusters_they_can_be():
    groups = [(0, 6, 0), (200, 1, 0), (400, 14, 1), (400, 2, 2), (600, 3, -1)]
    lefts = np.hstack([left + 5.0 * np.arange(size) for left, size, _ in groups])
    owners = np.hstack([[owner] * size for _, size, owner in groups])
    ones = np.ones(len(lefts), int)
    found = Detections(lefts[:, None] * [1, 0, 1, 0] + [0, 0, 20, 20], ones, ones)
    sighting = Sighting(found, ones > 0, np.empty(0), 4)
    branches = Branches([], owners, np.zeros((5, 2)))
    assert count_clusters(sighting, branches).tolist() == [2, 2, 1, 0, 1]
