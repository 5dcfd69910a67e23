"""The result of a search over activations, widths and ridges."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._base.classes import class_index, class_targets
from .._base.inputs import as_floats, as_nonnegative, as_scalar
from .._base.types import Array, Seed
from .._base import warn
from .._kernels.layers import ActivationLike, Deep
from .._kernels.matrices import Kernel
from .network import RandomFeatureClassifier, RandomFeatureRidge
from .search import narrowest

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DOUBT = (
    "may be far off: a few neurons decide the error, as happens in low dimension, or the ridge is "
    "below the kernel's rounding. Train several networks to check, or use more neurons or a larger "
    "ridge."
)
_IF_DEEP = " Narrow hidden layers add to the error too; raise hidden_width."


class Setting(NamedTuple):
    """One choice of network, with its predicted validation error.

    Attributes
    ----------
    activation, width, ridge
        As in `RandomFeatureRidge`.
    error : float
        The entry of `Tuning.errors`.
    """

    activation: ActivationLike
    width: int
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
        The predicted share of validation samples misclassified, to six
        decimals, or for regression their mean squared error summed over the outputs.
        Class weights count in it, so with "balanced" it is the mean of the classes' rates.
    classes : ndarray or None
        The sorted class labels; None for regression.
    doubtful : ndarray of bool, of the shape of `errors`
        Where the theory may be far off, as in low dimension. The table marks such
        settings with "?", the plot with a cross, and choosing one gives a warning.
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
    >>> network = result.network(random_state=0).fit(x, result.encode(labels))
    >>> result.decode(network.predict([[1.0], [-1.0]])).tolist()
    ['high', 'low']
    """

    activations: tuple[ActivationLike, ...]
    widths: Array
    ridges: Array
    errors: Array
    classes: Array | None
    doubtful: Array = field(default_factory=lambda: np.array(False))
    # Pickles of version 0.1.0 have none of these, and fall back on the defaults.
    standard_error: float = np.nan
    baseline: float = np.nan
    beats_baseline: bool = True
    intercept: bool = False
    class_weight: Mapping[Any, float] | str | None = None
    leave_one_out: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "doubtful", np.broadcast_to(self.doubtful, np.shape(self.errors)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"doubtful": np.zeros(state["errors"].shape, bool)} | state)

    @property
    def best(self) -> Setting:
        """The `Setting` of least error.

        A tie goes to the smaller width, the earlier activation, then the larger ridge.
        """
        return self.smallest(margin=0)

    def smallest(self, margin: float = 0.05) -> Setting:
        """Find the narrowest network that is nearly as good as the best.

        Parameters
        ----------
        margin : float
            Relative: the error may be up to ``1 + margin`` times the least one.

        Returns
        -------
        Setting
            With the best activation and ridge at that width.
        """
        setting, doubtful = self._narrowest(as_scalar(as_nonnegative(margin, "margin"), "margin"))
        if doubtful:
            warn(f"The prediction for {setting} {self._doubt}")
        return setting

    @property
    def _doubt(self) -> str:
        return _DOUBT + _IF_DEEP * any(isinstance(given, Deep) for given in self.activations)

    def network(
        self, setting: Setting | None = None, random_state: Seed = None
    ) -> RandomFeatureRidge:
        """Configure a network, to be fitted to ``encode(y)``.

        Parameters
        ----------
        setting : optional
            A result of `smallest`; by default, `best`.
        random_state : int or numpy.random.Generator, optional
            The source of its weights.

        Returns
        -------
        RandomFeatureRidge
            Not yet fitted.
        """
        if self.class_weight is not None:
            warn(
                "These errors are for weighted classes, which a network cannot know of. Use "
                "classifier(), or pass the same weights to fit as sample_weight."
            )
        return RandomFeatureRidge(*self._chosen(setting), random_state, self.intercept)

    def classifier(
        self, setting: Setting | None = None, random_state: Seed = None
    ) -> RandomFeatureClassifier:
        """Configure a classifier, to be fitted to the labels themselves.

        Parameters
        ----------
        setting, random_state : optional
            As in `network`.

        Returns
        -------
        RandomFeatureClassifier
            Not yet fitted. It has the intercept and the class weights of the search.
        """
        if self.classes is None:
            raise ValueError("This search was for regression; use network().")
        options = random_state, self.intercept, self.class_weight
        return RandomFeatureClassifier(*self._chosen(setting), *options)

    def encode(self, y: ArrayLike) -> Array:
        """Turn labels into the targets for which the errors were predicted.

        Parameters
        ----------
        y : array_like
            Entries of `classes`, or regression targets.

        Returns
        -------
        ndarray of shape (n,) or (n, d)
            -1 and +1 for two classes, one-hot rows for more, and a copy for regression.
        """
        if self.classes is None:
            return as_floats(y, "y").copy()
        targets = class_targets(self.classes, y, "y", None, "x")
        return targets[:, 0] if len(self.classes) == 2 else targets

    def decode(self, outputs: ArrayLike) -> Array:
        """Turn a network's outputs into labels.

        Parameters
        ----------
        outputs : array_like of shape (n,) or (n, d)
            From a network fitted to ``encode(y)``.

        Returns
        -------
        ndarray
            Entries of `classes`, of shape (n,); for regression, a copy of `outputs`.
        """
        scores, classes = as_floats(outputs, "outputs"), self.classes
        if classes is None:
            return scores.copy()
        is_signed = len(classes) == 2 and scores.ndim and scores.shape[1:] in ((), (1,))
        if is_signed or scores.shape[1:] == classes.shape:
            return classes[class_index(scores)]
        remedy = "pass the predictions of a network fitted to encode(y)"
        if scores.shape[:-1] == classes.shape:
            remedy = "samples are rows, and the transpose outputs.T would fit"
        raise ValueError(f"outputs has shape {scores.shape} for {len(classes)} classes; {remedy}.")

    def plot(self, axes: "tuple[Axes, Axes] | None" = None) -> "Figure":
        """Plot the error against the width, at the best ridge, and against the ridge.

        Parameters
        ----------
        axes : pair of matplotlib.axes.Axes, optional
            Where to draw. By default a new pyplot figure is made.

        Returns
        -------
        matplotlib.figure.Figure
            The figure drawn on.
        """
        from .result_plot import plot_tuning  # Matplotlib loads only when it is needed

        grid = self._names, self.widths, self.ridges, self.errors, self.doubtful
        return plot_tuning(axes, *grid, best=self._narrowest(0)[0][1:], metric=self._metric)

    def _narrowest(self, margin: float) -> tuple[Setting, bool]:
        """Return the result of `smallest`, and whether it is doubtful."""
        return self._cell(*narrowest(self.errors, margin)[:2])

    def _chosen(self, setting: Setting | None) -> tuple[ActivationLike, int, float]:
        setting = self.best if setting is None else setting
        if not isinstance(setting, Setting):
            raise ValueError(f"setting is {setting!r}; pass best, or a result of smallest().")
        return setting[:3]

    def _cell(self, a: int, w: int) -> tuple[Setting, bool]:
        """Return the best setting for one activation and width, and whether it is doubtful."""
        r = -1 - self.errors[a, w, ::-1].argmin()
        numbers = int(self.widths[w]), float(self.ridges[r]), float(self.errors[a, w, r])
        return Setting(self.activations[a], *numbers), bool(self.doubtful[a, w, r])

    @property
    def _names(self) -> list[str]:
        return [Kernel(activation).name for activation in self.activations]

    @property
    def _metric(self) -> str:
        weighted = "weighted " * (self.class_weight is not None)
        return weighted + ("mean squared error" if self.classes is None else "error rate")

    def __repr__(self) -> str:
        columns = [["width", *(f"{width:5}" for width in self.widths)]]
        for a, name in enumerate(self._names):
            cells = [self._cell(a, w) for w in range(len(self.widths))]
            columns.append([name, *(f"{s.error:#.4g} ({s.ridge:.4g}){'?' * q}" for s, q in cells)])
        padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
        task = "regression" if self.classes is None else f"{len(self.classes)} classes"
        (best, doubt), (narrow, narrow_doubt) = self._narrowest(0), self._narrowest(0.05)
        held_out = "leave-one-out" if self.leave_one_out else "validation"
        lines = [
            f"Predicted {held_out} {self._metric} (at the best ridge), {task}",
            *("  ".join(row).rstrip() for row in zip(*padded, strict=True)),
            f"Best: {best}{'?' * doubt}",
            f"Narrowest within 5%: {narrow}{'?' * narrow_doubt}",
        ]
        if not np.isnan(self.baseline):
            lines.append(
                f"Standard error of the best: {self.standard_error:.2g}. "
                f"Error of always guessing: {self.baseline:.4g}."
            )
        if not self.beats_baseline:
            lines.append("The best does not clearly beat guessing.")
        if any(cell.endswith("?") for column in columns for cell in column[1:]):
            lines += textwrap.wrap(f"A prediction marked ? {self._doubt}", 88)
        at_end = len(self.ridges) > 1 and best.ridge in self.ridges[[0, -1]]
        if at_end and best.ridge > 0 and best.error > 0:
            lines.append("The best ridge is at an end of the grid; try ridges beyond it.")
        return "\n".join(lines)
