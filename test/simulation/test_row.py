import numpy as np
import pytest

from pear_blossom_perception.simulation.row import grow_tree
from pear_blossom_perception.simulation.settings import RowSettings


def test_the_default_row_has_the_stated_shape():
    trees = [grow_tree(RowSettings(), index) for index in range(200)]
    standing = {index: tree for index, tree in enumerate(trees) if tree.limbs}
    loads = np.array([len(tree.flowers) for tree in standing.values()])
    spurs = [spur for tree in standing.values() for spur in tree.spurs]
    depths = [spur.place[1] for spur in spurs]
    assert 0 < len(trees) - len(standing) < 30
    assert loads.mean() == pytest.approx(280, rel=0.1)
    assert loads.std() / loads.mean() == pytest.approx(0.4, abs=0.07)
    assert {len(spur.flowers) for spur in spurs} == {0, 6, 7, 8, 9}
    assert (min(depths), max(depths)) == pytest.approx((-0.4, 0.4), abs=0.03)
    assert all(
        abs(tree.limbs[0].points[0, 0] - index - 0.5) < 0.05 for index, tree in standing.items()
    )
