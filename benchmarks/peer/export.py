"""Writes YOLO26n as OpenVINO INT8 at 800x704, for speed.py. usage: export_peer.py PHOTOS OUT.xml

ultralytics is AGPL, so run this in an environment of its own, with ultralytics, nncf and openvino.
The weights are random, which does not change the network's time.
"""

import os
import sys
from pathlib import Path

os.environ.update(OPENVINO_TELEMETRY_OPTOUT="1", NNCF_CI="1", YOLO_OFFLINE="1")

import cv2
import nncf
import openvino
import torch
from ultralytics.nn.tasks import DetectionModel

photos = sorted(Path(sys.argv[1]).glob("*.jpg"))[:8]
frames = [cv2.dnn.blobFromImage(cv2.imread(str(path)), 1 / 255, (800, 704)) for path in photos]
example = torch.from_numpy(frames[0])

model = DetectionModel("yolo26n.yaml", nc=2, verbose=False)
with torch.no_grad():
    for _ in range(60):  # settles batch normalisation, so that activations have usual ranges
        model.train()(example[..., :256, :256])
model.eval().fuse()
model.model[-1].export, model.model[-1].format = True, "openvino"
model(example)
traced = torch.jit.trace(model, example, check_trace=False)
graph = openvino.convert_model(traced, example_input=example, input=list(example.shape))
int8 = nncf.quantize(graph, nncf.Dataset(frames), preset=nncf.QuantizationPreset.MIXED)
openvino.save_model(int8, sys.argv[2])
