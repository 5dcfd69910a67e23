"""The errors of a linear classifier on a mixture, by ridge regression or by gradient flow."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..._base import Array, ArrayLike, Errors, blocks
from ..._base.inputs import as_flag, as_nonnegative, broadcast, require_choice
from ..._numerics.scores import Scores, Standing, vouch
from ..mixture import Mixture, require_mixture
from ..scales import require_resolved
from .scores import Moments, ScoreModel

_METRICS = ("misclassification", "squared")
_NEGLIGIBLE_RATE = 0.002


class LinearTheory:
    r"""Predict the errors of a least-squares classifier from a `Mixture`, for large n and p.

    The targets :math:`y_a` are ±1, or one-hot. At a ridge γ, with :math:`c_a = n_a/n`,

    .. math:: \delta_a = \tfrac1n \operatorname{tr} C_a R, \qquad
        R = \Bigl(\sum_a w_a C_a + \gamma\Bigr)^{-1}, \qquad w_a = \frac{c_a}{1 + \delta_a},

    the mean classifier is :math:`\bar\beta = RM(\operatorname{diag}(1/w) + M^\top RM)^{-1}y`. A
    test score of class a is Gaussian, of mean :math:`m_a^\top\bar\beta = y_a - r_a` and variance

    .. math:: V_a = \bar\beta^\top C_a \bar\beta + \sum_b \frac{\operatorname{tr}(C_a R C_b R)}{n}
              \frac{c_b\,(r_b^2 + V_b)}{(1 + \delta_b)^2}.

    A training score is :math:`1 + \delta_a` times nearer its target. The test set has the
    proportions of the mixture's counts. For moments from `Mixture.fit`, see :ref:`app-pilot`.
    """

    def __init__(self, mixture: Mixture) -> None:
        require_mixture(mixture)
        if len(mixture.counts) < 2:
            raise ValueError("mixture has one class; a classifier needs at least two.")
        self._model, self._mixture = ScoreModel(mixture), mixture

    def errors(
        self, ridge: ArrayLike, intercept: bool = False, metric: str = "misclassification"
    ) -> Errors:
        r"""Predict `Errors` for the least :math:`\|y - X^\top\beta - b\|^2/n + \gamma\|\beta\|^2`.

        Parameters
        ----------
        ridge : array_like
            γ, whose shape the errors have. 0 is the limit, where a squared error may be ``inf``.
        intercept : bool
            Whether to fit b, which gives the linear least-squares support vector machine.
        metric : {"misclassification", "squared"}
            A rate, or the mean squared error summed over the outputs.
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
        r"""Predict the `Errors` along the gradient flow of :math:`\|y - X^\top\beta\|^2 / 2n`.

        The flow is the inverse Laplace transform of the ridge path, on one contour for many times,
        so ask for a whole curve at once. The `metric` is as in `errors`.

        Parameters
        ----------
        times : array_like
            The step size times the number of steps; ``inf`` gives the limit.
        init_variance : array_like
            :math:`\sigma_0^2`: p times the variance of each starting weight. The two broadcast.
        """
        times = as_nonnegative(times, "times", allow_inf=True)
        starts = as_nonnegative(init_variance, "init_variance")
        times, starts = broadcast(times=times, init_variance=starts)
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
