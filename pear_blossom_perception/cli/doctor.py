"""`pear-blossom doctor`."""

import importlib.util
import os
from argparse import Namespace
from collections.abc import Iterator

from ..detection.model_file import load_model
from ..detection.runtime_names import ON_THE_GPU
from ..detection.runtimes import gpu_present, open_runtime
from ..errors import InputError
from ..findings import Finding
from .configuration import configured


def run(options: Namespace) -> int:
    failed = False
    for check in (_installation, _robot):
        for finding in check(options):
            print(finding, flush=True)
            failed |= finding.failed
    return int(failed)


def _installation(options: Namespace) -> Iterator[Finding]:
    try:
        detector, controller = configured(options)
    except InputError as error:
        yield Finding("parameters", str(error), "docs/reference.md lists them", failed=True)
        return
    if options.config:
        unset = ", ".join(controller.missing_to_arm)
        remedy = f"set {unset}, or it cannot be armed" if unset else None
        yield Finding("parameters", f"{options.config} is sound", remedy)
    try:
        model = load_model(detector.model)
        runtime = open_runtime(model, detector.runtime)
    except InputError as error:
        advice = "copy the model file again, or choose another --model or --runtime"
        yield Finding("model", str(error), advice, failed=True)
        return
    yield Finding("model", f"{detector.model} gives its known answer")
    if runtime.name in ON_THE_GPU:
        yield Finding("runtime", f"{runtime.name}, on the GPU")
    else:
        remedy = "the GPU is unused: choose the runtime auto" if gpu_present() else None
        yield Finding("runtime", f"{runtime.name}, on the CPU", remedy)


def _robot(options: Namespace) -> Iterator[Finding]:
    # The wheels' rclpy restarts Python as it is imported, unless ROS has been sourced.
    if not (os.environ.get("AMENT_PREFIX_PATH") and importlib.util.find_spec("rclpy")):
        yield Finding("robot", "not checked, as ROS is not sourced", "put `tools/run` in front")
        return
    from ..nodes.inspection import inspect_robot

    yield from inspect_robot(options.namespace, options.seconds)
