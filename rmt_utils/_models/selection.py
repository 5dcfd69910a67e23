"""Choose a network's scaler, activation, width and ridge by leaving one out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .._base import Array
from .._base.classes import class_index
from .._kernels.layers import ActivationLike, Layer
from .._ridge.problem import Problem
from .scaler import UnitScaler
from .search import Search
from .tune import RIDGES
from .tuning import narrowest

_OTHERS = Layer("relu", bias=1.0), "linear"
_SCALES = 1 / 16, 32  # the range of the Gaussian kernel's scale, which moves by factors of 2
_MARGIN = 0.01  # of squared error, given up for a narrower network
_LEAST_IN_CLASS = 20  # samples of a rare class that a subsample keeps


class Choice(NamedTuple):
    """The search under the better scaler, the setting chosen in it, and the ridge to train with."""

    scaler: UnitScaler
    search: Search
    cell: tuple[int, int, int]
    ridge: float


def subsample(
    targets: Array, size: int, rng: np.random.Generator, *, stratify: bool
) -> tuple[Array, Array]:
    """Return about ``size`` rows, and weights that undo the extra share of any rare class."""
    n = len(targets)
    if n <= size:
        return np.arange(n), np.ones(n)
    index = class_index(targets) if stratify else np.zeros(n, int)
    counts = np.bincount(index)
    least = np.minimum(counts, max(min(_LEAST_IN_CLASS, size // len(counts)), 2))
    kept = np.maximum(np.round(counts * size / n).astype(int), least)
    parts = [rng.choice(np.flatnonzero(index == a), m, replace=False) for a, m in enumerate(kept)]
    rows = np.sort(np.concatenate(parts))
    return rows, counts[index[rows]] / kept[index[rows]]


def choose(
    problem: Problem,
    scalers: Sequence[UnitScaler],
    activations: Sequence[ActivationLike] | None,
    widths: Array,
    share: float,
    advance: Callable[[], object],
) -> Choice:
    """Search on raw samples that are a ``share`` of the training set, and choose for all of it."""
    if is_part := share < 1 and widths[-1] < np.inf:
        # The harm of a small ridge depends on N/n, so a narrower network stands in for the widest.
        widths = np.unique([max(round(widths[-1] * share), 1), widths[-1]])

    def improves(search: Search, activation: ActivationLike) -> bool:
        advance()
        return search.add(activation)

    def start(scaler: UnitScaler) -> tuple[UnitScaler, Search]:
        scaled = problem._replace(x=scaler.transform(problem.x))
        improves(search := Search(scaled, widths, RIDGES, rates=False), first)
        return scaler, search

    first, *others = activations or ("fourier", *_OTHERS)
    scaler, search = min(map(start, scalers), key=lambda pair: pair[1].errors.min())
    for factor in () if activations else (1 / 2, 2):
        scale = factor
        while _SCALES[0] <= scale <= _SCALES[1] and improves(search, Layer("fourier", scale)):
            scale *= factor
        if scale != factor:  # this way helped, so the other will not
            break
    for activation in others:
        improves(search, activation)
    for _ in search.settle(_MARGIN):
        advance()

    a, w, r = narrowest(search.errors, 0 if is_part else _MARGIN)
    if not is_part:
        return Choice(scaler, search, (a, w, r), float(RIDGES[r]))
    # The best γ is in proportion to the noise, and the stand-in has more of that.
    own, least = narrowest(search.errors[[a], :1], 0)[2], search.errors[a].min(axis=1)
    relief = least[-1] / least[0] if least[0] > 0 else 1
    ridge = float(f"{RIDGES[own] * widths[0] / widths[-1] * relief:.1e}")
    widest = a, len(widths) - 1, narrowest(search.errors[[a], -1:], 0)[2]
    return Choice(scaler, search, widest, ridge)
