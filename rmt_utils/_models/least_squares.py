"""Weighted ridge regression, set up once. At any ridge it gives β and b, or left-out outputs.

A few ridges cost less by Cholesky's method than by the spectrum that the theories use. Left-out
outputs are for the last ``len(groups)`` rows, in which the rows of a group must be adjacent.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.linalg.blas import dsyrk

from .._base import Array, blocks
from .._numerics.symmetric import eigenpairs
from .._ridge.problem import Weighting

_BLOCK = 2**22  # floats
# The normal equations lose a penalty below this share of their trace to rounding.
_LEAST_PENALTY = 1e-10


class Dual:
    """By the n × n kernel, which is overwritten: the outputs are φᵀβ + b."""

    def __init__(self, phi: Array, y: Array, weighting: Weighting) -> None:
        self.y, self.weighting, self.roots = y, weighting, np.sqrt(weighting.weights)[:, None]
        self.least = _LEAST_PENALTY * weighting.weights @ phi.diagonal()
        self.centre, self.gram = weighting.mean(phi), phi.T
        weighting.map_kernel(phi, self.centre)
        phi *= self.roots

    def solve(self, ridge: float) -> tuple[Array, Array]:
        weighting, n = self.weighting, len(self.y)
        if ridge * n > self.least:
            beta = _solve(_factor(self.gram, ridge * n), weighting.apply(self.y))
        else:
            values, vectors = eigenpairs(self.gram.copy())
            rounding = n * np.finfo(float).eps * max(values[-1], weighting.weights @ self.centre)
            gains = np.divide(1, values + ridge * n, out=np.zeros(n), where=values > rounding)
            beta = vectors @ (gains[:, None] * (vectors.T @ weighting.apply(self.y)))
        beta *= self.roots
        if weighting.intercept:  # β sums to 0, but a small penalty magnifies the rounding
            beta -= np.outer(weighting.weights, beta.mean(axis=0))
        return beta, weighting.mean(self.y) - self.centre @ beta

    def left_out(self, ridge: float, groups: Array) -> Array:
        """Return y - (G_BB)⁻¹ (Gy)_B for each group B, where G has lost the intercept's part."""
        n, last = len(self.y), slice(-len(groups), None)
        penalty = max(ridge * n, float(self.least), 1e-100)
        # Under a fair penalty, single precision gives four digits in half the time.
        is_fair = 1e-10 < 3e-6 * self.gram.trace() < penalty < 1e10
        factor = _factor(self.gram, penalty, np.float32 if is_fair else float)
        unit = np.abs(mapped := self.weighting.apply(self.y)).max(axis=0) + 1e-300
        pulls = _solve(factor, (mapped / unit).astype(factor.dtype))[last] * unit
        root, roots = _invert(factor[last, last]), self.roots[last]  # RRᵀ is that corner of G
        misses = _by_group(0, root, roots / np.sqrt(n * penalty), pulls, groups)
        return self.y[last] - misses / roots


class Wide(Dual):
    """By the kernel of N > n features: the outputs are Σᵀβ + b."""

    def __init__(self, features: Array, y: Array, weighting: Weighting) -> None:
        self.features = features
        super().__init__(features @ features.T / features.shape[1], y, weighting)

    def solve(self, ridge: float) -> tuple[Array, Array]:
        (n, width), weighting = self.features.shape, self.weighting
        if ridge * n > self.least:
            beta, offset = super().solve(ridge)
            return self.features.T @ beta / width, offset
        centre, mapped = weighting.mean(self.features), weighting.apply(self.features)
        beta = _by_svd(mapped, weighting.apply(self.y), ridge * n * width, n, centre)
        return beta, weighting.mean(self.y) - centre @ beta


