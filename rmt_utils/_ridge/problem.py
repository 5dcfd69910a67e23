"""The training and held-out samples, with their weights and the intercept.

The theory needs only independent neurons, so it holds after any one linear map of them all. With
weights ω of mean 1, ours subtracts the ω-weighted training mean, and multiplies sample i by √ω_i.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._base import Array, as_flag, as_samples, as_targets, require_memory
from .._base.classes import class_targets
from .._base.inputs import column_names, require_same_columns, require_same_rows
from .._base.samples import originals, typical_lengths, warn_if_scale_differs


class Weighting(NamedTuple):
    """That map, for n training samples."""

    weights: Array  # (n,): ω, positive
    intercept: bool

    def mean(self, columns: Array) -> Array:
        """Return what an intercept takes from each column of shape (n,)."""
        if not self.intercept:
            return np.zeros(columns.shape[1])
        return self.weights @ columns / len(columns)

    def apply(self, columns: Array) -> Array:
        """Map each column, such as a neuron's responses or a target."""
        return (columns - self.mean(columns)) * np.sqrt(self.weights)[:, None]

    def map_kernel(self, block: Array, centre: Array) -> Array:
        """Map in place the training side of Φ(·, x), whose mean over x is ``centre``."""
        own = self.mean(block.T) - self.mean(centre[:, None])
        if self.intercept:
            block -= centre
            block -= own[:, None]
        if np.ptp(self.weights):
            block *= np.sqrt(self.weights)
        return 2 * own + self.mean(centre[:, None])  # what the diagonal of the other side loses


class Problem(NamedTuple):
    """Samples of shapes (n, p) and (m, p), with targets of shapes (n, d) and (m, d).

    With no ``x_test`` the training samples are left out in turn, and ``y_test`` is ``y``.
    """

    x: Array
    y: Array
    x_test: Array | None
    y_test: Array
    weighting: Weighting
    test_weights: Array

    def weighted(self, weights: Array, test_weights: Array | None = None) -> "Problem":
        """Weigh the samples. One of weight 0 is absent, and copies are left out together."""
        groups = originals(self.x, self.y) if self.x_test is None else np.arange(len(self.x))
        weights, rows = np.bincount(groups, weights), np.unique(groups, return_index=True)[1]
        rows, weights = rows[weights > 0], weights[weights > 0]
        x, y = (self.x, self.y) if len(rows) == len(self.x) else (self.x[rows], self.y[rows])
        weighting = Weighting(weights / weights.mean(), self.weighting.intercept)
        if self.x_test is not None:
            test = self.test_weights if test_weights is None else test_weights / test_weights.mean()
            return self._replace(x=x, y=y, weighting=weighting, test_weights=test)
        if len(x) < 2:
            raise ValueError("x has 1 sample that counts; leaving one out needs at least 2.")
        return Problem(x, y, None, y, weighting, weighting.weights)

    def require_memory(self, task: str, copies: int = 0, features: int = 0) -> None:
        """Refuse a problem too large to diagonalise, beside other kernels or drawn features."""
        m, d = 0 if self.x_test is None else len(self.x_test), self.y.shape[1]

        def floats(n: int) -> int:
            # The eigensolver holds three n × n matrices; the blocks take 2**23 floats more.
            matrices = max(3 * n * n, n * (n + m)) + 2**23 * (n > 512)
            return matrices + (copies * n + 4 * (d + features)) * (n + m)

        require_memory(floats, len(self.x), task)


def as_problem(x: Any, y: Any, intercept: bool, classes: Any = None, **held_out: Any) -> Problem:
    """Check a public function's arguments, with any held-out samples and targets by their names."""
    (x_name, x_test), (y_name, y_test) = (held_out or dict.fromkeys("xy")).items()
    encode: Any = as_targets if classes is None else partial(class_targets, classes)
    samples = as_samples(x, "x")
    targets, lengths = encode(y, "y", samples, "x"), typical_lengths(samples)
    require_same_rows(y, "y", x)
    weighting = Weighting(np.ones(len(samples)), as_flag(intercept, "intercept"))
    if (x_test is None) != (y_test is None):
        raise ValueError(f"Give both {x_name} and {y_name}, or neither to leave one sample out.")
    if x_test is None:
        return Problem(samples, targets, None, targets, weighting, weighting.weights)

    require_same_columns(x_test, x_name, column_names(x), "x")
    require_same_columns(y_test, y_name, column_names(y), "y")
    require_same_rows(y_test, y_name, x_test, x_name)
    x_test = as_samples(x_test, x_name, features=samples.shape[1])
    y_test = encode(y_test, y_name, x_test, x_name)
    if y_test.shape[1] != targets.shape[1]:
        raise ValueError(f"{y_name} has {y_test.shape[1]} outputs but y has {targets.shape[1]}.")
    warn_if_scale_differs(x_test, x_name, lengths)
    return Problem(samples, targets, x_test, y_test, weighting, np.ones(len(x_test)))
