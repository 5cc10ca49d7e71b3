"""Follows flowers from frame to frame, and finds their range from parallax."""

import math
from typing import Literal

import numpy as np

from ..arrays import Array
from ..detection.boxes import Detections
from . import motion
from .association import associate
from .nearby import Nearby
from .track import TRACK
from .view import View

# In widths of a blossom at the trunks.
_NOISE, _WANDER, _UNKNOWN_JOLT, _CLUSTER = 0.09, 0.05, 0.3, 2.0
# As shares of the trunks' nearness.
_NEARNESS_DOUBT, _WELL_RANGED = 0.4, 0.15
# Over this distance, odometry and a level camera win over what the pictures add up to.
_ANCHORING_M = 3.0
_SMALLEST_M = np.array([0.011, 0.004])  # what shows of a blossom, and of a bud
_SENSE_OVER_M = 0.5
_MOST_RISE_M = 0.4  # in about a metre of the way


class Tracker:
    def __init__(self) -> None:
        self.tracks: Array = np.zeros(0, TRACK)
        self._next_id = 0
        self._sense_m = self._rise_m = 0.0
        self._jolt = np.zeros(6)
        self._step_m = 0.0

    @property
    def stray_motion(self) -> Literal["up or down", "the wrong way"] | None:
        """How the picture moves, if not as the vehicle's motion implies."""
        if abs(self._rise_m) > _MOST_RISE_M:
            return "up or down"
        return "the wrong way" if self._sense_m < -0.2 * _SENSE_OVER_M else None

    def update(self, flowers: Detections, view: View, step_m: float) -> Array:
        """`step_m` is the way since the last frame. Gives each flower's index in `tracks`."""
        seen = self._new_tracks(flowers, view)
        self._step_m = step_m
        before = self.tracks["ray"][self.tracks["misses"] == 0]
        self._predict(view)
        self._steady(before, seen["ray"], view)
        tracks = self.tracks
        doubt = np.sqrt(tracks["ahead_var"])
        likely = (tracks["misses"] < 2) | (doubt < view.blossom)
        live = np.flatnonzero(likely & view.holds(tracks["ray"], -2 * doubt - view.blossom))
        trunks = 1 / view.settings.camera_distance_m
        matched, found = associate(tracks, live, seen, step_m, view.blossom, trunks)
        tracks["misses"] += 1
        followed = _corrected(tracks.take(matched), seen.take(found), trunks)
        tracks.put(matched, followed)

        indices = np.full(len(seen), -1)
        indices[found] = matched
        new = seen.compress(indices < 0)
        new["id"] = self._next_id + np.arange(len(new))
        self._next_id += len(new)
        _borrow_range(new, followed, view)
        indices[indices < 0] = len(tracks) + np.arange(len(new))
        self.tracks = np.concatenate([tracks.view(np.uint8), new.view(np.uint8)]).view(TRACK)
        return indices

    def carried(self, rays: Array, nearness: Array) -> Array:
        """Where rays of the frame before the latest are in the latest."""
        moved = rays - np.outer(nearness, [self._step_m, 0])
        return moved + motion.shifts(moved, nearness, self._jolt)

    def _new_tracks(self, flowers: Detections, view: View) -> Array:
        seen: Array = np.zeros(len(flowers), TRACK)
        seen["ray"] = view.rays(flowers.centres)
        seen["nearness"] = 1 / view.settings.camera_distance_m
        seen["nearness_var"] = (_NEARNESS_DOUBT * seen["nearness"]) ** 2
        sizes = np.maximum(*flowers.sizes.T) / view.lens.fx
        seen["log_size"], seen["nearest"] = np.log(sizes), sizes / _SMALLEST_M[flowers.classes]
        # The middle of a box that the picture's edge cuts is not the flower's.
        seen["up_var"] = (_NOISE * view.blossom) ** 2
        seen["ahead_var"] = seen["up_var"] * np.where(view.cuts(flowers.boxes), 9, 1)
        seen["branch"] = seen["first_view"] = -1
        return seen

    def _predict(self, view: View) -> None:
        tracks, step = self.tracks, self._step_m
        tracks["ray"][:, 0] -= step * tracks["nearness"]
        wander = (_WANDER * view.blossom) ** 2 * min(0.1 + abs(step) / 0.1, 2)
        tracks["ahead_var"] += (
            step * (step * tracks["nearness_var"] - 2 * tracks["shared_var"]) + wander
        )
        tracks["shared_var"] -= step * tracks["nearness_var"]
        tracks["up_var"] += wander

    def _steady(self, before: Array, found: Array, view: View) -> None:
        """Moves all tracks by the jolt that the flowers show."""
        tracks, blossom = self.tracks, view.blossom
        near = view.holds(tracks["ray"], -4 * blossom)
        sure = near & (tracks["misses"] == 0) & (tracks["ahead_var"] < (0.4 * blossom) ** 2)
        jolt = motion.jolt(
            tracks["ray"][sure], tracks["nearness"][sure], found, self._step_m, blossom
        )
        step, distance = self._step_m, view.settings.camera_distance_m
        if jolt is None:
            jolt = np.zeros_like(self._jolt)
            along, across = (
                motion.drift(before[:, ::order], found[:, ::order], -step / distance, blossom)
                for order in (1, -1)
            )
            jolt[motion.PITCH], followed_m = along.pitch, along.sense * abs(step)
            risen_m = -across.sense * step * (across.strength > 3 * along.strength)
            for variance in ("ahead_var", "up_var"):
                tracks[variance] += (_UNKNOWN_JOLT * blossom) ** 2
        else:
            shift = (jolt[motion.SLIP] - step) * tracks["nearness"][sure].mean() + jolt[motion.YAW]
            followed_m = -np.sign(step) * shift * distance
            risen_m = jolt[motion.PITCH] * distance + jolt[motion.HEAVE]
        self._rise_m *= math.exp(-abs(step))
        self._rise_m += float(np.sign(step) * np.clip(risen_m, -abs(step), abs(step)))
        self._jolt = jolt
        self._sense_m = float(np.clip(self._sense_m + followed_m, -_SENSE_OVER_M, _SENSE_OVER_M))
        tracks["up_var"] += jolt[motion.HEAVE] ** 2 * tracks["nearness_var"]
        tracks["ray"] += motion.shifts(tracks["ray"].clip(-2, 2), tracks["nearness"], jolt)
        # A yaw or slip that keeps recurring is an error in every range.
        error = jolt[motion.YAW] + jolt[motion.SLIP] * tracks["nearness"]
        tracks["nearness"] -= tracks["ranged"] * np.sign(step) * error / _ANCHORING_M


