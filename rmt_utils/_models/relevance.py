"""Learn a scale for each column, from how much the fit uses it.

Read the kernel K = exp(-distance), plus a noise, as the covariance of the targets, with inverse G
and α = Gy. The likelihood is stationary in any parameter when αᵀK′α equals tr GK′, its mean under
that covariance. A step multiplies each parameter by the ratio of the two.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import spotrf, spotri, spotrs

from .._base import Array
from .rows import Rows
from .scaler import Scaler

_LENGTH = 0.35  # the samples' root mean square, so that distances are about half the kernel's range
_LEAST_GAIN = 0.1  # of log likelihood for each row, below which a further step would fit the noise
_RAMPED = 8  # columns
_PRIOR = 6.0  # degrees of freedom added to both sides, which hold a little-used column still
_LEAST_NOISE = 1e-3  # that single precision can factorise


class State(NamedTuple):
    """The gains of the features, and the variances of each row's own noise and of its group's."""

    gains: Array
    noise: float = 0.1
    shared: float = 0.1


class Learnt(NamedTuple):
    """A scaler for each fold, learnt from the other folds alone, and one with their mean gains."""

    by_fold: list[Scaler]
    pooled: Scaler
    ridge: float


def learn(x: Array, rows: Rows, standard: Scaler, tame: Scaler) -> tuple[Learnt, Learnt]:
    """Return gains for the tamed columns with ramps, and for the standardised columns alone."""
    columns, folds = tame.map(x), rows.folds()
    others = [folds != fold for fold in np.unique(folds)]
    start = State(np.full(x.shape[1], _LENGTH))
    states = [_steps(columns[part], rows[part], start, 2, -np.inf) for part in others]
    gains = np.array([state.gains for state in states])
    spreads = columns.std(axis=0) * gains
    varied = np.any((x > x.min(axis=0)) & (x < x.max(axis=0)), axis=0)
    ramped = tame.with_ramps(x, np.argsort(-spreads.mean(axis=0) * varied, kind="stable")[:_RAMPED])
    features, owners = ramped.features(x), ramped.ramps[0].astype(int)
    features -= features.mean(axis=0)
    # A column's ramps start out with about as much of the distance as it has itself.
    gains = np.c_[gains / tame.scale_, 2 * spreads[:, owners] / np.bincount(owners)[owners] ** 0.5]
    states = [
        _steps(features[part], rows[part], state._replace(gains=own), 3, _LEAST_GAIN)
        for part, state, own in zip(others, states, gains, strict=True)
    ]

    def learnt(scaler: Scaler, gains: Array, length: float) -> Learnt:
        *by_fold, pooled = scaler.weighing(x, np.vstack([gains, gains.mean(axis=0)]), length)
        return Learnt(by_fold, pooled, float(np.mean([state.noise for state in states]) / len(x)))

    deviations = standard.map(x).std(axis=0)
    smooth = spreads / np.where(deviations > 0, deviations, 1) / standard.scale_
    return learnt(ramped, np.array([s.gains for s in states]), _LENGTH), learnt(standard, smooth, 1)


def _steps(x: Array, rows: Rows, state: State, count: int, least_gain: float) -> State:
    (gains, noise, shared), n = state, len(x)
    y, own = rows.y - rows.y.mean(axis=0), np.clip(rows.weights.mean() / rows.weights, 0.1, 1e3)
    y = (y / np.maximum(np.abs(y).max(axis=0), 1e-300)).astype(np.float32)
    same = rows.groups[:, None] == rows.groups if rows.is_grouped else None
    for _ in range(count):
        shrink = _LENGTH / (np.sqrt(np.sum((x * gains) ** 2) / n) or _LENGTH)
        z, noise = x * (gains := gains * shrink), noise * shrink
        # Squares need double precision, since their root magnifies the rounding.
        norms, ones = np.sum(z * z, axis=1), np.ones(n)
        distances = (np.c_[z, norms, ones] @ np.c_[-2 * z, ones, norms].T).astype(np.float32)
        np.sqrt(np.abs(distances, out=distances), out=distances)
        covariance = np.exp(-distances)
        slopes = covariance / np.maximum(distances, 1e-3, out=distances) * (distances > 1e-3)
        covariance[np.diag_indices(n)] += np.maximum(noise * own, _LEAST_NOISE)
        if same is not None:
            covariance += np.float32(shared) * same
        factor = spotrf(covariance.T, overwrite_a=True)[0]
        alpha = spotrs(factor, y)[0]
        alpha /= np.sqrt(np.maximum(np.sum(alpha * y, axis=0), 1e-30) * y.shape[1] / n)
        half = spotri(factor, overwrite_c=True)[0].T  # one triangle of G
        seen, z = alpha @ alpha.T, z.astype(np.float32)
        used, expected = _along(seen * slopes, z), 2 * _along(half * slopes, z)
        factors = np.clip(1 + (used - expected) / (np.abs(expected) + _PRIOR), 1 / 3, 3)
        gains = gains * factors
        noise *= np.clip(own @ seen.diagonal() / (own @ half.diagonal()), 1 / 3, 3) ** 1.5
        if same is not None:
            ratio = seen[same].sum() / max(2 * half[same].sum() - half.trace(), 1e-6)
            shared = min(shared * np.clip(ratio, 1 / 3, 3), 10)
        if (used - expected) @ np.log(factors) / 2 < least_gain * n:
            break
    return State(gains, max(noise, _LEAST_NOISE), shared)


def _along(pairs: Array, z: Array) -> Array:
    """Return -Σ pairs_ik (z_i - z_k)² for each column of z."""
    return 2 * np.sum(pairs @ z * z, axis=0) - (pairs.sum(axis=0) + pairs.sum(axis=1)) @ z**2
