import numpy as np
import pytest
import torch
from scipy.special import softmax

from pear_blossom_perception.networks.pyramid import Sppcspcs, soft_pool


def soft_pool_by_the_equations(x, size):
    """Equation 1 gives each value of a region its weight, and equation 2 sums them."""
    x, reach = x.double().numpy(), size // 2
    pooled = np.empty_like(x)
    for n, c, i, j in np.ndindex(x.shape):
        region = x[n, c, max(i - reach, 0) : i + reach + 1, max(j - reach, 0) : j + reach + 1]
        pooled[n, c, i, j] = (softmax(region) * region).sum()
    return torch.from_numpy(pooled).float()


@pytest.mark.parametrize("size", [5, 9, 13])
@pytest.mark.parametrize(("low", "high"), [(-3, 3), (0, 110), (-35, -20)])
def test_soft_pool_follows_the_equations(size, low, high):
    torch.manual_seed(size)
    x = torch.empty(2, 3, 7, 15).uniform_(low, high)
    expected = soft_pool_by_the_equations(x, size)
    torch.testing.assert_close(soft_pool(x, [size])[0], expected, rtol=1e-4, atol=1e-4)


def test_soft_pool_stays_finite_in_half_precision():
    x = torch.zeros(1, 1, 20, 20, dtype=torch.float16)
    x[..., 3, 3], x[..., 15, 15] = 12, 6000
    (pooled,) = soft_pool(x, [5])
    assert pooled.isfinite().all()
    assert pooled[0, 0, 3, 3].item() == pytest.approx(12, abs=0.01)
    assert pooled[0, 0, 15, 15].item() == 6000


@torch.no_grad()
def test_sppcspcs_merges_a_shortcut_with_a_pyramid_of_soft_pools():
    torch.manual_seed(0)
    block, x = Sppcspcs(6, 5, 4), torch.randn(2, 6, 8, 14)
    features = block.before(x)
    levels = [features, *(soft_pool_by_the_equations(features, size) for size in (5, 9, 13))]
    expected = block.merge(torch.cat([block.after(torch.cat(levels, 1)), block.shortcut(x)], 1))
    torch.testing.assert_close(block(x), expected, rtol=1e-3, atol=1e-3)
