"""Accuracy, `replay` and the command line against YOLO26n, taking turns on the same cores.

usage: against_peer.py DATA PEER_PYTHON PEER_FOLDER
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from footage import DISTANCE_M, command_s, moments, pan, write_bag

from pear_blossom_perception.canopy.pipeline import Pipeline
from pear_blossom_perception.canopy.settings import DetectorSettings
from pear_blossom_perception.datasets.reading import read_labels
from pear_blossom_perception.detection.boxes import Detections
from pear_blossom_perception.detection.soft_nms import soft_nms
from pear_blossom_perception.evaluation.metrics import Matching
from pear_blossom_perception.evaluation.scoring import Scoring
from pear_blossom_perception.memory import reuse_freed_frames
from pear_blossom_perception.replay.stages import DECODING, NETWORK, Stages
from pear_blossom_perception.simulation.camera import RowCamera
from pear_blossom_perception.simulation.settings import RowSettings
from pear_blossom_perception.thinning.settings import ControllerSettings

DATA, PEER_PYTHON, PEER = (Path(word).absolute() for word in sys.argv[1:])
CONFIG = Path(__file__).parents[1] / "config/demo.yaml"
SHORT, LONG = 60, 660  # frames; the difference leaves start-up out


def peer(script, *arguments):
    command = [PEER_PYTHON, "-E", Path(__file__).parent / "peer" / script, PEER, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def accuracy(photos, scratch):
    peer("detect.py", scratch / "boxes.json", *(photo.path for photo in photos))
    tables = [
        np.reshape(rows, (-1, 6)) for rows in json.loads((scratch / "boxes.json").read_text())
    ]
    alone = [Detections(rows[:, :4], rows[:, 4], rows[:, 5].astype(int)) for rows in tables]
    with_nms = [found[soft_nms(found.boxes, found.scores, None, 0.02)[0]] for found in alone]
    labels = [photo.labels for photo in photos]
    detector = Pipeline(DetectorSettings()).detector_for(None)
    for name, matching in (
        ("ours, one look", Scoring(detector, photos).matching),
        ("peer", Matching(labels, alone)),
        ("peer with NMS across classes", Matching(labels, with_nms)),
    ):
        least = min(matching.count_error(threshold) for threshold in np.arange(5, 80) / 100)
        print(
            f"{name}: mAP50 {matching.mean_ap:.3f}, count error {least:.1%} at its best threshold"
        )


def replay(photo, scratch):
    """Gives the peer's ms for a frame."""
    camera, files = pan(photo.read(), 1280, 1080), []
    write_bag(scratch / "short", camera, SHORT)
    for number, jpeg in enumerate(write_bag(scratch / "long", camera, LONG)[::3]):
        files.append(scratch / f"{number}.jpg")
        jpeg.tofile(files[-1])

    def replay_s(name):
        options = ["--out", scratch / "out", "--config", CONFIG]
        seconds = command_s("pear-blossom", "replay", scratch / name, *options)
        shutil.rmtree(scratch / "out")
        return seconds

    rounds = [
        (replay_s("short"), replay_s("long"), float(peer("predict.py", *files).split()[-1]))
        for _ in range(3)
    ]
    short, long, theirs = np.median(rounds, 0)
    ours = 1000 * (long - short) / (LONG - SHORT)
    print(
        f"{photo.path.name}: replay {ours:.1f} ms a frame ({long:.1f} s for {LONG} with start-up), "
        f"peer {theirs:.1f} ms; {theirs / ours:.2f} times as fast"
    )
    for name in ("short", "long"):
        shutil.rmtree(scratch / name)
    return theirs


def the_rest(name, camera, lens, peer_ms):
    stages = Stages(Pipeline(DetectorSettings()), ControllerSettings(), lens)
    stages.run((moment.fix, camera.frame(1 + moment.position_m)) for moment in moments(100))
    rest = np.median(
        sum(np.array(ms) for s, ms in stages.ms.items() if s not in (DECODING, NETWORK))
    )
    print(
        f"all but decoding and the network, {name}, {np.median(stages.flowers):.0f} flowers: "
        f"{rest:.1f} ms, {rest / peer_ms:.0%} of the peer's frame"
    )


def command_line(photo, scratch):
    weights, yolo = PEER / "run/weights/last.pt", PEER_PYTHON.with_name("yolo")
    theirs = [yolo, "predict", f"model={weights}", f"source={photo}", "imgsz=1600", "save=False"]
    rounds = [
        (
            command_s("pear-blossom", "--help"),
            command_s("pear-blossom", "detect", photo),
            command_s(*theirs, f"project={scratch}", YOLO_OFFLINE="1", PYTHONPATH=""),
        )
        for _ in range(5)
    ]
    print(
        "--help {:.2f} s; detect {:.2f} s; the peer's predict {:.2f} s".format(
            *np.median(rounds, 0)
        )
    )


reuse_freed_frames()
validation = read_labels(DATA / "apple/val.json")
with tempfile.TemporaryDirectory() as folder:
    accuracy(validation, Path(folder))
    peer_ms = np.median([replay(photo, Path(folder)) for photo in validation[::2]])
    command_line(DATA / "apple/images/20190426_35_1.jpg", Path(folder))
dense = max(validation, key=lambda photo: len(photo.labels.boxes))
real = pan(dense.read(), 1280, 1080)
the_rest("a photo", real, real.lens(DISTANCE_M), peer_ms)
row = RowCamera(RowSettings(seed=2, flowers_per_tree=680))
the_rest("simulated", row, row.rig.lens, peer_ms)
