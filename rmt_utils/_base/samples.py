"""Notice samples that are badly scaled, scaled unlike the training samples, or copied."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.extmath import row_norms

from .messages import warn
from .types import Array

_SLACK = 10  # the factor by which squared lengths may differ unremarked


def squared_norms(x: Array, name: str = "x") -> Array:
    """Return each row's squared length, refusing those whose products would overflow."""
    norms = row_norms(x, squared=True)
    if not norms.max() < 1e150:
        raise ValueError(f"{name} has entries too large for double precision; scale it down.")
    return norms


def typical_lengths(x: Array, name: str = "x") -> tuple[float, float]:
    """Return the mean and the median of the rows' squared lengths."""
    norms = squared_norms(x, name)
    return float(norms.mean()), float(np.median(norms))


def warn_if_scale_differs(x: Array, name: str, training: tuple[float, float]) -> None:
    """Compare new samples with the `typical_lengths` of the training samples."""
    mean, median = typical_lengths(x, name)
    # Medians, so that outliers do not count; and a handful of samples may all be short by chance.
    if median > _SLACK * training[0] > 0 or (x.shape[0] >= 10 and _SLACK * mean < training[1]):
        warn(
            f"The rows of {name} have mean squared length {mean:.3g}, against {training[0]:.3g} "
            f"in training. If the training samples were scaled, apply that scaler to {name} too."
        )


def warn_of_scale(x: Array, names: list[object] | None, *, any_length: bool = False) -> None:
    """Warn if the rows are too long or short for the activations, or one column dwarfs the rest."""
    squares = np.einsum("ij,ij->j", x, x) / len(x)
    largest = int(squares.argmax())
    if not (any_length or 1 / _SLACK <= squares.sum() <= _SLACK):
        warn(
            f"The rows of x have mean squared length {squares.sum():.3g}, but the activations and "
            "the default ridges suit about 1. Fit rmt_utils.UnitScaler() on x, with "
            "per_feature=True if its columns are in different units, and transform all samples."
        )
    elif 0 < np.delete(squares, largest).sum() < 1e-4 * squares.sum():
        warn(
            f"Column {names[largest] if names else largest!r} of x is over 100 times the size of "
            "all the others together, which the network will barely see. If the columns are in "
            "different units, scale them with rmt_utils.UnitScaler(per_feature=True)."
        )


def originals(x: Any, y: Array) -> Array:
    """Give each row a number, which its copies share unless chance explains them."""
    n, pieces = len(y), (x.indices, x.data) if sparse.issparse(x) else ()
    parts = [np.split(piece, x.indptr[1:-1]) for piece in pieces] or [x]
    inputs = np.array([hash(tuple(a.tobytes() for a in row)) for row in zip(*parts, strict=True)])
    numbers = pd.factorize(inputs ^ np.array([hash(row.tobytes()) for row in y]))[0]
    copies, sizes = n - 1 - numbers.max(), np.unique(inputs, return_counts=True)[1]
    # Copies share their targets. Rows that only agree in x will recur in new data too.
    if not copies or n - copies - len(sizes) > np.sum(sizes > 1) / 20:
        return np.arange(n)
    # So will rows of a few coarse columns, which coincide by chance.
    shares = (np.unique(column, return_counts=True)[1] / n for column in (() if pieces else x.T))
    by_chance = n**2 / 2 * np.prod([share @ share for share in shares]) * (not pieces)
    return np.arange(n) if copies < 100 * by_chance else numbers
