import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import RidgeCV

import rmt_utils as rmt
from rmt_utils._base import memory
from rmt_utils._ridge import size as law
from rmt_utils.checks import mean_and_error


def digits(pair):
    x, labels = (part[:1500] for part in rmt.datasets.load_mnist(digits=pair))
    y = np.where(labels == pair[0], -1, 1) if pair else np.eye(10)[labels]
    return rmt.UnitScaler().fit_transform(x), y


@pytest.mark.parametrize(
    ("pair", "activation", "size", "ridge", "squared", "rate"),
    [
        ((1, 7), "linear", 300, 1e-3, 0.093446, 0.015495),
        ((1, 7), "linear", 300, 1e-5, 0.203362, 0.034710),
        ((7, 9), "linear", 300, 1e-3, 0.297891, 0.065797),
        ((1, 7), "relu", 300, 1e-5, 0.056089, 0.011277),
        (None, "relu", 500, 1e-4, 0.281375, 0.1114),
    ],
)
def test_the_values_of_an_independent_implementation(pair, activation, size, ridge, squared, rate):
    theory = rmt.SampleTheory(*digits(pair), activation)
    assert theory.error_rate(size, ridge) == pytest.approx(rate, rel=1e-3 if pair else 1e-2)
    assert theory.errors(size, ridge).test == pytest.approx(squared, rel=1e-3)


@pytest.fixture(scope="module")
def sevens_and_nines():
    x, labels = (part[:800] for part in rmt.datasets.load_mnist(digits=(7, 9)))
    return rmt.UnitScaler().fit_transform(x), np.where(labels == 7, -1, 1)


def test_the_joint_law_has_the_values_of_an_independent_implementation(sevens_and_nines):
    sizes, widths = np.array([[200, 200, 600, 600, 800], [100, 800, 100, 2400, 256]])
    found = rmt.SampleTheory(*sevens_and_nines, "relu").errors(sizes, 0.01 / widths, widths).test
    assert_allclose(found, [0.46252, 0.27632, 0.32253, 0.17752, 0.256375], rtol=1e-4)


@pytest.mark.parametrize("width", [15, 200, np.inf])
@pytest.mark.parametrize("intercept", [False, True])
def test_one_ridge_means_the_same_in_both_theories(rng, width, intercept):
    x = rng.standard_normal((60, 30)) / np.sqrt(30)
    y = np.eye(3)[x[:, :3].argmax(axis=1)]
    by_size = rmt.SampleTheory(x, y, "relu", intercept)
    by_width = rmt.RandomFeatureTheory(x, y, intercept=intercept)
    assert_allclose(by_size.errors(60, 1e-3, width), by_width.errors(width, 1e-3), rtol=1e-4)
    assert_allclose(by_size.error_rate(60, 1e-3, width), by_width.error_rate(width, 1e-3), 1e-3)


@pytest.mark.parametrize(("size", "width"), [(100, 400), (200, 60)])
def test_networks_on_drawn_samples_make_the_errors_of_the_joint_law(rng, size, width):
    x = rng.standard_normal((400, 50)) / np.sqrt(50)
    y, runs = np.eye(3)[x[:, :3].argmax(axis=1)], []
    for _ in range(60):
        train, test = np.split(rng.permutation(400), [size])
        outputs = (
            rmt.RandomFeatureRidge("relu", width, 1e-4, rng).fit(x[train], y[train]).predict(x)
        )
        squares, wrong = np.sum((outputs - y) ** 2, axis=1), outputs.argmax(1) != y.argmax(1)
        runs.append([squares[train].mean(), squares[test].mean(), wrong[test].mean()])
    (mean, error), theory = mean_and_error(runs), rmt.SampleTheory(x, y, "relu")
    found = [*theory.errors(size, 1e-4, width), theory.error_rate(size, 1e-4, width)]
    assert np.all(np.abs(found - mean) <= 4 * error + mean / min(size, width))


