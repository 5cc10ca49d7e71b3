"""Loops that Numba turns into machine code. They hold no lock, so threads run them side by side."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numba
from numba.core import event

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(signature: Any) -> Callable[[_Function], _Function]:
    """Compiles on import, so that no frame waits for it, and keeps the result for later runs.

    Numba notices a change only in the function's own file, so it must not call into another.
    """

    def compile_(function: _Function) -> _Function:
        options: Any = {"nogil": True, "boundscheck": True, "error_model": "numpy"}
        with event.install_listener("numba:compile", _Notice()):
            try:
                return numba.njit(signature, cache=True, **options)(function)
            except (RuntimeError, OSError):
                _say_once("compiled code cannot be kept, as the disk is full or read-only")
                return numba.njit(signature, **options)(function)

    return compile_


class _Notice(event.Listener):
    def on_start(self, _: event.Event) -> None:
        _say_once("compiling for this processor; later starts are quicker")

    def on_end(self, _: event.Event) -> None:
        """Required by the interface."""


_say_once = cache(logging.getLogger(__name__).warning)
