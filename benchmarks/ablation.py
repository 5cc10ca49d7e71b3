"""The YOLOv7-E paper's ablation, with the same crops and number of steps for each network."""

import argparse
from dataclasses import replace
from pathlib import Path

import torch

from pear_blossom_perception.datasets.reading import read_labels
from pear_blossom_perception.detection.detector import Detector
from pear_blossom_perception.detection.torch_runtime import TorchRuntime
from pear_blossom_perception.evaluation.scoring import Scoring
from pear_blossom_perception.evaluation.tuning import tune
from pear_blossom_perception.networks.catalogue import new_network
from pear_blossom_perception.networks.shape import Shape
from pear_blossom_perception.training.feed import BLOSSOM_PX, Feed
from pear_blossom_perception.training.loop import FROM_SCRATCH_RATE, Trainer
from pear_blossom_perception.training.team import Team

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("train", type=Path)
parser.add_argument("val", type=Path)
parser.add_argument("--width", type=float, default=0.25)
parser.add_argument("--steps", type=int, default=1400)
parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
options = parser.parse_args()
photos, validation = read_labels(options.train), read_labels(options.val)
team = Team(torch.device("cuda" if torch.cuda.is_available() else "cpu"))

for seed in options.seeds:
    feed = Feed(photos, simulated=0, minutes=0, seed=[seed])
    for ema, softpool in ((False, False), (True, True), (True, False), (False, True)):
        torch.manual_seed(seed)
        shape = Shape(width=options.width, ema=ema, softpool=softpool)
        trainer = Trainer(new_network("yolov7e", shape), team, FROM_SCRATCH_RATE)
        for step in range(options.steps):
            trainer.learn(feed[step], step / options.steps)
        detector = Detector(TorchRuntime(trainer.averaged, team.device.type), feed.scale, 0.5, 0.5)
        for soft_nms in (False, True):
            untuned = detector if soft_nms else replace(detector, sigma=None)
            figures = Scoring(tune(untuned, validation, BLOSSOM_PX), validation).figures()
            print(f"{seed=} {ema=} {softpool=} {soft_nms=} {figures}", flush=True)
