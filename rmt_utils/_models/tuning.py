"""The result of a search over activations, widths and ridges."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._base import Array, Seed, as_nonnegative, as_scalar, as_width
from .._kernels.layers import ActivationLike
from .._kernels.matrices import Kernel
from .networks import RandomFeatureClassifier, RandomFeatureRidge

_MARKS = {
    "*": "* Measured on trained networks, since the theory is doubtful there.",
    "?": "? Doubtful: the prediction may be far off.",
}


def best_at(errors: Array, w: int) -> tuple[int, int, int]:
    """Index the least error at a width. A tie goes to the earlier kernel, then the larger ridge."""
    a = int(errors[:, w].min(axis=1).argmin())
    return a, w, errors.shape[2] - 1 - int(errors[a, w, ::-1].argmin())


def narrowest(errors: Array, margin: float) -> tuple[int, int, int]:
    """Index the narrowest setting within a relative margin of the best."""
    by_width = errors.min(axis=(0, 2))
    return best_at(errors, int(np.argmax(by_width <= (1 + margin) * by_width.min())))


class Setting(NamedTuple):
    """One choice of network, in the terms of `RandomFeatureRidge`, with its validation error."""

    activation: ActivationLike
    width: float
    ridge: float
    error: float

    def __str__(self) -> str:
        name = Kernel(self.activation).name
        return f"{name}, width {self.width}, ridge {self.ridge:.4g}: error {self.error:.4g}"


@dataclass(frozen=True, eq=False, repr=False)
class Tuning:
    """What `tune` returns. It prints as a table.

    Attributes
    ----------
    activations, widths, ridges, intercept, class_weight
        As given to `tune`; the widths and the ridges are distinct and increasing.
    errors : ndarray of shape (len(activations), len(widths), len(ridges))
        The `metric`: an "error rate" for the sorted `classes`, or a "mean squared error" summed
        over the outputs. Class weights count in it. With `leave_one_out`, no validation set was
        given.
    doubtful, measured : ndarray of bool, of the shape of `errors`
        Where the prediction may be far off ("?"), and where five networks were trained ("*").
    standard_error, baseline, beats_baseline
        That of the best error, over the samples; the error of always guessing; and whether the best
        is lower, by two standard errors of the difference.
    """

    activations: tuple[ActivationLike, ...]
    widths: Array
    ridges: Array
    errors: Array
    classes: Array | None
    metric: str
    doubtful: Array
    measured: Array
    standard_error: float
    baseline: float
    beats_baseline: bool
    intercept: bool
    class_weight: Mapping[Any, float] | str | None
    leave_one_out: bool

    @property
    def best(self) -> Setting:
        """The `Setting` of least error; in a tie the narrower, earlier, and more shrunken one."""
        return self.smallest(margin=0)

    def smallest(self, margin: float = 0.05) -> Setting:
        """Find the narrowest `Setting` whose error is at most ``1 + margin`` times the least."""
        margin = as_scalar(as_nonnegative(margin, "margin"), "margin")
        return self._setting(narrowest(self.errors, margin))

    def network(self, setting: Any = None, random_state: Seed = None) -> RandomFeatureRidge:
        """Configure a `RandomFeatureRidge` at a `setting` from `smallest`, or by default `best`."""
        if self.class_weight is not None:
            raise ValueError("This search weighed the classes; use classifier().")
        return RandomFeatureRidge(*self._arguments(setting, random_state))

    def classifier(self, setting: Any = None, random_state: Seed = None) -> RandomFeatureClassifier:
        """Configure a `RandomFeatureClassifier` likewise, with the class weights of the search."""
        if self.classes is None:
            raise ValueError("This search was for regression; use network().")
        return RandomFeatureClassifier(*self._arguments(setting, random_state), self.class_weight)

    def plot(self, axes: Any = None) -> Any:
        """Plot the error against the width and against the ridge, on two `axes` or a new figure."""
        from matplotlib import pyplot  # it loads only when it is needed

        from ..plotting import colour

        if axes is None:
            axes = pyplot.subplots(1, 2, figsize=(7.4, 3), layout="constrained", sharey=True)[1]
        if np.shape(np.asarray(axes, dtype=object)) != (2,):
            raise ValueError("axes must be two panels; make them with pyplot.subplots(1, 2).")
        left, right = axes
        errors, doubtful, (_, width, ridge, error) = self.errors, self.doubtful, self.best
        names, w = [Kernel(given).name for given in self.activations], narrowest(errors, 0)[1]
        least, at_best, ridges = errors.min(axis=2), errors[:, w], self._ridges_at(w)
        # An infinite width is drawn one long step past the others.
        widths = np.minimum(self.widths, 4 * self.widths[self.widths < np.inf].max(initial=1))
        shades = [colour(name.partition(" ")[0]) for name in names]  # a layer has its activation's
        for a, name in enumerate(names):
            line = "." + ("-", "--", ":", "-.")[shades[:a].count(shades[a]) % 4]
            left.plot(widths, least[a], line, color=shades[a], label=name)
            right.plot(ridges, at_best[a], line, color=shades[a])
        marked = (doubtful & (errors == least[..., None])).any(axis=2)
        if marked.any() or doubtful[:, w].any():
            left.plot(widths[marked.nonzero()[1]], least[marked], "kx", label="doubtful")
            right.plot(ridges[doubtful[:, w].nonzero()[1]], at_best[doubtful[:, w]], "kx")
        left.plot(widths[w], error, "k*", markersize=9, label="best")
        right.plot(ridge, error, "k*", markersize=9)
        left.set(xscale="log", xlabel="width, at its best ridge", ylabel=f"predicted {self._label}")
        step = -(-len(widths) // 5)
        left.set_xticks(widths[::step], [f"{each:.0f}" for each in self.widths[::step]])
        left.set_xticks([], minor=True)
        right.set_xlabel(f"ridge, at width {width}")
        if ridges[0] > 0:
            right.set_xscale("log")
        elif len(ridges) > 1:
            right.set_xscale("symlog", linthresh=ridges[1])
        # A ridge far too small can raise the error a millionfold, and would flatten the rest.
        ceiling = 1.5 * least.max()
        for ax in axes:
            if 10 * error < ceiling < 1e4 * error:
                ax.set(yscale="log", ylim=(0.8 * error, ceiling))
            elif error < ceiling < at_best.max():
                ax.set_ylim(max(error - 0.05 * (ceiling - error), 0), ceiling)
        left.legend(ncols=2)
        return left.figure

    def _setting(self, cell: tuple[int, int, int]) -> Setting:
        a, w, r = cell
        width, ridge = as_width(self.widths[w], "width"), float(self._ridges_at(w)[r])
        return Setting(self.activations[a], width, ridge, float(self.errors[cell]))

    def _ridges_at(self, w: int) -> Array:
        return np.broadcast_to(self.ridges, self.errors.shape[1:])[w]

    def _arguments(self, setting: Setting | None, seed: Seed) -> tuple[Any, Any, Any, Any, Any]:
        setting = self.best if setting is None else setting
        if not isinstance(setting, Setting):
            raise ValueError(f"setting is {setting!r}; pass best, or a result of smallest().")
        return setting.activation, setting.width, setting.ridge, seed, self.intercept

    @property
    def _label(self) -> str:
        return "weighted " * (self.class_weight is not None) + self.metric

    def _mark(self, cell: tuple[int, int, int]) -> str:
        return "*" if self.measured[cell] else "?" if self.doubtful[cell] else ""

    def __repr__(self) -> str:
        columns = [["width", *(f"{width:5.0f}" for width in self.widths)]]
        for a, activation in enumerate(self.activations):
            columns.append([Kernel(activation).name])
            for w in range(len(self.widths)):
                cell = a, w, best_at(self.errors[[a]], w)[2]
                setting = self._setting(cell)
                error = f"{setting.error:#.4g}".rstrip(".")
                columns[-1].append(f"{error} ({setting.ridge:.4g}){self._mark(cell)}")
        padded = [[text.ljust(max(map(len, column))) for text in column] for column in columns]
        task = "regression" if self.classes is None else f"{len(self.classes)} classes"
        held_out = "leave-one-out" if self.leave_one_out else "validation"
        best, narrow = narrowest(self.errors, 0), narrowest(self.errors, 0.05)
        lines = [
            f"Predicted {held_out} {self._label} (at the best ridge), {task}",
            *("  ".join(row).rstrip() for row in zip(*padded, strict=True)),
            f"Best: {self.best}{self._mark(best)}",
            f"Narrowest within 5%: {self._setting(narrow)}{self._mark(narrow)}",
            f"Standard error of the best: {self.standard_error:.2g}. "
            f"Error of always guessing: {self.baseline:.4g}.",
        ]
        if not self.beats_baseline:
            lines.append("The best does not clearly beat guessing.")
        used = {text[-1] for column in columns for text in column[1:]}
        lines += [note for mark, note in _MARKS.items() if mark in used]
        count = self.errors.shape[2]
        if count > 1 and best[2] in (0, count - 1) and self.best.ridge > 0 and self.best.error > 0:
            lines.append("The best ridge is at an end of the grid; try ridges beyond it.")
        return "\n".join(lines)
