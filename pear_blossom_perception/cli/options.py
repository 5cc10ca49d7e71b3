"""The commands and their options."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import get_args

from ..detection.runtime_names import RuntimeName

Add = Callable[..., object]
_RUNTIMES = get_args(RuntimeName)


def _number(low: float, high: float, kind: type = float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low:g} and {high:g}")
        return kind(text)

    return number


def _size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d+)[x×](\d+)", text.lower())
    if not sides or not all(64 <= int(side) <= 8192 for side in sides.groups()):
        raise argparse.ArgumentTypeError(f"{text} is not like 1920x1080, with sides of 64 to 8192")
    return int(sides[1]), int(sides[2])


def _model(add: Add) -> None:
    add("--model", default="yolov7e-lite", help="a shipped model or a file (%(default)s)")


def _looking(add: Add) -> None:
    _model(add)
    add(
        "--runtime",
        choices=_RUNTIMES,
        default="auto",
        help="what runs it (the GPU, if there is one)",
    )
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


def _classes(add: Add) -> None:
    add(
        "--class",
        dest="classes",
        action="append",
        default=[],
        metavar="NAME=AS",
        help="read a class as blossom, bud, unclear or background; repeat for each",
    )


def _labels(add: Add) -> None:
    add("labels", type=Path, metavar="LABELS", help="a COCO, YOLO or VOC file or folder")
    _classes(add)


def _configuration(add: Add) -> None:
    add("--config", type=Path, metavar="FILE", help="the robot's parameter file")
    add("--namespace", metavar="NAME", help="which side, where there are several")
    add("--model", help="a shipped model or a file (as in --config)")
    add("--runtime", choices=_RUNTIMES, help="what runs it (as in --config)")


def _detect(add: Add) -> None:
    """Count blossoms and buds per photo and per branch."""
    _looking(add)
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


def _train(add: Add) -> None:
    """Fine-tune a model on labelled photos, mixed with simulated pear."""
    _model(add)
    _labels(add)
    add("--out", type=Path, required=True, metavar="DIR", help="for the checkpoint and the model")
    add("--val", type=Path, metavar="LABELS", help="to choose thresholds on (a part of LABELS)")
    add("--minutes", type=_number(0.01, 1e5), default=30.0, help="the time budget (%(default)g)")
    add("--batch", type=_number(2, 1024, int), help="crops in a step (12; on a GPU, 48)")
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


def _evaluate(add: Add) -> None:
    """Score a model on labelled photos, and print the figures as JSON."""
    _looking(add)
    _labels(add)
    add("--tags", type=Path, metavar="TAGS.csv", help="photos' names, then a column for each tag")
    add("--out", type=Path, metavar="DIR", help="draw P-R curves, the worst photos and Grad-CAM")


def _export(add: Add) -> None:
    """Write a model as an ONNX file, which --model also takes."""
    _model(add)
    add("--out", type=Path, required=True, metavar="OUT.onnx", help="a new file")
    add("--precision", choices=("int8", "fp32"), default="int8", help="fp32 needs torch (int8)")


def _calibrate(add: Add) -> None:
    """Fit the dose curve and the camera's visibility."""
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


def _replay(add: Add) -> None:
    """Run the whole pipeline on a recording, and write a report."""
    add("bag", type=Path, metavar="BAG", help="a ROS 2 or ROS 1 bag, or a video")
    add("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    _configuration(add)
    for role in ("camera", "odom", "gps"):
        add(f"--{role}", metavar="TOPIC", help="where the bag has several")
    add(
        "--speed", type=_number(0.05, 8), metavar="M_S", help="a steady speed, in place of odometry"
    )
    add(
        "--every",
        type=_number(1, 1000, int),
        default=1,
        metavar="N",
        help="look at every Nth frame (1)",
    )
    add("--row-name", action="append", default=[], metavar="NAME", help="repeat for each row")
    add("--video", action="store_true", help="write annotated.mp4")
    add("--write-bag", action="store_true", help="write the outputs as an MCAP bag")
    add(
        "--save-frames",
        type=_number(1, 1e9, int),
        default=0,
        metavar="N",
        help="write every Nth frame, to label",
    )
    add("--labels", type=Path, metavar="LABELS", help="of saved frames, to score them")
    _classes(add)
    add("--hand-counts", type=Path, metavar="COUNTS.csv", help="start m, stop m, hand, and row")


def _simulate(add: Add) -> None:
    """Write a simulated drive as a bag, with its truth."""
    add("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add("--trees", type=_number(1, 10_000, int), default=12, help="a metre apart (%(default)s)")
    add("--speed", type=_number(0.1, 4), default=1.0, metavar="M_S", help="(%(default)g)")
    add(
        "--rate", type=_number(2, 60), default=10.0, metavar="HZ", help="the camera's (%(default)g)"
    )
    add(
        "--system",
        choices=("spindle", "y_trellis"),
        default="spindle",
        help="the trees' form (spindle)",
    )
    add(
        "--flowers-per-tree",
        type=_number(0, 3000),
        default=280.0,
        metavar="N",
        help="the mean (%(default)g)",
    )
    add("--rough", action="store_true", help="add bumps, and 10%% wheel slip")
    add("--seed", type=_number(0, 999_999, int), default=0, help="chooses the row (%(default)s)")


def _bench(add: Add) -> None:
    """Time each stage of the pipeline on this machine."""
    add("photo", nargs="?", type=Path, metavar="PHOTO", help="to pan across (a simulated row)")
    _configuration(add)
    add("--size", type=_size, default="1920x1080", metavar="WxH", help="the camera's (%(default)s)")
    add("--frames", type=_number(1, 1000, int), default=60, help="how many to time (%(default)s)")
    add(
        "--blossom-px",
        type=_number(12, 2000),
        default=31.0,
        metavar="N",
        help="how wide a blossom is in PHOTO (%(default)g)",
    )


def _doctor(add: Add) -> None:
    """Check the installation, and any robot that is running."""
    _configuration(add)
    add("--seconds", type=_number(1, 600), default=3.0, help="how long to listen (%(default)g)")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="pear-blossom", description="Counts pear blossoms and buds.")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for declare in (
        _detect,
        _replay,
        _simulate,
        _train,
        _evaluate,
        _export,
        _calibrate,
        _bench,
        _doctor,
    ):
        name, purpose = declare.__name__.lstrip("_"), declare.__doc__
        declare(commands.add_parser(name, help=purpose, description=purpose).add_argument)
    return top
