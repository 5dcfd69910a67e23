"""Judge a model on later rows, if the order in which the user gave them means something."""

from dataclasses import replace

import numpy as np
from scipy import sparse, stats

from .._base import Array, warn
from .rows import Rows
from .trials import Trial, Tuned

_TESTED = 1500  # rows, at most


def judged_in_order(
    best: Tuned, rows: Rows, points: Array, rng: np.random.Generator
) -> tuple[Rows, Array]:
    """Return the rows and their outputs: as they are, or as later rows if those are harder."""
    (trial, ridge, outputs, *_), order = best, np.argsort(rows.index)
    if len(rows) < 50 or not _may_matter(trial.x, points, rows.y[order], (rows.y - outputs)[order]):
        return rows, outputs
    ranks, n = np.argsort(order) / len(rows), len(rows)

    def forward(times: Array, kept: Array) -> tuple[Rows, Array]:
        timed = replace(trial.rows, times=times, groups=(20 * times).astype(int))[kept]
        return timed, Trial(trial.network, trial.scaler, trial.x, timed).outputs(ridge)

    # On twenty stretches of the file. Shuffled, they show what is due to having fewer rows.
    kept = 20 * ranks % 1 < _TESTED / n
    tests = (forward(times, kept) for times in (ranks, rng.permutation(ranks)))
    (error, _), (control, noise) = (r.mean(np.sum((o - r.y) ** 2, axis=1)) for r, o in tests)
    if error < 1.1 * control + 2 * noise:
        return rows, outputs
    warn(
        "Neighbouring rows are alike, and later ones are harder to predict, so error_ is for later "
        "rows. Pass time or groups to tune for that too; if the order means nothing, shuffle them."
    )
    timed, outputs = forward(ranks, ranks < 1)
    return replace(timed, y=rows.y), outputs


def _may_matter(x: Array, points: Array, y: Array, residuals: Array) -> bool:
    """Say whether neighbours in the user's order have like residuals, or are alike themselves."""
    # Sorting by the target or by a column makes them so, and says nothing of how rows were drawn.
    changes = np.count_nonzero(np.diff(y, axis=0).any(axis=1))
    if changes < min(2 * len(np.unique(y, axis=0)), len(y) / 10) or _is_sorted(y).any():
        return False
    some = x[:: x.shape[0] // 1000 + 1]
    return _runs(residuals[:, :8]) or (
        _runs(points) and (sparse.issparse(x) or not _is_sorted(some).any())
    )


def _is_sorted(columns: Array) -> Array:
    steps = np.diff(columns, axis=0)
    return (steps > 0).any(axis=0) != (steps < 0).any(axis=0)


def _runs(columns: Array) -> bool:
    """Test the ranks' first five autocorrelations, as Box and Pierce do."""
    ranks = stats.rankdata(columns, axis=0) - (len(columns) + 1) / 2
    products = [np.sum(ranks[lag:] * ranks[:-lag]) for lag in range(1, 6)]
    return (
        len(ranks) * np.sum(np.square(products)) > stats.chi2.isf(1e-5, 5) * np.sum(ranks**2) ** 2
    )
