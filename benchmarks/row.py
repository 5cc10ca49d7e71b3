"""The row map and the branches against known answers. Each part can be run alone."""

import argparse
import resource
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from pear_blossom_perception.canopy.branches import find_branches
from pear_blossom_perception.canopy.pipeline import Pipeline
from pear_blossom_perception.canopy.row_map import RowMap
from pear_blossom_perception.canopy.settings import DetectorSettings
from pear_blossom_perception.canopy.view import View
from pear_blossom_perception.datasets.reading import read_labels
from pear_blossom_perception.detection.model_file import load_model
from pear_blossom_perception.detection.photo_detector import detector_for_photos
from pear_blossom_perception.evaluation.metrics import Matching
from pear_blossom_perception.simulation import trials
from pear_blossom_perception.simulation.camera import RowCamera
from pear_blossom_perception.simulation.drive import drive
from pear_blossom_perception.simulation.perfect import perfect_sighting
from pear_blossom_perception.simulation.row import flowers_of
from pear_blossom_perception.simulation.settings import RowSettings

SYSTEMS = ("spindle", "y_trellis")
PACES = ((0.4, 30), (0.4, 10), (1.0, 5), (1.0, 15), (2.2, 30), (2.2, 10))
ROUGH = {"slip": 0.1, "roughness": 1.0, "dropped": 0.1}
TREES = 6


def way(speed, rate, start=-1.5, stop=TREES + 1.5):
    return np.arange(start, stop, speed / rate)


def perfect(_):
    for (speed, rate), rough in product(PACES, ({}, ROUGH)):
        totals, kept, leaks = [], [], []
        for seed, system in enumerate(SYSTEMS, 21):
            flowers, classes = flowers_of(RowSettings(seed=seed, system=system), TREES)
            moments = list(drive(way(speed, rate), rate, seed=seed, **rough))
            trial = trials.with_a_perfect_detector(flowers, classes, moments)
            behind = trials.with_a_perfect_detector(flowers + [0, 3.5, 0], classes, moments)
            totals.append(round(trial.found.flowers() / len(flowers), 3))
            leaks.append(round(behind.found.flowers() / len(flowers), 3))
            kept += trial.kept
        print(
            f"{speed} m/s {rate} Hz rough={bool(rough)}: total {totals}, behind {leaks}, ", end=""
        )
        print(f"ids kept {np.mean(kept):.3f}", flush=True)


def shipped(options):
    settings = DetectorSettings(model=options.model)
    for seed, system in enumerate(SYSTEMS, 23):
        row = RowSettings(seed=seed, system=system)
        camera = RowCamera(row, trials.WHOLE_TREE)
        places = flowers_of(row, TREES + 1)[0][:, 0]
        shares = trials.visible_shares(camera, TREES + 1, way(1, 8))[places < TREES]
        visible = (shares >= 0.5).sum()
        print(f"{system}: {len(shares)} flowers, {(shares > 0).sum()} ever seen, {visible} mostly")
        for speed, rate in PACES[1:]:
            found = trials.filmed(
                Pipeline(settings), camera, drive(way(speed, rate), rate, seed=seed, **ROUGH)
            )
            (end,) = (m.fix.distance_m for m in list(drive(way(1, 100, stop=TREES), 1, 0.1))[-1:])
            share = found.flowers(stop_m=end) / visible
            print(f"  {speed} m/s {rate} Hz: {share:.3f} of the mostly visible", flush=True)
        bare = RowCamera(row.model_copy(update={"gap_share": 1.0}), trials.WHOLE_TREE)
        found = trials.filmed(Pipeline(settings), bare, drive(way(2.2, 10, 0, TREES), 10, **ROUGH))
        print(f"  row behind alone: {found.flowers() / (TREES * row.flowers_per_tree):.4f} counted")


def panned(options):
    settings, model = DetectorSettings(model=options.model), load_model(options.model)
    photos = detector_for_photos(model, Pipeline(settings).runtime, None, single_pass=False)
    for photo in read_labels(options.data / "apple/val.json"):
        # The band of the photo, as high as a frame, that holds the most flowers.
        top = int(np.clip(np.median(photo.labels.boxes[:, 1]) - 540, 0, None))
        pixels, px_per_m = photo.read()[top : top + 1080], 1030
        length, wanted = pixels.shape[1] / px_per_m, len(photos.detect(pixels).flowers)
        shares = []
        for speed, rate in PACES[1:4] + PACES[-1:]:
            moments = drive(way(speed, rate, -1, length + 1.3), rate)
            found = trials.panned(Pipeline(settings), pixels, px_per_m, moments)
            shares.append(round(found.flowers(0, length) / wanted, 2))
        print(f"{photo.path.name}: detect counts {wanted}; the map's share {shares}", flush=True)


def branches(options):
    settings = DetectorSettings(model=options.model)
    for system in SYSTEMS:
        labels, surveys = [], []
        for seed in range(31, 35):
            camera = RowCamera(RowSettings(seed=seed, system=system, gap_share=0))
            pipeline = Pipeline(settings)
            for place in (1.3, 2.5, 3.7, 4.9):
                frame, truth = camera.labelled_frame(place)
                labels.append(truth)
                surveys.append(pipeline.update(frame, None, camera.rig.lens))
        found = [survey.sighting.detections for survey in surveys]
        traced = [survey.branches.owners for survey in surveys]
        nearest = [replace(truth, branches=nearest_line(truth, truth.boxes)) for truth in labels]
        ideal = [nearest_line(truth, seen.boxes) for truth, seen in zip(labels, found, strict=True)]
        for name, truths, owners in (
            ("against the nearest true line", nearest, traced),
            ("against the bearing limb", labels, traced),
            ("true lines, against the bearing limb", labels, ideal),
        ):
            f1 = Matching(truths, found, owners=owners).figures(0)["branch_F1"]
            print(f"{system}, {name}: branch F1 {f1}", flush=True)


def nearest_line(labels, boxes):
    """The rule by which the flowers of the real photos have their branches."""
    lines = [np.linspace(line[:-1], line[1:], 20).reshape(-1, 2) for line in labels.wood]
    ids = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    return ids[KDTree(np.vstack(lines)).query((boxes[:, :2] + boxes[:, 2:]) / 2)[1]]


def long(_):
    """Ten kilometres of the same six trees."""
    flowers, classes = flowers_of(RowSettings(seed=21), TREES)
    flowers = np.vstack([flowers + [shift * TREES, 0, 0] for shift in (-1, 0, 1)])
    classes, rig = np.tile(classes, 3), trials.WHOLE_TREE
    row_map, view, seconds = RowMap(), View(rig.lens, DetectorSettings()), []
    for moment in drive(way(2.2, 10, 0, 10_001), 10, **ROUGH):
        again = replace(moment, position_m=moment.position_m % TREES)
        sighting, _ = perfect_sighting(flowers, classes, rig, again)
        lines, started = find_branches(sighting), time.process_time()
        row_map.update(moment.fix, view, sighting, lines)
        seconds.append(time.process_time() - started)
        if len(seconds) == 4000:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"{moment.position_m:.0f} m: {1000 * np.median(seconds):.2f} ms, {peak:.0f} MB",
                flush=True,
            )
            seconds = []


PARTS = {part.__name__: part for part in (perfect, shipped, panned, branches, long)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder of labelled photos")
parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument("--model", default="yolov7e-lite")
arguments = parser.parse_args()
for name in arguments.parts:
    print(f"# {name}")
    PARTS[name](arguments)
