import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import erf

import rmt_utils as rmt

HE = rmt.Layer("relu", scale=2**0.5)
MIXED = [rmt.Layer("erf", 1.5, 0.3), "tanh", rmt.Layer("relu", 2, 0.5)]


@pytest.fixture(scope="module")
def data():
    return [part[::2] for part in rmt.datasets.load_figure2_data()]


def relu_stack(depth, hidden_width=2048):
    return rmt.Deep(["relu", *[HE] * (depth - 1)], hidden_width)


@pytest.mark.parametrize(("depth", "error"), [(1, 0.258276), (2, 0.276879)])
def test_the_values_of_an_independent_implementation(data, depth, error):
    theory = rmt.RandomFeatureTheory(*data, relu_stack(depth))
    assert theory.errors(256, 0.05 / 256).test == pytest.approx(error, abs=1e-6)


def test_silent_neurons_are_refused_but_not_the_exact_kernel(data):
    theory = rmt.RandomFeatureTheory(*data, relu_stack(6, 10**5))
    for method in theory.errors, theory.error_rate:
        with pytest.raises(ValueError, match="hardly fire"):
            method(1024, 1e-5)
    outputs = (
        rmt.RandomFeatureRidge(relu_stack(6), np.inf, 1e-5, None, False)
        .fit(*data[:2])
        .predict(data[2])
    )
    assert theory.errors(np.inf, 1e-5).test == pytest.approx(np.mean((outputs - data[3]) ** 2))


def test_each_layer_acts_on_vectors_with_the_last_layers_kernel(rng):
    x = vectors = rng.standard_normal((7, 9)) / 3
    for layer in MIXED:
        expected = rmt.kernel(layer, vectors)
        vectors = np.linalg.cholesky(expected)
    assert_allclose(rmt.kernel(rmt.Deep(MIXED), x), expected, atol=1e-7)
    assert_allclose(rmt.kernel(rmt.Deep(MIXED), x[:2], x[1:]), expected[:2, 1:], atol=1e-7)


def test_a_network_draws_real_hidden_layers_that_have_the_kernel(rng):
    x, deep = rng.standard_normal((4, 3)) / 2, rmt.Deep(["erf", rmt.Layer("relu", 2, 1)], 3000)
    network = rmt.RandomFeatureRidge(deep, 5000, random_state=1).fit(x, x[:, 0])
    ((first, _),) = network.hidden_layers_
    hidden = erf(x @ first.T) / np.sqrt(3000)
    features = np.maximum(2 * hidden @ network.weights_.T + network.biases_, 0)
    assert_allclose(network.predict(x), features @ network.coef_ + network.intercept_)
    assert_allclose(features @ features.T / 5000, rmt.kernel(deep, x), rtol=0.15)
    assert_allclose(pickle.loads(pickle.dumps(network)).predict(x), network.predict(x))


def test_one_layer_is_the_layer_itself(rng):
    x = rng.standard_normal((9, 4))
    one, other = (rmt.RandomFeatureRidge(a, 9, 1, 0).fit(x, x[:, 0]) for a in (HE, rmt.Deep([HE])))
    assert_allclose(one.predict(x), other.predict(x))


def test_tune_and_the_estimators_take_it(data):
    deep, (x, y, x_test, y_test) = relu_stack(3, 512), data
    result = rmt.tune(*data, activations=deep, widths=[64, 256], ridges=[1e-3, 0.01])
    assert "relu → 2 × relu (scale 1.414)" in str(result)
    model = rmt.RandomFeatureClassifierCV(0, activations=deep, widths=128).fit(x, y)
    assert len(model.network_.hidden_layers_) == 2
    assert model.score(x_test, y_test) > 1 - 2 * model.error_


def test_narrow_hidden_layers_are_refused_by_the_theory_and_measured_by_tune(data):
    deep, (x, y, x_test, y_test) = relu_stack(2, hidden_width=32), data
    with pytest.raises(ValueError, match="Raise hidden_width"):
        rmt.RandomFeatureTheory(*data, deep).errors(256, 2e-4)
    result = rmt.tune(*data, deep, widths=256, ridges=2e-4, task="regression")
    networks = (result.network(random_state=seed).fit(x, y) for seed in range(20))
    runs = [np.mean((network.predict(x_test) - y_test) ** 2) for network in networks]
    assert abs(result.best.error - np.mean(runs)) < 3 * np.std(runs) / np.sqrt(5)


@pytest.mark.filterwarnings("error")
def test_linear_layers_on_repeated_rows_are_one_linear_layer(rng):
    x, y = rng.standard_normal((60, 8)) / 3, rng.standard_normal(60)
    x[1], sets = x[0], (x[:40], y[:40], x[40:], y[40:])
    deep = rmt.RandomFeatureTheory(*sets, rmt.Deep(["linear"] * 3))
    assert_allclose(deep.errors(50, 0), rmt.RandomFeatureTheory(*sets, "linear").errors(50, 0))


def test_the_taylor_kernel_weighs_the_lengths_by_their_own_derivative():
    p, deep, centre = 1600, rmt.Deep(["cos", rmt.Layer("cos", 2)]), np.eye(800) - 1 / 800
    sizes = 1 + np.array([[-2], [2]]) / np.sqrt(p)
    mixture = rmt.Mixture(np.zeros((2, p)), sizes * np.ones(p) / p, [400, 400])
    x, labels = mixture.sample(0)
    exact, expansion = (
        centre @ rmt.kernel(deep, x) @ centre,
        rmt.taylor_kernel(deep, x, labels, mixture),
    )
    tops = [np.linalg.eigvalsh(matrix)[-1] for matrix in (exact, expansion)]
    assert tops[0] == pytest.approx(tops[1], rel=2 / np.sqrt(p))


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ("relu", "give a list"),
        (3, "give a list"),
        ([], "empty"),
        (["relu", "rleu"], "Unknown activation"),
        (["relu", rmt.Deep(["relu"])], "another Deep"),
    ],
)
def test_a_bad_stack_is_refused_when_it_is_made(layers, message):
    with pytest.raises(ValueError, match=message):
        rmt.Deep(layers)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_lengths_that_vanish_or_explode_are_refused(scale):
    with pytest.raises(ValueError, match="keep the lengths near 1"):
        rmt.kernel(rmt.Deep([rmt.Layer("relu", scale)] * 30), np.eye(2))


def test_hidden_layers_too_large_for_memory_are_refused_by_name():
    with pytest.raises(MemoryError, match="largest hidden_width"):
        rmt.RandomFeatureRidge(rmt.Deep(["relu"] * 3, 10**7)).fit(np.eye(2), [0, 1])
