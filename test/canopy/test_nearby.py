import numpy as np
import pytest
from scipy.spatial import KDTree

from pear_blossom_perception.canopy.nearby import Nearby


@pytest.mark.parametrize("seed", range(20))
def test_it_finds_what_a_k_d_tree_does(seed):
    rng = np.random.default_rng(seed)
    points, places = (rng.normal(size=(rng.integers(300), 2 + seed % 2)) for _ in range(2))
    reach, tree = rng.uniform(0.05, 1), KDTree(points)
    gaps, nearest = Nearby(points).nearest(places, reach)
    expected_gaps, expected = tree.query(places, distance_upper_bound=reach)
    np.testing.assert_allclose(gaps, expected_gaps)
    np.testing.assert_array_equal(nearest % (len(points) + 1), expected)
    counts = tree.query_ball_point(places, reach, return_length=True)
    np.testing.assert_array_equal(Nearby(points).count(places, reach), counts)
