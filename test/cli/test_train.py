import json

import pytest

from pear_blossom_perception.detection.model_file import load_model


def test_a_run_resumes_and_gives_a_model_that_detects(cli, coco_file, tmp_path):
    train = ("train", coco_file, "--out", tmp_path / "run")
    path = tmp_path / "run/model.safetensors"
    status, _, progress = cli(*train, "--minutes", 0.02)
    first = load_model(str(path)).info.training
    assert status == 0
    assert "100%" in progress

    assert "add --resume" in cli(*train)[2]
    assert cli(*train, "--minutes", 0.01, "--resume")[0] == 0
    assert load_model(str(path)).info.training.steps == first.steps
    assert cli(*train, "--minutes", 0.15, "--resume")[0] == 0
    assert load_model(str(path)).info.training.steps > first.steps
    assert json.loads(cli("evaluate", coco_file, "--model", path)[1])["mAP50"] > 0.6


def test_a_run_from_scratch_gives_a_model_that_opens(cli, coco_file, tmp_path):
    options = ("--from-scratch", "--minutes", 0.02, "--simulated-share", 0)
    assert cli("train", coco_file, "--out", tmp_path, *options)[0] == 0
    status, figures, _ = cli("evaluate", coco_file, "--model", tmp_path / "model.safetensors")
    assert status == 0
    assert json.loads(figures)["mAP50"] < 0.3


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_an_exported_model_scores_as_its_source_does(cli, coco_file, tmp_path, precision):
    path = tmp_path / "model.onnx"
    assert cli("export", "--out", path, "--precision", precision)[0] == 0
    runtime = {"int8": "openvino", "fp32": "torch-cpu"}[precision]
    source = json.loads(cli("evaluate", coco_file, "--runtime", runtime)[1])
    assert json.loads(cli("evaluate", coco_file, "--model", path)[1]) == pytest.approx(
        source, abs=0.005
    )
    assert "a new file" in cli("export", "--out", path)[2]
