"""Distance along the row, from the vehicle's poses."""

import bisect
import math
from collections import deque
from typing import NamedTuple

MAX_SPEED_M_S = 8.0
_JITTER_M = 0.15
_HISTORY_S = 5.0
_SPEED_OVER_S = 0.2
_EXTRAPOLATION_S = 0.3
# A turn is this much change of heading against the mean heading of the last few metres.
_TURN_RAD, _ROW_HEADING_OVER_M = math.radians(25), 3.0


class Pose(NamedTuple):
    """In the odometry frame: seconds, metres and radians."""

    stamp: float
    x: float
    y: float
    yaw: float


class Fix(NamedTuple):
    """A pose, with the row's number, the distance along that row, and the signed ground speed."""

    pose: Pose
    row: int
    distance_m: float
    speed_m_s: float

    def distance_of(self, x: float, y: float) -> float:
        """The distance along the row at which the vehicle is abreast of a point."""
        pose = self.pose
        return (
            self.distance_m + (x - pose.x) * math.cos(pose.yaw) + (y - pose.y) * math.sin(pose.yaw)
        )

    def point_at(self, distance_m: float) -> tuple[float, float]:
        pose, ahead = self.pose, distance_m - self.distance_m
        return pose.x + ahead * math.cos(pose.yaw), pose.y + ahead * math.sin(pose.yaw)


class Odometer:
    """A turn, or a break in position or time, starts a new row at distance zero."""

    def __init__(self) -> None:
        self._fixes: deque[Fix] = deque()
        self._row = 0
        self._row_heading = 0.0

    @property
    def latest(self) -> Fix | None:
        return self._fixes[-1] if self._fixes else None

    def update(self, pose: Pose) -> str | None:
        """Takes the next pose. Gives the fault, if it does not follow from the last one."""
        last = self.latest
        if not all(map(math.isfinite, pose)):
            self._fixes.clear()
            return "odometry is not finite"
        if last is None:
            self._start_row(pose)
            return None
        elapsed = pose.stamp - last.pose.stamp
        moved = math.hypot(pose.x - last.pose.x, pose.y - last.pose.y)
        if elapsed < 0 or moved > MAX_SPEED_M_S * elapsed + _JITTER_M:
            self._start_row(pose)
            return "odometry's time went backwards" if elapsed < 0 else "odometry jumped"
        turned = math.remainder(pose.yaw - self._row_heading, math.tau)
        if abs(turned) > _TURN_RAD or elapsed > _HISTORY_S:
            self._start_row(pose)
        elif elapsed > 0:
            self._row_heading += turned * min(1, moved / _ROW_HEADING_OVER_M)
            self._advance(pose, last.distance_of(pose.x, pose.y))
        return None

    def at(self, stamp: float) -> Fix | None:
        """Where the vehicle was at `stamp`, or None if odometry does not cover that time."""
        fixes = self._fixes
        if not fixes or not fixes[0].pose.stamp <= stamp <= fixes[-1].pose.stamp + _EXTRAPOLATION_S:
            return None
        index = self._index_at(stamp)
        before, speed = fixes[index], fixes[index].speed_m_s
        if index + 1 < len(fixes):
            after = fixes[index + 1]
            speed = (after.distance_m - before.distance_m) / (after.pose.stamp - before.pose.stamp)
        distance = before.distance_m + speed * (stamp - before.pose.stamp)
        pose = Pose(stamp, *before.point_at(distance), before.pose.yaw)
        return before._replace(pose=pose, distance_m=distance)

    def _index_at(self, stamp: float) -> int:
        return max(bisect.bisect(self._fixes, stamp, key=lambda fix: fix.pose.stamp) - 1, 0)

    def _advance(self, pose: Pose, distance_m: float) -> None:
        earlier = self._fixes[self._index_at(pose.stamp - _SPEED_OVER_S)]
        speed = (distance_m - earlier.distance_m) / (pose.stamp - earlier.pose.stamp)
        self._fixes.append(Fix(pose, self._row, distance_m, speed))
        while self._fixes[0].pose.stamp < pose.stamp - _HISTORY_S:
            self._fixes.popleft()

    def _start_row(self, pose: Pose) -> None:
        self._row += 1
        self._row_heading = pose.yaw
        self._fixes = deque([Fix(pose, self._row, 0.0, 0.0)])
