"""The result of a search over activations, widths and ridges."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._base import Array, Seed
from .._base.inputs import as_nonnegative, as_scalar, as_width
from .._kernels.layers import ActivationLike
from .._kernels.matrices import Kernel
from .networks import RandomFeatureClassifier, RandomFeatureRidge

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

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
    """One choice of network, with its validation error.

    Attributes
    ----------
    activation, width, ridge
        As in `RandomFeatureRidge`.
    error : float
        The entry of `Tuning.errors`.
    """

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
    activations : tuple
        The activations, as given.
    widths, ridges : ndarray
        The distinct widths and ridges, in increasing order.
    errors : ndarray of shape (len(activations), len(widths), len(ridges))
        The validation errors. Class weights count in them, so with "balanced" a rate
        is the mean of the classes' rates.
    classes : ndarray or None
        The sorted class labels; None for regression.
    metric : {"error rate", "mean squared error"}
        What `errors` holds. A squared error is summed over the outputs.
    doubtful : ndarray of bool, of the shape of `errors`
        Where the prediction may be far off. The table marks these with "?", and the
        plot with a cross. None is recommended: networks were trained there instead.
    measured : ndarray of bool, of the shape of `errors`
        Where the error is the mean of five trained networks, marked with "*".
    standard_error : float
        That of the best error, over the samples: how much it would change with others.
    baseline : float
        The error of always guessing the commonest class, or the mean target.
    beats_baseline : bool
        Whether the best error is lower, by two standard errors of the difference.
    intercept, class_weight
        As given to `tune`.
    leave_one_out : bool
        Whether the errors are those of the training samples, each left out in turn.

    Examples
    --------
    >>> from rmt_utils import tune
    >>> x = [[value / 10] for value in [*range(-15, -5), *range(6, 16)]]
    >>> labels = 10 * ["low"] + 10 * ["high"]
    >>> result = tune(x, labels)
    >>> result.classifier(random_state=0).fit(x, labels).predict([[1.0], [-1.0]]).tolist()
    ['high', 'low']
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
        """The `Setting` of least error.

        A tie goes to the smaller width, the earlier activation, then the larger ridge.
        """
        return self.smallest(margin=0)

    def smallest(self, margin: float = 0.05) -> Setting:
        """Find the narrowest `Setting` whose error is at most ``1 + margin`` times the least.

        It has the best activation and ridge at that width.
        """
        margin = as_scalar(as_nonnegative(margin, "margin"), "margin")
        return self._setting(narrowest(self.errors, margin))

    def network(
        self, setting: Setting | None = None, random_state: Seed = None
    ) -> RandomFeatureRidge:
        """Configure a `RandomFeatureRidge`, with this `random_state`, to fit to the targets.

        The `setting` is a result of `smallest`, or by default `best`.
        """
        if self.class_weight is not None:
            raise ValueError("This search weighed the classes; use classifier().")
        return RandomFeatureRidge(**self._parameters(setting), random_state=random_state)

    def classifier(
        self, setting: Setting | None = None, random_state: Seed = None
    ) -> RandomFeatureClassifier:
        """Configure a `RandomFeatureClassifier`, to be fitted to the labels themselves.

        It has the intercept and class weights of the search. The arguments are as in `network`.
        """
        if self.classes is None:
            raise ValueError("This search was for regression; use network().")
        classifier = RandomFeatureClassifier(**self._parameters(setting))
        return classifier.set_params(random_state=random_state, class_weight=self.class_weight)

    def plot(self, axes: "tuple[Axes, Axes] | None" = None) -> "Figure":
        """Plot the error against the width, at the best ridge, and against the ridge.

        It draws on a pair of `axes`, by default those of a new pyplot figure, and returns that.
        """
        from .tuning_plot import plot_tuning  # Matplotlib loads only when it is needed

        return plot_tuning(self, axes)

    def _setting(self, cell: tuple[int, int, int]) -> Setting:
        a, w, r = cell
        width, ridge = as_width(self.widths[w], "width"), float(self._ridges_at(w)[r])
        return Setting(self.activations[a], width, ridge, float(self.errors[cell]))

    def _ridges_at(self, w: int) -> Array:
        return np.broadcast_to(self.ridges, self.errors.shape[1:])[w]

    def _parameters(self, setting: Setting | None) -> dict[str, Any]:
        setting = self.best if setting is None else setting
        if not isinstance(setting, Setting):
            raise ValueError(f"setting is {setting!r}; pass best, or a result of smallest().")
        chosen = {"activation": setting.activation, "width": setting.width, "ridge": setting.ridge}
        return chosen | {"fit_intercept": self.intercept}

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
