"""The error against the number of samples, and how many are needed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import ArrayLike

from .._base import Array, inputs
from .._ridge.forecast import HORIZON, SMALLEST, Curve, anchors

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class SamplesNeeded:
    """The answer of `LearningCurve.samples_for`.

    Attributes
    ----------
    fewest, estimate, most : int or None
        The sizes at which the lower limit, the curve and the upper limit reach the
        target. None means not within 16 times the pool.
    verdict : {"reached", "beyond the forecast", "out of reach"}
        Whether the curve reaches the target. If not, it is out of reach when even
        the lower limit has levelled off above it, the kernel is linear, and the pool
        outnumbers the features' rank. Otherwise more samples may reveal what
        the pool cannot show.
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
    """The result of `learning_curve`, which prints as a table.

    Attributes
    ----------
    sizes : ndarray of shape (m,)
        The numbers of training samples, ascending.
    errors : ndarray of shape (m,)
        The error rates, or for regression the mean squared errors summed over the outputs.
    low, high : ndarray of shape (m,)
        A 90% interval at each size for the error on new samples.
    ridges : ndarray of shape (m,)
        The best ridges, as in `RandomFeatureRidge`.
    forecast : ndarray of bool, of shape (m,)
        Which sizes are beyond the pool.
    pool_size : int
        The number of samples that were given.
    classes : ndarray or None
        The sorted labels; None for regression.
    """

    def __init__(self, curve: Curve, sizes: Array, classes: Array | None, spans: bool) -> None:
        self._spans = spans  # whether the pool shows every direction of the kernel
        self._curve, self.sizes, self.classes = curve, sizes, classes
        self.errors, self.low, self.high, self.ridges = curve.at(sizes)
        self.pool_size = curve.pool_size
        self.forecast = sizes > self.pool_size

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

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draw the curve in its interval, with the forecast dashed, and return the figure.

        It draws on `ax`, or by default in a new pyplot figure.
        """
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
        ax.fill_between(
            self.sizes, self.low, self.high, color=shade, alpha=0.2, lw=0, label="90% interval"
        )
        ax.set(xscale="log", xlabel="training samples", ylabel=self._metric)
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.legend()
        return cast("Figure", ax.figure)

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
    if pool_size < 8 * SMALLEST:
        raise ValueError(f"x has {pool_size} samples; a curve needs at least {8 * SMALLEST}.")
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
