"""Does what demo.launch.py does, where ROS has no `launch`. Arguments go to the demo's vehicle."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from ament_index_python import get_package_prefix

from pear_blossom_perception.nodes.isolation import isolated_environment

PACKAGE = "pear_blossom_perception"


def main() -> int:
    prefix = Path(get_package_prefix(PACKAGE))
    config = prefix / "share" / PACKAGE / "config/demo.yaml"
    environment = os.environ | isolated_environment()

    def start(name: str, *more: str) -> "subprocess.Popen[bytes]":
        ros = ["--ros-args", "-r", "__ns:=/demo", "--params-file", str(config), *more]
        return subprocess.Popen([prefix / "lib" / PACKAGE / name, *ros], env=environment)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    nodes = [start(name) for name in ("detector", "spindle_controller", "spindle_drive")]
    nodes.append(start("demo_vehicle", *sys.argv[1:]))
    try:
        return os.waitstatus_to_exitcode(os.wait()[1])
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        for node in nodes:
            node.terminate()
        for node in nodes:
            node.wait()


if __name__ == "__main__":
    sys.exit(main())
