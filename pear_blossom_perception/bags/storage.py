"""The files that bags are stored in. One that was cut short gives what it holds."""

import sqlite3
import struct
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import zstandard
from mcap.exceptions import McapError
from mcap.reader import NonSeekingReader, SeekingReader

# What libraries raise on bytes that end early, or that turn to zeros or noise.
DAMAGE = (
    McapError,
    zstandard.ZstdError,
    struct.error,
    ValueError,
    LookupError,
    RuntimeError,
    EOFError,
    OSError,
    OverflowError,
)


class Record(NamedTuple):
    topic: str
    kind: str
    logged_s: float
    data: bytes


class Storage:
    """`topics` has the type and number of messages of each topic that has any."""

    is_ros1 = False

    def __init__(self, path: Path) -> None:
        self.path, self.cut_short = path, False
        self.topics: dict[str, tuple[str, int]] = {}
        self._read_index()
        if self.cut_short:
            for topic, kind, *_ in self.records(None):
                self.topics[topic] = kind, self.topics.get(topic, (kind, 0))[1] + 1

    def records(self, topics: Collection[str] | None) -> Iterator[Record]:
        try:
            yield from (
                each for each in self._records(topics) if not topics or each.topic in topics
            )
        except (*DAMAGE, sqlite3.DatabaseError):
            self.cut_short = True

    def _read_index(self) -> None:
        """Fills `topics`, or sets `cut_short`."""
        raise NotImplementedError

    def _records(self, topics: Collection[str] | None) -> Iterator[Record]:
        raise NotImplementedError


class Mcap(Storage):
    def _read_index(self) -> None:
        with self.path.open("rb") as file:
            try:
                summary = SeekingReader(file).get_summary()
            except DAMAGE:
                summary = None
        if not (summary and summary.statistics):
            self.cut_short = True
            return
        for number, count in summary.statistics.channel_message_counts.items():
            channel = summary.channels[number]
            if count and (schema := summary.schemas.get(channel.schema_id)):
                count += self.topics.get(channel.topic, ("", 0))[1]
                self.topics[channel.topic] = schema.name, count

    def _records(self, topics: Collection[str] | None) -> Iterator[Record]:
        with self.path.open("rb") as file:
            reader = (NonSeekingReader if self.cut_short else SeekingReader)(file)
            for schema, channel, message in reader.iter_messages(
                topics, log_time_order=not self.cut_short
            ):
                yield Record(
                    channel.topic,
                    schema.name if schema else "",
                    message.log_time / 1e9,
                    message.data,
                )


class Sqlite(Storage):
    def _read_index(self) -> None:
        query = """SELECT name, type, count(*) FROM topics
            JOIN messages ON topic_id = topics.id GROUP BY name"""
        try:
            with closing(self._connect()) as database:
                self.topics = {name: (kind, count) for name, kind, count in database.execute(query)}
        except sqlite3.DatabaseError:
            self.cut_short = True

    def _records(self, topics: Collection[str] | None) -> Iterator[Record]:
        with closing(self._connect()) as database:
            # This makes SQLite read a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            known = {
                id_: names for id_, *names in database.execute("SELECT id, name, type FROM topics")
            }
            wanted = ",".join(
                str(int(n)) for n, (name, _) in known.items() if not topics or name in topics
            )
            query = f"""SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({wanted})
                ORDER BY {"id" if self.cut_short else "timestamp"}"""
            for number, logged, data in database.execute(query):
                topic, kind = known[number]
                yield Record(topic, kind, logged / 1e9, data)

    def _connect(self) -> sqlite3.Connection:
        # After a crash, the newest messages are in the write-ahead log.
        logged = self.path.with_name(f"{self.path.name}-wal").exists()
        return sqlite3.connect(
            f"{self.path.resolve().as_uri()}?{'mode=ro' if logged else 'immutable=1'}", uri=True
        )
