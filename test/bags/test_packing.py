import json
from pathlib import Path

import numpy as np
import pytest
from ament_index_python import get_package_share_directory
from builtin_interfaces.msg import Time
from rclpy.serialization import deserialize_message
from std_msgs.msg import Header
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from pear_blossom_perception.bags.packing import pack_detections
from pear_blossom_perception.detection.boxes import CLASSES, Detections


@pytest.mark.parametrize("frame_id", ["", "a", "cam", "left", "camera1", "相机_optical"])
@pytest.mark.parametrize("count", [0, 1, 30])
def test_packed_bytes_are_the_message_that_objects_would_give(frame_id, count):
    rng = np.random.default_rng(count)
    header = Header(stamp=Time(sec=17, nanosec=999_999_999), frame_id=frame_id)
    found = Detections(
        rng.uniform(0, 999, (count, 4)), rng.random(count), rng.integers(2, size=count)
    )
    expected = Detection2DArray(header=header)
    ids = rng.integers(1, 10, count) ** rng.integers(12, size=count)
    for (x0, y0, x1, y1), score, kind, number in zip(
        found.boxes.tolist(), found.scores.tolist(), found.classes, ids, strict=True
    ):
        one = Detection2D(header=header, id=str(number), results=[ObjectHypothesisWithPose()])
        one.results[0].hypothesis.class_id, one.results[0].hypothesis.score = CLASSES[kind], score
        one.bbox.center.position.x, one.bbox.center.position.y = (x0 + x1) / 2, (y0 + y1) / 2
        one.bbox.size_x, one.bbox.size_y = x1 - x0, y1 - y0
        expected.detections.append(one)
    assert deserialize_message(pack_detections(header, found, ids), Detection2DArray) == expected


def test_detection2darray_is_the_standard_type():
    description = Path(get_package_share_directory("vision_msgs"), "msg/Detection2DArray.json")
    if not description.exists():
        pytest.skip("Humble has no type hashes")
    assert json.loads(description.read_text())["type_hashes"][0]["hash_string"] == (
        "RIHS01_214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968"
    )
