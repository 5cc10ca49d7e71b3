"""Parses the command line. Each command's libraries load only when it runs."""

import argparse
import importlib
import logging
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

_TRAINING_LIBRARIES = ("torch", "onnxruntime")


def _number(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= float(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low:g} and {high:g}")
        return float(text)

    return number


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="pear-blossom", description="Counts pear blossoms and buds.")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> Callable[..., object]:
        add = commands.add_parser(name, help=purpose, description=purpose).add_argument
        if name == "calibrate":
            return add
        add("--model", default="yolov7e-lite", help="a shipped model or a file (%(default)s)")
        if name in ("detect", "evaluate"):
            runtimes = ("auto", "openvino", "torch-cuda", "torch-cpu")
            add("--runtime", choices=runtimes, default="auto", help="what runs it (the fastest)")
            add(
                "--blossom-px",
                type=_number(8, 2000),
                metavar="N",
                help="how wide a blossom is in these photos (found in each photo)",
            )
            add(
                "--single-pass",
                action="store_true",
                help="look once, as the node does, at --blossom-px or the model's own scale",
            )
        if name in ("train", "evaluate"):
            add("labels", type=Path, metavar="LABELS", help="a COCO, YOLO or VOC file or folder")
            add(
                "--class",
                dest="classes",
                action="append",
                default=[],
                metavar="NAME=AS",
                help="read a class as blossom, bud, unclear or background; repeat for each",
            )
        return add

    add = command("detect", "Count blossoms and buds per photo and per branch.")
    add("photos", nargs="+", type=Path, metavar="PHOTO", help="photos, or folders of them")
    add("--coco", type=Path, metavar="OUT.json", help="write the boxes to this file")
    add(
        "--min-score",
        type=_number(0, 1),
        metavar="S",
        help="the lowest score that --coco lists, down to 0.001; counts stay the same",
    )
    add("--out", type=Path, metavar="DIR", help="write annotated pictures to this folder")
    add("--labels", type=Path, metavar="DIR", help="write labels for LabelImg and CVAT here")

    add = command("train", "Fine-tune a model on labelled photos, mixed with simulated pear.")
    add("--out", type=Path, required=True, metavar="DIR", help="for the checkpoint and the model")
    add("--val", type=Path, metavar="LABELS", help="to choose thresholds on (a part of LABELS)")
    add("--minutes", type=_number(0.01, 1e5), default=30.0, help="the time budget (%(default)g)")
    add("--resume", action="store_true", help="carry on from the checkpoint in DIR")
    add("--from-scratch", action="store_true", help="start from random weights")
    add("--width", type=_number(0.05, 2), help="of yolov7e; 1 is the paper's (as in --model)")
    for switch, part in (("ema", "EMA"), ("softpool", "SPPCSPCS"), ("soft-nms", "Soft-NMS")):
        add(f"--{switch}", action=argparse.BooleanOptionalAction, help=f"{part} (as in --model)")
    add(
        "--simulated-share",
        type=_number(0, 0.9),
        default=0.35,
        metavar="S",
        help="the share of crops that are simulated pear (%(default)g)",
    )
    add("--seed", type=int, default=0, help="for weights and crops (%(default)s)")
    add("--credit", metavar="TEXT", help="the data's source and licence, to keep in the model")

    add = command("evaluate", "Score a model on labelled photos, and print the figures as JSON.")
    add("--tags", type=Path, metavar="TAGS.csv", help="photos' names, then a column for each tag")
    add("--out", type=Path, metavar="DIR", help="draw P-R curves, the worst photos and Grad-CAM")

    add = command("export", "Write a model as an ONNX file, which --model also takes.")
    add("--out", type=Path, required=True, metavar="OUT.onnx", help="a new file")
    add("--precision", choices=("int8", "fp32"), default="int8", help="fp32 needs torch (int8)")

    add = command("calibrate", "Fit the dose curve and the camera's visibility.")
    add("trials", nargs="?", type=Path, metavar="TRIALS.csv", help="rpm, speed, before and after")
    add("--hand-counts", type=Path, metavar="COUNTS.csv", help="length, camera and hand")
    add("--config", type=Path, metavar="FILE", help="a parameter file to copy the rest from")
    add(
        "--out",
        type=Path,
        default=Path("calibration.yaml"),
        metavar="OUT.yaml",
        help="a new parameter file; the plot goes beside it (%(default)s)",
    )
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    logging.basicConfig(format="pear-blossom: %(message)s")
    from ..errors import InputError

    try:
        return int(importlib.import_module(f".{options.command}", __package__).run(options))
    except InputError as error:
        return fail(str(error))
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
