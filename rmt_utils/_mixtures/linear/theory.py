"""The errors of a linear classifier on a mixture, by ridge regression or by gradient flow."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..._base.inputs import as_nonnegative, broadcast, require_choice, as_flag
from ..._base.memory import blocks
from ..._base import progress
from ..._base.types import Array, Errors
from ..._numerics.misclassification import argmax_error, sign_error
from ..mixture import Mixture, require_mixture
from ..pilot import TOLERANCE
from ..scales import warn_if_erased
from .scores import ScoreModel, Scores

_METRICS = ("misclassification", "squared")
# Two rates differ if a test set of this many samples puts one standard error between them.
_TEST_SIZE = 200
_SATURATED = 0.5  # from this leverage on, even a rate that seems unharmed cannot be trusted


class LinearTheory:
    r"""Predict the errors of a least-squares classifier from the moments of its classes.

    Two classes have targets :math:`y_a` of -1 and +1, and the sign of the score
    :math:`\beta^\top x` decides. More have one-hot targets, and the largest score
    decides. At a ridge :math:`\gamma`, with :math:`c_a = n_a/n`,

    .. math::

        \delta_a = \tfrac1n \operatorname{tr} C_a R, \qquad
        R = \Bigl(\sum_a w_a C_a + \gamma\Bigr)^{-1}, \qquad w_a = \frac{c_a}{1 + \delta_a},

    the mean classifier is :math:`\bar\beta = RM(\operatorname{diag}(1/w) + M^\top RM)^{-1}y`.
    A test score of class :math:`a` is Gaussian, of mean
    :math:`m_a^\top\bar\beta = y_a - r_a` and variance

    .. math::

        V_a = \bar\beta^\top C_a \bar\beta + \sum_b \frac{\operatorname{tr}(C_a R C_b R)}{n}
              \frac{c_b\,(r_b^2 + V_b)}{(1 + \delta_b)^2}.

    A training score's distance from its target is :math:`1 + \delta_a` times
    smaller. These are leave-one-out heuristics for large n and p.

    Parameters
    ----------
    mixture : Mixture
        Two or more classes. Its counts are the training set's, and the test set
        has the same proportions.

    Warns
    -----
    UserWarning
        From each method, if `mixture` was fitted on too few samples for the
        settings asked about (see `Mixture.fit`), or if its columns differ so much
        in scale that rounding erases some.

    Examples
    --------
    >>> means = np.sqrt(2) * np.outer([-1, 1], np.eye(200)[0])
    >>> theory = LinearTheory(Mixture(means, np.ones((2, 200)), counts=[200, 200]))
    >>> theory.errors(ridge=[0, 0.5]).test.round(4)
    array([0.1855, 0.1248])
    >>> theory.flow_errors(times=[0, 0.1, np.inf]).test.round(4)
    array([0.5   , 0.1031, 0.1855])
    """

    _mixture: Mixture | None = None  # absent from pickles of version 0.1.0

    def __init__(self, mixture: Mixture) -> None:
        require_mixture(mixture)
        if len(mixture.counts) < 2:
            raise ValueError("mixture has one class; a classifier needs at least two.")
        self._model, self._mixture = ScoreModel(mixture), mixture

    def errors(
        self, ridge: ArrayLike, intercept: bool = False, metric: str = "misclassification"
    ) -> Errors:
        r"""Predict the errors of the minimiser of a ridge-penalised squared loss.

        .. math:: \tfrac1n \|y - X^\top\beta - b\|^2 + \gamma\|\beta\|^2

        Parameters
        ----------
        ridge : array_like
            The ridge :math:`\gamma`; 0 is the limit.
        intercept : bool
            Whether to fit :math:`b`, unpenalised, which gives the linear
            least-squares support vector machine. Otherwise :math:`b = 0`.
        metric : {"misclassification", "squared"}
            The share of samples misclassified, or the mean squared error summed
            over the outputs.

        Returns
        -------
        Errors
            Of the shape of `ridge`. The squared test error is ``inf`` where it
            diverges: at ridge 0, on the interpolation threshold.
        """
        ridges = as_nonnegative(ridge, "ridge")
        as_flag(intercept, "intercept")
        require_choice(metric, "metric", _METRICS)
        self._check_scales(ridges.min())
        score = partial(self._model.ridge, intercept=intercept)
        errors, doubtful = self._predict(score, ridges, metric)
        if doubtful.any():
            self._warn_of_pilot(f"at ridges up to {ridges[doubtful].max():.3g}")
        return Errors(*errors)

    def flow_errors(
        self, times: ArrayLike, init_variance: ArrayLike = 0.0, metric: str = "misclassification"
    ) -> Errors:
        r"""Predict the errors along the gradient flow of :math:`\|y - X^\top\beta\|^2 / 2n`.

        The flow is the inverse Laplace transform of the ridge path,

        .. math:: \beta(t) = \frac1{2\pi i}\int e^{\gamma t}\,\Bigl[
                  \frac{\beta_\text{ridge}(\gamma)}{\gamma}
                  + \bigl(XX^\top/n + \gamma\bigr)^{-1}\beta_0\Bigr] d\gamma.

        The contour is chosen from `times`, so that the fitted part of every
        eigencomponent of :math:`\beta(t)` is right to 2 parts in a million. The
        cost grows with the decades spanned, hardly with the number of times, so
        ask for a whole curve at once.

        Parameters
        ----------
        times : array_like
            The step size times the number of steps; ``inf`` gives the limit.
        init_variance : array_like
            :math:`\sigma_0^2`, for a start whose entries are independent, centred
            and of variance :math:`\sigma_0^2/p`. The start's overlap with the class
            means, of variance :math:`\sigma_0^2\|m_a\|^2/p`, is neglected.
        metric : {"misclassification", "squared"}
            As in `errors`.

        Returns
        -------
        Errors
            Of the broadcast shape of `times` and `init_variance`. Weights that
            are all zero count as a random guess.
        """
        times, starts = broadcast(
            times=as_nonnegative(times, "times", allow_inf=True),
            init_variance=as_nonnegative(init_variance, "init_variance"),
        )
        require_choice(metric, "metric", _METRICS)
        self._check_scales(1 / max(times.max(), np.finfo(float).tiny))
        errors, doubtful = np.empty((2, *times.shape)), np.empty(times.shape, bool)
        for start in np.unique(starts):
            chosen, score = starts == start, partial(self._model.flow, start=start)
            errors[:, chosen], doubtful[chosen] = self._predict(score, times[chosen], metric)
        if doubtful.any():
            self._warn_of_pilot(f"from time {times[doubtful].min():.3g} on")
        return Errors(*errors)

    def _check_scales(self, gamma: float) -> None:
        if self._mixture:
            warn_if_erased(self._mixture, self._model._solver, gamma)

    def _warn_of_pilot(self, where: str) -> None:
        if self._mixture and self._mixture._pilot:
            self._mixture._pilot.warn(
                f"{where}, their noise passes for signal, and the errors may be far too low",
                "measure the errors on held-out samples",
            )

    def _predict(
        self, score: Callable[[Array], Scores], settings: Array, metric: str
    ) -> tuple[Array, Array]:
        """Return the training and test errors, and where the pilot is too small for them."""
        distinct, inverse = np.unique(settings, return_inverse=True)
        errors, doubtful = np.empty((2, len(distinct))), np.zeros(len(distinct), bool)
        targets, pilot = self._model.targets, self._mixture._pilot if self._mixture else None
        for rows in progress(blocks(len(distinct), targets.size * len(targets), 2**23), "errors"):
            means, covariances, infinite, (fitted,) = score(distinct[rows])
            errors[:, rows] = self._measure(means, covariances, infinite, metric)
            if pilot is None:
                continue
            leverage = pilot.mean_leverage(fitted)
            doubtful[rows] = leverage > (TOLERANCE if metric == "squared" else _SATURATED)
            if metric != "squared":
                # With little leverage a faint signal may still be all noise, so take it out.
                means = means[1:] - pilot.leverages(fitted)[..., None] * targets
                (fair,) = self._measure(means, covariances[1:], infinite[1:], metric)
                low, high = np.sort([errors[1, rows], fair], axis=0)
                doubtful[rows] |= _TEST_SIZE * (high - low) ** 2 > high * (1 - low)
        inverse = inverse.reshape(settings.shape)
        return errors[:, inverse], doubtful[inverse]

    def _measure(self, means: Array, covariances: Array, infinite: Array, metric: str) -> Array:
        """Return the errors for the fields of `Scores`, along their first two axes."""
        targets, shares = self._model.targets, self._model.shares
        variances = np.maximum(np.trace(covariances, axis1=3, axis2=4), 0)
        variances[infinite] = np.inf
        if metric == "squared":
            return (np.sum((means - targets) ** 2, axis=3) + variances) @ shares
        if len(shares) == 2:
            return sign_error(means[..., 0] * targets[:, 0], variances) @ shares
        values, vectors = np.linalg.eigh(covariances)  # rounding can leave them indefinite
        covariances = (vectors * np.maximum(values, 0)[..., None, :]) @ vectors.swapaxes(3, 4)
        # Scores that are all exactly zero tie, and a tie is a random guess.
        covariances[(variances == 0) & ~means.any(axis=3)] = np.eye(len(shares))
        labels, scales = np.arange(len(shares)), np.where(infinite, np.inf, 1.0)
        rates = np.empty(variances.shape)
        for index in np.ndindex(rates.shape[:2]):
            rates[index] = argmax_error(means[index], covariances[index], labels, scales[index])
        return rates @ shares
