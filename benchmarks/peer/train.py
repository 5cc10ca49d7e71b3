"""Trains YOLO26n from random weights. usage: train.py FOLDER MINUTES [WORKERS]

FOLDER is from peer_data.py, and gets run/weights/last.pt.
"""

import os
import sys
from pathlib import Path

os.environ["YOLO_OFFLINE"] = "1"

import torch
from ultralytics import YOLO

folder, minutes = Path(sys.argv[1]).resolve(), float(sys.argv[2])
batch = 64 if torch.cuda.is_available() else 16
YOLO("yolo26n.yaml").train(
    data=folder / "data.yaml",
    time=minutes / 60,
    workers=int(sys.argv[3]) if sys.argv[3:] else 8,
    imgsz=320,
    batch=batch,
    # Its defaults are for hundreds of epochs, and would spend a short run warming up.
    nbs=batch,
    optimizer="AdamW",
    lr0=2e-3,
    warmup_epochs=0.25,
    warmup_bias_lr=0.0,
    cache="ram",
    scale=0.2,  # the crops are zoomed already
    deterministic=False,
    plots=False,
    project=folder,
    name="run",
)
