"""Which of a bag's topics serves as what."""

from collections.abc import Mapping
from posixpath import commonpath

from ..errors import InputError

_KINDS = {
    "camera": ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"),
    "odom": ("nav_msgs/msg/Odometry",),
    "camera_info": ("sensor_msgs/msg/CameraInfo",),
    "gps": ("sensor_msgs/msg/NavSatFix",),
    "emergency_stop": ("std_msgs/msg/Bool",),
    "commands": ("pear_blossom_perception/msg/SpindleCommand",),
}
_NOT_THE_CAMERA = ("annotated_image", "depth")


def choose_topics(
    topics: Mapping[str, tuple[str, int]], named: Mapping[str, str | None]
) -> dict[str, str]:
    """By role. Only the camera is a must. Beside it, the others go by nearness of name.

    A role that is `named` as the empty string is left out.
    """
    chosen: dict[str, str] = {}
    for role, kinds in _KINDS.items():
        fitting = [topic for topic, (kind, _) in topics.items() if kind in kinds]
        if named.get(role) == "":
            continue
        if name := named.get(role):
            fitting = [topic for topic in fitting if topic.strip("/") == name.strip("/")]
            if not fitting:
                raise InputError(f"--{role} {name} is not a {kinds[0]} topic{_listing(topics)}")
        else:
            fitting = _likely(role, fitting, chosen.get("camera", ""))
        if len(fitting) == 1:
            chosen[role] = fitting[0]
        elif role == "camera" or (fitting and role in ("odom", "gps")):
            problem = (
                f"{' and '.join(fitting)} could each be the {role}" if fitting else "no camera"
            )
            raise InputError(f"{problem}; name one with --{role}{_listing(topics)}")
    return chosen


def _likely(role: str, topics: list[str], camera: str) -> list[str]:
    if role == "camera":
        return [
            topic
            for topic in topics
            if not any(word in topic.lower() for word in _NOT_THE_CAMERA)
            and not (topic.endswith("/compressed") and topic.removesuffix("/compressed") in topics)
        ]
    if role in ("odom", "gps"):
        return topics
    if role == "emergency_stop":
        topics = [topic for topic in topics if topic.endswith("emergency_stop")]
    if role == "camera_info":
        # Another camera's calibration is worse than none.
        topics = [topic for topic in topics if camera.startswith(topic.rpartition("/")[0] + "/")]
    shared = {topic: len(commonpath([f"/{topic}", f"/{camera}"])) for topic in topics}
    return [topic for topic in topics if shared[topic] == max(shared.values())]


def _listing(topics: Mapping[str, tuple[str, int]]) -> str:
    lines = (f"\n  {topic}: {count} of {kind}" for topic, (kind, count) in sorted(topics.items()))
    return f". The bag has:{''.join(lines)}"
