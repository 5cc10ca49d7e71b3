import torch

from pear_blossom_perception.detection import maps
from pear_blossom_perception.networks.attention import Ema
from pear_blossom_perception.networks.catalogue import network_of
from pear_blossom_perception.networks.pyramid import Sppcspcs


def test_the_shipped_network_gives_every_map_and_uses_both_of_the_papers_blocks(model):
    network = network_of(model.info.architecture, model.weights).eval()
    torch.manual_seed(0)
    output = network(255 * torch.rand(1, 3, 64, 96))
    assert output.shape == (1, maps.CHANNELS, 64 // maps.STRIDE, 96 // maps.STRIDE)
    output.sum().backward()
    for kind in (Ema, Sppcspcs):
        (block,) = (module for module in network.modules() if isinstance(module, kind))
        assert all(parameter.grad.abs().sum() > 0 for parameter in block.parameters())
