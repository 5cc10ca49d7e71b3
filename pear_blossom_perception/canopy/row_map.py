"""Flowers by stretch of row and by height, each counted once."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..detection.boxes import CLASSES
from ..detection.detector import Sighting
from .branch_ids import BranchIds, Identified
from .branches import Branches
from .load import BranchLoad, RowLoad, Stretch
from .odometer import Fix
from .tracker import Tracker
from .view import View

STRETCH_M = 0.1
BAND_M = 0.25
_VIEW_EVERY_M = 0.04
_BACKING_UP_M = 2.0  # further back than this, the row is mapped afresh
_HEIGHT_SLACK_M = 0.1
_COUNTS_IN_FULL = 0.4
_CONFIRMING_FINDS = 3  # any two finds give a range, but only a third shows that it is right


@dataclass(frozen=True)
class Mapped:
    load: RowLoad
    flower_ids: Array
    branches: Identified


class RowMap:
    """A view is the first good frame from each 4 cm of the way, so stops and reversing add none.

    A flower that is found in 40% of its views or more, and at least three, counts as 1. Others
    count in proportion. So the total hardly depends on speed or frame rate.
    """

    def __init__(self) -> None:
        self._tracker, self._branch_ids = Tracker(), BranchIds()
        self._context: tuple[int, View] | None = None
        self._start(0.0)

    @property
    def stray_motion(self) -> str | None:
        return self._tracker.stray_motion

    def _start(self, place_m: float) -> None:
        self._tracker.tracks = self._tracker.tracks[:0]
        self._branch_ids.forget()
        self._place_m = place_m
        # By step of the way: each view's place and number, or -1 for a bad frame.
        self._views: dict[int, tuple[float, int]] = {}
        self._view_count = 0
        self._forgotten_m = (math.inf, -math.inf)
        self._lengths: dict[int, tuple[float, float]] = {}  # by branch: metres, and their weight

    def update(
        self, fix: Fix, view: View, sighting: Sighting, branches: Branches, usable: bool = True
    ) -> Mapped:
        """A frame that is not `usable` adds nothing, and what mostly such frames show is unseen."""
        place, sight = fix.distance_m, _sight_m(view)
        first, last = self._forgotten_m
        if self._context != (fix.row, view) or first - 3 * sight < place < last + 3 * sight:
            self._context = fix.row, view
            self._start(place)
        flowers, tracker = sighting.flowers, self._tracker
        followed = tracker.update(flowers, view, place - self._place_m)
        self._place_m = place
        owners = branches.owners[sighting.counted]
        identified = self._branch_ids.update(branches, owners, tracker, followed, view)

        step = math.floor(place / _VIEW_EVERY_M)
        if self._views.setdefault(step, (place, -1))[1] < 0 and usable and not self.stray_motion:
            self._add_view(step, view, followed, flowers.classes)
            self._add_lengths(identified, branches.counts[:-1].sum(1))
        mapped = Mapped(self._load(fix, view), tracker.tracks["id"][followed], identified)
        self._forget(3 * sight + _BACKING_UP_M)
        return mapped

    def _add_view(self, step: int, view: View, followed: Array, classes: Array) -> None:
        tracks = self._tracker.tracks
        tracks["views"] += (tracks["misses"] == 0) | view.holds(tracks["ray"], view.blossom / 2)
        tracks["finds"][followed, classes] += 1
        first = tracks["first_view"]
        first[first < 0] = self._view_count

        rays, nearness = tracks["ray"][followed], tracks["nearness"][followed]
        places = rays / nearness[:, None] + [self._place_m, view.settings.camera_height_m]
        # Its place is surest from the frames that face it, and its range from the later ones.
        finds = tracks["finds"][followed].sum(1)
        gain = np.where(finds <= 3, 1, 0.3)[:, None]
        tracks["place"][followed] += gain * (places - tracks["place"][followed])

        young = followed[finds <= 3]
        at, number = np.array(list(self._views.values())).T
        ahead = (tracks["place"][young, :1] - at) * tracks["nearness"][young, None]
        low, high = view.limits[:, 0] + [view.blossom, -view.blossom]
        earlier = (number >= 0) & (number < first[young, None]) & (ahead > low) & (ahead < high)
        tracks["missed_earlier"][young] = earlier.sum(1)
        self._views[step] = self._place_m, self._view_count
        self._view_count += 1

    def _add_lengths(self, known: Identified, flowers: Array) -> None:
        """A mean in which the views that show most of a branch's flowers weigh most."""
        columns = known.ids.tolist(), known.lengths_m.tolist(), (flowers**2).tolist()
        for branch, length, weight in zip(*columns, strict=True):
            if length > 0:
                mean, total = self._lengths.get(branch, (0.0, 0.0))
                self._lengths[branch] = (
                    mean + (length - mean) * weight / (total + weight),
                    total + weight,
                )

    def _load(self, fix: Fix, view: View) -> RowLoad:
        settings, tracks = view.settings, self._tracker.tracks
        (back, bottom), (front, top) = view.limits * settings.camera_distance_m
        bottom, top = np.add([bottom, top], settings.camera_height_m)
        inner = np.arange(math.floor(bottom / BAND_M) + 1, math.ceil(top / BAND_M)) * BAND_M
        reach = np.array([_sight_m(view) + 2 * STRETCH_M, min(front, -back)])
        behind, ahead = reach if fix.speed_m_s >= 0 else reach[::-1]
        first = math.ceil((fix.distance_m - behind) / STRETCH_M)
        stop = max(math.floor((fix.distance_m + ahead) / STRETCH_M), first)

        along, height = tracks["place"].T
        counted = np.flatnonzero(
            tracks["ranged"]
            & (tracks["nearness"] * settings.farthest_m > 1)
            & (abs(height - (top + bottom) / 2) < (top - bottom) / 2 + _HEIGHT_SLACK_M)
            & _ever_found(tracks)
        )
        views = (tracks["views"] + tracks["missed_earlier"])[counted]
        finds = tracks["finds"][counted]
        either = np.add(*finds.T)
        needed = np.maximum(
            views * np.where(either >= _CONFIRMING_FINDS, _COUNTS_IN_FULL, 1), either
        )
        shares = finds / needed[:, None]
        indices = np.floor(along[counted] / STRETCH_M).astype(int) - first
        here = (indices >= 0) & (indices < stop - first)
        counts = np.zeros((stop - first, len(inner) + 1, len(CLASSES)))
        np.add.at(counts, (indices[here], np.digitize(height[counted[here]], inner)), shares[here])
        crossing = self._branch_loads(tracks["branch"][counted], shares, indices, here)

        middles = (np.arange(first, stop) + 0.5) * STRETCH_M
        at, number = np.array(list(self._views.values())).T
        shown = (middles[:, None] - at > back) & (middles[:, None] - at < front)
        good = (shown & (number >= 0)).sum(1)
        seen = (good >= 2) & (2 * good > shown.sum(1)) & (not self.stray_motion)
        places, was_seen = middles.tolist(), seen.tolist()
        stretches = [
            Stretch(
                first + n, fix.point_at(places[n]), STRETCH_M, was_seen[n], counts[n], crossing[n]
            )
            for n in np.flatnonzero(shown.any(1)).tolist()
        ]
        sure = here & (2 * either >= needed)
        ranges, drawn = 1 / tracks["nearness"][counted[sure]], counted[sure]
        flowers = np.column_stack([along[drawn], ranges, height[drawn], shares[sure].argmax(1)])
        return RowLoad(fix.row, np.array([bottom, *inner, top]), stretches, flowers)

    def _branch_loads(
        self, branches: Array, shares: Array, stretches: Array, here: Array
    ) -> dict[int, list[BranchLoad]]:
        """For each stretch, the branches that have flowers in it."""
        ids, which = np.unique(branches, return_inverse=True)
        sums = np.column_stack([np.bincount(which, share, len(ids)) for share in shares.T])
        loads = [
            BranchLoad(branch, blossoms, buds, self._lengths.get(branch, (0.0,))[0])
            for branch, (blossoms, buds) in zip(
                ids.tolist(), sums.round().astype(int).tolist(), strict=True
            )
        ]
        crossing = defaultdict(list)
        for pair in np.flatnonzero(np.bincount((stretches * len(ids) + which)[here])).tolist():
            stretch, branch = divmod(pair, len(ids))
            if (load := loads[branch]).id >= 0 and load.blossoms + load.buds:
                crossing[stretch].append(load)
        return crossing

    def _forget(self, beyond_m: float) -> None:
        """Keeps time and memory flat."""
        for step, (at, _) in list(self._views.items()):
            if abs(at - self._place_m) > beyond_m:
                del self._views[step]
                self._forgotten_m = min(self._forgotten_m[0], at), max(self._forgotten_m[1], at)
        tracks = self._tracker.tracks
        near = abs(tracks["place"][:, 0] - self._place_m) < beyond_m
        kept = np.where(_ever_found(tracks), near, tracks["misses"] < 3)
        self._tracker.tracks = tracks = tracks.compress(kept)
        alive = set(tracks["branch"].tolist())
        self._lengths = {key: value for key, value in self._lengths.items() if key in alive}


def _ever_found(tracks: Array) -> Array:
    return np.add(*tracks["finds"].T) > 0


def _sight_m(view: View) -> float:
    """How far along the row the camera sees a flower that counts."""
    return float(abs(view.limits[:, 0]).max() * view.settings.farthest_m)
