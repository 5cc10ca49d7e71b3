import pytest
import torch

from pear_blossom_perception.training.muon import Muon, orthogonalised


@pytest.mark.parametrize("shape", [(8, 40), (40, 8)])
def test_an_update_is_near_the_one_that_an_exact_svd_gives(shape):
    matrices = torch.randn(3, *shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    core = left.mT @ orthogonalised(matrices) @ right.mT
    torch.testing.assert_close(core, torch.eye(8).expand(3, 8, 8), atol=0.35, rtol=0)
    assert (core - core.diagonal(0, 1, 2).diag_embed()).abs().max() < 1e-3


def test_it_fits_a_convolution():
    torch.manual_seed(0)
    teacher, pupil = (torch.nn.Conv2d(4, 6, 3, bias=False) for _ in range(2))
    optimiser = Muon(pupil.parameters(), 0, torch.float32)
    for step in range(150):
        optimiser.param_groups[0]["lr"] = 0.03 * (1 - step / 150)
        pixels = torch.randn(8, 4, 8, 8)
        optimiser.zero_grad()
        (pupil(pixels) - teacher(pixels).detach()).square().mean().backward()
        optimiser.step()
    torch.testing.assert_close(pupil.weight, teacher.weight, atol=0.01, rtol=0)
