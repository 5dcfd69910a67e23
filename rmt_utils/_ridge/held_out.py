"""The samples that a fit is judged on: a test set, or each training sample left out in turn.

At each of them the output has a mean, and the variance ‖β‖² times a *novelty*. Both classes give
these at b penalties λ at once. The penalties may be complex, for the gradient flow.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._base import Array, blocks
from .._numerics.contour import with_conjugates
from .problem import Weighting


@dataclass
class TestSet:
    """Test samples, in the eigenbasis of the training samples."""

    values: Array  # (r,): s
    rotated: Array  # (r, d): Uᵀy
    offset: Array  # (d,): what the intercept took from y
    coordinates: Array  # (m, r): φᵀU/√s
    outside: Array  # (m,): the part of Φ(x̂, x̂) that these do not hold
    targets: Array  # (m, d)
    weights: Array  # (m,), of mean 1

    @cached_property
    def typical_diagonal(self) -> float:
        """The mean of Φ(x̂, x̂)."""
        inside = np.einsum("ij,ij->", self.coordinates, self.coordinates)
        return self.outside.mean() + inside / len(self.outside)

    def means(self, penalties: Array) -> Array:
        """Return YGφ, of shape (b, m, d)."""
        gains = np.sqrt(self.values) / np.add.outer(penalties, self.values)
        return _smooth(self.coordinates, gains, self.rotated) + self.offset

    def novelties(self, penalties: Array) -> Array:
        """Return Φ(x̂, x̂) - φᵀ(2G - GΦG)φ, of shape (b, m)."""
        return self.outside + _diagonals(self.coordinates, shrinkage(self.values, penalties) ** 2)

    def paired_novelty(self, penalties: Array) -> Array:
        """Return the mean of Φ(x̂, x̂) - φᵀ(G₁ + G₂ - G₁ΦG₂)φ, of shape (b, 2b)."""
        shrink, shares = shrinkage(self.values, penalties), self.weights / len(self.weights)
        power = np.einsum("i,ij,ij->j", shares, self.coordinates, self.coordinates)
        return max(shares @ self.outside, 0) + (shrink * power) @ with_conjugates(shrink).T


class LeftOut:
    """The training samples, each judged by the fit to the others.

    Sample i then has the mean residual (GY)_i / G_ii and the novelty (GΦG)_ii / G_ii². On the null
    space of Φ, less the direction that an intercept fits, G is 1/λ.
    """

    def __init__(self, values: Array, vectors: Array, y: Array, weighting: Weighting) -> None:
        self.values, self.vectors, self.targets = values, vectors, y.copy()
        self.weights, self.intercept = weighting
        n, mapped = len(y), weighting.apply(y)
        self._rotated = vectors.T @ mapped
        null = 1 - np.einsum("ij,ij->i", vectors, vectors) - self.intercept * self.weights / n
        in_null = (len(values) + self.intercept < n) & (null > 1e-12)
        self._null = null * in_null
        self._rest = (mapped - vectors @ self._rotated) * in_null[:, None]
        self.typical_diagonal = values.sum() / n

    @cached_property
    def matrix(self) -> Array:
        return (self.vectors * self.values) @ self.vectors.T

    def pivots(self, penalties: Array) -> Array:
        """Return G_ii, of shape (b, n)."""
        inverse = 1 / np.add.outer(penalties, self.values)
        return _diagonals(self.vectors, inverse) + np.outer(_on_null_space(penalties), self._null)

    def means(self, penalties: Array) -> Array:
        """Return the outputs, of shape (b, n, d)."""
        pulls = _smooth(self.vectors, 1 / np.add.outer(penalties, self.values), self._rotated)
        pulls += _on_null_space(penalties)[:, None, None] * self._rest
        return self.targets - pulls / (self.pivots(penalties) * np.sqrt(self.weights))[..., None]

    def novelties(self, penalties: Array) -> Array:
        """Return the novelties, of shape (b, n)."""
        spread = _diagonals(self.vectors, self.values / np.add.outer(penalties, self.values) ** 2)
        return spread / self.pivots(penalties) ** 2 / self.weights

    def paired_novelty(self, penalties: Array) -> Array:
        """Return the weighted mean of (G₁ΦG₂)_ii / (G₁)_ii (G₂)_ii, of shape (b, 2b)."""
        inverse = with_conjugates(1 / np.add.outer(penalties, self.values))
        gains, squares = with_conjugates(1 / self.pivots(penalties)), self.vectors**2
        total = np.empty((len(penalties), len(inverse)), complex)
        for j in range(len(penalties)):
            total[j] = (_times(gains[j] * gains, squares.T) * inverse) @ (self.values * inverse[j])
        return total / len(self.weights)


HeldOut = TestSet | LeftOut


def shrinkage(values: Array, penalties: Array) -> Array:
    """Return λ/(s + λ), the share of each direction that is left unfitted, of shape (b, r)."""
    return penalties[:, None] / np.add.outer(penalties, values)


def _smooth(basis: Array, gains: Array, columns: Array) -> Array:
    """Return ``basis`` diag(gain) ``columns`` for each row of ``gains``, of shape (b, m, d)."""
    (b, rank), d = gains.shape, columns.shape[1]
    flat = (gains[:, None, :] * columns.T).reshape(b * d, rank)
    return _times(flat, basis).reshape(b, d, -1).swapaxes(1, 2)


def _times(rows: Array, basis: Array) -> Array:
    """Multiply by ``basis``ᵀ, of which NumPy would make a complex copy."""
    if rows.dtype == complex:
        return rows.real @ basis.T + 1j * (rows.imag @ basis.T)
    return rows @ basis.T


def _diagonals(basis: Array, gains: Array) -> Array:
    """Return the diagonal of ``basis`` diag(gain) ``basis``ᵀ for each row of ``gains``."""
    parts = blocks(len(basis), gains.shape[1], floats=2**18)
    return np.hstack([gains @ np.square(basis[rows]).T for rows in parts])


def _on_null_space(penalties: Array) -> Array:
    """Return 1/λ, kept finite: at λ = 0 it has only to swamp the rest of G."""
    return 1 / np.where(np.abs(penalties) > 1e-100, penalties, 1e-100)
