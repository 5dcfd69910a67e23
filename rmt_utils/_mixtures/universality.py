"""Whether data are concentrated enough to be replaced by Gaussians."""

from typing import NamedTuple

import numpy as np

from .._base import Array, ArrayLike, blocks, require_memory, require_same_rows
from .._base.inputs import as_labels, as_nonnegative, as_samples

# Further than this from the data's variance, a ridge costs over half the digits to cancellation.
_RIDGE_RANGE = 1e8
_GROUP = 2048  # so many partners leave a sample's own randomness as the only noise that counts


class Diagnostic(NamedTuple):
    """Standard deviations of a quadratic form, relative to its mean."""

    spread: Array
    gaussian_spread: Array
    excess: Array


def universality_diagnostic(
    x: ArrayLike, labels: ArrayLike | None = None, ridge: ArrayLike | None = None
) -> Diagnostic:
    r"""Measure how much quadratic forms vary, against Gaussians with the same moments.

    A prediction from moments replaces :math:`q = z^\top Q z` by its mean, where z is a sample less
    its class mean, and :math:`Q = (S + \gamma)^{-1}` the resolvent of the others' within-class
    covariance. For Gaussians :math:`\operatorname{Var} q = 2 \operatorname{tr} (CQ)^2`. Both sides
    are estimated by leaving pairs out, so p may exceed n; see :ref:`app-diagnostic`.

    Parameters
    ----------
    x, labels : array_like of shapes (n, p) and (n,)
        At least four samples of each class; by default, there is one class.
    ridge : array_like, optional
        :math:`\gamma`, by default the mean within-class variance of a feature.

    Returns
    -------
    spread, gaussian_spread, excess : ndarray of the shape of `ridge`
        A named tuple: the standard deviation of q over its mean, the same for Gaussians, and the
        root of the difference of their squares, or 0.
    """
    require_same_rows(labels, "labels", x)
    x = as_samples(x, "x")
    n, p = x.shape
    if n < 4:
        raise ValueError(f"x has {n} sample(s); pass at least 4.")
    index = np.zeros(n, int) if labels is None else as_labels(labels, "labels", x, min_count=4)[1]
    require_memory(lambda n: 5 * n * p + 5 * min(n, p) ** 2, n, "universality_diagnostic")
    counts = np.bincount(index)
    centred = x[np.argsort(index, kind="stable")]
    starts = np.cumsum(counts)[:-1]
    for members in np.split(centred, starts):
        members -= members[0].copy()  # so that identical rows give exact zeros
        members -= members.mean(axis=0)
    variance = np.mean(centred**2)
    if variance == 0:
        raise ValueError("x is constant within every class; pass samples that vary.")
    ridges = as_nonnegative(variance if ridge is None else ridge, "ridge", positive=True) / variance
    if ridges.min() < 1 / _RIDGE_RANGE or ridges.max() > _RIDGE_RANGE:
        raise ValueError(
            f"ridge is too far from the variance of x; use values from "
            f"{variance / _RIDGE_RANGE:.1e} to {variance * _RIDGE_RANGE:.1e}."
        )

    vectors, singular_values, _ = np.linalg.svd(centred, full_matrices=False)
    eigenvalues = singular_values**2 / (n * variance)
    variances = np.empty((2, *ridges.shape))
    for at, gamma in np.ndenumerate(ridges):
        factor = vectors * np.sqrt(eigenvalues / (eigenvalues + gamma))
        squared_mean, *pooled = counts @ [_pair_moments(f) for f in np.split(factor, starts)]
        variances[:, *at] = np.divide(pooled, squared_mean)
    excess = np.maximum(variances[0] - variances[1], 0)
    return Diagnostic(np.sqrt(variances[0]), np.sqrt(variances[1]), np.sqrt(excess))


def _pair_moments(factor: Array) -> tuple[float, float, float]:
    """Return the squared mean of q, its variance and the Gaussian variance, in one class.

    With H = factor factorᵀ + 1/m, the hat matrix of a ridge fit with class intercepts,
    Woodbury's identity gives the 2 × 2 matrix of forms with a pair left out, divided by n,
    as the inverse of that pair's block of I − H, less its value for constant data.
    """
    m = len(factor)
    diagonal = 1 - 1 / m - np.sum(factor**2, axis=1)
    # Shuffled, as the rows may be sorted or periodic; with a fixed seed, so that calls agree.
    groups = np.array_split(np.random.default_rng(0).permutation(m), -(-m // _GROUP))
    tiles = [(group[rows], group) for group in groups for rows in blocks(len(group), _GROUP, 2**18)]
    sums = np.zeros(5)
    for rows, group in tiles:
        off = factor[rows] @ factor[group].T + 1 / m
        i, j = np.nonzero(rows[:, None] != group)
        first, second, off = diagonal[rows][i], diagonal[group][j], off[i, j]
        determinant = first * second - off**2
        form = second / determinant - 1 - 1 / (m - 2)
        gap = (second - first) / determinant
        cross = off / determinant - 1 / (m - 2)
        sums += form.sum(), gap @ gap / 2, cross.sum(), cross @ cross, len(form)
    mean, variance, cross_mean, cross_square = sums[:-1] / sums[-1]
    # The error of the estimated class mean shifts every cross term alike.
    return mean**2, variance, 2 * max(cross_square - cross_mean**2, 0)
