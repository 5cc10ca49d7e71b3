"""A node's line on /diagnostics."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from .timing import steady_timer

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
_PERIOD_S = 0.5


class Health(NamedTuple):
    level: bytes
    message: str
    values: Mapping[str, object]


def publish_diagnostics(node: Node, health: Callable[[], Health]) -> None:
    publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)

    def publish() -> None:
        level, message, values = health()
        now = node.get_clock().now()
        if not now.nanoseconds:
            level, message = ERROR, f"use_sim_time is set, but there is no /clock; {message}"
        status = DiagnosticStatus(
            level=level,
            name=node.get_fully_qualified_name(),
            message=message,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = now.to_msg()
        publisher.publish(array)

    steady_timer(node, _PERIOD_S, publish)
