"""The estimators that scale their data and tune themselves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from .._base import Array, ArrayLike, as_floats, as_scalar
from .estimators import Classifier, Regressor, validated
from .fitting import SelfTuned


@dataclass(eq=False, repr=False)
class RandomFeatureRidgeCV(SelfTuned, Regressor):
    """A regressor that learns the scales of its columns, tunes itself, and knows its error.

    It compares a line with infinitely wide "laplace" and "fourier" networks by leaving rows out;
    :ref:`app-estimators` has the method. Each of several targets has its own ridge.

    Parameters
    ----------
    random_state : int, numpy.random.Generator or RandomState, optional
        The source of the folds, and of any subsample, centres or neurons.
    activations, widths : sequences
        Other candidates. The narrowest width whose error is within 1% of the least is trained.
    per_feature : bool, optional
        Whether each column gets its own scale. By default it does, and from 48 columns on one scale
        for all is tried too, as suits pixels.
    max_samples : int, optional
        The most rows to search on; by default a twentieth of them, but from 1,500 to 3,000.

    Attributes
    ----------
    error_, standard_error_, baseline_ : float
        This model's mean squared error on new rows, summed over the targets; its standard error;
        and the error of always guessing the mean.
    activation_, width_, ridge_, n_searched_
        The settings chosen, and the number of rows in the search.
    scaler_, network_
        The model is this `RandomFeatureRidge`, applied to ``scaler_.transform(X)``.
    """

    def predict_interval(self, X: ArrayLike, coverage: float = 0.9) -> Array:
        """Give limits for the targets of samples (m, p): shape (m, 2), or (m, d, 2) for several.

        They hold a share `coverage` of new targets. The left-out residuals are divided by a fitted
        local size, and their quantiles are multiplied by that size at each sample.
        """
        x, share = validated(self, X, reset=False, sparse="csr"), as_floats(coverage, "coverage")
        predicted, noise = self._outputs(x), self._answers.noise
        limits = noise.interval(x, predicted.reshape(x.shape[0], -1), as_scalar(share, "coverage"))
        return limits.reshape(*predicted.shape, 2)


@dataclass(eq=False, repr=False)
class RandomFeatureClassifierCV(SelfTuned, Classifier):
    """A `RandomFeatureRidgeCV` for labels, whose `error_` is a rate.

    It searches by the squared error, which is far less noisy than a count of mistakes. Its
    `baseline_` is for guessing the commonest of the `classes_`.

    Parameters
    ----------
    random_state, activations, widths, per_feature, max_samples
        As in `RandomFeatureRidgeCV`.
    class_weight : dict or "balanced", optional
        As in `RandomFeatureClassifier`. It weighs `error_` and the probabilities too.
    """

    class_weight: Mapping[Any, float] | str | None = None

    def predict_proba(self, X: ArrayLike) -> Array:
        """Give the probability of each of the `classes_`, shape (m, k), for samples (m, p).

        It is in proportion to softplus(a · output + b), fitted to the left-out outputs.
        """
        scores: Array = self._scores(X)
        chances = cast(Any, self._answers.odds).chances(scores.reshape(len(scores), -1))
        return np.c_[1 - chances, chances] if scores.ndim == 1 else chances
