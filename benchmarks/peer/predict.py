"""Prints the peer's median ms to decode and predict, in INT8. usage: predict.py FOLDER JPEG..."""

import os
import sys
import time
from pathlib import Path

os.environ.update(OPENVINO_TELEMETRY_OPTOUT="1", YOLO_OFFLINE="1", YOLO_VERBOSE="false")

import cv2
import numpy as np
from ultralytics import YOLO

model, times = YOLO(Path(sys.argv[1], "run/weights/last_int8_openvino_model"), "detect"), []
for content in [np.fromfile(path, np.uint8) for path in sys.argv[2:]]:
    started = time.perf_counter()
    model.predict(cv2.imdecode(content, cv2.IMREAD_COLOR), imgsz=(704, 800), max_det=3000)
    times.append(time.perf_counter() - started)
print(1000 * np.median(times))
