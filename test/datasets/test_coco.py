import json

import numpy as np
import pytest

from pear_blossom_perception.datasets.reading import read_labels
from pear_blossom_perception.errors import InputError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_labels_saved_on_windows_are_read_and_classes_go_by_name(coco_file, row_camera, encoding):
    coco_file.write_text(coco_file.read_text().replace("images/", r"images\\"), encoding)
    (photo,) = read_labels(coco_file)
    frame, truth = row_camera.labelled_frame(1.5)
    np.testing.assert_array_equal(photo.read(), frame)
    np.testing.assert_array_equal(photo.labels.boxes, truth.boxes)
    np.testing.assert_array_equal(photo.labels.classes, truth.classes)
    assert photo.labels.wood is None


@pytest.mark.parametrize(
    ("part", "change", "cause"),
    [
        ("categories", {"name": "leaf"}, "class 'leaf' is not blossom or bud"),
        ("annotations", {"bbox": [1, 2, 3]}, "annotations.0.bbox"),
        ("annotations", {"bbox": [1, 2, 0, 4]}, "annotations.0: the box has no area"),
        ("annotations", {"image_id": 8}, "no image has id 8"),
        ("images", {"file_name": "gone.jpg"}, "no photo at .*gone.jpg"),
        ("images", {"width": 640}, "is 1280x1080, but was labelled at 640x1080"),
    ],
)
def test_bad_labels_are_refused_with_the_place(coco_file, part, change, cause):
    coco = json.loads(coco_file.read_text())
    coco[part][0].update(change)
    coco_file.write_text(json.dumps(coco))
    with pytest.raises(InputError, match=cause):
        read_labels(coco_file)[0].read()
