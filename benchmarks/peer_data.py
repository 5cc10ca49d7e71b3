"""Writes the pictures that `train` learns from as a YOLO set. usage: peer_data.py LABELS FOLDER

They are cut from the same photos and drawings, in the same shares. The peer augments them itself.
"""

import os
import sys
from pathlib import Path

import cv2
import numpy as np

from pear_blossom_perception.datasets.reading import read_labels
from pear_blossom_perception.training.crops import random_crop
from pear_blossom_perception.training.feed import Feed, Pace

SIDE, CROPS = 320, 8000


def write_set(feed, folder, crops=CROPS):
    rng = np.random.default_rng(0)
    shares = np.array(feed.shares) * [not pool.off_scale for pool in feed.pools]
    for part, number in (("train", crops), ("val", 32)):
        for kind in ("images", "labels"):
            (folder / kind / part).mkdir(parents=True)
        for index, pool in enumerate(rng.choice(feed.pools, number, p=shares / shares.sum())):
            crop = random_crop(pool.draw(rng), pool.scale, SIDE, rng)
            low, high = np.hsplit(crop.boxes / SIDE, 2)
            rows = np.column_stack([crop.classes, (low + high) / 2, high - low])
            cv2.imwrite(f"{folder}/images/{part}/{index}.jpg", crop.pixels[..., :3])
            np.savetxt(folder / f"labels/{part}/{index}.txt", rows, "%g")
    (folder / "data.yaml").write_text(
        "train: images/train\nval: images/val\nnames: [blossom, bud]\n"
    )


if __name__ == "__main__":
    pace = Pace(workers=os.cpu_count())
    write_set(Feed(read_labels(Path(sys.argv[1])), 0.35, 30, [0], pace), Path(sys.argv[2]))
