"""Listing and reading files, and writing that never leaves half of one."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from .errors import InputError, naming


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


def read_yaml(path: Path, all_text: bool = False) -> Any:
    """With `all_text`, values such as `no` and `1` stay strings."""
    try:
        return yaml.load(path.read_bytes(), yaml.BaseLoader if all_text else yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise InputError(f"not YAML: {' '.join(str(error).split())}") from None


@contextmanager
def whole_folder(folder: Path) -> Iterator[Path]:
    """A place to write, whose contents move into the new or empty `folder` if all goes well."""
    partial = folder / ".partial"
    if folder.exists() and any(path != partial for path in folder.iterdir()):
        raise InputError(f"{folder} is not empty; --out takes a new or empty folder")
    shutil.rmtree(partial, ignore_errors=True)  # left by a run that was killed
    with naming(folder):
        partial.mkdir(parents=True)
    try:
        yield partial
        for path in sorted(partial.iterdir()):
            path.rename(folder / path.name)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror or error}") from None
    finally:
        shutil.rmtree(partial)


def write_whole(path: Path, content: bytes) -> None:
    """Replaces `path` in one step, so that a crash or a full disk keeps what was there."""
    path = path.resolve()
    partial = path.with_name(f".{path.name}.partial")
    with naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
