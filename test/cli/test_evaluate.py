import json
import subprocess
import sys

import pytest

from pear_blossom_perception.detection.photos import read_photo, write_photo


@pytest.mark.parametrize(
    ("name", "labels", "map50", "count_error"),
    [
        ("yolov7e-lite", "apple", 0.75, 0.07),
        ("yolov7e-lite", "pear", 0.65, 0.20),
        ("yolov7e", "apple", 0.55, 1),
        ("yolov5s-shuffle-ghost", "apple", 0.55, 1),
    ],
)
def test_the_installed_command_meets_its_targets_by_the_independent_scorer(
    cli, data, tmp_path, name, labels, map50, count_error
):
    labels, found = data / labels / "val.json", tmp_path / "found.json"
    images = json.loads(labels.read_text())["images"]
    photos = [labels.parent / image["file_name"] for image in images]
    options = ["--model", name, "--coco", found, "--min-score", "0.02"]
    subprocess.run(["pear-blossom", "detect", *photos, *options], check=True)
    theirs = json.loads(subprocess.check_output([sys.executable, data / "score.py", labels, found]))
    assert theirs["mAP50"] >= map50
    assert theirs["count_error"] <= count_error
    if name == "yolov7e-lite":
        ours = json.loads(cli("evaluate", labels)[1])
        for figure in ("mAP50", "AP50_bud", "count_error", "branch_F1"):
            assert ours.get(figure) == pytest.approx(theirs.get(figure), abs=0.003)
        assert theirs.get("branch_F1", 1) >= 0.7


def test_figures_come_by_tag_with_their_pictures(cli, coco_file, pear_frame, tmp_path):
    coco = json.loads(coco_file.read_text())
    coco["images"][0] |= {"weather": "sunny", "license": 0}
    coco["images"].append({"id": 8, "file_name": "bare.png", "weather": "rainy"})
    coco_file.write_text(json.dumps(coco))
    write_photo(tmp_path / "bare.png", 0 * pear_frame)
    (tmp_path / "tags.csv").write_text("photo,stage\ntree,late\nbare,late\n")
    command = ("evaluate", coco_file, "--tags", tmp_path / "tags.csv", "--out", tmp_path / "out")

    figures = json.loads(cli(*command)[1])
    precision, recall = figures["precision"], figures["recall"]
    assert figures["F1"] == pytest.approx(2 * precision * recall / (precision + recall), abs=0.002)
    assert 0.2 < figures["mAP50-95"] < figures["mAP50"]
    assert figures["parameters"] == 594_812
    assert min(figures["GFLOP_at_640"], figures["network_ms_at_640"], figures["ms_per_photo"]) > 0
    assert set(figures["by_tag"]) == {"stage", "weather"}
    assert figures["by_tag"]["stage"]["late"]["photos"] == 2
    assert figures["by_tag"]["weather"]["sunny"]["mAP50"] == figures["mAP50"]
    assert figures["by_tag"]["weather"]["rainy"]["mAP50"] is None

    assert json.loads((tmp_path / "out/figures.json").read_text()) == figures
    assert read_photo(tmp_path / "out/precision_recall.png").std() > 0
    for name in ("worst/1-tree", "grad_cam/1-tree.blossom", "grad_cam/1-tree.bud"):
        assert read_photo(tmp_path / f"out/{name}.annotated.jpg").shape == (1080, 1280, 3)
    assert "new or empty folder" in cli(*command)[2]
