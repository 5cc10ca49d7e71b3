import json
import subprocess
import sys
import time

import pytest
import safetensors.numpy

from pear_blossom_perception.detection.model_file import load_model
from pear_blossom_perception.detection.runtimes import open_runtime
from pear_blossom_perception.networks.shape import Shape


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
    assert cli(*train, "--minutes", 0.08, "--resume")[0] == 0
    assert load_model(str(path)).info.training.steps > first.steps
    assert json.loads(cli("evaluate", coco_file, "--model", path)[1])["mAP50"] > 0.6


def test_a_killed_run_resumes_from_its_checkpoint(cli, coco_file, tmp_path):
    train = ["train", coco_file, "--out", tmp_path, "--simulated-share", 0]
    script = (
        "from pear_blossom_perception.training import loop; loop._CHECKPOINT_EVERY_S = 0.5\n"
        "from pear_blossom_perception.cli.main import main; main()"
    )
    with subprocess.Popen([sys.executable, "-c", script, *map(str, train)]) as run:
        while not (tmp_path / "checkpoint.safetensors").exists():
            assert run.poll() is None
            time.sleep(0.1)
        run.kill()
    steps, seconds = safetensors.numpy.load_file(tmp_path / "checkpoint.safetensors")["progress"]
    assert cli(*train, "--resume", "--minutes", (seconds + 0.2) / 60)[0] == 0
    assert load_model(str(tmp_path / "model.safetensors")).info.training.steps > steps


def test_plain_yolov7_trains_from_scratch_at_another_width(cli, coco_file, tmp_path):
    train = ("train", coco_file, "--out", tmp_path, "--minutes", 0.02, "--simulated-share", 0)
    plain = ("--model", "yolov7e", "--width", 0.125, "--no-ema", "--no-softpool", "--no-soft-nms")
    assert "add --from-scratch" in cli(*train, *plain)[2]
    assert cli(*train, *plain, "--from-scratch")[0] == 0
    model = load_model(str(tmp_path / "model.safetensors"))
    assert model.info.shape == Shape(width=0.125, ema=False, softpool=False)
    assert (model.info.sigma, model.info.training.started_from) == (None, None)
    assert open_runtime(model, "torch-cpu").name == "torch-cpu"


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_an_exported_model_scores_as_its_source_does(
    cli, coco_file, tmp_path, model_name, precision
):
    def score(*options):
        figures = json.loads(cli("evaluate", coco_file, "--single-pass", *options)[1])
        return [figures[name] for name in ("mAP50", "F1", "parameters")]

    export = ("export", "--model", model_name, "--out", path := tmp_path / "model.onnx")
    assert cli(*export, "--precision", precision)[0] == 0
    runtime = {"int8": "openvino", "fp32": "torch-cpu"}[precision]
    source = score("--model", model_name, "--runtime", runtime)
    assert score("--model", path) == pytest.approx(source, abs=0.005)
    assert "a new file" in cli(*export)[2]
