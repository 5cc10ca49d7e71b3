"""Our side of TensorRT, against a stand-in. test_runtimes.py runs the real one if it can."""

import importlib.util
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from pear_blossom_perception import detection
from pear_blossom_perception.detection import runtimes
from pear_blossom_perception.detection.detector import Detector
from pear_blossom_perception.detection.model_file import load_model
from pear_blossom_perception.errors import InputError

PICTURE = np.zeros((64, 160, 3), np.uint8)


@pytest.fixture
def trt(monkeypatch, tmp_path):
    path = Path(__file__).with_name("stand_in_tensorrt.py")
    spec = importlib.util.spec_from_file_location("tensorrt", path)
    spec.loader.exec_module(stand_in := importlib.util.module_from_spec(spec))
    monkeypatch.setitem(sys.modules, "tensorrt", stand_in)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for name in ("tensorrt_engine", "tensorrt_runtime"):
        spec = importlib.util.find_spec(f"{detection.__name__}.{name}")
        spec.loader.exec_module(fresh := importlib.util.module_from_spec(spec))
        monkeypatch.setitem(sys.modules, spec.name, fresh)
        monkeypatch.setattr(detection, name, fresh, raising=False)
    if not torch.cuda.is_available():
        monkeypatch.setattr(fresh, "_DEVICE", "cpu")
        monkeypatch.setattr(runtimes, "_driver_status", lambda: 0)
        monkeypatch.setattr(runtimes, "_require_cuda", lambda: None)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "Orin")
        monkeypatch.setattr(torch.cuda, "current_stream", lambda: SimpleNamespace(cuda_stream=0))
    return stand_in


@pytest.mark.parametrize("name", ["tensorrt", "tensorrt-int8"])
def test_its_graphs_count_as_torch_does(trt, model_name, name, pear_frame):
    model = load_model(model_name)
    found, expected = (
        len(Detector.of(model, runtimes.open_runtime(model, runtime)).detect(pear_frame).flowers)
        for runtime in (name, "torch-cpu")
    )
    assert found == pytest.approx(expected, rel=0.08 if "int8" in name else 0.02)
    assert expected > 50


def test_auto_takes_it_and_takes_int8_for_a_file_without_weights(trt, model):
    assert runtimes.open_runtime(model).name == "tensorrt"
    assert runtimes.open_runtime(replace(model, weights={})).name == "tensorrt-int8"


def test_an_engine_is_built_once_for_each_model_size_version_and_gpu(
    trt, model, monkeypatch, capsys
):
    def builds(model, picture, name="tensorrt-int8"):
        trt.builds.clear()
        runtimes.open_runtime(model, name)(picture)
        return len(trt.builds)

    assert builds(model, PICTURE) == 2  # one is for the known answer's size
    assert "building a TensorRT engine for 160x64" in capsys.readouterr().err
    assert builds(model, PICTURE) == 0
    assert builds(model, PICTURE[:32]) == 1
    assert [builds(model, PICTURE, "tensorrt") for _ in range(2)] == [2, 0]
    assert builds(load_model("yolov5s-shuffle-ghost"), PICTURE) == 2
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "Thor")
    assert builds(model, PICTURE) == 2
    monkeypatch.setattr(detection.tensorrt_engine, "VERSION", "11.0.0")
    assert builds(model, PICTURE) == 2


@pytest.mark.parametrize("fault", ["cut short", "a flipped bit", "stale"])
def test_a_bad_engine_is_built_again(trt, model, tmp_path, fault, caplog):
    runtimes.open_runtime(model, "tensorrt-int8")
    (path,) = tmp_path.glob("pear-blossom/*")
    good = path.read_bytes()
    if fault == "stale":
        trt.__version__ = "10.3.1"
    else:
        path.write_bytes(good[:9] if fault == "cut short" else good[:-1] + bytes([good[-1] ^ 1]))
    for _ in range(2):
        runtimes.open_runtime(model, "tensorrt-int8")
    assert len(trt.builds) == 2
    assert ("another version" if fault == "stale" else "damaged") in caplog.text


def test_an_engine_with_a_wrong_answer_serves_nothing_and_is_not_kept(
    trt, model, tmp_path, monkeypatch
):
    runtime = runtimes.open_runtime(model, "tensorrt-int8")
    run = trt._Context.execute_async_v3

    def miscompiled(context, stream):
        context._session = SimpleNamespace(run=lambda *_: [np.ones((1, 7, 24, 24), np.float32)])
        return run(context, stream)

    monkeypatch.setattr(trt._Context, "execute_async_v3", miscompiled)
    with pytest.raises(InputError, match="known-answer"):
        runtime(PICTURE)
    assert len(list(tmp_path.glob("pear-blossom/*"))) == 1


def test_a_failed_build_gives_tensorrts_own_cause(trt, model, monkeypatch):
    def fail(*_):
        detection.tensorrt_engine._ERRORS.log(trt.ILogger.Severity.ERROR, "out of memory")

    monkeypatch.setattr(trt.Builder, "build_serialized_network", fail)
    with pytest.raises(InputError, match=r"could not build an engine: out of memory.*openvino"):
        runtimes.open_runtime(model)
