"""Runs a command. Each command's libraries load only when it runs."""

import importlib
import logging
import sys
from collections.abc import Sequence

from .options import parser

_TRAINING_LIBRARIES = ("torch", "onnxruntime")


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    logging.basicConfig(format="pear-blossom: %(message)s")
    from ..errors import InputError
    from ..memory import reuse_freed_frames

    reuse_freed_frames()

    try:
        return int(importlib.import_module(f".{options.command}", __package__).run(options))
    except InputError as error:
        return fail(str(error))
    except BrokenPipeError:  # as under `| head`
        return 141
    except OSError as error:
        return fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ModuleNotFoundError as error:
        if error.name not in _TRAINING_LIBRARIES:
            raise
        return fail(
            f"this needs {error.name}: use `tools/run --with train`, or pip's [train] extra"
        )
    except KeyboardInterrupt:
        fail("interrupted")
        return 130


def fail(message: str) -> int:
    print(f"pear-blossom: {message}", file=sys.stderr)
    return 1
