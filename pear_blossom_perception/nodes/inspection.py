"""Listens to a running robot for `doctor`. It publishes nothing and calls no service."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from ..bags.parsing import seconds
from ..findings import Finding
from .diagnostics import OK
from .subscriptions import MatchingSubscription
from .timing import age_s

_NODES = ("detector", "spindle_controller", "spindle_drive")
_INPUTS = {
    "sensor_msgs/msg/Image": ("camera", Image),
    "sensor_msgs/msg/CompressedImage": ("camera", CompressedImage),
    "sensor_msgs/msg/CameraInfo": ("camera_info", CameraInfo),
    "nav_msgs/msg/Odometry": ("odom", Odometry),
}
_DISCOVERY_S = 2.0
_SLOWEST_HZ, _MOST_LOST, _WORST_SKEW_S = 4.5, 0.1, 0.3


@dataclass
class _Stream:
    role: str
    topic: str
    stamps: list[float] = field(default_factory=list)
    ages: list[float] = field(default_factory=list)


def inspect_robot(namespace: str | None, listen_s: float) -> list[Finding]:
    rclpy.init(args=[])
    node, executor = rclpy.create_node("doctor"), SingleThreadedExecutor()
    executor.add_node(node)

    def spin(duration_s: float) -> None:
        until = time.monotonic() + duration_s
        while time.monotonic() < until:
            executor.spin_once(timeout_sec=0.05)

    try:
        statuses: dict[str, DiagnosticStatus] = {}
        node.create_subscription(
            DiagnosticArray,
            "/diagnostics",
            lambda array: statuses.update((s.name, s) for s in array.status),
            50,
        )
        spin(_DISCOVERY_S)
        running = [pair for pair in node.get_node_names_and_namespaces() if pair[0] in _NODES]
        spaces = {
            space
            for _, space in running
            if namespace is None or space.strip("/") == namespace.strip("/")
        }
        if not spaces:
            remedy = "start thinning.launch.py, in this ROS_DOMAIN_ID"
            return [
                Finding(
                    "robot", "none of its nodes is running", remedy, failed=namespace is not None
                )
            ]
        streams = {
            space: _listen(node, space)
            for name, space in running
            if name == "detector" and space in spaces
        }
        spin(listen_s)
        findings: list[Finding] = []
        for space in sorted(spaces):
            for name in _NODES:
                full_name = f"{space.rstrip('/')}/{name}"
                findings += _node_findings(full_name, statuses.get(full_name))
            findings += _input_findings(node, streams.get(space, []))
        return findings
    finally:
        node.destroy_node()
        rclpy.try_shutdown()


def _listen(node: Node, space: str) -> list[_Stream]:
    def heard(stream: _Stream, message: Any) -> None:
        stream.stamps.append(seconds(message.header))
        stream.ages.append(age_s(node, message.header))

    streams = []
    for topic, (kind, *_) in node.get_subscriber_names_and_types_by_node("detector", space):
        if kind in _INPUTS:
            role, message_type = _INPUTS[kind]
            streams.append(stream := _Stream(role, topic))
            MatchingSubscription(
                node, message_type, topic, partial(heard, stream), 10, role == "camera_info"
            )
    return streams


def _node_findings(name: str, status: DiagnosticStatus | None) -> Iterator[Finding]:
    if status is None:
        yield Finding(name, "not running, or hung", "start it, and read its log", failed=True)
        return
    values = {pair.key: pair.value for pair in status.values}
    if "can_arm" in values:
        yield Finding(name, status.message)
        refused = values["can_arm"] != "yes"
        remedy = "docs/operator.md lists what arming needs" if refused else None
        yield Finding(f"{name} can be armed", values["can_arm"], remedy, refused)
        return
    sound = status.level == OK
    said = status.message + (f", on {values['runtime']}" if "runtime" in values else "")
    yield Finding(name, said, None if sound else "put right what it names", not sound)
    done, skipped = (int(values.get(key, 0)) for key in ("frames", "skipped"))
    if skipped > done:
        remedy = "lower the camera's rate or size, or use the GPU"
        yield Finding(name, f"skipped {skipped} of {done + skipped} frames as it was busy", remedy)


def _input_findings(node: Node, streams: list[_Stream]) -> Iterator[Finding]:
    for role in sorted({stream.role for stream in streams}):
        stream = max((s for s in streams if s.role == role), key=lambda s: len(s.stamps))
        subject, offers = stream.topic, node.get_publishers_info_by_topic(stream.topic)
        if not stream.stamps:
            problem = "its publisher is silent" if offers else "nothing publishes it"
            remedy = f"start its driver, or launch with {role}:=… if it has another name"
            if role == "camera_info":
                remedy = "calibrate the camera, or check field_of_view_deg"
            yield Finding(subject, problem, remedy, failed=role != "camera_info")
        elif role != "camera_info":
            lossy = any(
                offer.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for offer in offers
            )
            yield from _stream_findings(stream, lossy)


def _stream_findings(stream: _Stream, best_effort: bool) -> Iterator[Finding]:
    subject, steps = stream.topic, np.diff(stream.stamps)
    if abs(skew := float(np.median(stream.ages))) > _WORST_SKEW_S:
        remedy = "stamp it with the computer's clock, and synchronise machines with chrony"
        yield Finding(subject, f"stamped {skew:+.2f} s before this clock", remedy, failed=True)
    if not (steps > 0).any():
        yield Finding(
            subject, "its stamps do not advance", "make its driver stamp each message", True
        )
        return
    rate = len(steps) / steps[steps > 0].sum()
    slow = bool(rate < _SLOWEST_HZ)
    said = (
        f"{rate:.1f} Hz, {'best effort' if best_effort else 'reliable'}, {1000 * skew:.0f} ms old"
    )
    yield Finding(subject, said, "raise its rate to 5 Hz or more" if slow else None, slow)
    lost = 1 - len(steps) / np.rint(steps / np.percentile(steps[steps > 0], 25)).clip(1).sum()
    if lost > _MOST_LOST:
        remedy = (
            "make its publisher reliable"
            if best_effort
            else "check its driver and the load on the CPU"
        )
        yield Finding(subject, f"about {lost:.0%} of its messages are lost", remedy, failed=True)
