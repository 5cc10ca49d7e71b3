"""ROS parameter files, without ROS."""

import difflib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from .errors import InputError, naming
from .files import read_yaml

Section = tuple[str, dict[str, Any]]
_OUR_TITLES = ("*", "**", "detector", "spindle_controller", "spindle_drive", "demo_vehicle")


def load_tree(path: Path) -> dict[Any, Any]:
    with naming(path):
        tree = read_yaml(path) or {}
        if not isinstance(tree, dict):
            raise InputError("not a ROS parameter file")
    return tree


def sections(tree: dict[Any, Any], title: str = "") -> Iterator[Section]:
    """Each node pattern, and the parameters under it."""
    for key, branch in tree.items():
        if isinstance(branch, dict) and key == "ros__parameters":
            yield title, branch
        elif isinstance(branch, dict):
            yield from sections(branch, f"{title}/{key}" if title else str(key))


def sections_for(node: str, tree: dict[Any, Any], known: Collection[str] = ()) -> list[Section]:
    """Those that name the node, in any namespace, or that nearly do.

    If none does: those under a stranger's name whose parameters are mostly `known` to the node.
    """
    named = [(title.rpartition("/")[2], title, parameters) for title, parameters in sections(tree)]
    return [
        (title, parameters)
        for name, title, parameters in named
        if difflib.get_close_matches(name.lower(), [node], 1, 0.8)
    ] or [
        (title, parameters)
        for name, title, parameters in named
        if name not in _OUR_TITLES and 2 * len(parameters.keys() & known) > len(parameters)
    ]


def refuse_missed_section(
    path: Path, full_name: str, given: Collection[str], known: Collection[str]
) -> None:
    """A misspelt node name, or one without its namespace, would leave the node on its defaults."""
    name = full_name.rpartition("/")[2]
    meant = sections_for(name, load_tree(path), known)
    if meant and not any(parameters.keys() & given for _, parameters in meant):
        raise InputError(f"{path}: '{meant[0][0]}' does not match {full_name}; write '/**/{name}'")


def parameters_for(
    path: Path, node: str, namespace: str | None, known: Collection[str] = ()
) -> dict[str, Any]:
    """What ROS would give the node. A file for one namespace needs none named."""
    tree = load_tree(path)
    if not any(sections(tree)):
        raise InputError(f"{path}: it has no ros__parameters")
    for title, _ in sections_for(node, tree, known):
        if title.rpartition("/")[2] != node:
            raise InputError(f"{path}: '{title}' does not match {node}; write '/**/{node}'")
    own = [
        (title.rpartition("/")[0].strip("/*"), parameters)
        for title, parameters in sections(tree)
        if title.rpartition("/")[2] in (node, "*", "**")
    ]
    spaces = {space for space, _ in own if space}
    if namespace is None and len(spaces) > 1:
        raise InputError(f"{path}: it is for {' and '.join(sorted(spaces))}; add --namespace")
    if namespace is not None and spaces and namespace.strip("/") not in spaces:
        raise InputError(f"{path}: it has no {node} in the namespace {namespace}")
    return {
        name: value
        for space, parameters in own
        if namespace is None or space in ("", namespace.strip("/"))
        for name, value in parameters.items()
    }
