import pickle
import subprocess
import sys
import zlib
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

from pear_blossom_perception.detection.detector import Detector
from pear_blossom_perception.detection.model_file import load_model
from pear_blossom_perception.detection.photo_detector import detector_for_photos
from pear_blossom_perception.detection.runtimes import open_runtime
from pear_blossom_perception.errors import InputError


def test_a_saved_model_opens_whole(model, tmp_path):
    model.save(path := tmp_path / "copy.safetensors")
    again = load_model(str(path))
    assert (again.info, again.graph) == (model.info, model.graph)
    np.testing.assert_equal(again.weights, model.weights)


def test_a_shipped_model_is_small_and_passes_its_check_on_both_runtimes(model_name, tmp_path):
    model = load_model(model_name)
    model.save(path := tmp_path / "copy.safetensors")
    assert path.stat().st_size < 10e6
    for runtime in ("openvino", "torch-cpu"):
        assert open_runtime(model, runtime).name == runtime


def test_a_file_without_the_optional_keys_opens_and_is_run_once_at_its_scale(model, tmp_path):
    info = model.info.model_dump_json(exclude={"shape", "parameters", "photo_threshold"})
    tensors = {name: value.astype(np.float32) for name, value in model.weights.items()}
    tensors["onnx_int8"] = np.frombuffer(model.graph, np.uint8)
    safetensors.numpy.save_file(tensors, path := tmp_path / "a.safetensors", {"pear_blossom": info})
    stored = load_model(str(path))
    runtime = open_runtime(stored, "torch-cpu")
    assert detector_for_photos(stored, runtime, None, False) == Detector.of(model, runtime)


def test_the_default_network_keeps_the_tensors_that_users_files_hold(model):
    layout = sorted((name, value.shape) for name, value in model.weights.items())
    assert zlib.crc32(repr(layout).encode()) == 1525864078


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("best.pt", pickle.dumps([]), "never pickles"),
        ("pickle.safetensors", pickle.dumps([0] * 99), "not a safetensors file"),
        ("other.safetensors", safetensors.numpy.save({"w": np.ones(2)}), "not written by"),
        ("text.onnx", b"version https://git-lfs", "not an ONNX file"),
        ("empty.onnx", b"", "not written by"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_foreign_file_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        load_model(str(tmp_path / name))


def test_a_truncated_model_is_refused(model, tmp_path):
    model.save(path := tmp_path / "cut.safetensors")
    path.write_bytes(path.read_bytes()[:-1000])
    with pytest.raises(InputError, match="cut short"):
        load_model(str(path))


def test_a_newer_format_is_refused(model, tmp_path):
    newer = replace(model, info=model.info.model_copy(update={"format_version": 2}))
    newer.save(path := tmp_path / "newer.safetensors")
    with pytest.raises(InputError, match="version 2 needs a newer release"):
        load_model(str(path))


def test_a_missing_model_names_the_shipped_ones():
    with pytest.raises(InputError, match=r"no such file.*yolov7e-lite"):
        load_model("yolov7e-light")


@pytest.mark.parametrize("factor", [0.5, np.nan])
def test_damaged_weights_fail_the_known_answer(model, factor):
    weights = {**model.weights, "predict.weight": model.weights["predict.weight"] * factor}
    with pytest.raises(InputError, match="known-answer"):
        open_runtime(replace(model, weights=weights), "torch-cpu")


def test_running_on_the_cpu_imports_no_torch_and_opens_no_connection():
    script = """
import sys, time
events = []
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo", "os.fork")
                 and events.append(event))
from pear_blossom_perception.detection import model_file, runtimes
runtimes.open_runtime(model_file.load_model(), "openvino" if runtimes.gpu_present() else "auto")
time.sleep(0.5)
print("torch" in sys.modules, events)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False []\n"
