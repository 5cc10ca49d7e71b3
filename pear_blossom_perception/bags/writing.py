"""Writes a ROS 2 bag, in MCAP."""

from pathlib import Path
from typing import Any

from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from .types import serialised, typestore


class BagWriter(Writer):
    def __init__(self, folder: Path) -> None:
        # Humble cannot read the metadata of version 9.
        super().__init__(folder, version=8, storage_plugin=StoragePlugin.MCAP)
        self._by_topic: dict[str, Connection] = {}

    def add(self, topic: str, logged_s: float, message: Any) -> None:
        self.add_bytes(topic, logged_s, message.__msgtype__, serialised(message))

    def add_bytes(self, topic: str, logged_s: float, kind: str, data: bytes) -> None:
        if topic not in self._by_topic:
            self._by_topic[topic] = self.add_connection(topic, kind, typestore=typestore())
        self.write(self._by_topic[topic], round(logged_s * 1e6) * 1000, data)
