"""Times the library, the command line and the simulator. usage: speed.py PHOTO [PEER.xml]"""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from pear_blossom_perception.canopy.branches import find_branches
from pear_blossom_perception.detection.detector import Detector, resized
from pear_blossom_perception.detection.model_file import load_model
from pear_blossom_perception.detection.openvino_runtime import openvino
from pear_blossom_perception.detection.photos import read_photo
from pear_blossom_perception.detection.runtimes import open_runtime
from pear_blossom_perception.simulation.camera import RowCamera
from pear_blossom_perception.simulation.settings import RowSettings


def medians_ms(*jobs, rounds=10, repeats=10):
    """The jobs take turns, so that a slow spell of the machine falls on all alike."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, own in zip(jobs, times, strict=True):
            for _ in range(repeats):
                start = time.perf_counter()
                job()
                own.append(1000 * (time.perf_counter() - start))
    return [float(np.median(own)) for own in times]


def frame_from(photo, width, height):
    """The photo's middle, mirrored outwards where the frame is larger."""
    centre = np.array(photo.shape[1::-1]) // 2 - [width // 2, height // 2]
    shift = np.column_stack([np.eye(2), -centre])
    return cv2.warpAffine(photo, shift, (width, height), borderMode=cv2.BORDER_REFLECT)


def against_the_peer(detector, frame, path):
    peer = openvino.Core().compile_model(path, "CPU").create_infer_request()
    blob = cv2.dnn.blobFromImage(frame, 1 / 255, (800, 704))
    picture = resized(frame, detector.scale)
    ours, theirs = medians_ms(
        partial(detector.network, picture), partial(peer.infer, blob, share_inputs=True), rounds=30
    )
    print(f"network at {picture.shape[1]}x{picture.shape[0]}: {ours:.2f} ms")
    print(f"YOLO26n at 800x704: {theirs:.2f} ms; ratio {ours / theirs:.2f}")


def library(detector, name, frame):
    sighting = detector.detect(frame)
    network, boxes, branches = medians_ms(
        partial(detector.network, resized(frame, detector.scale)),
        partial(detector.detect, frame),
        partial(find_branches, sighting),
        rounds=4,
    )
    print(
        f"{name}, {len(sighting.flowers)} flowers: network {network:.1f} ms, "
        f"frame to boxes {boxes:.1f} ms, branches {branches:.1f} ms"
    )


def simulator(speed, rate):
    camera, places = RowCamera(RowSettings(seed=1)), np.arange(0, 8, speed / rate)
    start = time.perf_counter()
    for place in places:
        camera.frame(place, speed)
    ratio = len(places) / rate / (time.perf_counter() - start)
    print(f"simulator at {speed} m/s and {rate} Hz: {ratio:.1f} times real time")


def main(path, peer=None):
    model, photo = load_model(), read_photo(Path(path))
    detector = Detector.of(model, open_runtime(model, "openvino"))
    if peer:
        against_the_peer(detector, frame_from(photo, 1280, 1080), peer)
    for width, height in ((640, 480), (1280, 1080), (3840, 2160)):
        library(detector, f"{width}x{height}", frame_from(photo, width, height))
    library(detector, "simulated 1280x1080", RowCamera(RowSettings(seed=3)).frame(5.0))
    for arguments in (["--help"], ["detect", path]):
        command = partial(subprocess.check_output, ["pear-blossom", *arguments])
        print(f"pear-blossom {arguments[0]}: {medians_ms(command, rounds=5, repeats=1)[0]:.0f} ms")
    simulator(1.0, 10)
    simulator(2.2, 30)


if __name__ == "__main__":
    main(*sys.argv[1:])
