"""Exports the trained peer to OpenVINO in INT8 at 800x704. usage: export.py FOLDER"""

import os
import sys
from pathlib import Path

os.environ.update(OPENVINO_TELEMETRY_OPTOUT="1", NNCF_CI="1", YOLO_OFFLINE="1")

from ultralytics import YOLO

folder = Path(sys.argv[1]).resolve()
YOLO(folder / "run/weights/last.pt").export(
    format="openvino", int8=True, imgsz=(704, 800), data=folder / "data.yaml"
)
