"""The law in the size n: the mean over the training sets drawn from a pool of M, at any width.

Everything is read from H = √κ (K + diag κ)⁻¹ √κ, which for a kernel of low rank r is I - ZZᵀ with
an M × r matrix Z. With π = n/M and σ_i = κ_i (1/H_ii - 1), each sample's own penalty solves
κ_i = (λ + (1 - π) σ_i)/π. The right side is concave and increasing in κ, with the Jacobian J. So
Newton's method converges wherever J contracts, and the variances solve the same linear system.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg
from scipy.linalg.blas import dger
from scipy.optimize import brentq
from scipy.sparse.linalg import LinearOperator, gmres

from .._base import Array, blocks
from .._numerics.scores import Scores
from .held_out import LeftOut, shrinkage
from .spectrum import Spectrum
from .width import effective_penalties, mean_misses, over_slack, shares_of_error

_MAX_STEPS = 60
_NUDGE = 1e-3  # the relative step in λ of a derivative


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


class Solution(NamedTuple):
    """What is predicted at one setting."""

    scores: Scores  # of each sample, over the training sets that leave it out
    deltas: Array  # (M,)
    training_error: float


def predict(
    train: Spectrum,
    pool: LeftOut,
    size: int,
    ridge: float,
    width: float,
    rates: bool,
    rtol: float = 1e-5,
) -> Solution:
    """Solve at one setting; only for ``rates`` are there full covariances between the outputs.

    Given the training set, a network is kernel regression at a penalty λ, plus a variance. Each
    trace in those two is a sum over the training samples, whose mean we predict.
    """
    share, y = size / train.n, pool.targets - pool.intercept * pool.targets.mean(axis=0)
    # What stands for a penalty of 0: far below the eigenvalues, and above a matrix's rounding.
    lowest, leverages = np.append(train.values, 1)[0], train.leverages
    least = max(1e-6 * lowest, 1e-12 * train.values.sum() * is_dense(pool))
    lam = penalty = max(min(ridge, 1e100) * size, least)
    if least > ridge * size and (leverages.lost or least > lowest / 100):  # it is not far below
        leverages = leverages._replace(lost=max(leverages.lost, least / share))

    @lru_cache(maxsize=1)  # a solution can hold M × M matrices
    def at(lam: float) -> tuple[Smoother, Array, Array, Array]:
        return _fixed_point(pool, y, size, lam, rtol if np.isinf(width) else 1e-9)

    def degrees(lam: float) -> float:
        return share * np.sum(1 - 1 / (1 + at(lam)[2])) - pool.intercept

    def excess(log_lam: float) -> float:
        return 1 - degrees(np.exp(log_lam)) / width - ridge * size / np.exp(log_lam)

    if np.isfinite(width) and excess(np.log(lam)) < 0:
        above = 2 * (penalty + share * train.values.sum() / width)
        lam = np.exp(brentq(excess, np.log(lam), np.log(above), xtol=1e-7))
    own, kappa, deltas, residuals = at(lam)
    fitted = np.array([degrees(lam)])
    covariances = _covariances(own, share, kappa, residuals, rates, rtol)
    del own  # so that the solves below stay within what was checked to fit
    scores = Scores(
        (pool.targets - residuals)[None], covariances[None], np.ones((1, 1)), pool.targets,
        pool.weights, np.zeros(1, int),
    )  # fmt: skip
    training_error = np.mean(scores.losses(rates=False) / (1 + deltas) / (1 + deltas))
    luck = np.zeros(1)
    if np.isfinite(width):

        def sums(lam: float) -> list[Any]:
            *_, deltas, residuals = at(lam)
            return [share * y.T @ (residuals / (1 + deltas[:, None])), deltas, degrees(lam)]

        ends = zip(sums(lam * (1 + _NUDGE)), sums(lam * (1 - _NUDGE)), strict=True)
        signal, slopes, fall = ((high - low) / (2 * _NUDGE * lam) for high, low in ends)
        slack = width - fitted - lam * fall
        (scales,) = over_slack(-(lam**2) * slopes[None], slack, pool.typical_diagonal)
        signal = (signal + signal.T) / 2 if rates else np.trace(signal).reshape(1, 1)
        covariances += np.minimum(scales, 1e300)[:, None, None] * signal
        training_error -= lam**2 * fall * np.trace(signal) / max(slack[0], 1e-300) / size
        (luck,) = shares_of_error(scores, y, np.trace(signal) * scales.mean(keepdims=True))
    typical = np.median(kappa, keepdims=True)
    scores.standing[:] = leverages.standing(typical, fitted, luck, luck, np.array([np.inf]))
    return Solution(scores, deltas, float(training_error))


def _fixed_point(
    pool: LeftOut, y: Array, size: int, penalty: float, tolerance: float
) -> tuple[Smoother, Array, Array, Array]:
    """Return H, and each sample's κ, δ and mean residual."""
    share, ones = size / len(y), np.ones(len(y))

    def update(kappa: Array, diagonal: Array) -> tuple[Array, Array]:
        novelty = kappa * np.maximum(1 / diagonal - 1, 0)
        return (penalty + (1 - share) * novelty) / share, novelty / penalty

    # Too few samples act much as too few neurons do, which gives one κ for all to start from.
    spare = np.array([size - pool.intercept], float)
    shared = effective_penalties(pool.values, spare, penalty * len(y) / spare)
    kappa = update(shared * ones, shared * pool.pivots(shared)[0])[0]
    for _ in range(_MAX_STEPS):
        own = smoother(pool, kappa)
        if own.diagonal.min() <= 0:  # lost to rounding
            break
        target, deltas = update(kappa, own.diagonal)
        # A positive answer to the column of ones proves that J contracts.
        step = np.abs(target / kappa - 1).max()
        sides = np.column_stack([(target / kappa - 1) / (step or 1), ones])
        solved = _resolve(own, share, sides, ones, 1e-4)
        if solved is None or solved[:, 1].min() <= 0:
            kappa = 4 * kappa
        elif step * np.abs(solved[:, 0]).max() > tolerance:
            kappa = np.maximum(kappa * (1 + step * solved[:, 0]), kappa / 1000)
        else:
            root = np.sqrt(kappa)[:, None]
            return own, kappa, deltas, root * own.apply(y / root) / own.diagonal[:, None]
        del own  # before the next is made
    raise _unsolved(size)


