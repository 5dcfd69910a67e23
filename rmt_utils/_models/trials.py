"""One network on some rows, each of which it predicts from the rows outside that row's group."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np

from .._base import Array
from .._ridge.problem import Problem, Weighting
from .rows import Rows
from .scaler import Scaler
from .search import RIDGES, Search


class Trial:
    """The network's set-up is kept, so that each further ridge costs one factorisation."""

    def __init__(self, network: Any, scaler: Scaler, x: Array, rows: Rows) -> None:
        self.network, self.scaler, self.x, self.rows = copy(network), scaler, x, rows
        self.splits = rows.splits()
        self._system: Any = None if self.splits else self._set_up(rows)

    def outputs(self, ridge: float | Array, first: int = 0) -> Array:
        """Return the left-out outputs from row ``first`` on, with one ridge or one an output."""
        rows, outputs = self.rows, np.zeros(self.rows.y.shape)
        for each in np.unique(ridge) if self._system else ():
            found = self._system.left_out(each, rows.groups[first:])
            outputs[first:] = np.where(ridge == each, found, outputs[first:])
        for train, test in (split for split in self.splits if split[1][first:].any()):
            network = self.trained(ridge, rows[train])
            outputs[test] = network._outputs(self.x[rows.index[test]], self.scaler.map)
        return outputs[first:]

    def trained(self, ridge: Any, rows: Rows | None = None, flat: bool = False) -> Any:
        system, network = self._system or self._set_up(rows or self.rows), copy(self.network)
        network._train(system, ridge, flat)
        return network.set_params(ridge=ridge)

    def tune(self, start: float, own: bool, first: int = 0) -> "Tuned":
        """Walk along `RIDGES` while the squared error falls, or for ``own`` that of any output."""
        low = min(int(np.abs(np.log(RIDGES / start)).argmin()), len(RIDGES) - 2)
        errors, pending, kept = {}, [low + 1, low], np.zeros(1)
        while pending:
            outputs = self.outputs(RIDGES[r := pending.pop()], first)
            errors[r] = squared_errors(outputs, self.rows, own)
            least = np.min([*errors.values()], axis=0)
            kept = np.where(errors[r] == least, outputs, kept)
            for end, step in () if pending else ((min(errors), -1), (max(errors), 1)):
                falls = (errors[end] == least) & (errors[end] < 0.9995 * errors[end - step])
                pending += [end + step] * bool(falls.any() and 0 <= end + step < len(RIDGES))
        ridges = RIDGES[[*errors][::-1]][np.argmin([*errors.values()][::-1], axis=0)]
        return Tuned(self, ridges if len(ridges) > 1 else float(ridges[0]), kept, own)

    def _set_up(self, rows: Rows) -> Any:
        x, scale = self.x, self.scaler.map
        return self.network._set_up(lambda part: scale(x[rows.index[part]]), rows.y, rows.weights)


class Tuned(NamedTuple):
    """A trial at its best ridge, with its left-out outputs."""

    trial: Trial
    ridge: float | Array
    outputs: Array
    own: bool  # whether each output is a target of its own, with its own units and ridge
    flattery: Array | float = 0.0  # what the searched rows' outputs gained, to undo learnt scales

    @property
    def is_linear(self) -> bool:
        return self.trial.network.activation == "linear"

    @property
    def error(self) -> float:
        """The geometric mean of the targets' squared errors, which is blind to their units."""
        errors = squared_errors(self.outputs, self.trial.rows, self.own)
        return float(np.exp(np.mean(np.log(errors + 1e-300))))

    def predict(self, x: Array) -> Array:
        """Train on all the trial's rows, and give the outputs for other samples."""
        return self.trial.trained(self.ridge)._outputs(x, self.trial.scaler.map)

    def start(self, size: int) -> float:
        """Return the ridge that gives ``size`` rows the same penalty."""
        return float(np.median(self.ridge)) * len(self.trial.rows) / size


def squared_errors(outputs: Array, rows: Rows, own: bool) -> Array:
    """Return the mean squared errors of the last rows' outputs: their ``own``, or their sum."""
    last = slice(-len(outputs), None)
    squares = np.average((outputs - rows.y[last]) ** 2, axis=0, weights=rows.counted[last])
    return squares if own else squares.sum(keepdims=True)


def search_widths(x: Array, rows: Rows, tried: list[Any], widths: Array) -> Search:
    """Predict the left-out squared errors of networks of these widths, on scaled samples."""
    weighting = Weighting(rows.weights / rows.weights.mean(), intercept=True)
    problem = Problem(x, rows.y, None, rows.y, weighting, weighting.weights)
    search = Search(problem, widths, RIDGES[2:-2], rates=False)
    for activation in tried:
        search.add(activation)
    list(search.settle(0.01))
    return search
