"""The errors of a linear classifier on a mixture, by ridge regression or by gradient flow."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..._base import Array, Errors, blocks
from ..._base.inputs import as_flag, as_nonnegative, broadcast, require_choice
from ..._numerics.scores import Scores, Standing, vouch
from ..mixture import Mixture, require_mixture
from ..scales import require_resolved
from .scores import Moments, ScoreModel

_METRICS = ("misclassification", "squared")
_NEGLIGIBLE_RATE = 0.002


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

    For a mixture from `Mixture.fit`, the errors are those on new samples: each of the
    fitted ones is in effect left out in turn. Counts beyond the fitted ones are reached
    by a first-order step, or refused if that is long; see :ref:`app-pilot`.

    Parameters
    ----------
    mixture : Mixture
        Two or more classes. Its counts are the training set's, and the test set
        has the same proportions.

    Examples
    --------
    >>> means = np.sqrt(2) * np.outer([-1, 1], np.eye(200)[0])
    >>> theory = LinearTheory(Mixture(means, np.ones((2, 200)), counts=[200, 200]))
    >>> theory.errors(ridge=[0, 0.5]).test.round(4)
    array([0.1855, 0.1248])
    >>> theory.flow_errors(times=[0, 0.1, np.inf]).test.round(4)
    array([0.5   , 0.1031, 0.1855])
    """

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
            The ridge :math:`\gamma`, as in `SampleTheory` with the linear kernel; 0 is the limit.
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
        return Errors(*self._predict(score, ridges, metric, "ridge"))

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
        errors = np.empty((2, *times.shape))
        for start in np.unique(starts):
            chosen, score = starts == start, partial(self._model.flow, start=start)
            errors[:, chosen] = self._predict(score, times[chosen], metric, "time")
        return Errors(*errors)

    def _check_scales(self, gamma: float) -> None:
        if self._mixture:
            require_resolved(self._mixture, self._model._solver, gamma)

    def _predict(
        self, score: Callable[[Array], Moments], settings: Array, metric: str, name: str
    ) -> Array:
        """Return the training and test errors."""
        distinct, inverse = np.unique(settings, return_inverse=True)
        errors, standing = np.empty((2, len(distinct))), np.zeros(len(distinct), int)
        model, rates = self._model, metric != "squared"
        classes = {"targets": model.targets, "weights": model.shares * len(model.shares)}
        for rows in blocks(len(distinct), model.targets.size * len(model.targets), 2**23):
            for side, (means, cov, infinite) in enumerate(zip(*score(distinct[rows]), strict=True)):
                scales = np.where(infinite, np.inf, 1)
                scores = Scores(means, cov, scales, **classes, standing=standing[rows])
                errors[side, rows] = scores.errors(rates)
        if model.lacking:
            # Those errors are for the pilot's size. To first order the gap closes as 1/n.
            train, test = np.minimum(errors, 1e300)
            move = model.lacking * (test - train) / 2
            standing[move > train / 2 + rates * _NEGLIGIBLE_RATE] = Standing.PILOT
            errors += [move, -move]
        vouch(standing, **{name: distinct})
        return errors[:, inverse.reshape(settings.shape)]
