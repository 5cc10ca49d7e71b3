"""Fast DDS's settings for a node's process. A profile of the user's own is left as it is."""

import os
from pathlib import Path

from ament_index_python import get_package_share_directory

_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")


def _profile() -> Path:
    return Path(get_package_share_directory("pear_blossom_perception"), "config/fastdds.xml")


def frames_environment() -> dict[str, str]:
    """For a process that sends camera frames."""
    if any(map(os.environ.get, _VARIABLES)) or Path("DEFAULT_FASTRTPS_PROFILES.xml").exists():
        return {}
    return {_VARIABLES[0]: str(_profile())}


def avoid_shared_memory() -> None:
    """A process that hangs there can hold a lock which stalls the others for seconds."""
    os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
    if Path(os.environ.get(_VARIABLES[0], "")).resolve() == _profile().resolve():
        del os.environ[_VARIABLES[0]]