def _covariances(
    own: Smoother, share: float, kappa: Array, residuals: Array, rates: bool, tolerance: float
) -> Array:
    """Solve V = J (r rᵀ + V), for the matrices or for their traces."""
    first, second = np.triu_indices(d := residuals.shape[1] if rates else 1)
    sources = np.sum(residuals**2, axis=1, keepdims=True)
    if rates:
        sources = residuals[:, first] * residuals[:, second]
    pushed = _push(own, share, sources, 1 / kappa)
    if (solved := _resolve(own, share, pushed, 1 / kappa, tolerance / 10)) is None:
        raise _unsolved(round(share * len(kappa)))
    covariances = np.empty((len(kappa), d, d))
    covariances[:, first, second] = covariances[:, second, first] = solved
    return covariances


def _resolve(own: Smoother, share: float, sides: Array, units: Array, rtol: float) -> Array | None:
    """Solve (I - J) v = sides; entry i of a column counts multiples of κ_i ``units[i]``."""

    def multiply(flat: Array) -> Array:
        return flat - _push(own, share, flat.reshape(sides.shape), units).ravel()

    system = LinearOperator((sides.size,) * 2, multiply, dtype=float)
    solution, failed = gmres(system, sides.ravel(), rtol=rtol, restart=40, maxiter=8)
    return None if failed else solution.reshape(sides.shape)


def _push(own: Smoother, share: float, columns: Array, units: Array) -> Array:
    """Multiply by J, which is (1/π - 1) H_ij²/H_ii² when the units are 1."""
    if share == 1:
        return np.zeros(columns.shape)
    gains = (1 / share - 1) / own.diagonal**2 / units
    return gains[:, None] * own.squares(units[:, None] * columns)


def _unsolved(size: int) -> RuntimeError:
    return RuntimeError(f"The theory did not converge at size {size:,}; use a larger ridge.")


def best_ridge(train: Spectrum, pool: LeftOut, size: int, width: float) -> float:
    """Choose the ridge as if all samples shared one κ, which needs no further solve."""
    m, unit = train.n, pool.typical_diagonal or 1.0
    # One huge column makes the unit huge, and must not hide the ridges that suit the others.
    least = max(np.median(np.append(pool.values, unit)) / 100, 1000 * train.leverages.lost)
    kappas = unit * 10 ** np.arange(min(np.floor(np.log10(least / unit)), -6), 5.1, 0.25)
    left_out, novelty = mean_misses(pool, kappas)
    # With df and df₂ the sums of the shares fitted and of their squares, the mean of Σ_j J_ij
    # is (1/π - 1)(M (M - 2 df + df₂) / (M - df)² - 1).
    shrink, null = shrinkage(pool.values, kappas), m - pool.intercept - len(pool.values)
    kept, squares = null + shrink.sum(axis=1), null + np.sum(shrink**2, axis=1)
    gain = (m / size - 1) * (m * squares / kept**2 - 1)
    penalties = kappas * (size - m + kept) / kept
    possible = (penalties > 0) & (gain < 1)
    errors = np.where(possible, left_out / np.where(possible, 1 - gain, 1), np.inf)
    if np.isfinite(width):
        # The weights add ‖β‖² λ² tr(GΦG) over the spare neurons. Drawing the samples adds to ‖β‖².
        degrees, gains = np.sum(1 - shrink, axis=1), (1 - shrink) * shrink / kappas[:, None]
        signal = gains @ np.sum(train.targets**2, axis=1)
        signal += (m / size - 1) * np.where(possible, errors, 0) * gains.sum(axis=1)
        slack = width - np.sum((1 - shrink) ** 2, axis=1)
        noise = signal * novelty / np.maximum(slack, 1e-9)
        penalties = penalties * (1 - degrees / width)
        errors = np.where(penalties > 0, errors + noise / np.where(possible, 1 - gain, 1), np.inf)
    # A flat curve ties to rounding, and then the largest ridge is the safest.
    return float(penalties[errors <= errors.min() * (1 + 1e-6)].max() / size)
