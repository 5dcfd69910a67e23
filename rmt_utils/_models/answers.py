"""What a fitted model knows of itself. The dearer parts are worked out when first asked for."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils.extmath import row_norms

from .._base import Array
from .._kernels.matrices import dense
from .._ridge.forecast import SMALLEST, Curve, Point
from .calibration import Noise, Odds
from .rows import Rows
from .selection import Options, Selection
from .taming import Scaler, plain_scalers
from .trials import Trial, search_widths
from .tuning import Tuning

_MOST_PARTS = 8  # that are fitted at each size of a learning curve
# Finding the right columns makes a curve fall suddenly, and then stop. So a forecast continues the
# error with the scales held fixed, raised to these powers for quantities and for rates.
_POWERS = 1.25, 1.5


@dataclass(eq=False)
class Answers:
    """A model, its left-out outputs, and the rows that were searched."""

    options: Options
    network: Any
    scaler: Scaler
    tried: list[Any]  # the activations, with that scaler
    odds: Odds | None
    names: dict[str, Any]  # of the user's rows and columns, or None
    y: Array  # (n, d), as the user's rows are ordered
    left_out: Array  # likewise
    whole: Point  # their error
    size: int  # the number of distinct rows
    x: Array  # the samples searched
    rows: Rows  # whose index counts among those
    outputs: Array  # theirs, left out of the fit to all the rows

    def forget_samples(self) -> None:
        """Answer everything now, so that the model need not keep them."""
        names = ["search", "importances"] + ["noise"] * (self.odds is None)
        for name in names + ["curve"] * (self.size >= 8 * SMALLEST):
            getattr(self, name)
        del self.x

    @cached_property
    def search(self) -> Tuning:
        """The theory's errors at each width, for the activations tried with the chosen scaler."""
        widths, task = self.options.widths, self.options.task
        widths = widths if widths[0] < np.inf else np.array([512, 2048, 8192, np.inf])
        found = search_widths(self.scaler.map(self.x), self.rows, self.tried, widths)
        return found.result(task.classes, task.class_weight)

    @cached_property
    def noise(self) -> Noise:
        """The local size of the residuals."""
        rows = self.rows[kept := self.rows.counted > 0]
        return Noise(self.scaler, self.x[rows.index], self.outputs[kept], rows.y, rows.weights)

    @cached_property
    def importances(self) -> Array:
        """Each column's share of how far the outputs move when one column is shuffled."""
        units, p = self.y.std(axis=0) ** self.options.task.separate + 1e-300, self.x.shape[1]
        if self.network.activation == "linear":
            z, slopes = self.scaler.map(self.x).T, self.network.weights_.T / units
            variances = row_norms(z, squared=True) / z.shape[1] - z.mean(axis=1) ** 2
            moves = np.maximum(variances, 0) * np.sum(slopes**2, axis=1)
        else:
            order = np.random.default_rng(0).permutation(len(self.rows))
            x, moves = dense(self.x[order[: np.clip(20_000 // p, 16, 400)]]), np.zeros(p)
            before, others = self.network._outputs(x, self.scaler.map), np.roll(x, 1, axis=0)
            for j in np.flatnonzero(np.ptp(x, axis=0)):
                after = self.network._outputs(
                    np.where(np.arange(p) == j, others, x), self.scaler.map
                )
                moves[j] = np.sum(((after - before) / units) ** 2)
        return moves / (moves.sum() or 1)

    @cached_property
    def curve(self) -> Curve:
        """The error with half the rows searched, a quarter and so on, and with all the rows."""
        rows, task, rng = self.rows, self.options.task, np.random.default_rng(0)
        weights = rows.counted / rows.counted.mean()
        squares = weights * np.sum((self.outputs - rows.y) ** 2, axis=1)
        points, count = (
            {self.size: self.whole._replace(squared=squares)},
            1 + (len(rows) > self.size / 1.5),
        )
        # The rows searched may be easier or harder than the rest; one mistake more can divide.
        one, own = bool(self.odds) / len(rows) + 1e-300, task.losses(self.outputs, rows.y)
        ratio = (self.whole.error + one) / (rows.mean(own)[0] + one)
        while len(rows) / count > SMALLEST / 2:
            (fixed, afresh), penalty, used = self._on_parts(count, rng)
            squares = weights * np.sum((fixed - rows.y) ** 2, axis=1)
            error, noise = ratio * np.array(
                rows[used].mean(task.judge(afresh[used], rows[used])[1])
            )
            points[round(len(rows) / count)] = Point(squares, error, noise, penalty, 0)
            count *= 2
        return Curve(points, bool(self.odds), np.sort([*points])[-4:], _POWERS[bool(self.odds)])

    def _on_parts(self, count: int, rng: np.random.Generator) -> tuple[Array, float, Array]:
        """Leave rows out within each of ``count`` parts: of this model, and of one chosen afresh."""
        rows, (labels, numbers) = self.rows, np.unique(self.rows.groups, return_inverse=True)
        parts = rng.permutation(len(labels))[numbers] % count  # more rows then means more groups
        if len(labels) < 4 * count or rows.times.any():
            parts = np.argsort(np.lexsort([rng.random(len(rows)), rows.groups])) % count
        outputs, penalty = np.zeros((2, *rows.y.shape)) + rows.y.mean(axis=0), self.whole.penalty
        for part in (parts == k for k in range(min(count, _MOST_PARTS))):
            if np.ptp((few := rows[part]).groups):
                trial = Trial(copy(self.network).set_params(centres=None), self.scaler, self.x, few)
                fixed = afresh = trial.tune(
                    self.whole.penalty / len(few), self.options.task.separate
                )
                if not fixed.is_linear:
                    scalers = plain_scalers(x := self.x[few.index], x, few.weights > 0)
                    afresh = Selection(self.x, few, self.options).choose(scalers, few)
                outputs[:, part], penalty = (fixed.outputs, afresh.outputs), afresh.start(1)
        return outputs, penalty, parts < _MOST_PARTS
