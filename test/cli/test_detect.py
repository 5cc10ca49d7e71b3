import json
import re
import subprocess
import sys

import cv2
import pytest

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


def test_the_installed_command_meets_its_targets_by_the_independent_scorer(data, tmp_path):
    labels, found = data / "apple/val.json", tmp_path / "found.json"
    photos = [
        labels.parent / image["file_name"] for image in json.loads(labels.read_text())["images"]
    ]
    subprocess.run(
        ["pear-blossom", "detect", *photos, "--coco", found, "--min-score", "0.02"], check=True
    )
    theirs = json.loads(subprocess.check_output([sys.executable, data / "score.py", labels, found]))
    ours = json.loads(subprocess.check_output(["pear-blossom", "evaluate", labels]))
    assert theirs["mAP50"] >= 0.65
    assert theirs["count_error"] <= 0.12
    for name in ("mAP50", "AP50_bud", "count_error"):
        assert ours[name] == pytest.approx(theirs[name], abs=0.003)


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


def test_a_close_up_gives_the_same_count_when_its_blossoms_width_is_given(cli, photo, pear_frame):
    far = int(cli("detect", photo, "--blossom-px", 24)[1].split()[1])
    write_photo(photo, cv2.resize(pear_frame, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC))
    assert int(cli("detect", photo, "--blossom-px", 96)[1].split()[1]) == pytest.approx(
        far, rel=0.1
    )


def test_a_missing_model_is_one_line(cli, photo):
    status, printed, errors = cli("detect", photo, "--model", "gone.onnx")
    assert (status, printed) == (1, "")
    assert re.fullmatch(r"pear-blossom: model gone.onnx: no such file.*\n", errors)