class Primal:
    """By N features, computed a block of rows at a time, and the penalty ridge · n · βᵀMβ.

    The ``metric`` M is a number, or the kernel of the centres whose columns are the features.
    """

    def __init__(
        self, features: Callable[[slice], Array], y: Array, weighting: Weighting, metric: Array
    ) -> None:
        self.features, self.y, self.weighting, self.metric = features, y, weighting, metric
        n, self.roots = len(y), np.sqrt(weighting.weights)[:, None]
        # A rough mean, taken first, keeps the exact one from cancelling later.
        self.centre = features(slice(0, None, max(n // 256, 1))).mean(axis=0) * weighting.intercept
        width, self.mapped = len(self.centre), weighting.apply(y)
        gram, shift = np.zeros((width, width), order="F"), np.zeros(width)
        self.right = np.zeros((width, y.shape[1]))
        for rows in blocks(n, width, _BLOCK):
            block = self._block(rows)
            gram = dsyrk(1.0, block.T, 1.0, gram, overwrite_c=True)
            self.right += block.T @ self.mapped[rows]
            shift += weighting.intercept * (self.roots[rows, 0] @ block) / n
        self.gram = dsyrk(-n, shift[:, None], 1.0, gram, overwrite_c=True)
        self.centre, self.least = self.centre + shift, _LEAST_PENALTY * np.trace(self.gram)

    def solve(self, ridge: float) -> tuple[Array, Array]:
        n, width = len(self.y), len(self.centre)
        if self.metric.ndim or ridge * n * self.metric > self.least:
            beta = _solve(self._factor(ridge), self.right)
        else:
            r = np.empty((0, width + self.y.shape[1]))
            for rows in blocks(n, width, _BLOCK):
                stacked = np.block([[r], [self._block(rows), self.mapped[rows]]])
                r = linalg.qr(stacked, overwrite_a=True, mode="raw")[1]
            beta = _by_svd(r[:, :width], r[:, width:], ridge * n * self.metric, n, self.centre)
        return beta, self.weighting.mean(self.y) - self.centre @ beta

    def left_out(self, ridge: float, groups: Array) -> Array:
        """Return y - (I - H_BB)⁻¹ e_B for each group B, with the hat matrix H and residuals e."""
        beta, n = _solve(factor := self._factor(ridge), self.right), len(self.y)
        inverse, first, outputs = _invert(factor), n - len(groups), []
        if linalg.norm(inverse) ** 2 * self.gram.trace() / len(beta) / n < 1e8:
            inverse = inverse.astype(np.float32)  # the leverages then keep three decimals
        multiply = linalg.get_blas_funcs("trmm", [inverse])
        starts = np.append(np.flatnonzero(np.diff(groups, prepend=-1)), len(groups))
        cuts = starts[starts.searchsorted(range(0, len(groups), _BLOCK // len(beta) + 1))]
        for part in np.split(np.arange(len(groups)), np.setdiff1d(cuts, [0, len(groups)])):
            block = self._block(rows := slice(first + part[0], first + part[-1] + 1))
            misses, roots = self.mapped[rows] - block @ beta, self.roots[rows]
            root = multiply(1.0, inverse, block.T, trans_a=True, overwrite_b=True).T
            misses = _by_group(1, root, roots / np.sqrt(n), misses, groups[part])
            outputs.append(self.y[rows] - misses / roots)
        return np.vstack(outputs)

    def _block(self, rows: slice) -> Array:
        return (self.features(rows) - self.centre) * self.roots[rows]

    def _factor(self, ridge: float) -> Array:
        penalty, rounding = ridge * len(self.y) * self.metric, 1e-4 * self.least + 1e-100
        if penalty.ndim:  # centres may be as good as copies of each other
            return _factor(self.gram + penalty.T, rounding)
        return _factor(self.gram, max(float(penalty), rounding))


def _by_group(base: int, root: Array, common: Array, right: Array, groups: Array) -> Array:
    """Solve with each group's diagonal block of RRᵀ - ccᵀ, or for ``base`` 1 of I - RRᵀ - ccᵀ."""
    sign, (_, starts, sizes) = 1 - 2 * base, np.unique(groups, True, return_counts=True)
    pivots = base + sign * np.einsum("ij,ij->i", root, root)[:, None] - common**2
    solved = right / np.maximum(pivots, 1e-100)
    for size in np.unique(sizes[sizes > 1]):
        rows = starts[sizes == size, None] + np.arange(size)
        r, c = root[rows], common[rows]
        block = base * np.eye(size) + sign * r @ r.mT - c @ c.mT
        solved[rows] = np.linalg.solve(block, right[rows])
    return solved


def _factor(gram: Array, penalty: float, dtype: type = float) -> Array:
    shifted: Array = gram.astype(dtype, order="F")
    shifted[np.diag_indices_from(gram)] += penalty
    return linalg.cholesky(shifted, overwrite_a=True, check_finite=False)


def _invert(factor: Array) -> Array:
    return linalg.get_lapack_funcs("trtri", [factor])(factor, overwrite_c=True)[0]


def _solve(factor: Array, right: Array) -> Array:
    return linalg.cho_solve((factor, False), right, check_finite=False)


def _by_svd(matrix: Array, y: Array, penalty: Array | float, n: int, centre: Array) -> Array:
    left, values, right = linalg.svd(matrix, full_matrices=False)
    size = max(values[0], np.sqrt(n) * linalg.norm(centre))  # centring does not undo rounding
    keep = values > max(n, len(centre)) * np.finfo(float).eps * size
    gain = np.divide(values, values**2 + penalty, out=np.zeros_like(values), where=keep)
    return right.T @ (gain[:, None] * (left.T @ y))
