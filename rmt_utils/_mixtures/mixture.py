"""Classes described by their first two moments."""

from functools import cached_property
from typing import Any, Self, cast

import numpy as np
from scipy.linalg import polar

from .._base import Array, ArrayLike, Seed, inputs, require_memory
from .._base.inputs import by_label, column_names, require_same_columns, require_same_rows
from .._numerics.symmetric import eigenpairs
from .pilot import Pilot

# A singular covariance computed in single precision dips about this far below zero.
_NEGATIVE_SLACK = 1e-6


class Mixture:
    """A mixture of k classes, whose samples are :math:`m_a + C_a^{1/2} z` with standard normal z.

    It keeps read-only copies of its arguments, and as `classes` 0 to k - 1 or the labels fitted.

    Parameters
    ----------
    means, covariances : array_like of shapes (k, p), and (k, p, p) or (k, p)
        The covariances are centred, may be singular, and may be given by their diagonals.
    counts : array_like of shape (k,)
        The class sizes. A dict or a Series is read by its index: that of `means`, or 0 to k - 1.
    """

    # Known only from `fit`, or from data frames.
    _pilot: Pilot | None = None
    _columns: list[Any] | None = None
    _rows: list[Any] | None = None

    def __init__(self, means: ArrayLike, covariances: ArrayLike, counts: ArrayLike) -> None:
        self._columns = column_names(means)
        require_same_columns(covariances, "covariances", self._columns, "means")
        require_same_rows(covariances, "covariances", means, "means")
        self.means = inputs.as_floats(means, "means").copy()
        self._rows = list(cast(Any, means).index) if self._columns else None
        names = np.array(self._rows or range(len(np.atleast_1d(self.means))))
        self.counts = inputs.as_counts(by_label(counts, "counts", names), "counts")
        if self.means.ndim != 2 or self.counts.shape != self.means.shape[:1]:
            fits = self.means.ndim == 2 and self.counts.shape == self.means.shape[1:]
            raise ValueError(
                f"means has shape {self.means.shape} and counts {self.counts.shape}; "
                f"{'the transpose means.T would fit' if fits else 'pass shapes (k, p) and (k,)'}."
            )
        self.covariances = _as_covariances(covariances, *self.means.shape)
        self.classes = np.arange(len(self.counts))
        for array in (self.means, self.covariances, self.counts):
            array.flags.writeable = False

    @classmethod
    def fit(cls, x: ArrayLike, labels: ArrayLike, counts: ArrayLike | None = None) -> Self:
        """Estimate the classes' moments. Predictions then :ref:`allow for their noise <app-pilot>`.

        Parameters
        ----------
        x, labels : array_like of shapes (n, p) and (n,)
            At least two samples of each class. The covariances are divided by :math:`n_a - 1`.
        counts : array_like of shape (k,), dict or pandas.Series, optional
            The class sizes to predict for, in sorted order or by label; by default, those seen.
        """
        require_same_rows(labels, "labels", x)
        columns, x = column_names(x), inputs.as_samples(x, "x")
        classes, index = inputs.as_labels(labels, "labels", x, min_count=2)
        k, p = len(classes), x.shape[1]
        require_memory(lambda p: (2 * k + 3) * p**2 + len(x) * p, p, "Mixture.fit", "p")
        means, covariances = np.empty((k, p)), np.empty((k, p, p))
        for a in range(k):
            members = x[index == a]
            means[a] = members.mean(axis=0)
            members -= means[a]
            covariances[a] = members.T @ members / (len(members) - 1)
        sizes = np.bincount(index)
        counts = sizes if counts is None else by_label(counts, "counts", classes)
        mixture = cls(means, covariances, counts)
        mixture.classes, mixture._columns = classes, columns
        mixture._pilot = Pilot(sizes, mixture.counts)
        return mixture

    def sample(self, rng: Seed = None) -> tuple[Array, Array]:
        """Draw Gaussian samples (n, p), class after class, and return them with their n labels."""
        n, p = int(self.counts.sum()), self.means.shape[1]
        require_memory(lambda n: 3 * n * p, n, "Mixture.sample")
        x = inputs.as_generator(rng).standard_normal((n, p))
        parts = np.split(x, np.cumsum(self.counts)[:-1])
        for part, mean, root in zip(parts, self.means, self._roots, strict=True):
            part[:] = mean + (part * root if root.ndim == 1 else part @ root)
        return x, np.repeat(self.classes, self.counts)

    @property
    def _variances(self) -> Array:
        return np.einsum("ai->ai" if self.covariances.ndim == 2 else "aii->ai", self.covariances)

    @property
    def _traces(self) -> Array:
        return self._variances.sum(axis=1)

    def _trace_products(self, *, centred: bool = False, unit: float = 1.0) -> Array:
        """Return tr C_a C_b / unit², with the pooled covariance taken from both if ``centred``."""
        flat = self.covariances.reshape(len(self.counts), -1) / unit
        if centred:
            flat -= np.average(flat, axis=0, weights=self.counts)
        return flat @ flat.T - self._noise((self._traces / unit) ** 2, centred=centred, spent=1)

    def _noise(self, variances: Array, *, centred: bool, spent: int = 0) -> Array:
        """Return what the pilot adds to the products of class averages, of terms that so vary."""
        centring = np.eye(len(self.counts)) - centred * self.counts / self.counts.sum()
        sizes = self._pilot.sizes if self._pilot else np.inf
        return centring * (variances / (sizes - spent)) @ centring.T

    @cached_property
    def _roots(self) -> list[Array]:
        if self.covariances.ndim == 2:
            return list(np.sqrt(self.covariances))
        return [_graded_root(covariance) for covariance in self.covariances]

    def __repr__(self) -> str:
        return f"Mixture(p={self.means.shape[1]}, counts={self.counts.tolist()})"


