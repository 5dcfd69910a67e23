"""The law in the width N, with every training sample used: the mean over the random weights.

A network acts as kernel regression at a larger penalty λ, plus a variance. At N = ∞ it is that
regression, at λ = ridge × n.
"""

from collections.abc import Iterator

import numpy as np

from .._base import Array, blocks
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
    s, power = train.values, np.sum(train.targets**2, axis=1)
    effective = effective_penalties(s, widths, ridges * train.n)
    for rows in blocks(len(widths), train.targets.shape[1] * train.n + test.targets.size, 2**19):
        lam, excess = effective[rows], widths[rows] - len(s)
        inverse = 1 / np.add.outer(lam, s)
        shrink, gains = lam[:, None] * inverse, s * inverse**2
        squares, unfitted = shrink**2, shrink.sum(axis=1)
        slack = excess + 2 * unfitted - squares.sum(axis=1)  # N - tr(ΦGΦG); 0 at the threshold
        signal = gains @ power
        # Where there is no slack, λ = 0 and the noise term of the training error vanishes.
        noise = signal / np.where(slack > 0, slack, np.inf) * (squares @ s)
        covariances = signal[:, None, None]
        if rates:
            covariances = (gains[:, None] * train.targets.T) @ train.targets
        scales = over_slack(test.novelties(lam, each or rates), slack, test.typical_diagonal)
        law = test.means(lam), covariances[:, None], scales, test.targets, test.weights
        scores = Scores(*law, standing=np.zeros(len(lam), int))

        # Skew does harm in so far as the weights matter. They do through the variance, and through
        # the mean: typical neurons act like a weaker kernel, that is, like a larger penalty.
        typical = lam / (1 - train.leverages.at(train.leverages.skews, lam))
        shift = (shrinkage(s, typical) - shrink) ** 2 @ power / train.n * np.isfinite(excess)
        variance = np.mean(scores.variances() * test.weights, axis=1)
        luck, sway = shares_of_error(scores, variance, variance + shift)
        # Beside the threshold a squared error has a heavy tail, unless a ridge has added slack.
        risky = np.where((slack < 1.1 * np.abs(excess)) & (not rates), slack, np.inf)
        scores.standing[:] = train.leverages.standing(lam, len(s) - unfitted, luck, sway, risky)
        yield (train.unfitted + squares @ power + noise) / train.n, scores


def over_slack(novelties: Array, slack: Array, diagonal: float) -> Array:
    """Divide by the neurons to spare; there is a row for each setting."""
    # At the threshold the variance diverges, unless the training features span the test point's.
    limit = np.where(novelties > 1e-9 * diagonal, np.inf, 0.0)
    return np.divide(np.maximum(novelties, 0), slack[:, None], out=limit, where=slack[:, None] > 0)


def shares_of_error(scores: Scores, *parts: Array) -> list[Array]:
    """Divide by the squared error. An infinite one speaks for itself, and so does an exact fit."""
    error = scores.errors(rates=False)
    judged = np.isfinite(error) & (error > 1e-12 * np.mean(scores.targets**2))
    return [np.divide(part, error, out=np.zeros(len(error)), where=judged) for part in parts]
