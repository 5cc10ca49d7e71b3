"""Finds a parameter file's section that was meant for a node but that ROS passed over."""

import difflib
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from ..errors import InputError


def refuse_missed_section(full_name: str, given: Collection[str], argv: Sequence[str]) -> None:
    """A misspelt node name, or one without its namespace, would leave the node on its defaults."""
    name = full_name.rpartition("/")[2]
    for path in (value for option, value in pairwise(argv) if option == "--params-file"):
        try:
            sections = dict(_sections(yaml.safe_load(Path(path).read_bytes()), ""))
        except yaml.YAMLError as error:
            raise InputError(f"{path}: {' '.join(str(error).split())}") from None
        meant = [
            title
            for title in sections
            if difflib.get_close_matches(title.rpartition("/")[2].lower(), [name], 1, 0.8)
        ]
        if meant and not any(sections[title] & set(given) for title in meant):
            raise InputError(f"{path}: '{meant[0]}' does not match {full_name}; write '/**/{name}'")


def _sections(tree: Any, title: str) -> Iterator[tuple[str, set[str]]]:
    for key, branch in tree.items() if isinstance(tree, dict) else ():
        if key != "ros__parameters":
            yield from _sections(branch, f"{title}/{key}" if title else str(key))
        elif isinstance(branch, dict):
            yield title, set(branch)
