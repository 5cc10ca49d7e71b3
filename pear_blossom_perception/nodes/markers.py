"""Markers for rviz, in odometry's frame."""

import colorsys
import math
from collections import deque
from collections.abc import Iterable

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ..arrays import Array
from ..canopy.annotation import hue_of
from ..canopy.odometer import Fix
from ..canopy.pipeline import Survey
from ..canopy.row_map import STRETCH_M
from ..canopy.view import View
from ..detection.boxes import BLOSSOM
from ..thinning.controller import Command, State

_FLOWERS_PER_METRE_OF_BAR, _RPM_PER_METRE = 400, 300
_LIFETIME_S = 30  # so that what a dead node drew goes too
_STRETCHES_KEPT = 300
_FLOWER_COLOURS = ((1.0, 1.0, 1.0), (1.0, 0.3, 1.0))
_STATE_COLOURS = {
    State.DISARMED: (0.6, 0.6, 0.6),
    State.IDLE: (0.3, 0.5, 1.0),
    State.THINNING: (0.2, 0.9, 0.2),
    State.FAULT: (1.0, 0.1, 0.1),
}


class Markers:
    """Publishes on `markers`, and deletes each marker once it is old or replaced."""

    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(MarkerArray, "markers", 5)
        self._row: int | None = None
        self._passing: set[tuple[str, int]] = set()
        self._lasting: deque[tuple[str, int]] = deque()

    @property
    def wanted(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def publish(
        self, header: Header, row: int, passing: list[Marker], lasting: Iterable[Marker] = ()
    ) -> None:
        """`passing` markers go with the next call, and `lasting` ones with their row or age."""
        markers, gone = [*passing, *lasting], set(self._passing)
        self._passing = {(marker.ns, marker.id) for marker in passing}
        names = [(marker.ns, marker.id) for marker in markers]
        while self._lasting and (row != self._row or len(self._lasting) > 2 * _STRETCHES_KEPT):
            gone.add(self._lasting.popleft())
        self._row = row
        known = set(self._lasting)
        self._lasting.extend(name for name in names[len(passing) :] if name not in known)
        markers += [
            Marker(ns=ns, id=number, action=Marker.DELETE) for ns, number in gone - set(names)
        ]
        for marker in markers:
            marker.header, marker.lifetime = header, Duration(sec=_LIFETIME_S)
        self._publisher.publish(MarkerArray(markers=markers))


def row_markers(survey: Survey, fix: Fix, view: View) -> list[Marker]:
    """For each stretch its flowers, and a bar as tall as its load, or red if it is unseen."""
    assert survey.load
    markers, places = [], survey.load.flowers[:, :3]
    in_odom, indices = _in_odom(places, fix, view), np.floor(places[:, 0] / STRETCH_M)
    for stretch in survey.load.stretches:
        height = max(stretch.counts.sum() / stretch.length_m / _FLOWERS_PER_METRE_OF_BAR, 0.02)
        place = [(stretch.index + 0.5) * STRETCH_M, view.settings.farthest_m, height / 2]
        colour = (0.4, 0.7, 0.4) if stretch.seen else (1.0, 0.0, 0.0)
        size = (STRETCH_M, STRETCH_M, height)
        (centre,) = _in_odom(np.array([place]), fix, view)
        markers.append(_marker("row_load", stretch.index, Marker.CYLINDER, size, colour, centre))
        if (here := indices == stretch.index).any():
            dots = _marker("flowers", stretch.index, Marker.SPHERE_LIST, (0.03,) * 3, (1.0,) * 3)
            dots.points = _points(in_odom[here])
            classes = survey.load.flowers[here, 3]
            dots.colors = [_colour(_FLOWER_COLOURS[int(kind != BLOSSOM)]) for kind in classes]
            markers.append(dots)
    return markers


def branch_markers(survey: Survey, fix: Fix, view: View) -> list[Marker]:
    """Each branch in view, and its blossoms and buds."""
    markers, known, settings = [], survey.identified, view.settings
    ranges = np.nan_to_num(known.ranges_m, nan=settings.camera_distance_m)
    for number, range_, line, (blossoms, buds) in zip(
        known.ids.tolist(), ranges, survey.branches.lines, survey.branches.counts[:-1], strict=True
    ):
        along, height = (range_ * view.rays(line) + [fix.distance_m, settings.camera_height_m]).T
        points = _in_odom(np.column_stack([along, np.full(len(line), range_), height]), fix, view)
        colour = colorsys.hsv_to_rgb(hue_of(number), 0.65, 1)[::-1]
        markers.append(
            wood := _marker("branches", number, Marker.LINE_STRIP, (0.012, 0, 0), colour)
        )
        wood.points = _points(points)
        if blossoms + buds:
            tip = points[points[:, 2].argmax()]
            markers.append(_text("branch_counts", number, f"{blossoms}+{buds}", 0.06, colour, tip))
    return markers


def spindle_markers(command: Command, fix: Fix, lead_m: float, plan: Array) -> list[Marker]:
    """The spindle's state, and its planned rpm as a graph over the vehicle's way."""
    colour, (x, y) = _STATE_COLOURS[command.state], fix.point_at(fix.distance_m - lead_m)
    text = f"{command.state.name} {command.rpm:.0f} rpm\n{command.reason}"
    markers = [
        _marker("spindle", 0, Marker.CYLINDER, (0.1, 0.1, 2), colour, (x, y, 1)),
        _text("spindle", 1, text, 0.12, colour, (x, y, 2.3)),
    ]
    if len(plan) > 1:
        markers.append(
            graph := _marker("planned_rpm", 0, Marker.LINE_STRIP, (0.03, 0, 0), (1, 0.6, 0.1))
        )
        graph.points = _points(
            np.array([(*fix.point_at(at), rpm / _RPM_PER_METRE) for at, rpm in plan])
        )
    return markers


def _in_odom(places: Array, fix: Fix, view: View) -> Array:
    """From distance along the row, range and height."""
    ahead = places[:, 0] - fix.distance_m
    left = places[:, 1] * (1 if view.settings.camera_side == "left" else -1)
    cos, sin = math.cos(fix.pose.yaw), math.sin(fix.pose.yaw)
    x, y = fix.pose.x + ahead * cos - left * sin, fix.pose.y + ahead * sin + left * cos
    return np.column_stack([x, y, places[:, 2]])


def _marker(
    ns: str,
    number: int,
    kind: int,
    size: Iterable[float],
    colour: Iterable[float],
    place: Iterable[float] = (0, 0, 0),
) -> Marker:
    marker = Marker(ns=ns, id=number % 2**31, type=kind, color=_colour(colour))
    marker.scale.x, marker.scale.y, marker.scale.z = map(float, size)
    (marker.pose.position,) = _points(np.array([place], float))
    return marker


def _text(
    ns: str, number: int, text: str, height: float, colour: Iterable[float], place: Iterable[float]
) -> Marker:
    marker = _marker(ns, number, Marker.TEXT_VIEW_FACING, (0, 0, height), colour, place)
    marker.text = text
    return marker


def _points(places: Array) -> list[Point]:
    return [Point(x=x, y=y, z=z) for x, y, z in places.tolist()]


def _colour(rgb: Iterable[float]) -> ColorRGBA:
    red, green, blue = map(float, rgb)
    return ColorRGBA(r=red, g=green, b=blue, a=1.0)
