import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rmt_utils import RandomFeatureTheory, kernel
from rmt_utils.datasets import load_figure2_data

N_TRAIN = 120


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((2 * N_TRAIN, 40)) / np.sqrt(40)
    y = np.sin(6 * x[:, :2]) + 0.2 * rng.standard_normal((len(x), 2))
    return x[:N_TRAIN], y[:N_TRAIN], x[N_TRAIN:], y[N_TRAIN:]


@pytest.fixture(scope="module")
def theory(data):
    return RandomFeatureTheory(*data)


def test_reference_values_on_mnist():
    errors = RandomFeatureTheory(*load_figure2_data()).flow_errors(
        1024, 1024 * np.logspace(-1, 2, 4)
    )
    np.testing.assert_allclose(errors.train, [0.23726, 0.11596, 0.04091, 0.01290], atol=1e-5)
    np.testing.assert_allclose(errors.test, [0.25634, 0.17100, 0.15995, 0.25860], atol=1e-5)


@pytest.mark.parametrize("width", [60, 120, 240])
def test_agrees_with_gradient_descent(data, theory, width, rng):
    x, y, x_test, y_test = data
    step, runs = 0.01, []
    for _ in range(20):
        w = rng.standard_normal((40, width))
        features, test_features = np.maximum(x @ w, 0), np.maximum(x_test @ w, 0)
        beta, curve = np.zeros((width, 2)), []
        for count in range(1, 1001):
            beta += step * features.T @ (y - features @ beta) / N_TRAIN
            if count in (100, 1000):
                residuals = features @ beta - y, test_features @ beta - y_test
                curve.append([np.sum(r**2) / N_TRAIN for r in residuals])
        runs.append(np.transpose(curve))
    predicted = np.array(theory.flow_errors(width, [width, 10 * width]))
    tolerance = 4 * np.std(runs, axis=0, ddof=1) / np.sqrt(20) + predicted / width
    assert (np.abs(np.mean(runs, axis=0) - predicted) < tolerance).all()


@pytest.mark.parametrize("activation", ["relu", "linear"])  # the second kernel is singular
@pytest.mark.parametrize("t", [1e13, 1e300, np.inf])
def test_long_times_give_ridge_zero(data, activation, t):
    theory, widths = RandomFeatureTheory(*data, activation), [1, 30, 110, 130, 5000]
    expected = theory.errors(widths, 0)
    np.testing.assert_allclose(theory.flow_errors(widths, t), expected, rtol=1e-5, atol=1e-8)


def test_the_error_at_the_threshold_grows_as_the_root_of_time(theory):
    test = theory.flow_errors(N_TRAIN, [1e12, 1e14, np.inf]).test
    np.testing.assert_allclose(test / test[0], [1, 10, np.inf], rtol=1e-3)


def test_infinite_width_is_flow_on_the_kernel(data, theory):
    x, y, x_test, y_test = data
    values, vectors = np.linalg.eigh(kernel("relu", x))
    dual = vectors * (-np.expm1(-300 * values / N_TRAIN) / values) @ vectors.T @ y
    expected = np.sum((kernel("relu", x_test, x) @ dual - y_test) ** 2) / N_TRAIN
    assert theory.flow_errors(np.inf, 300).test == pytest.approx(expected, rel=1e-5)


def test_with_no_time_or_no_features_the_output_is_zero(data, theory):
    x, y, x_test, y_test = data
    expected = np.sum(y**2) / N_TRAIN, np.sum(y_test**2) / N_TRAIN
    for t in (0, 1e-300, 1e-12):
        assert theory.flow_errors(50, t) == pytest.approx(expected)
    assert RandomFeatureTheory(0 * x, y, x_test, y_test).flow_errors(5, 1) == pytest.approx(
        expected
    )


def test_a_grid_equals_its_entries(theory):
    widths, times = np.array([[200], [30]]), [1e4, 0, 1e-5, np.inf, 2, 2]
    grid = np.array(theory.flow_errors(widths, times))
    single = [[theory.flow_errors(width, t) for t in times] for width in widths[:, 0]]
    np.testing.assert_allclose(grid, np.moveaxis(single, 2, 0), rtol=2e-5, atol=1e-8)


@settings(max_examples=10)
@given(width=st.integers(1, 1000))
def test_the_training_error_falls(theory, width):
    train = theory.flow_errors(width, width * np.geomspace(1e-3, 1e3, 20)).train
    assert (np.diff(train) < 1e-8).all()
    assert train[-1] >= 0


@pytest.mark.parametrize(
    ("width", "times", "message"),
    [(0, 1, "width"), (5, -1, "times"), (5, np.nan, "times"), ([1, 2], [1, 2, 3], "broadcast")],
)
def test_bad_input(theory, width, times, message):
    with pytest.raises(ValueError, match=message):
        theory.flow_errors(width, times)
