"""Fast DDS's settings for processes that handle camera frames."""

import os
from pathlib import Path

from ament_index_python import get_package_share_directory

_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")


def frames_environment() -> dict[str, str]:
    """Empty if the user has chosen a profile."""
    if any(map(os.environ.get, _VARIABLES)) or Path("DEFAULT_FASTRTPS_PROFILES.xml").exists():
        return {}
    share = get_package_share_directory("pear_blossom_perception")
    return {_VARIABLES[0]: f"{share}/config/fastdds.xml"}
