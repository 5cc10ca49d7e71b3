"""A ROS 1 or ROS 2 bag, in however many files."""

import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from ..errors import InputError
from .ros1_storage import Ros1Bag
from .storage import DAMAGE, Mcap, Record, Sqlite, Storage
from .types import typestore

_STORAGES: dict[str, type[Storage]] = {".mcap": Mcap, ".db3": Sqlite, ".bag": Ros1Bag}
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ros1_types = cache(lambda: get_typestore(Stores.ROS1_NOETIC))


def _storage_of(path: Path) -> type[Storage] | None:
    name = path.name.lower().removesuffix(".zstd").removesuffix(".active")
    return None if name.startswith(".") else _STORAGES.get(Path(name).suffix)


def is_bag(path: Path) -> bool:
    return path.is_dir() or path.name == "metadata.yaml" or _storage_of(path) is not None


def _in_order(path: Path) -> list[str]:
    """So that part 10 follows part 9."""
    return [part.zfill(20) for part in re.split(r"(\d+)", path.name)]


class Bag:
    """The files say all that metadata.yaml does, which a recorder that lost power never wrote."""

    def __init__(self, path: Path) -> None:
        folder = path.parent if path.name == "metadata.yaml" else path
        files = (
            sorted(filter(_storage_of, folder.iterdir()), key=_in_order)
            if folder.is_dir()
            else [path]
        )
        # A file whose compression was interrupted is still there beside its copy.
        files = [
            file for file in files if file.suffix != ".zstd" or file.with_suffix("") not in files
        ]
        if not files:
            raise InputError("no .mcap, .db3 or .bag file in this folder")
        self._scratch = tempfile.TemporaryDirectory()
        self._parts = [opens(self._plain(file)) for file in files if (opens := _storage_of(file))]
        self.topics: dict[str, tuple[str, int]] = {}
        for part in self._parts:
            for topic, (kind, count) in part.topics.items():
                self.topics[topic] = kind, count + self.topics.get(topic, (kind, 0))[1]
        if not self.topics:
            raise InputError("it holds no message that can be read")

    @property
    def cut_short(self) -> list[str]:
        return [part.path.name for part in self._parts if part.cut_short]

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        for part in self._parts:
            yield from part.records(topics)

    def message_of(self, record: Record) -> Any:
        try:
            if self._parts[0].is_ros1:
                return _ros1_types().deserialize_ros1(record.data, record.kind)
            packed = record.data.startswith(_ZSTD_MAGIC)
            data = (
                zstandard.ZstdDecompressor().decompressobj().decompress(record.data)
                if packed
                else record.data
            )
            return typestore().deserialize_cdr(data, record.kind)
        except (SerdeError, AssertionError, *DAMAGE):
            raise InputError(f"a message on {record.topic} is damaged") from None

    def _plain(self, file: Path) -> Path:
        if file.suffix != ".zstd":
            return file
        plain = Path(self._scratch.name, file.stem)
        with (
            zstandard.open(file) as source,
            plain.open("wb") as copy,
            suppress(zstandard.ZstdError),
        ):
            shutil.copyfileobj(source, copy)
        return plain
