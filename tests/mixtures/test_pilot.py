"""Moments fitted on too few samples: every prediction is right, or refused."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import rmt_utils as rmt
from rmt_utils.checks import mean_and_error

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
TOO_FEW = "mixture was fitted on too few samples.* Fit it on more samples"


def truth(snr, p, n):
    means = np.sqrt(snr / p) * np.outer([-1, 1], np.eye(p)[0])
    return rmt.Mixture(means, np.ones((2, p)) / p, [n // 2] * 2)


def fitted(snr, p, pilot, n, seed=0):
    return rmt.Mixture.fit(*truth(snr, p, pilot).sample(seed), [n // 2] * 2)


def taylor(mixture):
    return rmt.taylor_kernel("cos", *truth(0, 40, mixture.counts.sum()).sample(1), mixture)


PREDICTIONS = {
    "rate": lambda m: rmt.LinearTheory(m).errors(1e-3).test,
    "rate, huge ridge": lambda m: rmt.LinearTheory(m).errors(1e3, intercept=True).test,
    "rate, no ridge": lambda m: rmt.LinearTheory(m).errors(0).test,
    "squared": lambda m: rmt.LinearTheory(m).errors(1e-3, metric="squared").test,
    "flow": lambda m: rmt.LinearTheory(m).flow_errors(100).test,
    "flow, first step": lambda m: rmt.LinearTheory(m).flow_errors(1e-3).test,
    "flow, limit": lambda m: rmt.LinearTheory(m).flow_errors(np.inf, 0.1, "squared").test,
    "resolvent": lambda m: rmt.GramTheory(m).resolvent(-1e-3)[0, 0],
    "stieltjes": lambda m: rmt.GramTheory(m).stieltjes(-1e-3),
    "density": lambda m: rmt.GramTheory(m).density(0.02),
    "cdf": lambda m: rmt.GramTheory(m).cdf(0.02),
    "atom": lambda m: rmt.GramTheory(m).cdf(0),
    "edge": lambda m: rmt.GramTheory(m).right_edge(),
    "spikes": lambda m: sum(spike.eigenvalue for spike in rmt.GramTheory(m).spikes()),
    "threshold": lambda m: rmt.GramTheory(m).threshold(),
    "clustering": lambda m: rmt.GramTheory(m).clustering_accuracy("sign"),
    "separation": lambda m: rmt.class_separation(m).means,
    "taylor": lambda m: np.linalg.norm(taylor(m), 2),
}


CORRECTED = [name for name in PREDICTIONS if name.startswith(("rate", "squared", "flow"))]


@pytest.mark.parametrize(
    ("p", "pilot", "n"), [(100, 60, 60), (40, 100, 100), (100, 100, 40), (10, 200, 2000)]
)
@pytest.mark.parametrize("name", CORRECTED)
def test_small_pilots_predict_the_true_errors_on_average(name, p, pilot, n):
    mean, error = mean_and_error([PREDICTIONS[name](fitted(2, p, pilot, n, s)) for s in range(12)])
    assert abs(mean - PREDICTIONS[name](truth(2, p, n))) < 4 * error


def test_a_small_pilot_of_noise_does_not_separate_the_classes():
    found = [rmt.class_separation(fitted(0, 40, 30, 30, s), centred=True) for s in range(20)]
    assert np.all(np.mean(found, axis=0) < 40 / 15 / 4)  # the noise would add p/m, and twice that


@pytest.mark.parametrize("name", sorted(set(PREDICTIONS) - {*CORRECTED, "separation", "taylor"}))
def test_a_small_pilot_says_nothing_of_the_spectrum(name):
    with pytest.raises(ValueError, match=TOO_FEW):
        PREDICTIONS[name](fitted(0, 40, 30, 30))


@pytest.mark.parametrize("name", CORRECTED)
def test_counts_far_beyond_a_small_pilot_are_refused(name):
    with pytest.raises(ValueError, match=TOO_FEW):
        PREDICTIONS[name](fitted(0, 40, 30, 300))


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_large_pilot_is_silent_and_right(name):
    found = PREDICTIONS[name](fitted(3, 40, 20_000, 80))
    assert found == pytest.approx(PREDICTIONS[name](truth(3, 40, 80)), rel=0.1)


@pytest.mark.parametrize("name", PREDICTIONS)
def test_moments_given_as_exact_are_never_refused(name):
    small = fitted(0, 40, 30, 30)
    assert not np.isnan(PREDICTIONS[name](rmt.Mixture(small.means, small.covariances, [15, 15])))


def test_the_edges_of_one_class_are_refused():
    x, _ = truth(0, 40, 30).sample(0)
    with pytest.raises(ValueError, match=TOO_FEW):
        rmt.GramTheory(rmt.Mixture.fit(x, np.zeros(30))).edges()


def test_the_refusal_names_the_settings_that_are_affected():
    theory = rmt.LinearTheory(fitted(3, 40, 60, 600))
    with pytest.raises(ValueError, match=r"2 of 3 settings, first at ridge 0\.001"):
        theory.errors([1e-3, 1e-2, 10], metric="squared")


@pytest.fixture(scope="module")
def digits():
    x, labels = rmt.datasets.load_mnist(digits=(7, 9))
    return (x - x.mean(axis=0)) / x.std(), np.where(labels == 7, -1, 1)


def test_a_pilot_of_images_predicts_the_error_on_the_others(digits):
    x, y = digits
    predicted = rmt.LinearTheory(rmt.Mixture.fit(x[:300], y[:300])).errors(1, True, "squared").test
    squares = (Ridge(300).fit(x[:300], y[:300]).predict(x[300:]) - y[300:]) ** 2
    assert abs(predicted - squares.mean()) < 3 * squares.std() / np.sqrt(300)


def test_all_the_images_of_two_digits_are_enough(digits):
    mixture = rmt.Mixture.fit(*digits)
    theory = rmt.LinearTheory(mixture)
    assert (theory.errors([1e-6, 1]).test < 0.1).all()
    assert (theory.errors([1e-6, 1], metric="squared").test < 0.5).all()
    assert rmt.class_separation(mixture, centred=True).means > 10
