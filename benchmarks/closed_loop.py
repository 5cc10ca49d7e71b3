"""The controller against a fixed rpm and one rpm per tree, on a simulated row and spindle."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import yaml

from pear_blossom_perception.canopy.load import FinishedMap
from pear_blossom_perception.canopy.pipeline import Pipeline
from pear_blossom_perception.canopy.settings import DetectorSettings
from pear_blossom_perception.simulation.camera import RowCamera
from pear_blossom_perception.simulation.closed_loop import commands_along, outcome
from pear_blossom_perception.simulation.drive import drive
from pear_blossom_perception.simulation.row import flowers_of, flowers_per_tree
from pear_blossom_perception.simulation.settings import RowSettings
from pear_blossom_perception.simulation.spindle import Spindle
from pear_blossom_perception.simulation.trials import WHOLE_TREE, filmed
from pear_blossom_perception.thinning.dose import rpm_to_remove, share_to_remove, visibility_at
from pear_blossom_perception.thinning.settings import ControllerSettings

MACHINE = {"target_flowers_per_metre": 180, "max_removal": 0.7, "min_rpm": 100, "camera_lead_m": 2}
PACES = ((0.5, 5), (2.0, 10))
HAND_COUNTED_TREES, START_M = 16, -1.5
SPINDLE = Spindle()


def calibrated(detector, rng):
    """From noisy trials, and noisy hand counts of another row, through the command."""
    row, trees = RowSettings(seed=int(rng.integers(100, 1000)), gap_share=0), HAND_COUNTED_TREES
    moments = drive(np.arange(START_M, trees + 1.5, 0.2), 10)
    found = filmed(Pipeline(detector), RowCamera(row, WHOLE_TREE), moments)
    true = flowers_per_tree(row, trees)
    counts = [
        (found.flowers(n, n + 1), round(true[n] * rng.normal(1, 0.04)), 1) for n in range(trees)
    ]
    with tempfile.TemporaryDirectory() as name:
        trials, hand, out = (Path(name, file) for file in ("trials.csv", "hand.csv", "fit.yaml"))
        np.savetxt(
            trials, SPINDLE.trials((0.5, 1, 2), rng), "%g", ",", header="rpm,speed m/s,before,after"
        )
        np.savetxt(hand, counts, "%g", ",", header="camera,hand,length m")
        subprocess.run(
            ["pear-blossom", "calibrate", trials, "--hand-counts", hand, "--out", out], check=True
        )
        (section,) = yaml.safe_load(out.read_text()).values()
    return ControllerSettings.parse(MACHINE | section["ros__parameters"])


def compare(detector, settings, row, trees, speed, rate):
    pipeline, camera = Pipeline(detector), RowCamera(row, WHOLE_TREE)
    loads, found = [], FinishedMap()
    for moment in drive(np.arange(START_M, trees + 3, speed / rate), rate):
        frame = camera.frame(moment.position_m, speed)
        loads.append(
            (moment.fix.pose.stamp, pipeline.update(frame, moment.fix, camera.rig.lens).load)
        )
        found.add(loads[-1][1])
    places, ours = commands_along(loads, START_M, speed, settings)
    flowers = flowers_of(row, trees + 1)[0][:, 0]

    def result(commands):
        return outcome(
            flowers, SPINDLE.survival(flowers, places, commands, speed), trees, settings.target
        )

    counted = np.array([found.flowers(n, n + 1) for n in range(trees + 1)])
    shares = share_to_remove(counted / visibility_at(counted, settings), settings)
    by_tree = rpm_to_remove(shares, speed, settings)
    # The peer is told where each tree stands, and gets whichever lead suits it best.
    leads = (
        np.floor(places + speed * lead).clip(0, trees).astype(int) for lead in np.r_[0:0.5:0.05]
    )
    results = {
        "best fixed rpm": min(result(np.full(len(places), rpm)) for rpm in range(0, 451, 5)),
        "one rpm per tree": min(result(by_tree[tree]) for tree in leads),
        "this controller": result(ours),
    }
    print(f"\n{speed} m/s, seed {row.seed}: RMS per tree, per half metre; lost on light trees")
    for name, (tree, half, lost) in results.items():
        ratio = tree / results["best fixed rpm"].per_tree
        print(
            f"{name:>18}: {tree:5.1f} ({ratio:.2f} of fixed), {half:5.1f}; {lost:.1%}", flush=True
        )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--trees", type=int, default=60)
parser.add_argument("--seed", type=int, default=51)
parser.add_argument("--model", default="yolov7e-lite")
options = parser.parse_args()
detector = DetectorSettings(model=options.model)
settings = calibrated(detector, np.random.default_rng(options.seed))
for pace in PACES:
    compare(detector, settings, RowSettings(seed=options.seed), options.trees, *pace)
