"""The error against the number of samples, and how many are needed."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import ArrayLike

from .._base import Array, inputs, messages
from .._base.classes import class_targets, find_classes
from .._base.frames import column_names
from .._base.samples import warn_of_scale
from .._kernels.layers import ActivationLike
from .._kernels.matrices import Kernel
from .._numerics.scores import vouch
from .._ridge.forecast import HORIZON, SMALLEST, Curve, anchors, best_point
from .._ridge.problem import as_problem
from .._ridge.theories import as_pool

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


def learning_curve(
    x: ArrayLike,
    y: ArrayLike,
    sizes: ArrayLike | None = None,
    activation: ActivationLike = "linear",
    *,
    width: float = np.inf,
    task: str | None = None,
    progress: bool = True,
) -> LearningCurve:
    r"""Predict the error of ridge regression against the number of samples.

    Up to the pool's size M the errors are those of `SampleTheory` with an intercept,
    at the ridge with the least squared error; a rate is capped at that of guessing.
    Beyond it they are a forecast: the squared errors at M/8, M/4, M/2 and M are
    continued as

    .. math:: E(n) = E_\infty + A\, n^{-a}, \qquad E_\infty, A \ge 0,

    and a rate as the power of E that fits those four sizes. The data decide the
    exponent. One above 1 comes with a floor only if the four errors level off by two
    standard errors, and with none only if they fall faster than 1/n. The interval also
    spans the best law with :math:`a \le 1`, since noise too faint for the pool to show
    would slow the fall.

    Parameters
    ----------
    x : array_like of shape (M, p)
        The pool: at least 80 independent samples. It is not rescaled.
    y : array_like of shape (M,) or (M, d)
        Its class labels, of any kind, or its regression targets.
    sizes : array_like of int, optional
        From 10 to 16 M. By default they double, from about M/32 to 8 M.
    activation : str, callable, Layer or Deep
        As in `kernel`. "linear" is ordinary ridge regression.
    width : int or inf
        The number of neurons of a `RandomFeatureRidge`; by default, the exact kernel.
    task : {"classification", "regression"}, optional
        By default the values decide, as in `tune`.
    progress : bool, default True
        Show a bar on standard error after 2 seconds in a terminal or 30 elsewhere.

    Returns
    -------
    LearningCurve
        The errors, their intervals and the ridges.

    Warns
    -----
    TheoryWarning
        If one column dwarfs the others, or if the samples are far from unit length and
        the kernel is not linear.

    Examples
    --------
    >>> from rmt_utils import datasets
    >>> x, digits = (part[:1000] for part in datasets.load_mnist(digits=(3, 5, 8)))
    >>> curve = learning_curve(x, digits, sizes=[250, 1000, 8000])
    >>> curve.errors.round(2), curve.forecast
    (array([0.11, 0.09, 0.08]), array([False, False,  True]))
    >>> curve.samples_for(0.01)
    Out of reach: the curve levels off above this error. Try another model.
    """
    kernel, width = Kernel(activation), inputs.as_width(width, "width")
    shown = inputs.as_flag(progress or False, "progress")
    classes = find_classes(y, inputs.as_samples(x, "x"), task)
    encode = inputs.as_targets if classes is None else partial(class_targets, classes)
    problem = as_problem(x, y, intercept=True, encode=encode)
    wanted, classify = _sizes(sizes, size := len(problem.x)), classes is not None
    warn_of_scale(problem.x, column_names(x), any_length=kernel.is_linear)

    train, pool = as_pool(kernel, problem)
    solved = np.union1d(wanted[wanted <= size], anchors(size))
    steps = messages.progress(solved, "learning_curve", shown)
    points = {int(n): best_point(train, pool, n, width, classify) for n in steps}
    vouch(np.array([point.standing for point in points.values()]), size=solved)
    spans = kernel.is_linear and len(train.values) < size - 1
    return LearningCurve(Curve(points, classify), wanted, classes, spans)


def _sizes(sizes: ArrayLike | None, pool_size: int) -> Array:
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
