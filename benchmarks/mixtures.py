"""Predictions from a mixture's moments, beside freealg and beside one matrix inversion."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.integrate import cumulative_trapezoid, trapezoid
from scipy.special import exprel

import rmt_utils as rmt
from rmt_utils._base.types import Array

from .measure import Condition, Row, side_by_side

_INVERSION = "one complex 784 × 784 inversion"


def density() -> list[Row]:
    """Time the density for a common covariance."""
    from freealg.distributions import DeformedMarchenkoPastur  # no other row needs it installed

    p, n = 100, 400
    values, points = np.linspace(1, 10, 10), np.linspace(0.1, 18, 500)

    def theirs() -> Array:
        return DeformedMarchenkoPastur(values, np.full(10, 0.1), c=p / n).density(points)

    def predict() -> Array:
        # The non-zero eigenvalues of x @ x.T / p are n/p times those of the sample covariance.
        gram = rmt.GramTheory(rmt.Mixture(np.zeros((1, p)), [np.repeat(values, p // 10)], [n]))
        return gram.density(points * n / p) * (n / p) ** 2

    ours, reference = side_by_side(predict, theirs)
    distance = trapezoid(np.abs(ours.value - reference.value), points)
    condition = Condition("distance between the two densities, in $L^1$", distance, 0.01)
    work = "Density at 500 points, a common covariance with 10 distinct eigenvalues"
    beside = "freealg's `DeformedMarchenkoPastur`"
    return [Row(work, beside, ours.seconds, reference.seconds, condition)]


def dense() -> list[Row]:
    """Time the density for three covariances that do not commute."""
    mixture = _mnist_mixture((0, 1, 2), counts=(167, 167, 166))
    points = np.geomspace(1e-3, 1e2, 200)

    def predict() -> tuple[Array, Array]:
        gram = rmt.GramTheory(mixture)
        return gram.density(points), gram.cdf(points)

    ours, inversion = side_by_side(predict, _inversion(mixture))
    rng = np.random.default_rng(0)
    draws = (mixture.sample(rng)[0] for _ in range(20))
    values = np.sort(np.ravel([np.linalg.eigvalsh(x @ x.T / x.shape[1]) for x in draws]))
    simulated = np.searchsorted(values, points) / len(values)
    curve, cdf = ours.value
    integrated = cdf[0] + cumulative_trapezoid(points * curve, np.log(points), initial=0)
    gap = np.abs(np.array([cdf, integrated]) - simulated).max()
    condition = Condition(
        "largest gap of the cdf, or of the integrated density, to 20 draws", gap, 0.005
    )
    work = "Density and cdf at 200 log-spaced points, three dense covariances, p = 784"
    return [Row(work, _INVERSION, ours.seconds, inversion.seconds, condition)]


def flow() -> list[Row]:
    """Time a learning curve on raw MNIST."""
    mixture, times = _mnist_mixture((7, 9), counts=(392, 392)), np.logspace(-2, 3, 51)
    ours, inversion = side_by_side(
        lambda: rmt.LinearTheory(mixture).flow_errors(times).test, _inversion(mixture)
    )
    rng = np.random.default_rng(0)
    simulated = np.mean([_simulated_flow(mixture, times, rng) for _ in range(20)], axis=0)
    gap = np.abs(ours.value - simulated).max()
    condition = Condition("largest gap in error rate to 20 Gaussian training sets", gap, 0.01)
    work = "`LinearTheory.flow_errors`, raw MNIST 7 and 9, five decades of time"
    return [Row(work, _INVERSION, ours.seconds, inversion.seconds, condition)]


def _mnist_mixture(digits: tuple[int, ...], counts: tuple[int, ...]) -> rmt.Mixture:
    x, labels = rmt.datasets.load_mnist(digits=digits)
    x -= x.mean(axis=0)
    fitted = rmt.Mixture.fit(x / x.std(), labels)  # the simulations take its moments as exact
    return rmt.Mixture(fitted.means, fitted.covariances, counts)


def _inversion(mixture: rmt.Mixture) -> Callable[[], Array]:
    covariance = mixture.covariances.mean(axis=0)
    return partial(np.linalg.inv, covariance + (1 + 1j) * np.eye(len(covariance)))


def _simulated_flow(mixture: rmt.Mixture, times: Array, rng: np.random.Generator) -> Array:
    (x, labels), (x_test, _) = mixture.sample(rng), mixture.sample(rng)
    y = np.where(labels == mixture.classes[0], -1.0, 1.0)
    values, vectors = np.linalg.eigh(x @ x.T / len(x))
    gain = times * exprel(-np.outer(values, times))
    outputs = x_test @ x.T @ vectors @ (gain * (y @ vectors)[:, None])
    return np.mean(outputs * y[:, None] < 0, axis=0)
