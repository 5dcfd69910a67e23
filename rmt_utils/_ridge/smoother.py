"""Kernel ridge regression on a whole pool of M samples, each with a penalty κ_i of its own.

Everything is read from H = √κ (K + diag κ)⁻¹ √κ, which turns scaled targets into scaled residuals.
It is I - ZZᵀ for an M × r matrix Z, so a kernel of low rank r needs no M × M matrix.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.linalg.blas import dger

from .._base import Array, blocks
from .held_out import LeftOut


class Smoother(NamedTuple):
    """What is needed of H."""

    diagonal: Array  # (M,)
    apply: Callable[[Array], Array]  # multiplies columns by H
    squares: Callable[[Array], Array]  # multiplies them by H_ij², with a diagonal of zeros


def is_dense(pool: LeftOut) -> bool:
    """Return whether the kernel's rank is so high that M × M matrices are the cheaper way."""
    return len(pool.values) > len(pool.targets) / 2


def smoother(pool: LeftOut, kappa: Array) -> Smoother:
    """Return H for these penalties."""
    if not is_dense(pool):
        return _thin(pool, kappa)
    scale = kappa**-0.5
    inverse = pool.matrix * scale
    inverse *= scale[:, None]
    inverse[np.diag_indices_from(inverse)] += 1
    factor = linalg.cholesky(inverse.T, overwrite_a=True, check_finite=False)
    inverse = linalg.lapack.dpotri(factor, overwrite_c=True)[0]  # its upper triangle
    inverse += inverse.T
    inverse[np.diag_indices_from(inverse)] /= 2
    if pool.intercept:
        pull = inverse @ scale
        inverse = dger(-1 / (scale @ pull), pull, pull, a=inverse, overwrite_a=True)
    squares = inverse**2
    np.fill_diagonal(squares, 0)
    return Smoother(inverse.diagonal().copy(), inverse.__matmul__, squares.__matmul__)


def _thin(pool: LeftOut, kappa: Array) -> Smoother:
    # In the orthonormal eigenvectors, the system is as well conditioned as the κ are alike.
    basis, penalties, size = pool.vectors, 1 / pool.values, len(kappa)
    if pool.intercept:
        basis = np.column_stack([basis, np.full(size, size**-0.5)])
        penalties = np.append(penalties, 0)
    z = basis / np.sqrt(kappa)[:, None]
    if kappa.max() < 1e5 * kappa.min():
        factor = linalg.cholesky(z.T @ z + np.diag(penalties), lower=True)
        z = linalg.solve_triangular(factor, z.T, lower=True, overwrite_b=True).T
    else:  # slower, but it does not square the condition number
        z = np.linalg.qr(np.vstack([z, np.diag(penalties**0.5)])).Q[:size]
    leverages = np.einsum("ij,ij->i", z, z)

    def squares(columns: Array) -> Array:
        if 3 * columns.shape[1] * z.shape[1] < size:  # through r × r matrices
            parts = (z @ (z.T @ (column[:, None] * z)) for column in columns.T)
            total = np.column_stack([np.einsum("ij,ij->i", part, z) for part in parts])
        else:
            rows = blocks(size, size, 2**22)
            total = np.vstack([np.square(z[part] @ z.T) @ columns for part in rows])
        return total - leverages[:, None] ** 2 * columns

    return Smoother(1 - leverages, lambda columns: columns - z @ (z.T @ columns), squares)
