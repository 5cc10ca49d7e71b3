"""Times Soft-NMS, each frame size and model, and the slower commands. usage: speed.py DATA"""

import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
from footage import DISTANCE_M, command_s, moments, pan

from pear_blossom_perception.canopy.pipeline import Pipeline
from pear_blossom_perception.canopy.settings import DetectorSettings
from pear_blossom_perception.detection.model_file import load_model
from pear_blossom_perception.detection.photos import read_photo
from pear_blossom_perception.detection.soft_nms import soft_nms
from pear_blossom_perception.memory import reuse_freed_frames
from pear_blossom_perception.replay.stages import DECODING, NETWORK, Stages
from pear_blossom_perception.simulation.camera import RowCamera
from pear_blossom_perception.simulation.pan import Pan
from pear_blossom_perception.simulation.settings import RowSettings
from pear_blossom_perception.thinning.settings import ControllerSettings

sys.path.append(str(Path(__file__).parents[1] / "test/detection"))

from test_soft_nms import textbook


def suppression(count):
    """Six candidates for each flower, and clusters of six flowers, on a picture that grows."""
    rng = np.random.default_rng(0)
    clusters = rng.uniform(0, 20 * count**0.5, (count // 36, 2))
    flowers = rng.choice(clusters, count // 6) + rng.normal(0, 20, (count // 6, 2))
    centres = rng.choice(flowers, count) + rng.normal(0, 1.5, (count, 2))
    halves = rng.lognormal(2.6, 0.1, (count, 2))
    given = np.hstack([centres - halves, centres + halves]), rng.uniform(0.2, 0.8, count), 0.35, 0.2
    assert soft_nms(*given)[0].tolist() == textbook(*given)[0]
    ours, plain = (
        1000 * min(timeit.repeat(partial(work, *given), number=1, repeat=repeat))
        for work, repeat in ((soft_nms, 20), (textbook, 2))
    )
    print(f"Soft-NMS of {count}: {ours:.2f} ms, textbook {plain:.0f} ms; {plain / ours:.0f} times")


def frames(name, camera, lens, model="yolov7e-lite"):
    stages = Stages(Pipeline(DetectorSettings(model=model)), ControllerSettings(), lens)
    stages.run((moment.fix, camera.frame(moment.position_m)) for moment in moments(40))
    decoding, network = (np.median(stages.ms[stage]) for stage in (DECODING, NETWORK))
    rest = np.median(np.sum(list(stages.ms.values()), 0)) - decoding - network
    print(
        f"{model}, {name}, {lens.width}x{lens.height}, {np.median(stages.flowers):.0f} flowers: "
        f"decoding {decoding:.1f}, network {network:.1f}, the rest {rest:.1f} ms"
    )


def commands(data, scratch):
    labels = data / "apple/val.json"
    print(f"evaluate, 5 photos: {command_s('pear-blossom', 'evaluate', labels):.1f} s")
    seconds = command_s("pear-blossom", "simulate", "--out", scratch / "bag")
    print(f"simulate, 15.5 s of driving at 10 Hz: {seconds:.1f} s")
    options = ["--val", labels, "--out", scratch / "run", "--minutes", "0.5"]
    seconds = command_s("pear-blossom", "train", data / "apple/train.json", *options)
    steps = load_model(str(scratch / "run/model.safetensors")).info.training.steps
    print(f"train: {steps / 30:.0f} steps a second, and {seconds - 30:.0f} s before and after")


reuse_freed_frames()
for candidates in (3_000, 10_000, 30_000):
    suppression(candidates)
photo = read_photo(Path(sys.argv[1], "apple/images/20190426_35_1.jpg"))
for size in ((640, 480), (1280, 1080), (1920, 1080), (3840, 2160)):
    frames("a photo", film := pan(photo, *size), film.lens(DISTANCE_M))
frames("bare ground", film := pan(photo[-150:], 1280, 1080), film.lens(DISTANCE_M))
frames("simulated", row := RowCamera(RowSettings(seed=2)), row.rig.lens)
tree = RowCamera(RowSettings(seed=2, flowers_per_tree=700)).frame(2.0)
frames("simulated", film := Pan(tree, 806, 3840, 2160), film.lens(DISTANCE_M))
for other in ("yolov7e", "yolov5s-shuffle-ghost"):
    frames("a photo", film := pan(photo, 1280, 1080), film.lens(DISTANCE_M), other)
with tempfile.TemporaryDirectory() as folder:
    commands(Path(sys.argv[1]), Path(folder))