def _corrected(tracks: Array, seen: Array, trunk_nearness: float) -> Array:
    ahead, up = (seen["ray"] - tracks["ray"]).T
    total = tracks["ahead_var"] + seen["ahead_var"]
    ray_gain, nearness_gain = tracks["ahead_var"] / total, tracks["shared_var"] / total
    up_gain = tracks["up_var"] / (tracks["up_var"] + seen["up_var"])
    tracks["ray"] += np.column_stack([ray_gain * ahead, up_gain * up])
    tracks["nearness"] += nearness_gain * ahead
    tracks["nearness_var"] -= nearness_gain * tracks["shared_var"]
    tracks["shared_var"] *= 1 - ray_gain
    tracks["ahead_var"] *= 1 - ray_gain
    tracks["up_var"] *= 1 - up_gain
    tracks["log_size"] += 0.5 * (seen["log_size"] - tracks["log_size"])
    tracks["misses"] = 0
    tracks["ranged"] |= tracks["nearness_var"] < (_WELL_RANGED * trunk_nearness) ** 2
    return tracks


def _borrow_range(new: Array, followed: Array, view: View) -> None:
    """A flower that is found only once is taken to be at the range of its cluster."""
    ranged = followed.compress(followed["ranged"])
    if len(ranged):
        reach = _CLUSTER * view.blossom
        nearest = Nearby(ranged["ray"]).nearest(new["ray"], reach)[1]
        nearness = np.append(ranged["nearness"], np.inf)[nearest]
        new["ranged"] = nearness < new["nearest"]
        new["nearness"][new["ranged"]] = nearness[new["ranged"]]
