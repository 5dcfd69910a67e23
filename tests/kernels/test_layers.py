import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import roots_hermitenorm
from sklearn.metrics.pairwise import rbf_kernel

import rmt_utils as rmt


@pytest.mark.parametrize("bias", [0, 2])
def test_fourier_gives_the_gaussian_kernel_whatever_the_bias(rng, bias):
    x = rng.standard_normal((9, 4))
    found = rmt.kernel(rmt.Layer("fourier", scale=0.7, bias=bias), x, x[:5] + 0.1)
    assert_allclose(found, rbf_kernel(x, x[:5] + 0.1, gamma=0.7**2 / 2), rtol=1e-12)


@pytest.mark.parametrize("activation", ["relu", "tanh", rmt.Quadratic(1, 2, 3), np.sin], ids=str)
def test_a_bias_is_one_more_constant_feature(rng, activation):
    x = rng.standard_normal((9, 4)) / 3
    longer = np.column_stack([1.5 * x, np.full(9, 0.5)])
    layer = rmt.Layer(activation, scale=1.5, bias=0.5)
    assert_allclose(rmt.kernel(layer, x), rmt.kernel(activation, longer), atol=1e-8)
    assert pickle.loads(pickle.dumps(layer)) == layer


def test_the_neurons_that_a_network_draws_have_that_kernel(rng):
    x, layer = rng.standard_normal((4, 3)) / 2, rmt.Layer("relu", scale=2, bias=1)
    network = rmt.RandomFeatureRidge(layer, 200_000, random_state=1).fit(x, x[:, 0])
    features = np.maximum(2 * x @ network.weights_.T + network.biases_, 0)
    assert_allclose(network.predict(x), features @ network.coef_ + network.intercept_)
    assert_allclose(features @ features.T / 200_000, rmt.kernel(layer, x), rtol=0.03)


def test_a_layers_coefficients_are_averaged_over_its_bias():
    biases, weights = roots_hermitenorm(40)
    each = [rmt.kernel_coefficients(lambda t, b=b: np.tanh(2 * t + b / 2), 0.3) for b in biases]
    found = rmt.kernel_coefficients(rmt.Layer("tanh", scale=2, bias=0.5), 0.3)
    assert_allclose(found, np.average(each, axis=0, weights=weights), atol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("rleu",), "Unknown activation"),
        (("relu", 0), "scale contains 0"),
        (("relu", [1, 2]), "scale has shape"),
        (("relu", 1, 1e200), "bias contains"),
        ((rmt.Layer("relu"),), "itself a layer"),
    ],
)
def test_a_bad_layer_is_refused_when_it_is_made(arguments, message):
    with pytest.raises(ValueError, match=message):
        rmt.Layer(*arguments)
