"""Intercepts, weights and leaving one out, against reference values and against refitting."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import exprel
from sklearn.linear_model import RidgeCV
from sklearn.utils import compute_sample_weight

import rmt_utils as rmt
from rmt_utils.checks import mean_and_error

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
LAYER = rmt.Layer("relu", bias=0.5)


def data(rng, n=60, p=30):
    x = rng.standard_normal((n, p)) / np.sqrt(p)
    return x, np.column_stack([3 + np.sin(4 * x[:, 0]), x[:, 1]]), rng.uniform(0.2, 3, n)


def test_reference_values():
    x, y, x_test, y_test = rmt.datasets.load_figure2_data()
    rows = np.r_[0:448, 512:576]
    options = {"intercept": True, "sample_weight": compute_sample_weight("balanced", y[rows])}
    weighted = rmt.RandomFeatureTheory(x[rows], y[rows], x_test, y_test, LAYER, **options)
    assert weighted.errors(256, 0.01 / 256).test == pytest.approx(0.501830, abs=1e-6)
    left_out, widths = rmt.RandomFeatureTheory(x[::2], y[::2]), np.array([128, 512, 2048])
    grid = widths, [0.01, 0.1, 0.01] / widths
    assert_allclose(left_out.errors(*grid).test, [0.327551, 0.221073, 0.190771], atol=1e-6)
    assert_allclose(left_out.error_rate(*grid), [0.077211, 0.050908, 0.041867], atol=1e-6)


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("activation", [LAYER, "linear"], ids=["full rank", "singular"])
@pytest.mark.parametrize("penalty", [0.5, 0])
def test_at_infinite_width_leaving_out_is_refitting(rng, intercept, activation, penalty):
    (x, y, weights), width = data(rng), np.inf
    weights /= weights.mean()
    errors = []
    for i in range(len(x)):
        rest = np.arange(len(x)) != i
        options = {"intercept": intercept, "sample_weight": weights[rest]}
        theory = rmt.RandomFeatureTheory(x[rest], y[rest], x[[i]], y[[i]], activation, **options)
        errors.append(theory.errors(width, penalty / weights[rest].sum()).test)
    options = {"intercept": intercept, "sample_weight": weights}
    theory = rmt.RandomFeatureTheory(x, y, activation=activation, **options)
    found = theory.errors(width, penalty / len(x)).test
    assert found == pytest.approx(np.average(errors, weights=weights), rel=1e-6)


@pytest.mark.parametrize("width", [60, 400])
def test_weighted_networks_with_an_intercept_make_the_predicted_errors(rng, width):
    (x, y, weights), (x_test, y_test, _) = data(rng, 150), data(rng)
    runs = []
    for seed in range(1, 61):
        network = rmt.RandomFeatureRidge(LAYER, width, 0.1 / width, seed).fit(x, y, weights)
        train = np.average(np.sum((network.predict(x) - y) ** 2, axis=1), weights=weights)
        runs.append([train, np.sum((network.predict(x_test) - y_test) ** 2) / len(y_test)])
    mean, error = mean_and_error(runs)
    options = {"intercept": True, "sample_weight": weights}
    theory = rmt.RandomFeatureTheory(x, y, x_test, y_test, LAYER, **options)
    widths = np.array([width, width - 5])
    expected, miscounted = np.transpose(theory.errors(widths, 0.1 / widths))  # as in the book
    assert np.all(np.abs(expected - mean) <= 4 * error + np.abs(miscounted - expected))


def test_the_flow_left_out_is_that_of_networks_trained_on_the_others(rng):
    (x, y, _), width, times = data(rng, 40), 100, np.array([0, 0.1, 1, 5])
    runs = np.zeros((40, len(times)))
    for run in runs:
        features = np.maximum(x @ rng.standard_normal((30, width)), 0)
        for i in range(len(x)):
            rest, targets = np.delete(features, i, axis=0), np.delete(y, i, axis=0)
            own, rest = features[i] - rest.mean(axis=0), rest - rest.mean(axis=0)
            values, vectors = np.linalg.eigh(rest @ rest.T / len(x))
            gains = times[:, None] * exprel(-times[:, None] * values) * (own @ rest.T @ vectors)
            outputs = targets.mean(axis=0) + gains @ vectors.T @ targets / len(x)
            run += np.sum((outputs - y[i]) ** 2, axis=1) / len(x)
    mean, error = mean_and_error(runs)
    found = rmt.RandomFeatureTheory(x, y, intercept=True).flow_errors(width, width * times).test
    assert np.all(np.abs(found - mean) <= 4 * error + mean / width)


def test_a_weight_is_a_repeat_and_zero_is_absence(rng):
    (x, y, _), test, counts = data(rng), data(rng)[:2], np.arange(60) % 3
    weighted = rmt.RandomFeatureTheory(x, y, *test, intercept=True, sample_weight=counts)
    repeated = x.repeat(counts, axis=0), y.repeat(counts, axis=0)
    expected = rmt.RandomFeatureTheory(*repeated, *test, intercept=True)
    assert_allclose(weighted.errors([20, 99], 1e-3), expected.errors([20, 99], 1e-3), rtol=1e-8)
    assert_allclose(weighted.flow_errors(99, [0, 99]), expected.flow_errors(99, [0, 99]), rtol=1e-5)


def test_with_nothing_to_learn_the_intercept_guesses_the_mean(rng):
    y = rng.standard_normal(20)
    theory = rmt.RandomFeatureTheory(np.ones((20, 3)), y, intercept=True)
    for errors in theory.errors(9, 0.1), theory.flow_errors(9, 1):
        assert_allclose(errors, [y.var(), y.var() * (20 / 19) ** 2])


def test_copies_are_left_out_together_and_coarse_rows_are_not_copies(rng):
    x, y, _ = data(rng)
    twice, once = (rmt.RandomFeatureTheory(*(np.vstack([a] * k) for a in (x, y))) for k in (2, 1))
    assert_allclose(twice.errors(200, 1e-4), once.errors(200, 1e-4))
    coarse = rng.integers(0, 2, (60, 3))
    expected = -RidgeCV([0.6], fit_intercept=False).fit(coarse, coarse[:, 0]).best_score_
    found = rmt.RandomFeatureTheory(coarse, coarse[:, 0], activation="linear").errors(np.inf, 0.01)
    assert found.test == pytest.approx(expected)


def test_half_a_test_set_is_refused(rng):
    x, y, _ = data(rng)
    with pytest.raises(ValueError, match="Give both x_test and y_test"):
        rmt.RandomFeatureTheory(x, y, x)
    with pytest.raises(ValueError, match="intercept is 'no'"):
        rmt.RandomFeatureTheory(x, y, intercept="no")
