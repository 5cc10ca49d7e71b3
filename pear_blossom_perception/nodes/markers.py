"""Markers for rviz, in odometry's frame: how they are made and published, and the spindle's."""

from collections import deque
from collections.abc import Iterable

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ..arrays import Array
from ..canopy.odometer import Fix
from ..thinning.controller import Command, State

_RPM_PER_METRE = 300
_LIFETIME_S = 30  # so that what a dead node drew goes too
_STRETCHES_KEPT = 300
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


def spindle_markers(command: Command, fix: Fix, lead_m: float, plan: Array) -> list[Marker]:
    """The spindle's state, and its planned rpm as a graph over the vehicle's way."""
    colour, (x, y) = _STATE_COLOURS[command.state], fix.point_at(fix.distance_m - lead_m)
    text = f"{command.state.name} {command.rpm:.0f} rpm\n{command.reason}"
    markers = [
        new_marker("spindle", 0, Marker.CYLINDER, (0.1, 0.1, 2), colour, (x, y, 1)),
        text_marker("spindle", 1, text, 0.12, colour, (x, y, 2.3)),
    ]
    if len(plan) > 1:
        markers.append(
            graph := new_marker("planned_rpm", 0, Marker.LINE_STRIP, (0.03, 0, 0), (1, 0.6, 0.1))
        )
        graph.points = as_points(
            np.array([(*fix.point_at(at), rpm / _RPM_PER_METRE) for at, rpm in plan])
        )
    return markers


def new_marker(
    ns: str,
    number: int,
    kind: int,
    size: Iterable[float],
    colour: Iterable[float],
    place: Iterable[float] = (0, 0, 0),
) -> Marker:
    marker = Marker(ns=ns, id=number % 2**31, type=kind, color=as_colour(colour))
    marker.scale.x, marker.scale.y, marker.scale.z = map(float, size)
    (marker.pose.position,) = as_points(np.array([place], float))
    return marker


def text_marker(
    ns: str, number: int, text: str, height: float, colour: Iterable[float], place: Iterable[float]
) -> Marker:
    marker = new_marker(ns, number, Marker.TEXT_VIEW_FACING, (0, 0, height), colour, place)
    marker.text = text
    return marker


def as_points(places: Array) -> list[Point]:
    return [Point(x=x, y=y, z=z) for x, y, z in places.tolist()]


def as_colour(rgb: Iterable[float]) -> ColorRGBA:
    red, green, blue = map(float, rgb)
    return ColorRGBA(r=red, g=green, b=blue, a=1.0)
