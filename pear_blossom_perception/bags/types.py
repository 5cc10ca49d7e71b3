"""ROS message types as plain Python classes, which need no ROS."""

from functools import cache
from pathlib import Path
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore


@cache
def typestore() -> Typestore:
    """The standard types, this package's and vision_msgs'."""
    store, found = get_typestore(Stores.ROS2_JAZZY), {}
    for package in (Path(__file__).parent / "definitions").iterdir():
        for path in package.glob("*.msg"):
            found.update(get_types_from_msg(path.read_text(), f"{package.name}/msg/{path.stem}"))
    store.register(found)
    return store


def new(kind: str, /, **fields: Any) -> Any:
    """`kind` is like `std_msgs/Header`. With no package, it is this one's."""
    return class_of(kind)(**fields)


@cache
def class_of(kind: str) -> Any:
    package, _, name = kind.rpartition("/")
    return typestore().types[f"{package or 'pear_blossom_perception'}/msg/{name}"]


def serialised(message: Any) -> bytes:
    """What a bag stores, and what a ROS publisher also takes."""
    return bytes(typestore().serialize_cdr(message, message.__msgtype__))
