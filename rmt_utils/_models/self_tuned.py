"""The estimators that scale their data and tune themselves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import Array
from .._base.inputs import as_floats, as_scalar
from .estimators import Classifier, Regressor, validated
from .fitting import SelfTuned


@dataclass(eq=False, repr=False)
class RandomFeatureRidgeCV(SelfTuned, Regressor):
    """A regressor that learns the scales of its columns, tunes itself, and knows its error.

    It compares a linear model with infinitely wide "laplace" and "fourier" networks, by their
    exact leave-one-out errors, and keeps the best; :ref:`app-estimators` has the method. Several
    targets share the network's inputs, and each has its own ridge.

    Parameters
    ----------
    random_state : int, numpy.random.Generator or RandomState, optional
        The source of the folds, and of any subsample, centres or neurons.
    activations : sequence of str, callable, Layer or Deep, optional
        Candidates to try in place of those above.
    widths : array_like
        The narrowest of these whose squared error is within 1% of the least is trained.
    per_feature : bool, optional
        Whether each column gets a scale of its own. By default it does, and from 48 columns on
        one scale for all is tried too, as suits pixels.
    max_samples : int, optional
        The most rows to search on; by default a twentieth of them, but from 1,500 to 3,000.

    Attributes
    ----------
    error_, standard_error_, baseline_ : float
        This model's mean squared error on new rows, summed over the targets; its standard error;
        and the error of always guessing the mean.
    left_out_predictions_ : ndarray of the shape of y
        What the model predicts for each training row, when it is fitted without that row.
    feature_importances_ : ndarray of shape (p,)
        Each column's share of how far the predictions move when one column is shuffled.
    activation_, width_, ridge_, n_searched_
        The settings chosen, and the number of rows in the search.
    scaler_, network_
        The model is this `RandomFeatureRidge`, applied to ``scaler_.transform(X)``.
    search_ : Tuning
        The theory's squared errors at several widths, for what was tried with that scaler.

    Warns
    -----
    TheoryWarning
        If it does not beat guessing, if an entry is wild, or if the rows are not independent.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> x, y = load_diabetes(return_X_y=True, scaled=False)
    >>> model = RandomFeatureRidgeCV(random_state=0).fit(x, y)
    >>> print(f"{model.error_ ** 0.5:.0f}, against {model.baseline_ ** 0.5:.0f} by guessing")
    55, against 77 by guessing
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
    """A classifier that learns the scales of its columns, tunes itself, and knows its error.

    It searches as `RandomFeatureRidgeCV` does, on the targets of a `RandomFeatureClassifier`,
    since the squared error is far less noisy than a count of mistakes.

    Parameters
    ----------
    random_state, activations, widths, per_feature, max_samples
        As in `RandomFeatureRidgeCV`.
    class_weight : dict or "balanced", optional
        As in `RandomFeatureClassifier`. It weighs `error_` and the probabilities too.

    Attributes
    ----------
    classes_ : ndarray of shape (k,)
        The sorted labels.
    error_, standard_error_, baseline_ : float
        This model's error rate on new rows, its standard error, and the rate of always guessing
        the commonest class. With several labels a row, any wrong label is a mistake.
    left_out_predictions_, feature_importances_, scaler_, network_, search_
        As in `RandomFeatureRidgeCV`, as are the settings chosen.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> x, y = load_wine(return_X_y=True)
    >>> model = RandomFeatureClassifierCV(random_state=0).fit(x[::2], y[::2])
    >>> bool(model.score(x[1::2], y[1::2]) > 0.95)
    True
    """

    class_weight: Mapping[Any, float] | str | None = None

    def predict_proba(self, X: ArrayLike) -> Array:
        """Give the probability of each of the `classes_`, shape (m, k), for samples (m, p).

        It is a softmax of the outputs, whose gain and offsets best explain the left-out ones.
        """
        scores = self._scores(X)
        chances = self._answers.odds.chances(scores.reshape(len(scores), -1))
        return np.c_[1 - chances, chances] if scores.ndim == 1 else chances
