import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.stats import norm

import rmt_utils as rmt

linear_curve = partial(rmt.learning_curve, activation="linear")


def regression(rng, size=600, p=60):
    x = rng.standard_normal((size, p)) / np.sqrt(p)
    return x, x.sum(axis=1) + rng.standard_normal(size)


def bayes_error(n, p=60):
    """With unit signal and noise the best ridge has a closed form, by Marchenko and Pastur."""
    c = p / n
    return 1 + (np.sqrt(1 + 4 * c**2) - 1) / (2 * c)


def test_the_intervals_hold_a_known_curve_within_the_pool_and_beyond(rng):
    sizes, held = np.array([100, 600, 4800]), []
    for _ in range(20):
        curve = linear_curve(*regression(rng), sizes)
        held.append((curve.low < bayes_error(sizes)) & (bayes_error(sizes) < curve.high))
        assert np.all(curve.high - curve.low < 0.4 * curve.errors)
    assert np.all(np.mean(held, axis=0) >= 0.9 - 3 * np.sqrt(0.9 * 0.1 / 20))
    assert curve.forecast.tolist() == [False, False, True]


def steep_task(rng, size=200, noise=0.0):
    """The variance of feature k is 1/k², and it carries 1/k³ of the target's."""
    k = np.arange(1, 6001)
    x = rng.standard_normal((size, len(k))) / k
    # The linear kernel sees only inner products, which a Cholesky factor has in fewer columns.
    return np.linalg.cholesky(x @ x.T), x @ k**-0.5 + noise * rng.standard_normal(size)


def steep_error(n):
    """The noiseless error of interpolation, from the true spectrum and no pool."""
    k = np.arange(1.0, 6001)
    cut = brentq(lambda cut: np.sum(1 / (1 + (k / cut) ** 2)) - n, 1, 1e6)
    fitted = 1 / (1 + (k / cut) ** 2)
    return np.sum((1 - fitted) ** 2 / k**3) / (1 - np.sum(fitted**2) / n)


def test_a_noiseless_curve_is_forecast_to_fall_faster_than_one_over_n(rng):
    curves = [linear_curve(*steep_task(rng), [1600]) for _ in range(30)]
    ratios = np.array([curve.errors[0] for curve in curves]) / steep_error(1600)
    # The truth falls 100 times. A law held to 1/n is 12 times too high, and a free floor twice.
    assert 1 / 1.5 < np.median(ratios) < 1.5
    # A test at two standard errors finds a false floor in one pilot of 40.
    assert np.mean(ratios > 2) <= 0.025 + 3 * np.sqrt(0.025 * 0.975 / len(ratios))


def test_the_interval_allows_for_noise_that_a_steep_curve_hides(rng):
    floor = steep_error(200) / 30  # too little to see in the pool, and most of the error at 1,600
    curves = [linear_curve(*steep_task(rng, noise=floor**0.5), [1600]) for _ in range(5)]
    assert all(curve.high[0] > 2 * floor for curve in curves)


def test_a_steep_fall_keeps_a_floor_that_the_pool_shows(rng):
    x = rng.standard_normal((400, 100)) / 10
    curve = linear_curve(x, x.sum(axis=1) + rng.standard_normal(400) / 10, [3200])
    # Least squares errs by n/(n - p) times the noise, which the pool knows to about √(2/(M - p)).
    assert curve.errors[0] == pytest.approx(0.01 * 3200 / 3100, rel=4 * np.sqrt(2 / 300))


@pytest.mark.parametrize("slope", [0, 1])
def test_a_target_that_is_fitted_exactly_is_forecast_to_stay_so(rng, slope):
    x = rng.standard_normal((200, 30))
    curve = linear_curve(x, slope * x[:, 0], [200, 3200], task="regression")
    assert np.all((curve.low <= curve.errors) & (curve.errors <= curve.high) & (curve.high < 1e-6))


def test_within_the_pool_it_is_the_sample_theory_at_its_ridges(rng):
    x, y = regression(rng)
    curve = rmt.learning_curve(x, y, [50, 300], "relu")
    theory = rmt.SampleTheory(x, y, "relu")
    assert_allclose(curve.errors, theory.errors(curve.sizes, curve.ridges).test, rtol=0.01)
    for factor in 0.1, 10:
        assert np.all(curve.errors < theory.errors(curve.sizes, factor * curve.ridges).test)


