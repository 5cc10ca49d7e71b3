"""Prints the systemd unit for this checkout, user and ROS.

usage: service.py CONFIG [LAUNCH_ARGUMENT...]
"""

import getpass
import json
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def quoted(word: object) -> str:
    """systemd reads C's escapes, and expands % and $ even within quotes."""
    return json.dumps(str(word), ensure_ascii=False).replace("%", "%%").replace("$", "$$")


launch = ["ros2", "launch", "pear_blossom_perception", "thinning.launch.py"]
words = [ROOT / "tools/run", *launch, f"config:={Path(sys.argv[1]).resolve()}", *sys.argv[2:]]
unit = (ROOT / "config/pear-blossom.service").read_text()
print(
    unit.format(
        user=getpass.getuser(),
        domain=int(os.environ.get("ROS_DOMAIN_ID") or 0),
        distro=os.environ["ROS_DISTRO"],
        command=" ".join(map(quoted, words)),
    ),
    end="",
)
