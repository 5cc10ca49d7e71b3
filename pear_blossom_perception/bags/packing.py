"""vision_msgs/Detection2DArray written straight to its wire format.

Building one message object a box takes longer than the network does.
"""

import struct
from typing import Any

import numpy as np

from ..arrays import Array
from ..detection.boxes import CLASSES, Detections

_LITTLE_ENDIAN_CDR = b"\x00\x01\x00\x00"
# The score; a pose of zeros with its quaternion's w; 36 covariances; centre, angle and size.
_NUMBERS, _SCORE, _W, _CENTRE, _SIZE = 49, 0, 7, slice(44, 46), slice(47, 49)


def pack_detections(header: Any, detections: Detections, ids: Array | None = None) -> bytes:
    numbers = np.zeros((len(detections), _NUMBERS), "<f8")
    numbers[:, _SCORE], numbers[:, _W] = detections.scores, 1
    numbers[:, _CENTRE] = detections.centres
    numbers[:, _SIZE] = detections.sizes
    stamped = struct.pack("<iI", header.stamp.sec, header.stamp.nanosec) + _text(header.frame_id)
    openings = [stamped + struct.pack("<I", 1) + _text(name) for name in CLASSES]
    names = [""] * len(detections) if ids is None else map(str, ids.tolist())

    body = bytearray(stamped + struct.pack("<I", len(detections)))
    for kind, row, name in zip(detections.classes.tolist(), numbers, names, strict=True):
        body += openings[kind]
        body += bytes(len(body) % 8) + row.tobytes() + _text(name)
    return _LITTLE_ENDIAN_CDR + body


def _text(value: str) -> bytes:
    """With its length, its terminator, and padding to four bytes."""
    encoded = value.encode() + b"\0"
    return struct.pack("<I", len(encoded)) + encoded + bytes(-len(encoded) % 4)
