"""Gives the branches of each frame ids that last, and a range."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from .branches import UNASSIGNED, Branches
from .nearby import Nearby
from .tracker import Tracker
from .view import View

_SAMPLES = 12  # points on each line
_WOOD_VOTE = 0.3  # for one of those, where a flower has 1
_SAME_WOOD = 1.0  # in widths of a blossom
_LONGEST_LEAD = 8


@dataclass(frozen=True)
class Identified:
    """For each line of a frame's `Branches`. Without parallax, range and length are NaN."""

    ids: Array
    ranges_m: Array
    lengths_m: Array

    @classmethod
    def in_one_frame(cls, branches: Branches) -> "Identified":
        unknown = np.full(len(branches.lines), np.nan)
        return cls(np.arange(len(branches.lines)), unknown, unknown)


class BranchIds:
    """A line takes the id that most of its flowers, and the wood beneath it, had before."""

    def __init__(self) -> None:
        self._next_id = 0
        self.forget()

    def forget(self) -> None:
        self._ids, self._nearness, self._rays = np.empty(0, int), np.empty(0), np.empty((0, 2))

    def update(
        self, branches: Branches, owners: Array, tracker: Tracker, followed: Array, view: View
    ) -> Identified:
        """`owners` has each flower's line, and `followed` its index in the tracker's tracks."""
        count, tracks = len(branches.lines), tracker.tracks
        followed, owners = followed[owners != UNASSIGNED], owners[owners != UNASSIGNED]
        earlier = tracks["branch"][followed]
        rays = view.rays(_resampled(branches.lines))
        ids = self._elected(
            count, Counter(zip(owners.tolist(), earlier.tolist(), strict=True)), rays, tracker, view
        )

        # A flower changes branch only once it has been given to others more often.
        lead = tracks["branch_lead"][followed] + np.where(earlier == ids[owners], 1, -1)
        tracks["branch"][followed] = np.where(lead <= 0, ids[owners], earlier)
        tracks["branch_lead"][followed] = lead.clip(1, _LONGEST_LEAD)

        ranged = tracks["ranged"][followed]
        flowers = np.bincount(owners[ranged], minlength=count)
        sums = np.bincount(owners[ranged], tracks["nearness"][followed[ranged]], count)
        nearness = np.where(flowers > 0, sums / np.maximum(flowers, 1), np.nan)
        spans = np.linalg.norm(np.diff(rays.reshape(count, _SAMPLES, 2), axis=1), axis=2).sum(1)
        assumed = np.where(flowers > 0, nearness, 1 / view.settings.camera_distance_m)
        self._ids, self._nearness, self._rays = ids.repeat(_SAMPLES), assumed.repeat(_SAMPLES), rays
        return Identified(ids, 1 / nearness, spans / nearness)

    def _elected(
        self,
        count: int,
        of_flowers: Counter[tuple[int, int]],
        rays: Array,
        tracker: Tracker,
        view: View,
    ) -> Array:
        votes = {pair: float(number) for pair, number in of_flowers.items() if pair[1] >= 0}
        if count:
            carried = tracker.carried(self._rays, self._nearness)
            nearest = Nearby(rays).nearest(carried, _SAME_WOOD * view.blossom)[1]
            on_wood = nearest >= 0
            lines = (nearest[on_wood] // _SAMPLES).tolist()
            for pair, number in Counter(
                zip(lines, self._ids[on_wood].tolist(), strict=True)
            ).items():
                votes[pair] = votes.get(pair, 0) + number * _WOOD_VOTE
        ids, taken = np.full(count, -1), set()
        for line, known in sorted(votes, key=votes.__getitem__, reverse=True):
            if ids[line] < 0 and known not in taken:
                ids[line] = known
                taken.add(known)
        new = np.flatnonzero(ids < 0)
        ids[new] = self._next_id + np.arange(len(new))
        self._next_id += len(new)
        return ids


def _resampled(lines: list[Array]) -> Array:
    """Evenly spaced points on each line, line after line."""
    if not lines:
        return np.empty((0, 2))
    points, stops = np.concatenate(lines), np.cumsum([len(line) for line in lines])
    way = np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum(dtype=float))
    first, last = way[np.append(0, stops[:-1]), None], way[stops - 1, None]
    at = (first + (last - first) * np.arange(_SAMPLES) / (_SAMPLES - 1)).ravel()
    return np.column_stack([np.interp(at, way, axis) for axis in points.T])
