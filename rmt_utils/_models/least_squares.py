"""Weighted ridge regression on a kernel, or on features that are computed block by block."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import linalg
from scipy.linalg.blas import dsyrk

from .._base import Array, blocks
from .._numerics.symmetric import eigenpairs
from .._ridge.problem import Weighting

Features = Callable[[slice], Array]

_BLOCK = 2**23  # floats
# The normal equations lose a penalty below this share of their trace to rounding.
_LEAST_PENALTY = 1e-10


def floats_needed(n: int, width: int) -> int:
    """Return the most values that `solve` holds; from n = N on, that does not grow with n."""
    rows = min(n, width)
    return 3 * rows * width + rows**2 + 4 * min(n * width, _BLOCK)


def solve(
    features: Features, width: int, y: Array, weighting: Weighting, penalty: float
) -> tuple[Array, Array]:
    """Minimise Σ ω ‖y - features β - b‖² + penalty ‖β‖², and return β and b."""
    n = len(y)
    if n >= width:
        beta, centre = _by_rows(features, width, y, weighting, penalty)
    else:
        matrix = np.vstack([features(rows) for rows in blocks(n, width, _BLOCK)])
        centre = weighting.mean(matrix)
        matrix -= centre
        matrix *= np.sqrt(weighting.weights)[:, None]
        if penalty > _LEAST_PENALTY * np.einsum("ij,ij->", matrix, matrix):
            beta = matrix.T @ _by_cholesky((matrix @ matrix.T).T, weighting.apply(y), penalty)
        else:
            beta = _by_svd(matrix, weighting.apply(y), penalty, n, centre)
    return beta, weighting.mean(y) - centre @ beta


def solve_kernel(phi: Array, y: Array, weighting: Weighting, penalty: float) -> tuple[Array, Array]:
    """Return the same for a kernel, which is overwritten: the outputs are φᵀβ + b."""
    centre, roots = weighting.mean(phi), np.sqrt(weighting.weights)[:, None]
    size = weighting.weights @ phi.diagonal()
    weighting.map_kernel(phi, centre)
    phi *= roots
    if penalty > _LEAST_PENALTY * size:
        beta = roots * _by_cholesky(phi.T, weighting.apply(y), penalty)
    else:
        values, vectors = eigenpairs(phi)
        rounding = len(y) * np.finfo(float).eps * max(values[-1], weighting.weights @ centre)
        gains = np.divide(1, values + penalty, out=np.zeros(len(y)), where=values > rounding)
        beta = roots * (vectors @ (gains[:, None] * (vectors.T @ weighting.apply(y))))
    if weighting.intercept:  # β sums to 0, but a small penalty magnifies the rounding
        beta -= np.outer(weighting.weights, beta.mean(axis=0))
    return beta, weighting.mean(y) - centre @ beta


def _by_rows(
    features: Features, width: int, y: Array, weighting: Weighting, penalty: float
) -> tuple[Array, Array]:
    """Return β and the features' mean, holding only N × N matrices and one block."""
    n, targets, roots = len(y), weighting.apply(y), np.sqrt(weighting.weights)
    # A rough mean, taken first, keeps the exact one from cancelling later.
    centre = np.zeros(width)
    if weighting.intercept:
        centre = features(slice(0, None, max(n // 256, 1))).mean(axis=0)

    def parts() -> Iterator[tuple[slice, Array]]:
        for rows in blocks(n, width, _BLOCK):
            yield rows, (features(rows) - centre) * roots[rows, None]

    gram, right, shift = np.zeros((width, width), order="F"), 0.0, np.zeros(width)
    for rows, block in parts():
        gram = dsyrk(1.0, block.T, 1.0, gram, overwrite_c=True)
        right += block.T @ targets[rows]
        shift += weighting.intercept * (roots[rows] @ block) / n
    gram, centre = dsyrk(-n, shift[:, None], 1.0, gram, overwrite_c=True), centre + shift
    if penalty > _LEAST_PENALTY * np.trace(gram):
        return _by_cholesky(gram, np.asarray(right), penalty), centre

    del gram
    factor = np.empty((0, width + y.shape[1]))
    for rows, block in parts():
        stacked = np.block([[factor], [block, targets[rows]]])
        factor = linalg.qr(stacked, overwrite_a=True, mode="raw")[1]
    return _by_svd(factor[:, :width], factor[:, width:], penalty, n, centre), centre


def _by_cholesky(gram: Array, right: Array, penalty: float) -> Array:
    """Solve with the upper triangle of ``gram``, which is overwritten."""
    gram[np.diag_indices_from(gram)] += penalty
    factor = linalg.cho_factor(gram, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, right, check_finite=False)


def _by_svd(matrix: Array, y: Array, penalty: float, n: int, centre: Array) -> Array:
    left, values, right = linalg.svd(matrix, full_matrices=False)
    size = max(values[0], np.sqrt(n) * linalg.norm(centre))  # centring does not undo rounding
    keep = values > max(n, len(centre)) * np.finfo(float).eps * size
    gain = np.divide(values, values**2 + penalty, out=np.zeros_like(values), where=keep)
    return right.T @ (gain[:, None] * (left.T @ y))
