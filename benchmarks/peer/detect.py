"""Writes the peer's boxes on whole photos at scale 0.7. usage: detect.py FOLDER OUT PHOTO..."""

import json
import os
import sys
from pathlib import Path

os.environ.update(YOLO_OFFLINE="1", YOLO_VERBOSE="false")

import cv2
from ultralytics import YOLO

model, found = YOLO(Path(sys.argv[1], "run/weights/last.pt")), []
for photo in map(cv2.imread, sys.argv[3:]):
    size = round(0.7 * max(photo.shape) / 32) * 32
    found.append(model.predict(photo, imgsz=size, conf=0.02, max_det=3000)[0].boxes.data.tolist())
Path(sys.argv[2]).write_text(json.dumps(found))