def by_iteration(k, y, size, ridge, intercept):
    share, penalty = size / len(k), ridge * size
    w = np.full(len(k), share)
    for _ in range(400):
        g = np.linalg.inv(k + np.diag(penalty / w))
        g -= intercept * np.outer(g.sum(0), g.sum(0)) / g.sum()
        delta = 1 / (penalty * np.diag(g)) - 1 / w
        w = share / (1 + (1 - share) * delta)
    gain = (1 / share - 1) * ((g / np.diag(g)[:, None]) ** 2 - np.eye(len(k)))
    squares = np.linalg.solve(np.eye(len(k)) - gain, np.sum((g @ y).T ** 2, 0) / np.diag(g) ** 2)
    return np.mean(squares / (1 + delta) ** 2), squares.mean()


@given(
    seed=st.integers(0, 99),
    p=st.sampled_from([1, 5, 30, 60]),
    activation=st.sampled_from(["linear", "relu", "fourier", rmt.Deep(["erf", "relu"])]),
    size=st.integers(8, 40),
    ridge=st.sampled_from([1e-3, 0.1, 10]),
    intercept=st.booleans(),
)
def test_the_solver_finds_the_fixed_point_on_untidy_pools(
    seed, p, activation, size, ridge, intercept
):
    rng = np.random.default_rng(seed)
    x, y = rng.standard_normal((40, p)) / np.sqrt(p), rng.standard_normal((40, 2))
    x[1], x[2], x[3] = x[0], 0, -x[0]
    expected = by_iteration(rmt.kernel(activation, x), y, size, ridge, intercept)
    found = rmt.SampleTheory(x, y, activation, intercept).errors(size, ridge)
    assert_allclose(found, expected, rtol=1e-3)


def test_the_whole_pool_is_leave_one_out(rng):
    x, y = rng.standard_normal((50, 8)), rng.standard_normal(50)
    expected = -RidgeCV([0.3 * 50]).fit(x, y).best_score_
    assert rmt.SampleTheory(x, y).errors(50, 0.3).test == pytest.approx(expected)


@pytest.mark.parametrize("activation", ["linear", "relu"])
def test_pure_noise_gives_one_half(rng, activation):
    x, y = rng.standard_normal((600, 200)) / 14, np.resize([-1, 1], 600)
    rate = rmt.SampleTheory(x, y, activation).error_rate(200, 1e-3)
    assert abs(rate - 0.5) < 3 * 0.5 / np.sqrt(600)


@pytest.mark.parametrize("size", [20, 120])
def test_ridge_zero_is_the_limit_on_either_side_of_the_peak(rng, size):
    x, y = rng.standard_normal((200, 50)) / 7, rng.standard_normal(200)
    theory = rmt.SampleTheory(np.column_stack([x, x[:, :5]]), y)
    assert theory.errors(size, 0).test == pytest.approx(theory.errors(size, 1e-9).test, rel=1e-3)


def test_a_large_linear_pool_needs_no_square_matrix(rng, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 2**29)
    x = rng.standard_normal((50_000, 10))
    theory = rmt.SampleTheory(x, x[:, 0] + rng.standard_normal(len(x)), intercept=False)
    assert theory.errors(200, 0).test == pytest.approx(200 / 190, rel=0.03)
    with pytest.raises(MemoryError, match="largest n"):
        rmt.SampleTheory(x / 3, x[:, 0], "relu")


def test_results_broadcast_and_survive_pickling(rng):
    x, y = rng.standard_normal((30, 4)), np.eye(3)[np.arange(30) % 3]
    theory = rmt.SampleTheory(x, y)
    rates = theory.error_rate([[10], [20]], [0.1, 1, 10])
    assert rates.shape == (2, 3) and theory.risks([10, 20], 1).shape == (2, 30)
    assert np.ndim(theory.error_rate(20, 1)) == np.ndim(theory.errors(20, 1).test) == 0
    assert pickle.loads(pickle.dumps(theory)).error_rate(20, 1) == pytest.approx(rates[1, 1])


def test_what_cannot_be_answered_is_refused(rng, monkeypatch):
    theory = rmt.SampleTheory(rng.standard_normal((30, 4)), rng.standard_normal(30))
    with pytest.raises(ValueError, match="learning_curve forecasts"):
        theory.errors(31, 1)
    with pytest.raises(ValueError, match="one-hot"):
        theory.error_rate(10, 1)
    monkeypatch.setattr(law, "_MAX_STEPS", 1)
    with pytest.raises(RuntimeError, match="did not converge"):
        theory.errors(6, 1e-6)
