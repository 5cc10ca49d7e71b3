"""Counts the flower clusters on each branch."""

import numpy as np
from scipy.sparse import coo_matrix, csgraph
from scipy.spatial import KDTree

from ..arrays import Array
from ..detection.detector import Sighting
from .branches import Branches

_TOUCHING_CELLS = 7  # a little over a blossom's width
_MOST_FLOWERS = 9  # in one pear cluster


def count_clusters(sighting: Sighting, branches: Branches) -> Array:
    """For each row of `branches.counts`. Flowers that touch are the fewest clusters they can be."""
    owners = branches.owners[sighting.counted]
    centres = sighting.flowers.centres / sighting.cell_px
    first, second = KDTree(centres).query_pairs(_TOUCHING_CELLS, output_type="ndarray").T
    alike = owners[first] == owners[second]
    links = coo_matrix((alike[alike], (first[alike], second[alike])), (len(owners),) * 2)
    groups = csgraph.connected_components(links, directed=False)[1]
    _, members, sizes = np.unique(groups, return_index=True, return_counts=True)
    clusters = np.zeros(len(branches.counts), int)
    np.add.at(clusters, owners[members], -(-sizes // _MOST_FLOWERS))
    return clusters
