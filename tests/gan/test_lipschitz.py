import pytest

torch = pytest.importorskip("torch")

from torch import nn  # noqa: E402

from rmt_utils.gan._networks import norm_bound  # noqa: E402
from tools.gan.constraints import Isometry, OperatorNorm  # noqa: E402


def dense_norm(layer, side):
    """The norm of the layer written out as a matrix, on inputs of this side."""
    size = layer.in_channels * side**2
    basis = torch.eye(size).view(size, -1, side, side)
    return float(torch.linalg.matrix_norm(layer(basis).flatten(1).detach(), 2))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("transposed", [False, True])
def test_bound_on_a_convolution_is_true_and_close(seed, transposed):
    torch.manual_seed(seed)
    if transposed:
        layer = nn.ConvTranspose2d(3, 2, 4, stride=2, padding=1, bias=False)
    else:
        layer = nn.Conv2d(2, 3, 5, stride=2, padding=2, bias=False)
    exact = dense_norm(layer, 7 if transposed else 14)
    # The circular grid is 2 or 3 wider than the 7 x 7 one; the loss is at the border.
    assert exact <= norm_bound(layer, 7) <= (1 + 2 / 7) * exact


def test_bound_on_an_all_ones_kernel_is_twice_the_reshaped_norm():
    layer = nn.ConvTranspose2d(1, 1, 4, stride=2, padding=1)
    nn.init.ones_(layer.weight)
    assert norm_bound(layer, 7) == pytest.approx(2 * 4)


def test_power_iteration_reaches_the_gain():
    torch.manual_seed(0)
    layer = nn.ConvTranspose2d(3, 2, 4, stride=2, padding=1, bias=False)
    rule = OperatorNorm(layer, 5, gain=3)
    for _ in range(300):
        weight = rule(layer.weight)
    layer.weight.data = weight.detach()
    assert dense_norm(layer, 5) == pytest.approx(3, rel=0.01)


def test_isometry_sets_every_singular_value():
    torch.manual_seed(0)
    values = torch.linalg.svdvals(Isometry(2)(torch.randn(12, 4)))
    torch.testing.assert_close(values, torch.full((4,), 2.0))
