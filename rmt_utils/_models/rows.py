"""The training rows, arranged so that copies, groups and stretches of time are left out together."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from .._base import Array
from .._base.classes import class_index
from .._base.inputs import as_labels, holds_text
from .._base.samples import originals
from .copies import near_copies
from .search import mean_and_error

_LEAST_IN_CLASS = 20  # rows of a rare class that a subsample keeps
_LARGEST_GROUP = 2000  # rows; larger groups are held out by fitting again
_CUTS = 0.4, 0.6, 0.8  # shares of the rows in time, at which a fit stops and a forecast starts


@dataclass(frozen=True)
class Rows:
    """Some rows of the data. Those of a group are adjacent, and the groups are in random order."""

    index: Array  # (n,): in the user's array
    y: Array  # (n, d)
    weights: Array
    groups: Array
    times: Array  # the share of the rows that are earlier; 0 if time does not matter

    def __getitem__(self, part: Any) -> Self:
        return type(self)(*(field[part] for field in vars(self).values()))

    def __len__(self) -> int:
        return len(self.index)

    @property
    def is_grouped(self) -> bool:
        """Whether any two rows share a group."""
        return not np.diff(self.groups).all()

    def parts(self, count: int) -> Array:
        """Give each row one of ``count`` numbers, in runs of whole groups."""
        rank = np.cumsum(np.diff(self.groups, prepend=self.groups[0]) != 0)
        return rank * count // (rank[-1] + 1)

    @property
    def folds(self) -> Array:
        """Each row's fold, when the columns' scales are learnt."""
        return self.parts(3)

    @property
    def counted(self) -> Array:
        """The weights in an error. The earliest rows have too few before them to count."""
        return self.weights * (self.splits()[0][0] if self.times.any() else 1)

    def splits(self) -> list[tuple[Array, Array]]:
        """Return masks to train and to test on, or none where a formula leaves the groups out."""
        if self.times.any():
            steps = np.unique(self.times)[1:]
            cuts = steps[np.minimum(steps.searchsorted(_CUTS), len(steps) - 1)]
            era = np.unique(cuts).searchsorted(self.times, side="right")
            return [(era < k if k else era > 0, era == k) for k in range(era.max() + 1)]
        if np.bincount(self.groups).max() <= _LARGEST_GROUP:
            return []
        return [(self.parts(5) != k, self.parts(5) == k) for k in np.unique(self.parts(5))]

    def mean(self, values: Array) -> tuple[float, float]:
        """Return the mean of a value for each row, and its standard error over the groups."""
        return mean_and_error(values, self.counted, self.groups)

    def subsample(self, size: int, rng: np.random.Generator, stratify: bool) -> tuple[Array, Self]:
        """Return the places of about ``size`` rows, and those rows, weighted to undo any favour."""
        index = class_index(self.y) if stratify else np.zeros(len(self), int)
        counts = np.bincount(index)
        least = max(min(_LEAST_IN_CLASS, size // len(counts)), 2)
        kept = np.minimum(np.maximum(np.round(counts * size / len(self)), least), counts).astype(
            int
        )
        parts = [
            rng.choice(np.flatnonzero(index == a), m, replace=False) for a, m in enumerate(kept)
        ]
        rows, favour = self[places := np.sort(np.concatenate(parts))], kept / np.maximum(counts, 1)
        return places, replace(rows, weights=rows.weights / favour[index[places]])


def distinct_rows(x: Array, y: Array, weights: Array, groups: Any, time: Any) -> tuple[Rows, Array]:
    """Merge exact copies and drop rows of no weight. Also give each row's stand-in, or else -1."""
    n, used = len(y), np.flatnonzero(weights)
    labels, times = np.zeros(n, int), np.zeros(n)
    if groups is not None and time is not None:
        raise ValueError("Give groups to judge on new groups, or time for later rows, not both.")
    if groups is not None:
        labels = as_labels(groups, "groups", y, "X")[1]
    if time is not None:
        if (
            holds_text(time, "time")
            and not pd.Series(time).astype(str).str.match(r"\d{4}-\d\d").all()
        ):
            raise ValueError(
                "time holds text that may not sort by date; convert it, as with pandas.to_datetime."
            )
        labels = as_labels(time, "time", y, "X")[1]
        times = np.sort(labels[used]).searchsorted(labels) / len(used)
    if (groups is not None or time is not None) and not np.ptp(labels[used]):
        raise ValueError(
            f"{'time' if groups is None else 'groups'} has one value; leaving some out needs two."
        )
    numbers = originals(x if len(used) == n else x[used], np.c_[y, labels][used])
    _, first, numbers = np.unique(numbers, return_index=True, return_inverse=True)
    if len(index := used[first]) < 2:
        raise ValueError("X has 1 sample that counts; leaving one out needs at least 2.")
    stand_ins = np.full(n, -1)
    stand_ins[used] = index[numbers]
    labels = (
        labels if time is None else (20 * times).astype(int)
    )  # stretches, to learn the scales on
    return Rows(
        index, y[index], np.bincount(numbers, weights[used]), labels[index], times[index]
    ), stand_ins


def shuffled(rows: Rows, points: Array, rng: np.random.Generator) -> Rows:
    """Draw an order of the groups that depends on the rows' sketches, and not on their own order."""
    order = np.lexsort([rows.y[:, 0], points[rows.index, 0].round(9)])
    groups = rows.groups if np.ptp(rows.groups) else near_copies(points[rows.index], rows.y)
    numbers, labels = pd.factorize(groups[order])
    rows = replace(rows[order], groups=rng.permutation(len(labels))[numbers])
    return rows[np.argsort(rows.groups, kind="stable")]
