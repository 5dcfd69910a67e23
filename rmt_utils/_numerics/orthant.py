"""The chance that Gaussian scores pick the wrong class."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import qmc

from .._base import Array, blocks

_NEGLIGIBLE = 6.0  # a rival this many deviations behind wins once in 10⁹
_FAINT, _MANY = 4.3, 256  # and once in 10⁵, which will do for the mean of so many rows


def standardised(margin: Array, variance: Array) -> Array:
    """Return margin / √variance: ±inf with no variance, and 0 for a tie or infinite variance."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(margin == 0, 0.0, margin / np.sqrt(np.maximum(variance, 0)))


def sign_error(margin: Array, variance: Array) -> Array:
    """Return P(score < 0) for a score N(margin, variance); the arguments broadcast."""
    return ndtr(-standardised(margin, variance))


def argmax_error(
    means: Array, covariance: Array, labels: Array, scale: Array | float = 1.0, points: int = 2**14
) -> Array:
    """Return P(argmax of scores ≠ label) for each row of ``means``, of shape (m, d).

    Row i has scores N(means[i], scale[i] · covariance), where ``covariance`` is (d, d) or
    (m, d, d) and may be singular. Two classes are exact. More need an orthant probability, which
    Genz's sequential conditioning gives from ``points`` Sobol points shared out among the rows.
    It is the mean over rows that is accurate, to about 1e-4; SciPy's routine takes one row a call.
    """
    m, d = means.shape
    cov, scale = np.broadcast_to(covariance, (m, d, d)), np.broadcast_to(scale, m)
    error = np.empty(m)
    for rows in blocks(m, d * (d + 24), 2**22):  # each row has a matrix, and its points
        share = max(points * (rows.stop - rows.start) // m, points // 4)
        error[rows] = _argmax_error(means[rows], cov[rows], labels[rows], scale[rows], share)
    return error


def _argmax_error(means: Array, cov: Array, labels: Array, scale: Array, points: int) -> Array:
    m, d = means.shape
    row = np.arange(m)[:, None]
    own = labels[:, None]
    rivals = (own + np.arange(1, d)) % d
    variance = cov[row, own, own] + cov[row, rivals, rivals] - 2 * cov[row, own, rivals]
    scaled = np.where(variance > 0, scale[:, None], 0) * variance
    lead = standardised(means[row, own] - means[row, rivals], scaled)

    # Nearest rival first: the rule converges faster, and the classes' order cannot matter.
    order = np.argsort(lead, axis=1)
    lead, rivals = lead[row, order], rivals[row, order]
    error = ndtr(-lead[:, 0])
    if m < _MANY:
        depths = (lead < _NEGLIGIBLE).sum(axis=1)
        depths[depths > 1] = depths.max()
    else:  # only the mean counts, so spend nothing on what cannot move it by 1e-5
        depths = (lead < _FAINT).sum(axis=1) * (lead[:, 0] > -_FAINT)
    contested = np.flatnonzero(depths > 1)
    if contested.size:
        contested = contested[np.lexsort([lead[contested, 0], -depths[contested]])]
        depths, each = depths[contested], points // (2 * m if m >= _MANY else len(contested))
        near = contested, slice(depths[0])
        correlation = _lead_correlation(cov, contested, own[contested], rivals[near])
        error[contested] = 1 - _orthant(lead[near], correlation, depths, each)
    return error


def _lead_correlation(cov: Array, rows: Array, own: Array, rivals: Array) -> Array:
    """Correlate the differences (own score - rival's score) in each of some rows."""
    row = rows[:, None]
    cross = cov[row, own, rivals]
    joint = cov[row[:, :, None], rivals[:, :, None], rivals[:, None, :]]
    joint = joint - cross[:, :, None] - cross[:, None, :] + cov[row, own, own][:, :, None]
    variance = np.diagonal(joint, axis1=1, axis2=2)
    deviation = np.sqrt(np.where(variance > 0, variance, np.inf))
    correlation = joint / deviation[:, :, None] / deviation[:, None, :]
    diagonal = np.arange(rivals.shape[1])
    correlation[:, diagonal, diagonal] = 1 + 1e-8  # lets a singular one be factorised
    return correlation


def _orthant(bounds: Array, correlation: Array, depths: Array, points: int) -> Array:
    """Return P(z < bounds) for z ~ N(0, correlation), on the first ``depths`` entries of each row.

    The depths must not rise from row to row. Each row gets about this many ``points``.
    """
    m, depth = bounds.shape
    each = max(2 ** int(np.log2(max(points, 1))), 8)
    uniform = _sobol(depth - 1, int(np.ceil(np.log2(m * each))))[:, : m * each].reshape(-1, m, each)
    factor = np.linalg.cholesky(correlation)
    normal = np.empty((m, depth, each))
    probability = np.ones((m, each))
    for j in range(depth):
        now, later = slice(np.sum(depths > j)), slice(np.sum(depths > j + 1))
        shift = (factor[now, j, None, :j] @ normal[now, :j])[:, 0] if j else 0
        inside = ndtr((bounds[now, j, None] - shift) / factor[now, j, j, None])
        probability[now] *= inside
        if j < depth - 1:
            normal[later, j] = ndtri(np.maximum(uniform[j, later] * inside[later], 1e-300))
    return probability.mean(axis=1)


@lru_cache(maxsize=32)
def _sobol(dimension: int, log2_points: int) -> Array:
    # A fixed scrambling makes this a quadrature rule: the same input gives the same answer.
    return qmc.Sobol(dimension, rng=0).random_base2(log2_points).T.copy()
