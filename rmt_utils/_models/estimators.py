"""What all the estimators share: scikit-learn's interface, round one `_fit` and one `_outputs`."""

from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from .._base import Array
from .._base.classes import class_index, class_targets, class_weights, find_classes
from .._base.frames import column_names, require_same_columns, require_same_rows
from .._base.inputs import as_array, as_floats, as_targets, as_weights


def validated(estimator: BaseEstimator, X: Any, *, reset: bool) -> Array:
    """Return the samples, and note their columns or compare them with those noted."""
    if not reset:
        check_is_fitted(estimator)
    array, columns = as_array(X, "X"), column_names(X)
    if array.dtype.kind in "OSUMm":  # our message names the column, and the encoder
        as_floats(X, "X")
    x = validate_data(estimator, X if columns else array, dtype=np.float64, order="C", reset=reset)
    if reset:
        estimator._columns = columns  # scikit-learn notes only names that are text
    require_same_columns(X, "X", estimator._columns, "the training frame")
    return x


class _Estimator(BaseEstimator):
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on these samples, and return the estimator.

        Parameters
        ----------
        X : array_like of shape (n, p)
            The samples.
        y : array_like of shape (n,) or (n, d)
            Their targets; for a classifier, a label each, of any kind.
        sample_weight : array_like of shape (n,), optional
            Their weights, which multiply those of their classes. A weight of 2 acts as
            a repeated sample.
        """
        fresh = copy(self)  # so that a fit that fails leaves the earlier one whole
        x = validated(fresh, X, reset=True)
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None.")
        require_same_rows(y, "y", X, "X")
        require_same_rows(sample_weight, "sample_weight", X, "X")
        fresh._fit(x, *fresh._targets(y, x, sample_weight))
        self.__dict__ = fresh.__dict__
        return self


class Regressor(MultiOutputMixin, RegressorMixin, _Estimator):
    """An estimator of quantities."""

    def _targets(self, y: ArrayLike, x: Array, weights: Any) -> tuple[Array, Array]:
        targets, weights = as_targets(y, "y", x, "X"), as_weights(weights, "sample_weight", x, "X")
        return targets[:, 0] if as_array(y, "y").ndim == 1 else targets, weights

    def predict(self, X: ArrayLike) -> Array:
        """Predict the targets of samples (m, p): shape (m,) or (m, d), as y had in training."""
        return self._outputs(validated(self, X, reset=False))


class Classifier(ClassifierMixin, _Estimator):
    """An estimator that regresses on -1 and +1 for two classes, and on one-hot rows for more."""

    def _targets(self, y: ArrayLike, x: Array, weights: Any) -> tuple[Array, Array]:
        labels = as_array(y, "y")
        labels = column_or_1d(labels, warn=True) if labels.shape == (len(x), 1) else labels
        if labels.dtype.kind == "f" and np.isfinite(labels).all() and np.any(labels % 1):
            raise ValueError("Unknown label type: y is continuous; use a regressor.")
        classes = find_classes(y, x, "classification", "X")
        assert classes is not None
        index, self.classes_ = np.searchsorted(classes, labels), classes
        weights = as_weights(weights, "sample_weight", x, "X")
        weights = weights * class_weights(self.class_weight, classes, index, weights)[index]
        if len(np.unique(index[weights > 0])) < 2:
            raise ValueError("The weights leave only one class; at least two must have some.")
        targets = class_targets(np.arange(len(classes)), index, "y", x, "X")
        return targets[:, 0] if len(classes) == 2 else targets, weights

    def decision_function(self, X: ArrayLike) -> Array:
        """Compute outputs that rank samples of shape (m, p), but are not probabilities.

        The shape is (m, k), or for two classes (m,): a score that is positive for ``classes_[1]``.
        """
        return self._outputs(validated(self, X, reset=False))

    def predict(self, X: ArrayLike) -> Array:
        """Classify samples of shape (m, p), giving an entry of `classes_` for each."""
        index = class_index(self.decision_function(X))
        return self.classes_[index]
