"""Class covariances, stored so that traces of R = (Σ w_a C_a + γ)⁻¹ are cheap.

Every method takes weights of shape (m, k) and m values of γ. Traces are divided by n, and
run over the range of the covariances only: on their common null space R is just 1/γ.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._base import Array, blocks, require_memory
from .contour import with_conjugates
from .symmetric import eigenpairs, invert, phase_of_determinant

_HEAD = 64  # directions that a sketch keeps dense: a thousandth of the work at p = 784
_TILE = 2**14  # entries of a tile of C_a R, which stays in the cache
_ALL_TILES = 2**22  # and of the tiles of all classes and nodes together


class Traces(NamedTuple):
    """tr(C_a R)/n, tr(C_a R C_b R)/n and tr(C_a R²)/n, of shapes (m, k), (m, k, k), (m, k)."""

    first: Array
    second: Array
    squares: Array


class Diagonal:
    """Covariances that are diagonal in one basis; equal directions are counted once."""

    commute = True
    rounding = 0.0  # the error in an eigenvalue of Σ w_a C_a that ought to be 0

    def __init__(self, diagonals: Array, n: int) -> None:
        self.diagonals, self.n = diagonals, n
        self.values, self.repeats = np.unique(diagonals, axis=1, return_counts=True)
        require_memory(lambda k: 2 * k**2 * len(self.repeats), len(diagonals), "A mixture", "k")
        self.means = diagonals.sum(axis=1) / n
        weighted = self.values * self.repeats / n
        products = (weighted[:, None] * self.values).reshape(len(diagonals) ** 2, -1)
        self._first, self._second = weighted.T, np.vstack([products, weighted]).T

    def traces(self, weights: Array, gamma: Array) -> Traces:
        """Return the traces at each γ."""
        m, k = weights.shape
        first, second = np.empty((m, k), weights.dtype), np.empty((m, k + 1, k), weights.dtype)
        for rows in blocks(m, len(self.repeats)):
            resolvent = np.dot(weights[rows], self.values)
            resolvent += gamma[rows, None]
            np.reciprocal(resolvent, out=resolvent)
            first[rows] = resolvent @ self._first
            resolvent *= resolvent
            second[rows] = (resolvent @ self._second).reshape(-1, k + 1, k)
        return Traces(first, second[:, :k], second[:, k])

    def phase(self, weights: Array, gamma: Array) -> Array:
        """Return the sum of the arguments, each in [0, π], of the eigenvalues of R⁻¹."""
        return np.concatenate([
            np.abs(np.angle(weights[rows] @ self.values + gamma[rows, None])) @ self.repeats
            for rows in blocks(len(gamma), len(self.repeats))
        ])  # fmt: skip

    def rank(self, classes: Array) -> int:
        """Return the dimension that some of the classes span."""
        return int(self.diagonals[classes].any(axis=0).sum())

    def resolvents(self, weights: Array, gamma: Array) -> Array:
        """Return the diagonal of each R, shape (m, r)."""
        return 1 / (weights @ self.diagonals + gamma[:, None])

    def multiply(self, vectors: Array) -> Array:
        """Return C_a times ``vectors`` of shape (r, d), shape (k, r, d)."""
        return self.diagonals[:, :, None] * vectors

    def pair_traces(self, resolvents: Array) -> Iterator[Array]:
        """Yield tr(C_a R_i C_b R_j)/n as `Resolvents.pair_traces` describes."""
        factors = np.vstack([self.diagonals, np.ones(resolvents.shape[1])])
        both = with_conjugates(resolvents) / self.n
        for own in resolvents:
            yield np.stack([(both * (own * factor)) @ factors.T for factor in factors], axis=1)


class Dense:
    """Covariances in the basis where their pooled matrix Σ c_a C_a is diagonal; see `Diagonal`."""

    commute = False

    def __init__(self, matrices: Array, shares: Array, n: int) -> None:
        self.matrices, self.shares, self.n = np.ascontiguousarray(matrices), shares, n
        self.diagonals = np.einsum("aii->ai", self.matrices)
        self.means = self.diagonals.sum(axis=1) / n
        self.pooled = shares @ self.diagonals
        self.rounding = 10 * np.finfo(float).eps * self.pooled.max()
        self._heaviest = int(np.argmax(shares * self.means))

    def _products(self, resolvents: Array, rows: slice, columns: slice) -> Array:
        """Return a tile of C_a R for each class, then of R itself."""
        part, k, last = resolvents[..., rows, columns], len(self.shares), self._heaviest
        products = np.empty((k + 1, *part.shape), part.dtype)
        products[k] = part
        # On real views, as NumPy would promote C_a to complex and do twice the arithmetic.
        real = products.view(float)
        # The heaviest class is the pooled diagonal less the others, which saves its product.
        np.multiply(self.pooled[rows, None] / self.shares[last], real[k], out=real[last])
        for a in np.delete(np.arange(k), last):
            np.matmul(self.matrices[a, rows], resolvents[..., columns].view(float), out=real[a])
            real[last] -= self.shares[a] / self.shares[last] * real[a]
        return products

    def _matrix(self, weights: Array, gamma: complex) -> Array:
        flat = self.matrices.reshape(len(weights), -1)
        if weights.imag.any() or gamma.imag:
            matrix = (flat.T @ np.column_stack([weights.real, weights.imag])).view(complex).ravel()
        else:
            matrix, gamma = weights.real @ flat, gamma.real
        matrix[:: len(self.pooled) + 1] += gamma
        return matrix.reshape(self.matrices.shape[1:])

    def traces(self, weights: Array, gamma: Array) -> Traces:
        """Return the traces at each γ, for one inversion and k - 1 products each."""
        m, k = weights.shape
        first, second = np.empty((m, k), weights.dtype), np.empty((m, k + 1, k), weights.dtype)
        for i, pairs in enumerate(second):
            resolvent = invert(self._matrix(weights[i], gamma[i]))
            products = self._products(resolvent, slice(None), slice(None))
            first[i] = np.einsum("aii->a", products[:k])
            flat = products.reshape(k + 1, -1)
            for a in range(k):
                pairs[a:, a] = flat[a:] @ products[a].T.ravel()
                pairs[a, a:] = pairs[a:k, a]
        return Traces(first / self.n, second[:, :k] / self.n, second[:, k] / self.n)

    def phase(self, weights: Array, gamma: Array) -> Array:
        matrices = map(self._matrix, weights, gamma)
        return np.array([phase_of_determinant(matrix) for matrix in matrices])

    def rank(self, classes: Array) -> int:
        if len(classes) == len(self.shares):
            return len(self.pooled)
        values = np.linalg.eigvalsh(np.tensordot(self.shares[classes], self.matrices[classes], 1))
        return int((values > max(len(values) * self.rounding / 10, -4 * values[0])).sum())

    def resolvents(self, weights: Array, gamma: Array) -> Array:
        """Return each R, shape (m, r, r)."""
        m, r = len(gamma), len(self.pooled)
        resolvents = np.empty((m, r, r), weights.dtype)
        for i in range(m):
            resolvents[i] = invert(self._matrix(weights[i], gamma[i]))
        return resolvents

    def multiply(self, vectors: Array) -> Array:
        return (self.matrices @ np.ascontiguousarray(vectors).view(float)).view(vectors.dtype)

    def pair_traces(self, resolvents: Array) -> Array:
        """Return tr(C_a R_i C_b R_j)/n, tile by tile so that no product C_a R_i is held whole."""
        m, r, k = len(resolvents), len(self.pooled), len(self.shares)
        plain, mixed = np.zeros((2, (k + 1) * m, (k + 1) * m), resolvents.dtype)
        side = int(min(_TILE, _ALL_TILES / len(plain)) ** 0.5)
        cuts = list(blocks(r, 1, side))
        for i, rows in enumerate(cuts):
            for columns in cuts[: i + 1]:
                left = self._products(resolvents, rows, columns)
                right = left / 2 if rows == columns else self._products(resolvents, columns, rows)
                left, right = (x.reshape(len(plain), -1) for x in (left, right.swapaxes(2, 3)))
                plain += left @ right.T
                mixed += left @ right.conj().T
        halves = [x.reshape(k + 1, m, k + 1, m) for x in (plain + plain.T, mixed + mixed.conj().T)]
        return np.concatenate(halves, axis=3).transpose(1, 3, 0, 2) / self.n


class Sketch:
    """Dense covariances cut down to a leading block and a diagonal, to supply first guesses.

    The cut keeps them positive semi-definite, and changes no trace tr(C_a R) while the weights
    are proportional to the shares.
    """

    def __init__(self, dense: Dense) -> None:
        self.head = Dense(dense.matrices[:, :_HEAD, :_HEAD], dense.shares, dense.n)
        self.tail = Diagonal(dense.diagonals[:, _HEAD:], dense.n)
        self.means, self.rounding = dense.means, dense.rounding

    def traces(self, weights: Array, gamma: Array) -> Traces:
        parts = self.head.traces(weights, gamma), self.tail.traces(weights, gamma)
        return Traces(*map(np.add, *parts))


def represent(covariances: Array, shares: Array, n: int) -> tuple[Diagonal | Dense, Array]:
    """Return the cheapest form of the covariances on their range, and the basis that it uses.

    The basis lists the range first. It is a permutation, shape (p,), or an orthogonal matrix.
    """
    k, p = covariances.shape[:2]
    if covariances.ndim == 3:
        diagonals = np.einsum("aii->ai", covariances)
        if np.count_nonzero(covariances) == np.count_nonzero(diagonals):
            covariances = np.maximum(diagonals, 0)
    if covariances.ndim == 2:
        live = covariances.any(axis=0)
        return Diagonal(covariances[:, live], n), np.argsort(~live, kind="stable")

    require_memory(lambda p: (5 * k + 10) * p**2, p, "A mixture with dense covariances", "p")
    values, basis = eigenpairs(np.tensordot(shares, covariances, 1))
    values, basis = values[::-1], np.ascontiguousarray(basis[:, ::-1])
    # A negative eigenvalue shows the level of the noise in the covariances.
    noise = max(p * np.finfo(float).eps * values[0], -4 * values[-1])
    values = values[values > noise]
    if k == 1:
        return Diagonal(values[None], n), basis
    span = basis[:, : len(values)]
    matrices = span.T @ covariances @ span
    diagonals = np.einsum("aii->ai", matrices)
    if all(np.abs(matrix - np.diag(matrix.diagonal())).max() <= noise for matrix in matrices):
        return Diagonal(np.where(shares[:, None] * diagonals > noise / k, diagonals, 0), n), basis
    return Dense((matrices + matrices.swapaxes(1, 2)) / 2, shares, n), basis
