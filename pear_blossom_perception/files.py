"""Listing and reading files, and writing that never leaves half of one."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError


def files_under(folder: Path) -> list[Path]:
    """With those in its subfolders, but not hidden ones."""
    return sorted(
        path
        for path in folder.rglob("*")
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    )


def read_text(path: Path) -> str:
    content = path.read_bytes()
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise InputError("not UTF-8 or UTF-16 text; save it as UTF-8") from None


@contextmanager
def whole_folder(folder: Path) -> Iterator[Path]:
    """A place to write, whose contents move into the new or empty `folder` if all goes well."""
    partial = folder / ".partial"
    if folder.exists() and any(path != partial for path in folder.iterdir()):
        raise InputError(f"{folder} is not empty; --out takes a new or empty folder")
    shutil.rmtree(partial, ignore_errors=True)  # left by a run that was killed
    partial.mkdir(parents=True)
    try:
        yield partial
        for path in sorted(partial.iterdir()):
            path.rename(folder / path.name)
    finally:
        shutil.rmtree(partial)


def write_whole(path: Path, content: bytes) -> None:
    """Replaces `path` in one step, so that a crash or a full disk keeps what was there."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
