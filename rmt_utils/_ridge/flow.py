"""Gradient flow on random features: the law in the width, at pairs of complex ridges."""

import numpy as np

from .._base import Array, blocks
from .._numerics.contour import contours, with_conjugates
from .._numerics.fixed_point import Solver
from .held_out import HeldOut, shrinkage
from .spectrum import Spectrum


def flow_errors(train: Spectrum, test: HeldOut, width: float, times: Array) -> Array:
    """Return the training and test errors, of shape (2, b), at b positive and finite times."""
    s, power, errors = train.values, np.sum(train.targets**2, axis=1), np.empty((2, len(times)))
    start = test.means(np.array([1e200]))  # the outputs with β = 0
    for served, nodes, all_weights in contours(times):
        lam = nodes * train.n
        if np.isfinite(width):  # the neurons are the samples of one class, of covariance Φ
            lam = lam * (1 + Solver(s[None], np.array([width])).solve(lam).delta[:, 0])
        shrink, moves = shrinkage(s, lam), (test.means(lam) - start).reshape(len(lam), -1)
        # N - tr(ΦG₁ΦG₂), in terms that do not cancel at the interpolation threshold.
        total = shrink.sum(axis=1)
        spare = np.add.outer(total, with_conjugates(total)) - _paired(shrink, 1.0) - len(s)
        noise = _paired(shrink / lam[:, None], s * power) / width / (1 + spare / width)
        pairs = noise * np.stack([_paired(shrink, s) / train.n, test.paired_novelty(lam)])

        for part in blocks(len(served), moves.shape[1] + len(s), floats=2**21):
            weights = all_weights[part]
            half = 2 * weights[:, : len(nodes)]  # the other half of each sum is its conjugate
            left = 1 - s * (half @ (shrink / lam[:, None])).real
            misses = (half @ moves).real.reshape(-1, *test.targets.shape) + start - test.targets
            biases = (
                (left**2 @ power + train.unfitted) / train.n,
                np.sum(misses**2, axis=2) @ test.weights / len(test.weights),
            )
            variances = np.maximum(np.sum(half @ pairs * weights, axis=2).real, 0)
            errors[:, served[part]] = variances + biases
    return errors


def _paired(values: Array, factor: Array | float) -> Array:
    return (values * factor) @ with_conjugates(values).T
