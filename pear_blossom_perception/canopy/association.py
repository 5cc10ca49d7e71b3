"""Which detection is which tracked flower."""

import math

import numba
import numpy as np

from ..arrays import Array
from ..compiled import compiled
from .nearby import Nearby
from .track import TRACK

_GATE = 3.3  # standard deviations
_SIZE_SPREAD = 0.25
_WORST_COST = 17.0
_CLUSTER, _SAME_SHIFT = 2.2, 0.16  # in widths of a blossom
_FARTHEST, _NEAREST = 0.08, 2.6  # a flower's nearness, against the trunks'
_TRACKS, _INDICES = numba.from_dtype(TRACK)[::1], numba.int64[::1]


def associate(
    tracks: Array, live: Array, seen: Array, step_m: float, blossom: float, trunk_nearness: float
) -> tuple[Array, Array]:
    """Indices into `tracks`, from among the `live` ones, and into `seen`: a pair for each match.

    A new flower may have moved anywhere along its line, so its neighbours decide: the flowers of
    a cluster are at one range.
    """
    order, noise = np.argsort(seen["ray"][:, 1]), seen["up_var"].min(initial=np.inf)
    pairs = _pairs(tracks, live, seen.take(order), noise, trunk_nearness)
    (track, found), (costs, ahead_var), places = pairs.T[:2], pairs.T[2:4], pairs[:, 4:]
    loose = np.flatnonzero(ahead_var > 12 * noise)
    if len(loose):
        places = places * [1 / _CLUSTER, 1 / _CLUSTER, step_m / _SAME_SHIFT]
        costs[loose] += 4 - 2.5 * np.log(Nearby(places).count(places[loose], blossom))
    cheap = np.argsort(costs)[: np.count_nonzero(costs < _WORST_COST)]
    track, found = track[cheap].astype(np.int64), order[found[cheap].astype(np.int64)]
    taken = _first_come(track, found, len(tracks), len(seen))
    return track[taken], found[taken]


@compiled((_TRACKS, _INDICES, _TRACKS, numba.float64, numba.float64))
def _pairs(tracks: Array, live: Array, seen: Array, noise: float, trunk_nearness: float) -> Array:
    """`seen` is in order of height. A row for each pair that could be one flower.

    It has both indices, the cost, the variance along the row, the ray, and the nearness implied.
    """
    rows = []
    for index in live:
        track = tracks[index]
        up_var = track["up_var"] + noise
        slack, found, past = _GATE * math.sqrt(up_var), 0, len(seen)
        while found < past:
            middle = (found + past) // 2
            if seen[middle]["ray"][1] < track["ray"][1] - slack:
                found = middle + 1
            else:
                past = middle
        while found < len(seen) and seen[found]["ray"][1] < track["ray"][1] + slack:
            flower = seen[found]
            x, y = flower["ray"][0], flower["ray"][1]
            ahead, up = x - track["ray"][0], y - track["ray"][1]
            ahead_var = track["ahead_var"] + flower["ahead_var"]
            if ahead**2 < _GATE**2 * ahead_var:
                nearness = track["nearness"] + track["shared_var"] / ahead_var * ahead
                nearest = min(_NEAREST * trunk_nearness, max(track["nearest"], flower["nearest"]))
                if _FARTHEST * trunk_nearness < nearness < nearest:
                    size = min(abs(flower["log_size"] - track["log_size"]) / _SIZE_SPREAD, 2.5)
                    cost = ahead**2 / ahead_var + up**2 / up_var + size**2
                    cost += math.log(ahead_var * up_var / noise**2) + 0.7 * min(track["misses"], 3)
                    rows.append((float(index), float(found), cost, ahead_var, x, y, nearness))
            found += 1
    table = np.empty((len(rows), 7))
    for number, row in enumerate(rows):
        for column in range(7):
            table[number, column] = row[column]
    return table


@compiled("b1[::1](i8[::1], i8[::1], i8, i8)")
def _first_come(first: Array, second: Array, firsts: int, seconds: int) -> Array:
    """Takes each pair in turn, unless either of its members is taken."""
    one, other = np.zeros(firsts, np.bool_), np.zeros(seconds, np.bool_)
    taken = np.zeros(len(first), np.bool_)
    for pair in range(len(first)):
        if not (one[first[pair]] or other[second[pair]]):
            taken[pair] = one[first[pair]] = other[second[pair]] = True
    return taken
