"""Bring data to the scale at which the activations differ from a line or a constant."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin

from .._base import Array, warn
from .._base.frames import column_names
from .._base.inputs import as_flag, as_weights
from .estimators import validated

# Deviations, as shares of a feature's mean, that rounding explains in double or single precision.
_ROUNDING, _PERHAPS_ROUNDING = 64 * np.finfo(float).eps, 1e-6


@dataclass(eq=False, repr=False)
class UnitScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    r"""Centre the samples and scale them to unit mean squared length.

    .. math:: x \mapsto (x - \bar x) / r, \qquad r^2 = \frac1n \sum_i \|x_i - \bar x\|^2.

    The input :math:`w^\top x` of a random neuron then has variance 1 on average.
    After scikit-learn's ``StandardScaler`` it has variance p.

    Parameters
    ----------
    per_feature : bool, default False
        First give every feature the same variance. Choose this for columns in
        different units, but not for pixels, where it magnifies the rarely lit ones.
        A feature that is constant up to rounding is only centred.

    Attributes
    ----------
    mean_, scale_ : ndarray of shape (p,)
        What is subtracted from each feature, and what it is then divided by.

    Examples
    --------
    >>> UnitScaler().fit_transform([[0, 0], [6, 8]]).tolist()
    [[-0.6, -0.8], [0.6, 0.8]]
    """

    per_feature: bool = False

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Measure the mean and the scale, and return the transformer.

        Parameters
        ----------
        X : array_like of shape (n, p)
            The training samples.
        y : ignored
        sample_weight : array_like of shape (n,), optional
            Their weights in both averages.
        """
        as_flag(self.per_feature, "per_feature")
        x = validated(self, X, reset=True)
        weights = as_weights(sample_weight, "sample_weight", x, "X")
        # Measured from one sample, a constant feature has a variance of exactly 0.
        offsets = x - (first := x[weights.argmax()])
        shift = weights @ offsets / len(x)
        offsets -= shift
        peak = np.maximum(offsets.max(axis=0), -offsets.min(axis=0))
        offsets /= np.where(peak > 0, peak, 1)  # so that no square overflows or underflows
        deviation = peak * np.sqrt(np.einsum("i,ij,ij->j", weights, offsets, offsets) / len(x))
        mean = first + shift
        deviation[deviation <= _ROUNDING * np.abs(mean)] = 0
        if self.per_feature:
            scale = deviation * np.sqrt(np.count_nonzero(deviation))
            faint = np.flatnonzero((deviation > 0) & (deviation < _PERHAPS_ROUNDING * np.abs(mean)))
            if faint.size:
                warn(
                    f"Column {(column_names(X) or range(len(mean)))[faint[0]]!r} of X varies by "
                    "less than a millionth of its mean, and is magnified. If that is rounding, "
                    "drop the column; if not, subtract its mean first."
                )
        else:
            scale = np.full(len(deviation), np.hypot.reduce(deviation))
        self.mean_, self.scale_ = mean, np.where(scale > 0, scale, 1)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Centre and scale samples of shape (m, p) as in training, into a new array."""
        centred = validated(self, X, reset=False) - self.mean_
        return np.divide(centred, self.scale_, out=centred)
