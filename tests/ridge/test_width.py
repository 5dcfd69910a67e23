import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import brentq

import rmt_utils as rmt
from rmt_utils._ridge import width as law
from rmt_utils.checks import mean_and_error

ACTIVATIONS = ["linear", "sin", "erf", "cos", "gauss", "relu", "abs", "sign", "step"]
# These tiny problems test the algebra; test_doubt.py tests when it describes a network.
pytestmark = pytest.mark.filterwarnings("ignore:The prediction may be far off")


@pytest.fixture(scope="module")
def figure2():
    data = rmt.datasets.load_figure2_data()
    return {name: rmt.RandomFeatureTheory(*data, name) for name in ("linear", "erf", "relu")}


def classes_problem(rng, n=40, n_test=25, p=6, d=3):
    x = rng.standard_normal((n + n_test, p)) / np.sqrt(p)
    y = np.eye(d)[(x @ rng.standard_normal((p, d))).argmax(axis=1)]
    return x[:n], y[:n], x[n:], y[n:]


def networks(data, activation, width, ridge, runs):
    for seed in range(1, runs + 1):  # 0 drew the data
        yield rmt.RandomFeatureRidge(activation, width, ridge, seed, False).fit(*data[:2])


def squared_errors(network, x, y, x_test, y_test):
    return [np.sum((network.predict(a) - b) ** 2) / len(b) for a, b in ((x, y), (x_test, y_test))]


@pytest.mark.parametrize(
    ("activation", "train", "test"),
    [
        ("linear", [0.090362, 0.197630], [0.518242, 0.239461]),
        ("erf", [0.076425, 0.203647], [0.358311, 0.234339]),
        ("relu", [0.060043, 0.178653], [0.292325, 0.216067]),
    ],
)
def test_figure2_reference_values(figure2, activation, train, test):
    assert_allclose(
        figure2[activation].errors(512, [1e-4 / 512, 1 / 512]), [train, test], atol=1e-6
    )


def test_figure2_reference_error_rates(figure2):
    assert figure2["relu"].error_rate(512, 0.1 / 512) == pytest.approx(0.02989, abs=1e-5)
    assert figure2["relu"].error_rate(1024, 1e-4 / 1024) == pytest.approx(0.197, abs=1e-3)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("width", [15, 40, 200])
def test_errors_are_the_papers_matrix_formulas(rng, activation, width):
    x, y, x_test, y_test = classes_problem(rng)
    n, ridge, eye = len(x), 0.03, np.eye(len(x))
    phi = rmt.kernel(activation, x)

    def resolvent(delta):
        return np.linalg.inv(width / n * phi / (1 + delta) + ridge * eye)

    delta = brentq(lambda d: np.trace(phi @ resolvent(d)) / n - d, 0, 1e4, xtol=1e-14)
    q, scale = resolvent(delta), width / n / (1 + delta)
    psi, cross = scale * phi, scale * rmt.kernel(activation, x, x_test)
    room = width - np.trace(psi @ q @ psi @ q)
    train = ridge**2 / n * np.trace(y.T @ q @ (np.trace(q @ psi @ q) / room * psi + eye) @ q @ y)
    spread = scale * np.trace(rmt.kernel(activation, x_test))
    spread -= np.trace((eye + ridge * q) @ cross @ cross.T @ q)
    test = np.sum((y_test - cross.T @ q @ y) ** 2) + np.trace(y.T @ q @ psi @ q @ y) / room * spread

    theory = rmt.RandomFeatureTheory(x, y, x_test, y_test, activation)
    assert_allclose(theory.errors(width, ridge / width), [train, test / len(x_test)], rtol=1e-8)
    assert theory.effective_ridge(width, ridge / width) == pytest.approx(ridge / scale)


@pytest.mark.parametrize(("width", "ridge"), [(60, 0), (200, 0.05 / 200), (600, 0)])
def test_theory_matches_trained_networks(rng, width, ridge):
    data = classes_problem(rng, n=200, n_test=200, p=50)
    runs = [
        [*squared_errors(net, *data), np.mean(net.predict(data[2]).argmax(1) != data[3].argmax(1))]
        for net in networks(data, "relu", width, ridge, runs=30)
    ]
    mean, error = mean_and_error(runs)
    theory = rmt.RandomFeatureTheory(*data)
    predicted = [*theory.errors(width, ridge), theory.error_rate(width, ridge)]
    assert np.all(np.abs(predicted - mean) <= 4 * error + mean / width + 1e-12)


def test_ridge_zero_is_the_limit_and_diverges_at_the_threshold(rng):
    theory = rmt.RandomFeatureTheory(*classes_problem(rng))
    widths = [1, 20, 39, 41, 400]
    assert_allclose(theory.errors(widths, 0), theory.errors(widths, 1e-17), rtol=1e-6, atol=1e-12)
    assert theory.errors(40, 0) == (0, np.inf)
    assert theory.error_rate(40, 0) == pytest.approx(theory.error_rate(40, 1e-24), abs=2e-3)
    # At N = n the test error grows as the inverse square root of the ridge.
    assert theory.errors(40, 1e-22).test / theory.errors(40, 1e-20).test == pytest.approx(10, 1e-4)


@pytest.mark.parametrize(("n", "p", "width"), [(40, 6, 6), (40, 6, 50), (4, 12, np.inf)])
def test_linear_features_at_ridge_zero_give_the_pseudo_inverse(rng, n, p, width):
    x, y, x_test, y_test = classes_problem(rng, n=n, p=p)
    beta = np.linalg.pinv(x) @ y
    expected = [np.sum((a @ beta - b) ** 2) / len(b) for a, b in ((x, y), (x_test, y_test))]
    errors = rmt.RandomFeatureTheory(x, y, x_test, y_test, "linear").errors(width, 0)
    assert_allclose(errors, expected, atol=1e-9)


