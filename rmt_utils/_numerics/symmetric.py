"""Eigenpairs, inverse and determinant of symmetric matrices, real or complex (not Hermitian)."""

import numpy as np
from scipy.linalg import eigh, get_lapack_funcs

from .._base import Array

_LEAF = 64


def eigenpairs(matrix: Array) -> tuple[Array, Array]:
    """Return the ascending eigenvalues and the eigenvectors of a real matrix, which is lost."""
    # Divide and conquer is the fastest, but LAPACK counts its workspace in 32 bits.
    fits = 2 * len(matrix) ** 2 + 6 * len(matrix) + 1 < 2**31
    return eigh(matrix.T, overwrite_a=True, check_finite=False, driver="evd" if fits else "evr")


def invert(matrix: Array) -> Array:
    """Return the inverse, in about half the time of LAPACK's general routine; NaN if singular."""
    try:
        if len(matrix) > _LEAF:
            inverse = np.empty_like(matrix)
            _invert_by_halves(matrix, inverse)
            # Halving does not pivot, so test it on one vector, scaled as the rows are.
            probe = np.sqrt(np.abs(matrix.diagonal()))
            if (np.abs(matrix @ (inverse @ probe) - probe) <= 1e-9 * probe).all():
                return inverse
    except np.linalg.LinAlgError:
        pass
    try:
        return np.linalg.inv(matrix)
    except np.linalg.LinAlgError:
        return np.full_like(matrix, np.nan)


def _invert_by_halves(matrix: Array, out: Array) -> None:
    if len(matrix) <= _LEAF:
        inverse = np.linalg.inv(matrix)
        out[:] = (inverse + inverse.T) / 2
        return
    top, bottom = slice(len(matrix) // 2), slice(len(matrix) // 2, None)
    _invert_by_halves(matrix[top, top], out[top, top])
    solved = out[top, top] @ matrix[top, bottom]
    _invert_by_halves(matrix[bottom, bottom] - matrix[bottom, top] @ solved, out[bottom, bottom])
    corner = solved @ out[bottom, bottom]
    out[top, top] += corner @ solved.T
    np.negative(corner, out=out[top, bottom])
    out[bottom, top] = out[top, bottom].T


def phase_of_determinant(matrix: Array) -> float:
    """Return the sum of the eigenvalues' arguments, if the imaginary part is semi-definite.

    The pivots of a symmetric factorisation then stay in the upper half-plane, as the eigenvalues
    do, so their arguments have the same sum, with no doubt about multiples of 2π.
    """
    (factorise,) = get_lapack_funcs(["sytrf"], [matrix])
    factor, pivots, _ = factorise(matrix.T, lower=True, lwork=64 * len(matrix))
    pairs = np.flatnonzero(pivots < 0).reshape(-1, 2)  # the 2 × 2 pivots
    squares = factor[pairs[:, [[0, 1], [1, 1]]], pairs[:, [[0, 0], [0, 1]]]]
    values = np.append(factor.diagonal()[pivots > 0], np.linalg.eigvals(squares))
    return float(np.abs(np.angle(values)).sum())
