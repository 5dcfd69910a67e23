"""The map from a user's columns to the samples that a self-tuned network sees."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.extmath import row_norms

from .._base import Array
from .._kernels.matrices import dense

MANY_COLUMNS = 48  # from which they may be pixels or an embedding, best left in their one unit
_RAMPS = 32  # to a column


@dataclass(frozen=True, eq=False)
class Scaler:
    """It clips each column, may tame it and add ramps, and then centres and scales the result."""

    limits: Array  # (2, p)
    per_feature: bool
    mean_: Array = field(default_factory=lambda: np.zeros(1))
    scale_: Array = field(default_factory=lambda: np.ones(1))
    taming: Array | None = None  # (2, p): a median and a spread
    ramps: Array = field(
        default_factory=lambda: np.zeros((3, 0))
    )  # each one's column, foot and top
    extrapolates: bool = False  # a line may be followed far past the data, and a curve may not

    def transform(self, X: Any) -> Array:
        """Map samples of shape (m, p) to the network's."""
        return self.map(check_array(X, "csr", dtype=np.float64, order="C"))

    def map(self, x: Array) -> Array:
        """Do so with no check."""
        if not self.limits.size:  # centring would fill a sparse matrix, and no kernel needs it
            return sparse.csr_array(x) / self.scale_[0]
        return (self.features(x) - self.mean_) / self.scale_

    def first_wild(self, x: Array) -> tuple[int, int] | None:
        """Return the row and the column of an entry that is wild, if any is."""
        if self.limits.size and not sparse.issparse(x):
            ends = np.array([x.min(axis=0), x.max(axis=0)])
            wild = is_wild(ends, self.limits)
            if x.shape[1] >= MANY_COLUMNS:  # a pixel that is seldom lit is no cause for alarm
                wild &= (ends < self.limits.min()) | (ends > self.limits.max())
            for j in np.flatnonzero(wild.any(axis=0)):
                return int(is_wild(x[:, j], self.limits[:, j]).argmax()), j
        return None

    def features(self, x: Array) -> Array:
        """Return the columns and ramps, before they are centred and scaled."""
        (low, high), x = self.limits, dense(x)
        past = (high - low) * (
            np.where(is_wild(x, self.limits), 0, 2) if self.extrapolates else 1 / 4
        )
        x = np.clip(x, low - past, high + past)
        tame = x if self.taming is None else np.arcsinh((x - self.taming[0]) / self.taming[1])
        columns, feet, tops = self.ramps
        return np.hstack([tame, np.clip((x[:, columns.astype(int)] - feet) / (tops - feet), 0, 1)])

    def weighing(self, x: Array, gains: Array, length: float = 1.0) -> list[Self]:
        """For each row of the features' ``gains``, bring x to a root mean square ``length``."""
        features = self.features(x)
        mean = features[0] + np.mean(features - features[0], axis=0)  # exact for a constant
        peak = np.abs(features - mean).max(axis=0) + 1e-300  # so that no square overflows
        sizes = np.hypot.reduce(peak * np.std((features - mean) / peak, axis=0) * gains, axis=1)
        scales = np.where(sizes > 0, sizes, 1)[:, None] / length / np.maximum(gains, 1e-200)
        return [replace(self, mean_=mean, scale_=scale) for scale in scales]

    def with_ramps(self, x: Array, columns: Array) -> Self:
        """Add features that rise from 0 to 1 between neighbouring quantiles of these columns."""
        levels, x = np.linspace(0, 1, _RAMPS + 1), np.clip(x, *self.limits)
        edges = np.quantile(x[:, columns], levels, axis=0, method="nearest").T
        rises = np.diff(edges) > 0
        rises[rises.sum(axis=1) < 2] = False
        owners = np.repeat(columns, rises.sum(axis=1))
        return replace(self, ramps=np.array([owners, edges[:, :-1][rises], edges[:, 1:][rises]]))


def is_wild(x: Array, limits: Array) -> Array:
    """Mark the entries that lie outside their column's range by over twice its length."""
    low, high = limits
    return (np.abs(x - (low + high) / 2) > 2.5 * (high - low)) & (high > low)


def tame_range(x: Array, sample: Array, used: Array) -> Array:
    """Return each column's least and greatest entry among the ``used`` rows, but for strays.

    Those are further from the median than ten times the span of the middle 98% of the sample.
    """
    n, ordered = len(sample), np.sort(sample, axis=0)
    span, median = ordered[-2 - n // 100] - ordered[1 + n // 100], ordered[n // 2]
    reach = np.where((ordered[3 * n // 4] > ordered[n // 4]) & (n >= 20), 10 * span, np.inf)
    low = x.min(axis=0, where=used[:, None] & (x >= median - reach), initial=np.inf)
    return np.array(
        [low, x.max(axis=0, where=used[:, None] & (x <= median + reach), initial=-np.inf)]
    )


def plain_scalers(x: Array, sample: Array, used: Array) -> list[Scaler]:
    """Return scalers with one unit for all columns, with one each, and with tamed columns."""
    if sparse.issparse(x):
        size = np.sqrt(row_norms(sample, squared=True).mean()) or 1
        return [Scaler(np.zeros((2, 0)), False, scale_=np.array([size]))]
    low, high = tame_range(x, sample, used)
    # Rounding is no variation. A constant column is held at its value, and so says nothing.
    high = np.where(high - low > 64 * np.finfo(float).eps * np.abs(high), high, low)
    limits = np.array([low, high])
    whole, sample = np.where(high > low, high - low, 1), np.clip(sample, *limits)
    first, median, third = np.percentile(sample, [25, 50, 75], axis=0)
    # Its range stands in where a column is nearly constant, so that a rare flag is not magnified.
    taming = np.array([median, np.where(third - first > 1e-6 * whole, third - first, whole)])
    deviation = np.where(third > first, np.std((sample - low) / whole, axis=0) + 1e-6, 1 / 2)
    return [
        *Scaler(np.outer([low.min(), high.max()], np.ones(len(low))), False).weighing(
            sample, np.ones((1, len(low)))
        ),
        *Scaler(limits, True).weighing(sample, 1 / (whole * deviation)[None]),
        *Scaler(limits, True, taming=taming).weighing(sample, np.ones((1, len(low)))),
    ]