def test_repeated_rows_at_ridge_zero_fit_their_mean_target(rng):
    x, y, x_test, y_test = classes_problem(rng)
    twice = rmt.RandomFeatureTheory(np.vstack([x, x]), np.vstack([y + 1, y - 1]), x_test, y_test)
    once = rmt.RandomFeatureTheory(x, y, x_test, y_test).errors([20, 40, 60], 0)
    assert_allclose(twice.errors([20, 40, 60], 0), [once.train + 3, once.test], rtol=1e-7)


def test_one_dimension_under_relu_is_regression_on_two_half_lines():
    x = np.linspace(-10 * np.pi, 10 * np.pi, 100)[:, None]
    data = x, np.sin(x) + np.abs(x) / 10, x + 0.1, np.sin(x + 0.1) + np.abs(x + 0.1) / 10
    halves, halves_test = (np.hstack([a.clip(min=0), a.clip(max=0)]) for a in data[::2])
    beta = np.linalg.lstsq(halves, data[1])[0]
    expected = np.mean((halves @ beta - data[1]) ** 2), np.mean((halves_test @ beta - data[3]) ** 2)
    assert_allclose(rmt.RandomFeatureTheory(*data).errors(100, 1e-6), expected, rtol=1e-6)
    network = rmt.RandomFeatureRidge("relu", 100, 1e-6, 0, False).fit(*data[:2])
    assert_allclose(squared_errors(network, *data), expected, rtol=1e-6)


def test_zero_data_predict_zero():
    theory = rmt.RandomFeatureTheory(np.zeros((3, 2)), [1, -1, 1], [[0, 0], [1, 2]], [1, -1])
    assert_allclose(theory.errors(3, [0, 1]), np.ones((2, 2)))
    assert_allclose(theory.error_rate(3, [0, 1]), 0.5)


def test_two_one_hot_columns_are_plus_and_minus_one(rng):
    x, y, x_test, y_test = classes_problem(rng, d=2)
    signs = rmt.RandomFeatureTheory(x, y @ [-1, 1], x_test, y_test @ [-1, 1])
    one_hot = rmt.RandomFeatureTheory(x, y, x_test, y_test)
    assert_allclose(one_hot.error_rate([9, 40, 99], 0), signs.error_rate([9, 40, 99], 0))


def test_a_grid_is_its_points_and_integer_ridges_are_floats(rng):
    theory = rmt.RandomFeatureTheory(*classes_problem(rng))
    widths, ridges = np.arange(1, 101)[:, None], np.arange(60)  # so many are interpolated
    grid = np.array(theory.errors(widths, ridges))
    assert grid.shape == (2, 100, 60)
    for i, j in [(0, 0), (39, 1), (99, 59), (70, 0)]:
        assert_allclose(grid[:, i, j], theory.errors(i + 1, float(j)), rtol=1e-10)


@given(st.integers(0, 999), st.sampled_from(ACTIVATIONS), st.integers(1, 80))
def test_training_error_rises_with_the_ridge(seed, activation, width):
    theory = rmt.RandomFeatureTheory(*classes_problem(np.random.default_rng(seed)), activation)
    train = theory.errors(width, [0, *np.logspace(-6, 4, 20)]).train
    assert np.all(np.diff(train) >= -1e-12)


@given(st.integers(0, 999), st.sampled_from(ACTIVATIONS), st.integers(1, 80))
def test_order_of_samples_and_of_classes_is_immaterial(seed, activation, width):
    rng = np.random.default_rng(seed)
    x, y, x_test, y_test = classes_problem(rng, d=4)
    i, j, k = rng.permutation(40), rng.permutation(25), rng.permutation(4)
    first = rmt.RandomFeatureTheory(x, y, x_test, y_test, activation)
    second = rmt.RandomFeatureTheory(x[i], y[i][:, k], x_test[j], y_test[j][:, k], activation)
    assert_allclose(
        first.errors(width, 0.01 / width), second.errors(width, 0.01 / width), rtol=1e-8
    )
    assert first.error_rate(width, 0.01 / width) == pytest.approx(
        second.error_rate(width, 0.01 / width), abs=1e-8
    )


def test_bad_arguments_are_named(rng):
    x, y, x_test, y_test = classes_problem(rng)
    theory = rmt.RandomFeatureTheory(x, 2 * y, x_test, 2 * y_test)
    for call, message in [
        (lambda: theory.errors(10, -1), "ridge contains -1"),
        (lambda: theory.errors(0.5, 1), "width contains 0.5"),
        (lambda: theory.errors([1, 2], [1, 2, 3]), r"width\[:, None\]"),
        (lambda: theory.error_rate(10, 1), "one-hot"),
        (lambda: rmt.RandomFeatureTheory(x.T, y, x_test, y_test), r"x\.T would fit"),
        (lambda: rmt.RandomFeatureTheory(x, y.T, x_test, y_test), r"y\.T would fit"),
        (lambda: rmt.RandomFeatureTheory(x, y, x_test.T, y_test), r"x_test\.T would fit"),
        (lambda: rmt.RandomFeatureTheory(x, y, x_test, y_test[:, 0]), "y_test has 1 outputs"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_an_unconverged_effective_ridge_raises(rng, monkeypatch):
    monkeypatch.setattr(law, "_MAX_STEPS", 1)
    with pytest.raises(RuntimeError, match="did not converge"):
        rmt.RandomFeatureTheory(*classes_problem(rng)).errors(20, 0.1)
