import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

import rmt_utils as rmt
from rmt_utils._kernels.activations import NAMED, as_activation


@pytest.mark.parametrize(
    "activation",
    [*sorted(NAMED.keys() - {"laplace"}), rmt.LeakyReLU(0.3), rmt.Quadratic(1, 2, 3)],
    ids=str,
)
def test_function_and_closed_form_belong_together(activation):
    x = np.array([[0.9, 0.3], [-0.5, 1.4], [0, 0]])
    function = as_activation(activation).function
    assert_allclose(rmt.kernel(lambda t: function(t), x), rmt.kernel(activation, x), atol=1e-10)


def test_a_callable_keeps_its_name_and_returns_floats():
    def positive(t):
        return t > 0

    sigma = as_activation(positive)
    assert sigma.name == "positive"
    assert_array_equal(sigma.function(np.array([-1.0, 2.0])), np.array([0.0, 1.0]), strict=True)


def test_a_subclass_does_not_inherit_the_closed_form():
    class Doubled(rmt.LeakyReLU):
        def __call__(self, t):
            return 2 * super().__call__(t)

    assert_allclose(rmt.kernel(Doubled(0), [[1.0]]), 2)


def test_overflow_inside_a_bounded_callable_is_harmless():
    x = [[300.0]]
    assert_allclose(rmt.kernel(lambda t: 1 / (1 + np.exp(-t)), x), rmt.kernel(special.expit, x))


@pytest.mark.parametrize(
    ("activation", "message"),
    [
        ("ReLU", "Unknown activation 'ReLU'; use one of .*'relu'"),
        (None, "Unknown activation"),
        (["relu"], "Unknown activation"),
        (math.tanh, "numpy.vectorize"),
        (lambda t: max(t, 0), "numpy.vectorize"),
        (rmt.LeakyReLU, "activation failed"),
        (np.sum, "one number for each entry"),
        (np.log, "whole real line"),
        (lambda t: np.exp(1j * t), "real and finite"),
        (special.softmax, "mixes its entries"),
        (lambda t: np.exp(40 * t), "too large for double precision"),
    ],
)
def test_bad_activations_are_refused(activation, message):
    with pytest.raises(ValueError, match=message):
        rmt.kernel(activation, [[1.0]])


def test_bad_parameters_are_refused():
    with pytest.raises(ValueError, match="slope contains NaN"):
        rmt.LeakyReLU(np.nan)
    with pytest.raises(ValueError, match="c1 has shape"):
        rmt.Quadratic(1, [1, 2])