def require_mixture(value: object) -> None:
    if not isinstance(value, Mixture):
        raise ValueError(f"mixture is a {type(value).__name__}; build one with Mixture.fit.")


def _symmetric_root(covariance: Array) -> Array:
    # Unlike a Cholesky or eigenvector factor it is unique, so a seed gives one sample on any BLAS.
    values, vectors = eigenpairs(covariance.copy())
    values[values < len(values) * np.finfo(float).eps * values[-1]] = 0
    return (vectors * np.sqrt(values)) @ vectors.T


def _graded_root(covariance: Array) -> Array:
    """Return the symmetric root, right even in columns whose units are far below the others'."""
    root, variances = _symmetric_root(covariance), np.maximum(covariance.diagonal(), 0)
    live, units = variances > 0, np.sqrt(variances)
    if np.allclose(np.sum(root**2, axis=0)[live], variances[live], rtol=1e-3, atol=0):
        return root
    correlation = covariance / np.outer(*[np.where(live, units, 1)] * 2)
    if np.linalg.eigvalsh(correlation)[0] < -_NEGATIVE_SLACK:  # those columns are only noise
        return root
    factor = _symmetric_root(correlation) * units
    return polar(factor)[0].T @ factor  # a rotation, so each column keeps its own accuracy


def _as_covariances(value: ArrayLike, k: int, p: int) -> Array:
    covariances = inputs.as_floats(value, "covariances").copy()
    if covariances.shape not in ((k, p), (k, p, p)):
        hint = " The transpose would fit." if covariances.T.shape in ((k, p), (k, p, p)) else ""
        raise ValueError(
            f"covariances has shape {covariances.shape}; pass one for each class, "
            f"{(k, p, p)}, or {(k, p)} if they are diagonal.{hint}"
        )
    for a, covariance in enumerate(covariances):
        spectrum = covariance
        if covariance.ndim == 2:
            inputs.require_symmetric(covariance, f"covariances[{a}]")
            covariance[:] = (covariance + covariance.T) / 2
            spectrum = np.linalg.eigvalsh(covariance)
        if spectrum.min() < -_NEGATIVE_SLACK * np.abs(spectrum).max():
            raise ValueError(
                f"covariances[{a}] is not positive semi-definite (eigenvalue "
                f"{spectrum.min():.3g}); clip its eigenvalues at 0, or use Mixture.fit."
            )
    return covariances if covariances.ndim == 3 else np.maximum(covariances, 0)
