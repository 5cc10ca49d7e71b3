import numpy as np
import pytest
import torch
from scipy.signal import correlate2d
from scipy.special import expit, softmax

from pear_blossom_perception.networks.attention import Ema


def ema_of_one_group(x, weights):
    """Ouyang et al.'s figure 3, step by step, for x of shape (c, h, w)."""
    c, h, w = x.shape
    pooled = np.concatenate([x.mean(2), x.mean(1)], 1)
    mixed = weights["directional.weight"][..., 0, 0] @ pooled + weights["directional.bias"][:, None]
    gated = x * expit(mixed[:, :h, None]) * expit(mixed[:, None, h:])
    first = (gated - gated.mean((1, 2), keepdims=True)) / np.sqrt(
        gated.var((1, 2), keepdims=True) + 1e-5
    )
    first = first * weights["norm.weight"][:, None, None] + weights["norm.bias"][:, None, None]
    second = np.array(
        [
            sum(correlate2d(x[i], weights["local.weight"][o, i], "same") for i in range(c))
            + weights["local.bias"][o]
            for o in range(c)
        ]
    )
    spatial = softmax(first.mean((1, 2))) @ second.reshape(c, -1)
    spatial += softmax(second.mean((1, 2))) @ first.reshape(c, -1)
    return x * expit(spatial.reshape(h, w))


@pytest.mark.parametrize(("channels", "groups"), [(24, 8), (16, 2), (5, 1)])
def test_ema_follows_the_paper(channels, groups):
    torch.manual_seed(channels)
    block = Ema(channels, groups).double()
    for parameter in block.parameters():
        torch.nn.init.normal_(parameter, 0, 0.5)
    weights = {name: value.numpy() for name, value in block.state_dict().items()}
    x = torch.randn(2, channels, 6, 9, dtype=torch.float64)

    expected = [
        np.concatenate([ema_of_one_group(group, weights) for group in np.split(sample, groups)])
        for sample in x.numpy()
    ]
    np.testing.assert_allclose(block(x).detach(), expected, atol=1e-10)


def test_ema_has_the_papers_number_of_parameters():
    assert sum(p.numel() for p in Ema(512, 8).parameters()) == 10 * 64**2 + 4 * 64
