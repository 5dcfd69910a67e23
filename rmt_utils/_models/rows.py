"""The training rows, arranged so that copies, groups and stretches of time go out together."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from .._base import Array, as_labels, class_index, holds_text, originals, warn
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
        return not np.diff(self.groups).all()

    def folds(self, count: int = 3) -> Array:
        """Give each row one of ``count`` numbers, in runs of whole groups."""
        rank = np.cumsum(np.diff(self.groups, prepend=self.groups[0]) != 0)
        return rank * count // (rank[-1] + 1)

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
        folds = self.folds(5)
        return [(folds != k, folds == k) for k in np.unique(folds)]

    @property
    def guess(self) -> Array:
        """The mean target, for each row."""
        return 0 * self.y + np.average(self.y, 0, self.weights)

    def mean(self, values: Array) -> tuple[float, float]:
        """Return the mean of a value for each row, and its standard error over the groups."""
        return mean_and_error(values, self.counted, self.groups)

    def subsample(self, size: int, rng: np.random.Generator, stratify: bool) -> tuple[Array, Self]:
        """Return the places of about ``size`` rows, and those rows, weighted to undo any favour."""
        index = class_index(self.y) if stratify else np.zeros(len(self), int)
        counts = np.bincount(index)
        least = max(min(_LEAST_IN_CLASS, size // len(counts)), 2)
        kept = np.clip(np.round(counts * size / len(self)), least, counts).astype(int)
        parts = [rng.choice(np.flatnonzero(index == a), m, False) for a, m in enumerate(kept)]
        rows, favour = self[places := np.sort(np.concatenate(parts))], kept / np.maximum(counts, 1)
        return places, replace(rows, weights=rows.weights / favour[index[places]])


def warn_of_copies(kind: str, n: int, count: int) -> None:
    warn(
        f"X has {kind}: its {n:,} rows form {count:,} clusters. Each is left out whole, so error_ "
        "is for rows unlike these. Pass groups to say otherwise: numpy.arange(n) if they recur."
    )


def distinct_rows(x: Array, y: Array, weights: Array, groups: Any, time: Any) -> tuple[Rows, Array]:
    """Merge exact copies and drop rows of no weight. Also give each row's stand-in, or else -1."""
    n, used, name = len(y), np.flatnonzero(weights), "groups" if time is None else "time"
    labels, given = np.zeros(n, int), groups if time is None else time
    if groups is not None and time is not None:
        raise ValueError("Give groups to judge on new groups, or time for later rows, not both.")
    if holds_text(time, "time") and not pd.Series(time).astype(str).str.match(r"\d{4}-\d\d").all():
        raise ValueError("time holds text that may not sort by date; use pandas.to_datetime.")
    if given is not None and not np.ptp((labels := as_labels(given, name, y, "X")[1])[used]):
        raise ValueError(f"{name} has one value; leaving some rows out needs two.")
    numbers = originals(x if len(used) == n else x[used], np.c_[y, labels][used])
    _, first, numbers = np.unique(numbers, return_index=True, return_inverse=True)
    if len(index := used[first]) < 2:
        raise ValueError("X has 1 sample that counts; leaving one out needs at least 2.")
    if len(index) < 0.9 * len(used):
        warn_of_copies("copies", len(used), len(index))
    stand_ins, labels, times = np.full(n, -1), labels[index], np.zeros(len(index))
    stand_ins[used] = index[numbers]
    if time is not None:  # stretches of time are then the groups, when the scales are learnt
        times = np.sort(labels).searchsorted(labels) / len(index)
        labels = np.ceil(20 * times).astype(int)
    return Rows(index, y[index], np.bincount(numbers, weights[used]), labels, times), stand_ins
