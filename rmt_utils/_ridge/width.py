"""The law in the width N, with every training sample used: the mean over the random weights.

A network acts as kernel regression at a larger penalty λ, plus a variance. At N = ∞ it is that
regression, at λ = ridge × n.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.interpolate import make_interp_spline

from .._base import Array, blocks
from .._numerics.contour import contours, with_conjugates
from .._numerics.fixed_point import Solver
from .._numerics.scores import Scores
from .held_out import HeldOut, shrinkage
from .spectrum import Spectrum

_MAX_STEPS = 200


def effective_penalties(values: Array, widths: Array, penalties: Array) -> Array:
    """Solve λ (1 - Σ s/(s + λ) / N) = penalty, for each width and penalty.

    The left side is convex in λ and vanishes at 0, so Newton's method descends on the largest
    root from any start above it. That root is 0 exactly when the penalty is, and N ≥ rank.
    """
    rank, result = len(values), penalties.astype(float)
    moved = np.flatnonzero(np.isfinite(widths) & ((penalties > 0) | (widths < rank)) & (rank > 0))
    for part in blocks(len(moved), rank, floats=2**18):
        active = moved[part]
        result[active] = _start_above(values, widths[active], penalties[active])
        for _ in range(_MAX_STEPS):
            current, width = result[active], widths[active]
            # In terms of λ/(s + λ), nothing cancels at N = rank, where the root is double.
            shrink = shrinkage(values, current)
            total, squares = shrink.sum(axis=1), np.einsum("ij,ij->i", shrink, shrink)
            numerator = current * (total - squares) + width * penalties[active]
            result[active] = numerator / (width - rank + 2 * total - squares)
            # Convergence is quadratic, so a step of 1e-7 leaves an error near 1e-14.
            if not len(active := active[current - result[active] > 1e-7 * current]):
                break
        else:
            raise RuntimeError("The effective ridge did not converge; rescale the data or ridge.")
    return result


def _start_above(values: Array, widths: Array, penalties: Array) -> Array:
    """Return, from one coarse table, a value just above each root."""
    upper = values.sum() / widths + penalties
    # With no penalty and N < rank, the root exceeds the smallest eigenvalue over N.
    lower = np.where(penalties > 0, penalties, values.min() / widths)
    grid = np.geomspace(max(lower.min(), 1e-300), 2 * upper.max(), min(16 * len(widths), 96))
    spare = widths[:, None] - len(values) + shrinkage(values, grid).sum(axis=1)
    above = grid * spare > (widths * penalties)[:, None]
    return np.minimum(grid[above.argmax(axis=1)], upper)


def predict(
    train: Spectrum, test: HeldOut, widths: Array, ridges: Array, rates: bool, each: bool = False
) -> Iterator[tuple[Array, Scores]]:
    """Yield the training errors and the held-out scores, for one block of settings after another.

    Only for ``rates`` or for ``each`` sample's loss does a sample get a variance of its own.
    """
    s, effective = train.values, effective_penalties(train.values, widths, ridges * train.n)
    traces = _smoothly(partial(_traces, train), effective)
    if pooled := not (rates or each):  # one sample then stands for all
        misses, novelties = mean_misses(test, effective)[..., None]
    size = 1 if pooled else train.targets.shape[1] * train.n + test.targets.size
    for rows in blocks(len(widths), size, 2**19):
        lam, excess = effective[rows], widths[rows] - len(s)
        unfitted, squares, signal, spread, missed = traces[:, rows]
        slack = excess + 2 * unfitted - squares  # N - tr(ΦGΦG); 0 at the threshold
        # Where there is no slack, λ = 0 and the noise term of the training error vanishes.
        noise = signal / np.where(slack > 0, slack, np.inf) * spread
        if pooled:
            means, novelty = np.sqrt(misses[rows, None]), novelties[rows]
        else:
            means, novelty = test.means(lam), test.novelties(lam)
        covariances = signal[:, None, None]
        if rates:
            gains = s / np.add.outer(lam, s) ** 2
            covariances = (gains[:, None] * train.targets.T) @ train.targets
        scores = Scores(
            means=means,
            covariances=covariances[:, None],
            scales=over_slack(novelty, slack, test.typical_diagonal),
            targets=np.zeros((1, 1)) if pooled else test.targets,
            weights=np.ones(1) if pooled else test.weights,
            standing=np.zeros(len(lam), int),
        )
        variance = np.mean(scores.variances() * scores.weights, axis=1)
        sway = variance + train.leverages.shift(test, lam) * (excess < np.inf)
        luck, sway = shares_of_error(scores, test.targets, variance, sway)
        # Beside the threshold a squared error has a heavy tail, unless a ridge has added slack.
        risky = np.where((slack < 1.1 * np.abs(excess)) & (not rates), slack, np.inf)
        scores.standing[:] = train.leverages.standing(lam, len(s) - unfitted, luck, sway, risky)
        yield (train.unfitted + missed + noise) / train.n, scores


def _traces(train: Spectrum, lam: Array) -> Array:
    """Return tr λG, tr λ²G², ‖β‖², tr λ²GΦG and ‖λGy‖², on the range of Φ."""
    s, power = train.values, np.sum(train.targets**2, axis=1)
    squares, signal = (shrink := shrinkage(s, lam)) ** 2, np.add.outer(lam, s) ** -2 @ (s * power)
    return np.array([shrink.sum(1), squares.sum(1), signal, squares @ s, squares @ power])


def mean_misses(test: HeldOut, penalties: Array) -> Array:
    """Return the held-out samples' mean squared bias and mean novelty, of shape (2, b)."""

    def at(lam: Array) -> Array:
        squares = np.sum((test.means(lam) - test.targets) ** 2, axis=2)
        return np.array([squares, test.novelties(lam)]) @ test.weights / len(test.weights)

    return _smoothly(at, penalties)


def _smoothly(function: Callable[[Array], Array], lam: Array) -> Array:
    """Evaluate positive functions of λ. Their logarithms are so smooth that a grid needs few."""
    logs = np.log(lam[lam > 0])
    nodes = np.arange(logs.min() - 1, logs.max() + 1.1, 0.2) if len(logs) else logs
    if len(logs) <= 2 * len(nodes):
        return np.hstack([function(lam[part]) for part in blocks(len(lam), 1, 32)])
    known = np.maximum(_smoothly(function, np.exp(nodes)).T, 0)
    floor = 1e-12 * known.max(axis=0) + 1e-300  # above the rounding, which is not smooth
    result = np.repeat(function(np.zeros(1)), len(lam), axis=1)
    spline = make_interp_spline(nodes, np.log(known + floor), 9)
    result[:, lam > 0] = (np.exp(spline(logs)) - floor).T
    return np.maximum(result, 0)


def over_slack(novelties: Array, slack: Array, diagonal: float) -> Array:
    """Divide by the neurons to spare; there is a row for each setting."""
    # At the threshold the variance diverges, unless the training features span the test point's.
    limit = np.where(novelties > 1e-9 * diagonal, np.inf, 0.0)
    return np.divide(np.maximum(novelties, 0), slack[:, None], out=limit, where=slack[:, None] > 0)


def shares_of_error(scores: Scores, targets: Array, *parts: Array) -> list[Array]:
    """Divide by the squared error. An infinite one speaks for itself, and so does an exact fit."""
    error = scores.errors(rates=False)
    judged = np.isfinite(error) & (error > 1e-12 * np.mean(targets**2))
    return [np.divide(part, error, out=np.zeros(len(error)), where=judged) for part in parts]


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