@pytest.mark.parametrize("width", [20, 400])
def test_at_a_finite_width_its_ridges_are_nearly_the_best_for_that_width(rng, width):
    x, y = regression(rng, 200, 20)
    curve, theory = (
        rmt.learning_curve(x, y, [50, 200], "relu", width=width),
        rmt.SampleTheory(x, y, "relu"),
    )
    errors = theory.errors(curve.sizes, np.outer([1, 0.1, 0.4, 2.5, 10], curve.ridges), width).test
    assert_allclose(curve.errors, errors[0], rtol=0.01)
    assert np.all(errors[0] < 1.01 * errors.min(axis=0))


@pytest.mark.filterwarnings("ignore:Column 0 of x is over")
def test_one_huge_column_does_not_hide_the_others(rng):
    x, y = regression(rng, 300, 10)
    plain, huge = (linear_curve(x * [unit, *[1] * 9], y, [100, 300]) for unit in (1, 1e7))
    assert_allclose(huge.errors, plain.errors, rtol=0.01)
    x, y = regression(rng, 100, 70)
    with pytest.raises(ValueError, match="per_feature=True"):
        linear_curve(x * [1e7, *[1] * 69], y, [100])


def test_labels_of_any_kind_give_a_rate_that_nears_the_best_possible(rng):
    signs = np.resize([-1, 1], 2000)
    x = rng.standard_normal((2000, 20)) + np.outer(signs, np.eye(20)[0])
    curve = linear_curve(pd.DataFrame(x), pd.Series(np.where(signs > 0, "yes", "no")))
    assert curve.classes.tolist() == ["no", "yes"]
    assert curve.low[-1] < norm.sf(1) < curve.high[-1] < curve.errors[0]
    assert curve.samples_for(0.05).verdict == "out of reach"
    with pytest.raises(ValueError, match=r"for 5% pass 0\.05"):
        curve.samples_for(5)


def test_noise_is_never_forecast_to_be_learnt(rng):
    curve = linear_curve(rng.standard_normal((400, 200)) / 14, np.arange(400) % 2)
    assert np.all(curve.high > 0.49) and np.all(curve.errors > 0.45)


def test_a_pool_with_no_mistakes_does_not_claim_certainty(rng):
    labels = np.arange(200) % 2
    curve = linear_curve(rng.standard_normal((200, 3)) + 50 * labels[:, None], labels)
    assert np.all(curve.errors < 1e-6) and np.all(curve.high > 2 / 200)


def test_samples_for_reads_the_curve_backwards(rng):
    x, y = regression(rng)
    curve = linear_curve(x, y, [75, 150, 600])
    needed = curve.samples_for(curve.errors[1])
    assert needed.estimate == pytest.approx(150, rel=0.02)
    assert needed.fewest < needed.estimate < needed.most
    assert repr(needed).startswith(f"About {needed.estimate} samples")
    # A kernel may yet learn what the pool cannot show.
    assert rmt.learning_curve(x, y, [600], "relu").samples_for(0.1).verdict == "beyond the forecast"


def test_it_prints_plots_and_pickles(rng):
    curve = linear_curve(*regression(rng, 160), [40, 160, 640])
    assert [line.endswith("forecast") for line in repr(curve).splitlines()[2:]] == [0, 0, 1]
    (ax,) = curve.plot(Figure().subplots()).axes
    assert ax.lines[1].get_linestyle() == "--" and ax.lines[1].get_xdata().tolist() == [160, 640]
    assert repr(pickle.loads(pickle.dumps(curve))) == repr(curve)


def test_its_limits_are_stated(rng):
    x, y = regression(rng, 100)
    with pytest.raises(ValueError, match="at least 80"):
        linear_curve(x[:79], y[:79])
    with pytest.raises(ValueError, match="up to 1,600"):
        linear_curve(x, y, [1601])
    with pytest.raises(ValueError, match="drop the copies"):
        linear_curve(np.tile(x, (2, 1)), np.tile(y, 2))


def test_the_tuned_models_curve_on_noise_is_flat_at_a_half(rng, noise):
    curve = rmt.learning_curve(rng.standard_normal((400, 20)), np.arange(400) % 2)
    assert np.all(curve.high > 0.49) and np.all(curve.errors > 0.42)
