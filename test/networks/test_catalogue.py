import numpy as np
import pytest
import torch

from pear_blossom_perception.detection import maps
from pear_blossom_perception.detection.model_file import load_model
from pear_blossom_perception.detection.openvino_runtime import convolution_flops
from pear_blossom_perception.errors import InputError
from pear_blossom_perception.networks.attention import Ema
from pear_blossom_perception.networks.blocks import RepConv, fused
from pear_blossom_perception.networks.catalogue import network_of, new_network
from pear_blossom_perception.networks.deployed import to_onnx
from pear_blossom_perception.networks.pyramid import Sppcspcs
from pear_blossom_perception.networks.shape import Shape

PLAIN = Shape(ema=False, softpool=False)


def size(network):
    return sum(p.numel() for name, p in network.named_parameters() if "wood" not in name)


def shipped(name):
    model = load_model(name)
    return network_of(model.info.architecture, model.info.shape, model.weights).eval()


def test_full_width_yolov7e_has_the_papers_sizes():
    plain = new_network("yolov7e", PLAIN)
    assert size(plain) == pytest.approx(37_201_950, rel=0.0002)
    assert size(fused(plain)) == pytest.approx(36_487_166, rel=0.0002)
    assert convolution_flops(to_onnx(plain), (640, 640, 3)) == pytest.approx(103.2e9, rel=0.005)
    assert size(new_network("yolov7e")) == pytest.approx(37.6e6, rel=0.007)


def test_shuffle_ghost_fits_in_the_papers_size():
    weights = load_model("yolov5s-shuffle-ghost").weights
    assert sum(value.nbytes for value in weights.values()) <= 610_000


@pytest.mark.parametrize("width", [0.05, 0.1, 0.33, 0.7])
def test_yolov7e_runs_at_any_width(width):
    output = new_network("yolov7e", Shape(width=width)).eval()(torch.zeros(1, 3, 32, 64))
    assert output.shape == (1, maps.CHANNELS, 8, 16)


def test_the_softpool_switch_changes_the_output_and_not_the_weights():
    soft = shipped("yolov7e")
    hard = new_network("yolov7e", Shape(width=0.25, softpool=False)).eval()
    hard.load_state_dict(soft.state_dict())
    pixels = 255 * torch.rand(1, 3, 96, 96, generator=torch.Generator().manual_seed(0))
    assert (soft(pixels) - hard(pixels)).abs().max() > 0.01


def test_the_other_networks_refuse_a_shape():
    with pytest.raises(InputError, match="for yolov7e"):
        new_network("yolov7e-lite", PLAIN)


def test_every_weight_has_a_say_in_the_maps(model_name):
    torch.manual_seed(0)
    network = new_network(model_name, load_model(model_name).info.shape)
    output = network(255 * torch.rand(2, 3, 64, 96))
    assert output.shape == (2, maps.CHANNELS, 64 // maps.STRIDE, 96 // maps.STRIDE)
    (output * torch.randn_like(output)).sum().backward()
    assert all(p.grad is not None and p.grad.any() for p in network.parameters())
    kinds = {type(module) for module in network.modules()}
    assert ({Ema, Sppcspcs} <= kinds) == model_name.startswith("yolov7e")


def test_fusing_leaves_the_maps_as_they_were(model_name, pear_frame):
    network = shipped(model_name)
    pixels = torch.from_numpy(pear_frame[None, :160, :160]).permute(0, 3, 1, 2).float()
    plain = fused(network)
    assert not any(isinstance(m, (RepConv, torch.nn.BatchNorm2d)) for m in plain.modules())
    with torch.no_grad():
        np.testing.assert_allclose(plain(pixels), network(pixels), atol=0.01)
