"""The error against the number of samples, and how many are needed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base import Array, ArrayLike, column_names, inputs, messages, warn_of_scale
from .._base.classes import find_classes
from .._kernels.layers import ActivationLike
from .._kernels.matrices import Kernel
from .._numerics.scores import vouch
from .._ridge.forecast import HORIZON, LEAST_POOL, SMALLEST, Curve, anchors, best_point
from .._ridge.problem import as_problem
from .._ridge.theories import as_pool


@dataclass(frozen=True, repr=False)
class SamplesNeeded:
    """The answer of `LearningCurve.samples_for`.

    Attributes
    ----------
    fewest, estimate, most : int or None
        Where the lower limit, the curve and the upper limit reach the target, if by 16 pools.
    verdict : {"reached", "beyond the forecast", "out of reach"}
        The last is said only of a curve that has :ref:`levelled off <app-learning-curves>`.
    """

    fewest: int | None
    estimate: int | None
    most: int | None
    verdict: str

    def __repr__(self) -> str:
        if self.verdict == "out of reach":
            return "Out of reach: the curve levels off above this error. Try another model."
        far = f"over {HORIZON} times the pool"
        if self.estimate is None:
            luck = f", though the interval allows {self.fewest:,}" if self.fewest else ""
            return f"Beyond the forecast: {far}{luck}."
        most = f"{self.most:,}" if self.most else far
        return f"About {self.estimate:,} samples (90% interval: {self.fewest:,} to {most})."


class LearningCurve:
    """The error against the number of samples. It prints as a table.

    Attributes
    ----------
    sizes, errors, low, high, ridges : ndarray of shape (m,)
        At each size the error rate or mean squared error, its 90% interval, and the best ridge.
    pool_size, forecast, classes
        The number of samples in hand, which sizes are beyond it, and the sorted labels or None.
    """

    def __init__(self, curve: Curve, sizes: Array, classes: Array | None, spans: bool) -> None:
        self._spans = spans  # whether the pool shows every direction of the kernel
        self._curve, self.sizes, self.classes = curve, sizes, classes
        self.errors, self.low, self.high, self.ridges = curve.at(sizes)
        self.pool_size, self.forecast = curve.pool_size, sizes > curve.pool_size

    @property
    def _metric(self) -> str:
        return "mean squared error" if self.classes is None else "error rate"

    def samples_for(self, error: float) -> SamplesNeeded:
        """Give the `SamplesNeeded` to bring the error down to a target, such as 0.05 for 5%.

        A size below the least of `sizes` and an eighth of the pool is given as that least size.
        """
        target = inputs.as_scalar(inputs.as_nonnegative(error, "error"), "error")
        if self.classes is not None and target >= 1:
            raise ValueError(f"error is {target:g}, but a rate is a fraction; for 5% pass 0.05.")
        first = min(self.sizes[0], anchors(self.pool_size)[0])
        grid = np.unique(np.geomspace(first, HORIZON * self.pool_size, 400).round().astype(int))
        errors, low, high, _ = self._curve.at(grid)
        fewest, estimate, most = (
            int(grid[np.argmax(line <= target)]) if line.min() <= target else None
            for line in (low, errors, high)
        )
        verdict = "reached"
        if estimate is None:
            # The fitted floor is a guess, so the last fourfold's gain must also be small.
            gained = self._curve.at(grid[-1:] // 4)[0][0] - errors[-1]
            levelled = self._spans and low[-1] - target > 3 * gained
            verdict = "out of reach" if levelled else "beyond the forecast"
        return SamplesNeeded(fewest, estimate, most, verdict)

    def plot(self, ax: Any = None) -> Any:
        """Draw the curve in its interval, on `ax` or in a new figure, and return the figure."""
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(figsize=(6, 3.4), layout="constrained")[1]
        known = ~self.forecast
        (line,) = ax.plot(self.sizes[known], self.errors[known], ".-", label="predicted")
        shade = line.get_color()
        if self.forecast.any():
            ahead = slice(max(known.sum() - 1, 0), None)
            ax.plot(self.sizes[ahead], self.errors[ahead], ".--", color=shade, label="forecast")
            ax.axvline(self.pool_size, color="grey", linewidth=0.8)
        band = self.sizes, self.low, self.high
        ax.fill_between(*band, color=shade, alpha=0.2, lw=0, label="90% interval")
        ax.set(xscale="log", xlabel="training samples", ylabel=self._metric)
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.legend()
        return ax.figure

    def __repr__(self) -> str:
        lines = [
            f"Predicted {self._metric}, from a pool of {self.pool_size:,}",
            f"{'samples':>9}  {'error':>9}  {'90% interval':^22}  {'ridge':>7}",
        ]
        for i, size in enumerate(self.sizes):
            interval = f"{self.low[i]:>9.3g} to {self.high[i]:<9.3g}"
            line = f"{size:>9,}  {self.errors[i]:>9.3g}  {interval}  {self.ridges[i]:>7.2g}"
            lines.append(line + "  forecast" * bool(self.forecast[i]))
        return "\n".join(lines)


def as_sizes(sizes: ArrayLike | None, pool_size: int) -> Array:
    """Return the sizes asked for, or the usual ones."""
    if pool_size < LEAST_POOL:
        raise ValueError(f"x has {pool_size} samples; a curve needs at least {LEAST_POOL}.")
    if sizes is None:
        doubling = np.round(pool_size * 2.0 ** np.arange(-5, 4)).astype(int)
        return doubling[doubling >= min(40, anchors(pool_size)[0])]
    counts = np.unique(inputs.as_counts(sizes, "sizes", minimum=SMALLEST))
    if counts[-1] > HORIZON * pool_size:
        raise ValueError(
            f"sizes contains {counts[-1]:,}, but a forecast reaches only {HORIZON} times the "
            f"pool; use sizes up to {HORIZON * pool_size:,}, or a larger pool."
        )
    return counts


def learning_curve(
    x: ArrayLike,
    y: ArrayLike,
    sizes: ArrayLike | None = None,
    activation: ActivationLike | None = None,
    *,
    width: float = np.inf,
    task: str | None = None,
    progress: bool = True,
) -> LearningCurve:
    r"""Predict the error against the number of samples, as a `LearningCurve`.

    Beyond the pool it is :ref:`a forecast <app-learning-curves>`, which continues the squared
    errors at M/8, M/4, M/2 and M as :math:`E_\infty + A\,n^{-a}`, and a rate as a power of that.

    Parameters
    ----------
    x, y : array_like of shapes (M, p), and (M,) or (M, d)
        The pool, of at least 80 samples, and its labels or targets.
    sizes : array_like of int, optional
        From 10 to 16 M. By default they double, from about M/32 to 8 M.
    activation, width
        By default a self-tuning estimator is fitted, and the curve is that model's. Given an
        activation, it is that of `SampleTheory` on the unscaled x, at each size's best ridge.
    task, progress
        As in `tune`.
    """
    width, shown = inputs.as_width(width, "width"), inputs.as_flag(progress or False, "progress")
    classes = find_classes(y, samples := inputs.as_samples(x, "x"), task)
    problem = as_problem(x, y, True, classes)
    wanted, classify = as_sizes(sizes, size := len(samples)), classes is not None
    if activation is None:
        from . import self_tuned  # whose estimators return this module's curves

        kind = self_tuned.RandomFeatureClassifierCV if classify else self_tuned.RandomFeatureRidgeCV
        return kind(0, widths=width).fit(x, np.ravel(y) if classify else y).learning_curve(sizes)

    kernel = Kernel(activation)
    warn_of_scale(problem.x, column_names(x), any_length=kernel.is_linear)

    train, pool = as_pool(kernel, problem)
    solved = np.union1d(wanted[wanted <= size], anchors(size))
    steps = messages.progress(solved, "learning_curve", shown)
    points = {int(n): best_point(train, pool, n, width, classify) for n in steps}
    vouch(np.array([point.standing for point in points.values()]), size=solved)
    spans = kernel.is_linear and len(train.values) < size - 1
    return LearningCurve(Curve(points, classify, anchors(size)), wanted, classes, spans)
