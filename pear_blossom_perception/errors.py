"""The one exception that commands and nodes report as a single line."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class InputError(ValueError):
    """Something the user supplied cannot be used. The message names it and the cause."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Reports bad input, or a file that cannot be read, under the name of its `source`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}") from None


def describe(error: ValidationError) -> str:
    """The first fault that pydantic found, on one line."""
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    message = fault["msg"].removeprefix("Value error, ")
    if place and isinstance(fault["input"], (str, int, float)):
        message += f" (got {fault['input']!r:.60})"
    return f"{place}: {message}" if place else message
