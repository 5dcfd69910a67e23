"""What all the estimators share: scikit-learn's interface, round one `_fit` and one `_outputs`."""

from copy import copy
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from .._base import Array, ArrayLike, as_array, as_floats, as_targets, as_weights
from .._base.classes import class_index, class_targets, class_weights, find_classes
from .._base.inputs import column_names, require_same_columns, require_same_rows
from .._kernels.matrices import dense


def validated(estimator: BaseEstimator, X: Any, *, reset: bool, sparse: Any = False) -> Array:
    """Return the samples, and note their columns or compare them with those noted."""
    if not reset:
        check_is_fitted(estimator)
    array, columns = X if sparse and issparse(X) else as_array(X, "X"), column_names(X)
    if array.dtype.kind in "OSUMm":  # our message names the column, and the encoder
        as_floats(X, "X")
    options = {"dtype": np.float64, "order": "C", "accept_sparse": sparse}
    x = validate_data(estimator, X if columns else array, reset=reset, **options)
    if reset:
        estimator._columns = columns  # scikit-learn notes only names that are text
    require_same_columns(X, "X", estimator._columns, "the training frame")
    return csr_array(x) if issparse(x) else x


class _Estimator(BaseEstimator):
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on these samples, and return the estimator.

        Parameters
        ----------
        X, y : array_like of shapes (n, p), and (n,) or (n, d)
            X may be sparse. A classifier takes a label for each row, or a row of 0s and 1s.
        sample_weight : array_like of shape (n,), optional
            It multiplies the classes' weights. A weight of 2 acts as a repeated sample.
        """
        return self._refit(X, y, sample_weight)

    def _refit(self, X: Any, y: Any, weights: Any, **more: Any) -> Self:
        fresh = copy(self)  # so that a fit that fails leaves the earlier one whole
        x = validated(fresh, X, reset=True, sparse="csr")
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None.")
        for name, given in ({"y": y, "sample_weight": weights} | more).items():
            require_same_rows(given, name, X, "X")
        fresh._fit(x, *fresh._targets(y, np.broadcast_to(0, x.shape), weights), **more)
        self.__dict__ = fresh.__dict__
        return self

    def _scores(self, X: ArrayLike) -> Array:
        return self._outputs(validated(self, X, reset=False, sparse="csr"))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class Regressor(MultiOutputMixin, RegressorMixin, _Estimator):
    """An estimator of quantities."""

    def _targets(self, y: ArrayLike, x: Array, weights: Any) -> tuple[Array, Array]:
        targets, weights = as_targets(y, "y", x, "X"), as_weights(weights, "sample_weight", x, "X")
        return targets[:, 0] if as_array(y, "y").ndim == 1 else targets, weights

    def predict(self, X: ArrayLike) -> Array:
        """Predict the targets of samples (m, p): shape (m,) or (m, d), as y had in training."""
        return self._scores(X)

    def _decide(self, scores: Array) -> Array:
        return scores


class Classifier(ClassifierMixin, _Estimator):
    """An estimator that regresses on -1 and +1 for two classes, and on one-hot rows for more."""

    _is_multilabel = False

    def _targets(self, y: Any, x: Array, weights: Any) -> tuple[Array, Array]:
        labels = as_array(dense(y) if issparse(y) else y, "y")
        labels = column_or_1d(labels, warn=True) if labels.shape == (len(x), 1) else labels
        self._is_multilabel = labels.ndim == 2 and bool(np.isin(labels, (0, 1)).all())
        if self._is_multilabel:
            if self.class_weight is not None:
                raise ValueError("class_weight is for one label a row; pass sample_weight instead.")
            self.classes_ = np.arange(labels.shape[1])
            targets = 2 * as_targets(labels, "y", x, "X") - 1
            return targets, as_weights(weights, "sample_weight", x, "X")
        if labels.dtype.kind == "f" and np.isfinite(labels).all() and np.any(labels % 1):
            raise ValueError("Unknown label type: y is continuous; use a regressor.")
        classes: Any = find_classes(y, x, "classification", "X")
        index, self.classes_ = np.searchsorted(classes, labels), classes
        weights = as_weights(weights, "sample_weight", x, "X")
        weights = weights * class_weights(self.class_weight, classes, index, weights)[index]
        if len(np.unique(index[weights > 0])) < 2:
            raise ValueError("The weights leave only one class; at least two must have some.")
        targets = class_targets(np.arange(len(classes)), index, "y", x, "X")
        return targets[:, 0] if len(classes) == 2 else targets, weights

    def decision_function(self, X: ArrayLike) -> Array:
        """Score samples (m, p): shape (m, k), or for two classes (m,), positive for the second."""
        return self._scores(X)

    def predict(self, X: ArrayLike) -> Array:
        """Classify samples of shape (m, p): an entry of `classes_` each, or a row of 0s and 1s."""
        return self._decide(self._scores(X))

    def _decide(self, scores: Array) -> Array:
        return (scores > 0) * 1 if self._is_multilabel else self.classes_[class_index(scores)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags
