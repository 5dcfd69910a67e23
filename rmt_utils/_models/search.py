"""Evaluate the predicted errors over a grid of settings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._base.classes import class_index
from .._base.types import Advance, Array
from .._features import ridge
from .._features.doubt import has_narrow_layers, is_unconcentrated
from .._features.held_out import decompose, shared_products
from .._features.problem import Problem
from .._kernels.matrices import Kernel, Products


class Sheet:
    """One kernel's errors, by width and ridge. It holds the kernel's eigenvectors."""

    def __init__(
        self,
        problem: Problem,
        kernel: Kernel,
        widths: Array,
        ridges: Array,
        *,
        rates: bool,
        kept: list[Products] | None = None,
        advance: Advance = lambda count: None,
    ) -> None:
        self._widths, shape = widths, (len(widths), len(ridges))
        train, test = self._spectra = decompose(kernel, problem, kept)
        all_widths = np.repeat(widths, len(ridges))
        effective = ridge.effective_ridges(train, all_widths, np.tile(ridges, len(widths)))
        grid = train, test, all_widths, effective
        doubtful = train.probe.is_rounded(effective) | is_unconcentrated(*grid, rates=rates)
        doubtful |= has_narrow_layers(train, effective)
        if rates:  # a rate of 1e-30 is no reason to widen a network that has 1e-20
            errors = ridge.error_rates(*grid, advance).round(6)
        else:
            errors = ridge.squared_errors(*grid, advance)[1]
        self.errors, self.doubtful = errors.reshape(shape), doubtful.reshape(shape)
        self._effective = effective.reshape(shape)

    def losses(self, w: int, r: int, *, rates: bool) -> Array:
        """Return each held-out sample's loss at one setting, before any weight."""
        setting = self._widths[[w]], self._effective[[w], r]
        return next(ridge.losses(*self._spectra, *setting, rates=rates))


class Verdict(NamedTuple):
    """How one setting compares with always giving the same answer."""

    error: float
    standard_error: float  # over the held-out samples
    baseline: float
    beats_baseline: bool


def judge(problem: Problem, losses: Array, *, rates: bool) -> Verdict:
    """Compare held-out losses with those of the commonest class, or of the mean target."""
    weights = problem.weighting.weights
    if rates:
        commonest = np.bincount(class_index(problem.y), weights).argmax()
        guessing = class_index(problem.y_test) != commonest
    else:
        guessing = np.sum((problem.y_test - weights @ problem.y / len(weights)) ** 2, axis=1)
    if not np.isfinite(losses).all():
        return Verdict(np.inf, np.inf, float(np.mean(guessing * problem.test_weights)), False)
    ours, theirs, gain = (
        _mean(values, problem) for values in (losses, guessing, guessing - losses)
    )
    return Verdict(*ours, theirs[0], gain[0] > 2 * gain[1])


def _mean(values: Array, problem: Problem) -> tuple[float, float]:
    """Return a weighted mean over the held-out samples, and its standard error."""
    weights, n = problem.test_weights, len(values)
    mean = weights @ values / n
    return float(mean), float(
        np.linalg.norm(weights * (values - mean)) / np.sqrt(n * max(n - 1, 1))
    )


def narrowest(errors: Array, margin: float) -> tuple[int, int, int]:
    """Index the narrowest setting within a relative margin of the best, by kernel, width, ridge.

    A tie goes to the earlier kernel, and then to the larger ridge.
    """
    by_width = errors.min(axis=(0, 2))
    w = int(np.argmax(by_width <= (1 + margin) * by_width.min()))
    a = int(errors[:, w].min(axis=1).argmin())
    return a, w, errors.shape[2] - 1 - int(errors[a, w, ::-1].argmin())


def search(
    problem: Problem,
    kernels: Sequence[Kernel],
    widths: Array,
    ridges: Array,
    *,
    classify: bool,
    advance: Advance = lambda count: None,
) -> tuple[Array, Array, Verdict]:
    """Return errors and doubts by kernel, width and ridge, and the verdict on the best."""
    kept = shared_products(problem) if len(kernels) > 1 else None

    # A function, so that one kernel's matrices are freed before the next is diagonalised.
    def evaluate(kernel: Kernel) -> tuple[Array, Array, Verdict]:
        sheet = Sheet(problem, kernel, widths, ridges, rates=classify, kept=kept, advance=advance)
        losses = sheet.losses(*narrowest(sheet.errors[None], 0)[1:], rates=classify)
        return sheet.errors, sheet.doubtful, judge(problem, losses, rates=classify)

    errors, doubtful, verdicts = zip(*map(evaluate, kernels), strict=True)
    return np.array(errors), np.array(doubtful), verdicts[narrowest(np.array(errors), 0)[0]]
