"""Starts and stops a node's process."""

import os
import signal
import threading
from collections.abc import Callable

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logger
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ..errors import InputError


def run(name: str, create: Callable[[str], Node]) -> int:
    """Spins until a signal comes or the node raises SystemExit. Gives the exit status.

    rclpy's own signal handlers end the context at once, and then a node could not publish its
    last zero. So the handlers here only ask, and the node's `destroy_node` runs first.
    """
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    node = None
    try:
        _init()
        node = create(name)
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
    return os.EX_OK


def _init() -> None:
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        cause = " ".join(str(error).partition(", at ")[0].split())
        raise InputError(f"bad ROS arguments or parameter file: {cause}") from None
