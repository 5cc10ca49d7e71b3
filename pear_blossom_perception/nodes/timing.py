"""Stamps and timers."""

from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.timer import Timer
from std_msgs.msg import Header

from ..bags.parsing import seconds


def age_s(node: Node, header: Header) -> float:
    return float(node.get_clock().now().nanoseconds / 1e9 - seconds(header))


def steady_timer(node: Node, period_s: float, callback: Callable[[], None]) -> Timer:
    """Fires even under `use_sim_time` with no /clock, where the node's own timers never do."""
    return node.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))
