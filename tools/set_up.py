"""Brings .build/ up to date for tools/run, and prints the folder to use. Needs only Python."""

import fcntl
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PINS = ROOT / "requirements/pins.txt"
SOURCED_ROS = os.environ.get("ROS_DISTRO") if os.environ.get("AMENT_PREFIX_PATH") else None
SPACE = ROOT / ".build" / (SOURCED_ROS or "wheels")
VENV = SPACE / "venv"
PYTHON = VENV / "bin/python3"
BOARDS_OWN = {"torch": "torch", "opencv-python-headless": "cv2"}


def run(*command: object) -> str:
    """Runs quietly, and shows the output only if the command fails."""
    words = list(map(str, command))
    done = subprocess.run(
        words, cwd=ROOT, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    if done.returncode:
        sys.exit(f"{done.stdout}\nSet-up failed at: {shlex.join(words)}")
    return done.stdout.strip()


def step(name: str, inputs: object, action: Callable[[], object]) -> None:
    """Does the action, unless it has succeeded before on the same inputs."""
    stamp = SPACE / "stamps" / name.replace(" ", "-")
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        print(f"Setting up {name}...", file=sys.stderr)
        stamp.unlink(missing_ok=True)
        action()
        stamp.parent.mkdir(exist_ok=True)
        stamp.write_text(digest)


def create_environment() -> None:
    if not (3, 10) <= sys.version_info[:2] <= (3, 12):
        sys.exit(f"python3 is {sys.version.split()[0]}; 3.10 to 3.12 is needed")
    if not Path(sysconfig.get_paths()["include"], "Python.h").exists():
        sys.exit("Python's headers are needed to build ROS messages: apt install python3-dev")
    shutil.rmtree(SPACE, ignore_errors=True)
    run(
        Path(sys.executable).resolve(),
        "-m",
        "venv",
        *["--system-site-packages"] * bool(SOURCED_ROS),
        VENV,
    )


def has_module(name: str) -> bool:
    probe = f"import importlib.util as u; print(u.find_spec({name!r}) is not None)"
    return run(PYTHON, "-c", probe).endswith("True")


def install(group: str) -> None:
    pins = SPACE / "pins.txt"
    wanted = SPACE / "wanted.txt"
    # A board's own torch and OpenCV are built for its hardware, and must not be replaced or hidden.
    own = [name for name, module in BOARDS_OWN.items() if SOURCED_ROS and has_module(module)]
    for copy, original in ((pins, PINS), (wanted, ROOT / f"requirements/{group}.txt")):
        lines = original.read_text().splitlines(keepends=True)
        copy.write_text("".join(line for line in lines if re.split("[=>]", line)[0] not in own))
    constraints = ["-c", pins] + ["-r", ROOT / "requirements/ros.txt"] * (not SOURCED_ROS)
    run(PYTHON, "-m", "pip", "install", "-r", wanted, *constraints)


def point_wheels_at_this_python() -> None:
    """The wheels' CMake files name the include folders of the machine that built them."""
    numpy = run(PYTHON, "-c", "import numpy; print(numpy.get_include())")
    folders = f'"{sysconfig.get_paths()["include"]};{numpy}"'
    for path in VENV.glob("share/*/cmake/*generator_pyExport.cmake"):
        path.write_text(re.sub(r'"/opt/python/[^"]*"', lambda _: folders, path.read_text()))


def prepend(variable: str, path: Path) -> str:
    return f'export {variable}={shlex.quote(str(path))}"${{{variable}:+:${variable}}}"\n'


def build() -> None:
    script = prepend("PATH", VENV / "bin")
    packages = ["."]
    if not SOURCED_ROS:
        point_wheels_at_this_python()
        script += prepend("AMENT_PREFIX_PATH", VENV) + prepend("CMAKE_PREFIX_PATH", VENV)
        script += "unset _ROS_WHEELS_BOOTSTRAP_COMPLETE\n"
    if not SOURCED_ROS or (SPACE / "build/vision_msgs").exists() or not has_module("vision_msgs"):
        packages.append("tools/vision_msgs")
    colcon = [
        *("colcon", "--log-base", SPACE / "log", "build", "--symlink-install"),
        *("--build-base", SPACE / "build", "--install-base", SPACE / "install"),
        *("--paths", *packages),
        *("--cmake-args", "-DBUILD_TESTING=OFF", f"-DPython3_EXECUTABLE={PYTHON}"),
    ]
    run("bash", "-c", script + shlex.join(map(str, colcon)))
    script += f"source {shlex.quote(str(SPACE / 'install/local_setup.bash'))}\n"
    (SPACE / "environment.bash").write_text(script + prepend("PYTHONPATH", ROOT))


def files(*patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file())


def main() -> None:
    SPACE.parent.mkdir(exist_ok=True)
    with (SPACE.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        step("a Python environment", (ROOT, sys.version_info[:2]), create_environment)
        for group in ["runtime", *filter(None, sys.argv[1].split(","))]:
            lists = files(
                "requirements/pins.txt", "requirements/ros.txt", f"requirements/{group}.txt"
            )
            step(f"{group} libraries", [p.read_bytes() for p in lists], partial(install, group))
        compiled = files("CMakeLists.txt", "package.xml", "cmake/*", "msg/*", "tools/set_up.py")
        compiled += [PINS, *files("tools/vision_msgs/**/*")]
        linked = files("config/*", "launch/*", "scripts/*")
        step("the ROS package", ([path.read_bytes() for path in compiled], linked), build)
        sources = [
            path.stat().st_mtime
            for path in files("pear_blossom_perception/*/*.py")
            if "@compiled" in path.read_text()
        ]
        warm = partial(run, PYTHON, "-c", "import pear_blossom_perception.canopy.pipeline")
        step("compiled loops", (sources, PINS.read_bytes()), warm)
    print(SPACE)


if __name__ == "__main__":
    main()
