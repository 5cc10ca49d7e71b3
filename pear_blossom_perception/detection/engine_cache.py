"""Keeps TensorRT's engines on disk, as each takes minutes to build."""

import fcntl
import logging
import os
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from ..errors import InputError, naming
from ..files import write_whole

T = TypeVar("T")
_DIGEST_BYTES = sha256().digest_size


def cached(key: object, build: Callable[[], bytes], load: Callable[[bytes], T]) -> T:
    """Builds afresh if the file is missing or damaged, or if `load` refuses it."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pear-blossom")
    path = folder / f"{sha256(repr(key).encode()).hexdigest()[:32]}.engine"
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)  # a second camera's detector waits for the first's build
        if path.exists():
            try:
                return load(_verified(path.read_bytes()))
            except InputError as error:
                logging.warning("%s will be built again: %s", path, error)
        engine = load(plan := build())
        write_whole(path, sha256(plan).digest() + plan)
        return engine
    finally:
        os.close(lock)


def _verified(content: bytes) -> bytes:
    """TensorRT trusts what it loads, and a damaged engine can crash it."""
    if sha256(plan := content[_DIGEST_BYTES:]).digest() != content[:_DIGEST_BYTES]:
        raise InputError("it is damaged")
    return plan
