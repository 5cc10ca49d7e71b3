"""Subscriptions that take whatever quality of service their publishers offer."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from .timing import steady_timer

_LOOK_EVERY_S = 0.1


def best_effort(depth: int) -> QoSProfile:
    """Matches every publisher at once. For small messages that are sent again and again."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


class MatchingSubscription:
    """Reliable unless a publisher is best-effort, as best effort loses many large frames.

    With `latched`, it also takes the last message of publishers that keep one.
    """

    def __init__(
        self,
        node: Node,
        kind: type,
        topic: str,
        callback: Callable[[Any], None],
        depth: int,
        latched: bool = False,
    ) -> None:
        self._node, self._latched = node, latched
        self._subscribe = lambda qos: node.create_subscription(kind, topic, callback, qos)
        self._qos = QoSProfile(depth=depth)
        self._subscription = self._subscribe(self._qos)
        self.topic: str = self._subscription.topic_name
        self._timer = steady_timer(node, _LOOK_EVERY_S, self._match)

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        self._node.destroy_subscription(self._subscription)

    def _match(self) -> None:
        offers = [info.qos_profile for info in self._node.get_publishers_info_by_topic(self.topic)]
        if not offers:
            return
        qos = QoSProfile(depth=self._qos.depth)
        if any(offer.reliability == ReliabilityPolicy.BEST_EFFORT for offer in offers):
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if self._latched and all(o.durability == DurabilityPolicy.TRANSIENT_LOCAL for o in offers):
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        if qos != self._qos:
            self._node.destroy_subscription(self._subscription)
            self._qos, self._subscription = qos, self._subscribe(qos)
