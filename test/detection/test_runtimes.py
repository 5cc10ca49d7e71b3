import importlib.util
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from pear_blossom_perception.arrays import on_host
from pear_blossom_perception.detection import maps, runtimes
from pear_blossom_perception.detection.detector import Detector
from pear_blossom_perception.detection.model_file import load_model
from pear_blossom_perception.detection.runtime_names import ON_THE_GPU
from pear_blossom_perception.errors import InputError
from pear_blossom_perception.networks.attention import Ema
from pear_blossom_perception.networks.deployed import Deployed
from pear_blossom_perception.networks.pyramid import soft_pool

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]


@pytest.fixture(params=ON_THE_GPU)
def gpu_runtime(request):
    if not runtimes.gpu_present():
        pytest.skip("no GPU")
    if "tensorrt" in request.param and not importlib.util.find_spec("tensorrt"):
        pytest.skip("no TensorRT")
    return request.param


def test_the_gpu_counts_as_the_cpu_does(model_name, gpu_runtime, pear_frame):
    model = load_model(model_name)
    ours, reference = (
        Detector.of(model, runtimes.open_runtime(model, n)) for n in (gpu_runtime, "torch-cpu")
    )
    assert ours.maps_of(pear_frame).is_cuda
    for frame in (pear_frame, pear_frame[:300], pear_frame[:, ::-1], pear_frame):
        found, expected = ours.detect(frame), reference.detect(frame)
        slack = 0.08 if "int8" in gpu_runtime else 0.02
        assert len(found.flowers) == pytest.approx(len(expected.flowers), rel=slack, abs=1)
        assert np.abs(found.wood - expected.wood).mean() < slack / 5


def test_the_gpus_maps_outlast_the_next_frame(model, gpu_runtime):
    runtime = runtimes.open_runtime(model, gpu_runtime)
    pictures = np.random.default_rng(0).integers(0, 256, (8, 256, 256, 3), np.uint8)
    one_by_one = [on_host(runtime(picture)) for picture in pictures]
    queued = [runtime(picture) for picture in pictures]
    np.testing.assert_array_equal([on_host(output) for output in queued], one_by_one)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("min_score", [0.3, 1 - 1e-9])
def test_candidates_are_the_same_wherever_they_are_picked(device, min_score):
    output = np.random.default_rng(1).normal(0, 2, (maps.CHANNELS, 40, 50)).astype(np.float32)
    expected = maps.candidates(output[:, :37, :41], min_score)
    found = maps.candidates(torch.from_numpy(output).to(device)[:, :37, :41], min_score)
    np.testing.assert_allclose(found.boxes, expected.boxes, atol=1e-3)
    np.testing.assert_equal([found.scores, found.classes], [expected.scores, expected.classes])


@pytest.mark.parametrize("device", DEVICES)
def test_ema_and_softpool_stay_finite_in_fp16(device):
    torch.manual_seed(0)
    picture = torch.randint(0, 256, (1, 24, 24, 3), dtype=torch.uint8, device=device)
    network = torch.nn.Sequential(torch.nn.Conv2d(3, 16, 1), Ema(16)).to(device)
    network[0].weight.data *= 50
    half, exact = (Deployed(network, half)(picture) for half in (True, False))
    assert exact.abs().max() > 2000
    assert (half - exact).abs().mean() < 0.01 * exact.abs().mean()
    assert all(pooled.isfinite().all() for pooled in soft_pool(half.half(), (5, 9, 13)))


@pytest.mark.parametrize(
    ("status", "cuda", "cause"),
    [(803, "12.6", "driver gives error 803"), (0, None, "needs torch built for CUDA")],
)
def test_a_gpu_that_cannot_be_used_is_an_error(model, monkeypatch, status, cuda, cause):
    driver = SimpleNamespace(CDLL=lambda _: SimpleNamespace(cuInit=lambda _: status))
    monkeypatch.setattr(runtimes, "ctypes", driver)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    with pytest.raises(InputError, match=f"{cause}.*choose the runtime openvino"):
        runtimes.open_runtime(model)
