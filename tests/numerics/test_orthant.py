import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from rmt_utils._numerics.scores import argmax_error, rough_argmax_error, sign_error


def test_sign_error_with_no_variance_and_with_infinite_variance():
    margin, variance = np.array([1.0, -1, 0, 1, 2]), np.array([0, 0, 0, np.inf, 4])
    assert_allclose(sign_error(margin, variance), [0, 1, 0.5, 0.5, 0.158655254])


@pytest.mark.parametrize("d", [2, 3, 6])
def test_argmax_error_is_scipys_orthant_probability(rng, d):
    root = rng.standard_normal((d, d))
    covariance, means = root @ root.T, rng.standard_normal((4, d)) + 2 * np.eye(d)[0]
    lead = np.eye(d)[0] - np.eye(d)[1:]
    law = multivariate_normal(cov=lead @ covariance @ lead.T, seed=0)
    expected = [1 - law.cdf(lead @ mean) for mean in means]
    assert_allclose(argmax_error(means, covariance, np.zeros(4, int)), expected, atol=2e-4)


@pytest.mark.parametrize("scale", [1.0, np.inf])
def test_exchangeable_scores_are_right_once_in_d(scale):
    error = argmax_error(np.zeros((1000, 10)), np.eye(10) - 0.1, np.arange(1000) % 10, scale)
    assert error.mean() == pytest.approx(0.9, abs=2e-4)


def test_scores_with_no_variance_are_decided_by_their_means():
    assert_allclose(argmax_error(np.eye(3), np.zeros((3, 3)), np.array([0, 1, 0])), [0, 0, 1])


@pytest.mark.parametrize("lead", [0, 2, 5])
@pytest.mark.parametrize("shared", [0, 30], ids=["usual", "one class drowns the others"])
def test_the_rough_rule_has_the_mean_of_the_exact_one(rng, lead, shared):
    labels, root = np.arange(1000) % 10, np.eye(10) + rng.standard_normal((10, 10)) / 5
    root[:2, 0] += [shared, shared / 2]
    means = rng.standard_normal((1000, 10)) + lead * np.eye(10)[labels]
    law = means, root @ root.T, labels, rng.uniform(0.5, 2, 1000)
    assert rough_argmax_error(*law).mean() == pytest.approx(argmax_error(*law).mean(), abs=2e-3)
