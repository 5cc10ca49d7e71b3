"""ROS 1 bags."""

import bz2
import io
import struct
from collections.abc import Collection, Iterator
from typing import IO

import lz4.frame
from rosbags.rosbag1 import Reader, ReaderError

from .storage import DAMAGE, Record, Storage

_MESSAGE, _CHUNK, _CONNECTION = b"\x02", b"\x05", b"\x07"
_DECOMPRESS = {b"bz2": bz2.decompress, b"lz4": lz4.frame.decompress}


class Ros1Bag(Storage):
    is_ros1 = True

    def _read_index(self) -> None:
        try:
            with Reader(self.path) as reader:
                topics = reader.topics.items()
                self.topics = {
                    name: (t.msgtype or "", t.msgcount) for name, t in topics if t.msgcount
                }
        except (ReaderError, *DAMAGE):
            self.cut_short = True

    def _records(self, topics: Collection[str] | None) -> Iterator[Record]:
        if self.cut_short:
            with self.path.open("rb") as file:
                file.readline(20)
                yield from _scanned(file, {})
            return
        try:
            with Reader(self.path) as reader:
                wanted = [each for each in reader.connections if not topics or each.topic in topics]
                for connection, logged, data in reader.messages(wanted) if wanted else ():
                    yield Record(connection.topic, connection.msgtype, logged / 1e9, data)
        except ReaderError as error:
            raise EOFError from error


def _scanned(file: IO[bytes], connections: dict[bytes, tuple[str, str]]) -> Iterator[Record]:
    """Without the index, which a bag gets last and rosbags cannot do without."""
    while header := _fields(_sized(file)):
        if header[b"op"] == _CHUNK and header[b"compression"] == b"none":
            file.read(4)  # its records follow as they are, also where it was never closed
        elif header[b"op"] == _CHUNK:
            chunk = _DECOMPRESS[header[b"compression"]](_sized(file))
            yield from _scanned(io.BytesIO(chunk), connections)
        elif header[b"op"] == _CONNECTION:
            kind = _fields(_sized(file))[b"type"].decode().replace("/", "/msg/")
            connections[header[b"conn"]] = header[b"topic"].decode(), kind
        elif header[b"op"] == _MESSAGE:
            seconds, nanoseconds = struct.unpack("<II", header[b"time"])
            yield Record(*connections[header[b"conn"]], seconds + nanoseconds / 1e9, _sized(file))
        else:
            _sized(file)


def _sized(file: IO[bytes]) -> bytes:
    size = int.from_bytes(file.read(4), "little")
    if len(content := file.read(size)) < size:
        raise EOFError
    return content


def _fields(header: bytes) -> dict[bytes, bytes]:
    file = io.BytesIO(header)
    return dict(field.partition(b"=")[::2] for field in iter(lambda: _sized(file), b""))
