"""Starts and stops a node's process."""

import importlib
import os
import signal
import threading


def run(name: str, class_name: str, frames: bool = False) -> int:
    """Spins the node in module `name` until a signal comes or it raises SystemExit.

    `frames` says that it sends or takes camera frames.

    rclpy's own signal handlers end the context at once, and then a node could not publish its last
    zero. These only ask, and are in place before the slow imports, so an early Ctrl-C is clean too.
    """
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())

    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.logging import get_logger
    from rclpy.signals import SignalHandlerOptions

    from ..errors import InputError
    from ..memory import reuse_freed_frames
    from .transport import avoid_shared_memory, frames_environment

    if frames:
        os.environ.update(frames_environment())
        reuse_freed_frames()
    else:
        avoid_shared_memory()
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        cause = " ".join(str(error).partition(", at ")[0].split())
        get_logger(name).fatal(f"bad ROS arguments or parameter file: {cause}")
        return os.EX_CONFIG
    node = None
    try:
        node = getattr(importlib.import_module(f".{name}", __package__), class_name)(name)
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        while not stop.is_set():
            executor.spin_once(timeout_sec=0.1)
    except InputError as error:
        get_logger(name).fatal(str(error))
        return os.EX_CONFIG
    finally:
        if node:
            node.destroy_node()
        rclpy.try_shutdown()
        # A terminal and `ros2 launch` each send a Ctrl-C, and the second may come as Python ends.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
    return os.EX_OK
