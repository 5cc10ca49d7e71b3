"""`pear-blossom evaluate`."""

import json
from argparse import Namespace

from ..evaluation.labels import read_coco
from ..evaluation.scoring import match
from .loading import load_detector


def run(options: Namespace) -> int:
    photos = read_coco(options.labels)
    detector = load_detector(options)
    print(json.dumps(match(detector, photos).figures(detector.threshold), indent=2))
    return 0
