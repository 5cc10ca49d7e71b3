import json
import re
import zipfile

import cv2
import numpy as np
import pytest

from pear_blossom_perception.datasets.reading import read_labels
from pear_blossom_perception.detection.photos import read_photo, write_photo


@pytest.fixture
def photo(tmp_path, pear_frame):
    write_photo(path := tmp_path / "photos/tree.png", pear_frame)
    return path


def test_printed_counts_the_coco_file_and_the_picture_agree(cli, photo, tmp_path):
    coco, out = tmp_path / "found.json", tmp_path / "out"
    status, printed, _ = cli(
        "detect", photo.parent, "--coco", coco, "--min-score", 0.05, "--out", out
    )
    total, *branches = (
        [*map(int, n)] for n in re.findall(r"(\d+) blossoms?, (\d+) buds?", printed)
    )
    records = json.loads(coco.read_text())
    counted = [record["category_id"] for record in records if record["counted"]]
    assert status == 0
    assert total == [counted.count(1), counted.count(2)] == [*map(sum, zip(*branches, strict=True))]
    assert 50 < len(counted) < len(records)
    assert set(records[0]) == {"file_name", "category_id", "bbox", "score", "counted", "branch"}
    assert read_photo(out / "tree.annotated.jpg").shape == (480, 640, 3)


def test_one_bad_file_does_not_lose_the_rest(cli, photo, tmp_path):
    (photo.parent / "a.heic").write_bytes(b"\0\0\0\x18ftypheic")
    status, printed, errors = cli("detect", photo.parent, "gone.jpg", "--coco", tmp_path / "f.json")
    assert status == 1
    assert printed.startswith(f"{photo}: ")
    assert re.fullmatch(r".*a.heic: .*HEIC.*\n.*gone.jpg: No such file.*\n", errors)
    assert json.loads((tmp_path / "f.json").read_text())


def test_photos_of_one_name_get_a_picture_each(cli, photo, pear_frame, tmp_path):
    for other in ("tree.jpg", "north/tree.png"):
        write_photo(photo.parent / other, pear_frame)
    cli("detect", photo.parent, "--out", tmp_path / "out")
    assert len(list((tmp_path / "out").rglob("*.jpg"))) == 3


def test_labels_are_not_overwritten_by_detections(cli, photo, coco_file):
    before = coco_file.read_bytes()
    status, _, errors = cli("detect", photo, "--coco", coco_file)
    assert (status, coco_file.read_bytes()) == (1, before)
    assert "not a list of detections" in errors


def test_a_close_up_gives_the_same_count(cli, photo, pear_frame):
    def blossoms(*options):
        return int(cli("detect", photo, *options)[1].split()[1])

    far = [blossoms(), blossoms("--blossom-px", 24), blossoms("--blossom-px", 24, "--single-pass")]
    write_photo(photo, cv2.resize(pear_frame, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC))
    near = [blossoms(), blossoms("--blossom-px", 96), blossoms("--blossom-px", 96, "--single-pass")]
    assert near == pytest.approx(far, rel=0.1)


def test_prelabels_read_back_as_the_counted_boxes_and_corrections_are_kept(cli, photo, tmp_path):
    command = ("detect", photo, "--labels", tmp_path / "labels", "--coco", tmp_path / "found.json")
    cli(*command)
    records = json.loads((tmp_path / "found.json").read_text())
    (labelled,) = read_labels(tmp_path / "labels")
    assert labelled.path == photo
    assert (labelled.labels.classes + 1).tolist() == [record["category_id"] for record in records]
    corners = [record["bbox"][:2] for record in records]
    np.testing.assert_allclose(labelled.labels.boxes[:, :2], corners, atol=0.51)

    corrected = labelled.source.read_bytes().replace(b">bud<", b">blossom<")
    labelled.source.write_bytes(corrected)
    assert cli(*command)[0] == 0
    packed = zipfile.ZipFile(tmp_path / "labels/cvat.zip").read("Annotations/tree.xml")
    assert labelled.source.read_bytes() == packed == corrected


def test_a_missing_model_is_one_line(cli, photo):
    status, printed, errors = cli("detect", photo, "--model", "gone.onnx")
    assert (status, printed) == (1, "")
    assert re.fullmatch(r"pear-blossom: model gone.onnx: no such file.*\n", errors)
