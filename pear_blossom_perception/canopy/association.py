"""Which detection is which tracked flower."""

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Array, ranges

_GATE = 3.3  # standard deviations
_SIZE_SPREAD = 0.25
_WORST_COST = 17.0
_CLUSTER, _SAME_SHIFT = 2.2, 0.16  # in widths of a blossom
_NEARNESS = (0.08, 2.6)  # the farthest and nearest flowers, against the trunks


def associate(
    tracks: Array, seen: Array, step_m: float, blossom: float, trunk_nearness: float
) -> tuple[Array, Array]:
    """Indices into `tracks` and `seen`, a pair for each match. Both are as in `tracker.TRACK`.

    A new flower may have moved anywhere along its line, so its neighbours decide: the flowers of
    a cluster are at one range.
    """
    order = np.argsort(seen["ray"][:, 1])
    heights, noise = seen["ray"][order, 1], seen["up_var"].min(initial=np.inf)
    slack = _GATE * np.sqrt(tracks["up_var"] + noise)
    ends = (np.searchsorted(heights, tracks["ray"][:, 1] + side * slack) for side in (-1, 1))
    track, found = ranges(*ends)
    found = order[found]
    ahead = seen["ray"][:, 0][found] - tracks["ray"][:, 0][track]
    ahead_var = tracks["ahead_var"][track] + seen["ahead_var"][found]
    nearness = tracks["nearness"][track] + tracks["shared_var"][track] / ahead_var * ahead
    low, high = np.multiply(_NEARNESS, trunk_nearness)
    high = np.minimum(high, np.maximum(tracks["nearest"][track], seen["nearest"][found]))
    fits = np.flatnonzero((ahead**2 < _GATE**2 * ahead_var) & (nearness > low) & (nearness < high))
    track, found, ahead, ahead_var, nearness = (
        values[fits] for values in (track, found, ahead, ahead_var, nearness)
    )

    up_var = tracks["up_var"][track] + noise
    costs = (
        ahead**2 / ahead_var
        + (seen["ray"][:, 1][found] - tracks["ray"][:, 1][track]) ** 2 / up_var
        + np.log(ahead_var * up_var / noise**2)
        + ((seen["log_size"][found] - tracks["log_size"][track]) / _SIZE_SPREAD).clip(-2.5, 2.5)
        ** 2
        + 0.7 * np.minimum(tracks["misses"][track], 3)
    )
    loose = np.flatnonzero(ahead_var > 12 * noise)
    if len(loose):
        places = np.column_stack([seen["ray"][found] / _CLUSTER, nearness * step_m / _SAME_SHIFT])
        support = KDTree(places).query_ball_point(places[loose], blossom, return_length=True)
        costs[loose] += 4 - 2.5 * np.log(support)
    return _cheapest_first(track, found, costs)


def _cheapest_first(first: Array, second: Array, costs: Array) -> tuple[Array, Array]:
    """Greedy matching: each round takes the pairs that are the cheapest of both their members."""
    order = np.argsort(costs)[: np.count_nonzero(costs < _WORST_COST)]
    waiting, taken = order, [order[:0]]
    while len(waiting):
        one, other = (np.unique(side[waiting], return_index=True)[1] for side in (first, second))
        taken.append(chosen := waiting[np.intersect1d(one, other, assume_unique=True)])
        used = np.isin(first[waiting], first[chosen]) | np.isin(second[waiting], second[chosen])
        waiting = waiting[~used]
    chosen = np.concatenate(taken)
    return first[chosen], second[chosen]
