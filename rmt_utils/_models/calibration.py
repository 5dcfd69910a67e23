"""Turn left-out outputs into probabilities, and left-out residuals into intervals."""

from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special
from sklearn.ensemble import ExtraTreesRegressor

from .._base import Array
from .._base.classes import class_index
from .rows import Rows
from .taming import Scaler

_LEAST_GAIN = 0.01
_OFFSET_DEVIATION = 3.0  # of the prior on a class's offset, in log odds
_MOST_COLUMNS = 200  # past which the noise is taken to depend on the prediction alone


class Odds(NamedTuple):
    """The log odds are gain · (output + offset): one gain, or for several labels one each."""

    gain: Array
    offsets: Array

    def chances(self, shifted: Array) -> Array:
        """Return the probabilities, for outputs of shape (m, d) that include the offsets."""
        logits = self.gain * shifted
        return (
            special.expit(logits)
            if logits.shape[1] == len(self.gain)
            else special.softmax(logits, 1)
        )


def _fit_odds(outputs: Array, targets: Array, weights: Array, separate: bool) -> Odds:
    """Maximise the likelihood of left-out outputs, of shape (n, d), by a gain and offsets."""
    (n, d), weights = outputs.shape, weights[:, None] / weights.mean()
    gains, k = (d, 2) if separate or d == 1 else (1, d)
    # As Platt does, allow for one more mistake, so that separable classes get finite odds.
    truth = (targets > 0) * (1 - 1 / (n + 1)) + 1 / (n + 1) / k

    def cost(parameters: Array) -> tuple[float, Array]:
        gain, shifts = np.split(parameters, [gains])
        logits = gain * outputs + shifts
        total = (
            np.logaddexp(0, logits) if gains == d else special.logsumexp(logits, 1, keepdims=True)
        )
        slopes, pull = weights * (np.exp(logits - total) - truth), shifts / _OFFSET_DEVIATION**2
        value = np.sum(weights * total) - np.sum(weights * truth * logits) + pull @ shifts / 2
        return value, np.r_[
            np.sum((slopes * outputs).reshape(-1, gains), axis=0), slopes.sum(0) + pull
        ]

    start, bounds = (
        np.r_[np.full(gains, 4.0), np.zeros(d)],
        [(_LEAST_GAIN, 1e3)] * gains + [(None, None)] * d,
    )
    gain, shifts = np.split(optimize.minimize(cost, start, jac=True, bounds=bounds).x, [gains])
    return Odds(gain, shifts / gain)


class Task(NamedTuple):
    """What is predicted: quantities, one class a row, or several labels."""

    classes: Array | None
    class_weight: Any
    separate: bool  # whether each output is a target of its own, with its own units and ridge

    def judge(self, outputs: Array, rows: Rows) -> tuple[Array, Array, Odds | None]:
        """Return left-out outputs as the model would give them, their losses, and the odds."""
        if self.classes is None:
            return outputs, self.losses(outputs, rows.y), None
        odds = _fit_odds(outputs, rows.y, rows.counted, self.separate)
        # Leaving a row out makes its class rarer. With nothing to learn that misleads every time.
        outputs = outputs * (odds.gain > _LEAST_GAIN)
        return outputs + odds.offsets, self.losses(outputs + odds.offsets, rows.y), odds

    def losses(self, outputs: Array, y: Array) -> Array:
        """Return each row's squared error, or 1 for a mistake."""
        if self.classes is None:
            return np.sum((outputs - y) ** 2, axis=1)
        if self.separate:
            return 1.0 * np.any((outputs > 0) != (y > 0), axis=1)
        return 1.0 * (class_index(outputs) != class_index(y))


class Noise:
    """The size of a residual, as trees learn it from the row and its prediction."""

    def __init__(
        self, scaler: Scaler, x: Array, predicted: Array, y: Array, weights: Array
    ) -> None:
        self.scaler, self.weights, residuals = scaler, weights, y - predicted
        self.centre, self.unit = predicted.mean(axis=0), np.abs(residuals).mean(axis=0) + 1e-300
        sizes = np.abs(residuals) / self.unit
        self.trees = ExtraTreesRegressor(
            60, min_samples_leaf=15, bootstrap=True, oob_score=True, random_state=0
        )
        self.trees.fit(self._inputs(x, predicted), sizes.squeeze())
        # Each row's size comes from the trees that did not see it, so its ratio is like a new row's.
        self.ratios = residuals / self._scale(self.trees.oob_prediction_)

    def interval(self, x: Array, predicted: Array, coverage: float) -> Array:
        """Return the limits, of shape (m, d, 2), that leave equal shares of the ratios outside."""
        n = len(self.ratios)
        if not 0 < coverage <= (n - 1) / (n + 1):
            raise ValueError(
                f"coverage is {coverage:g}, but {n:,} rows can vouch only for a share from 0 to "
                f"{(n - 1) / (n + 1):.4f}; for 90% pass 0.9."
            )
        tail = max(((1 - coverage) / 2 * (n + 1) - 0.5) / n, 0)
        ends = np.quantile(
            self.ratios, [tail, 1 - tail], 0, method="inverted_cdf", weights=self.weights
        )
        scale = self._scale(self.trees.predict(self._inputs(x, predicted)))
        return predicted[..., None] + scale[..., None] * ends.T

    def _scale(self, sizes: Array) -> Array:
        return (sizes.reshape(len(sizes), -1) + 0.05) * self.unit

    def _inputs(self, x: Array, predicted: Array) -> Array:
        levels = np.arcsinh((predicted - self.centre) / self.unit)[:, :10]
        return (
            np.c_[levels, self.scaler.map(x)]
            if 0 < len(self.scaler.limits.T) <= _MOST_COLUMNS
            else levels
        )
