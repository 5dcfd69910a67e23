"""How the self-tuning estimators fit, and what both can then say of themselves."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_regressor
from sklearn.utils.validation import check_is_fitted

from .._base import Array, Seed, inputs, progress, require_memory, warn
from .._base.frames import column_names
from .._kernels.layers import ActivationLike
from .._kernels.matrices import dense
from .._ridge.forecast import Point
from .answers import Answers
from .calibration import Task
from .copies import sketch
from .learning import LearningCurve, as_sizes
from .order import judged_in_order
from .report import Report
from .rows import Rows, distinct_rows, shuffled
from .search import compare, warn_unless_it_beats_guessing
from .selection import Options, Selection
from .taming import is_wild, plain_scalers, tame_range
from .tune import as_grid, as_tuple
from .tuning import Tuning

_SEARCHED = 1500, 3000  # a twentieth of the rows, kept within these bounds
_FULL = 2**25  # entries, up to which a sparse matrix is made dense
_KEPT = 2**19  # entries of its samples, up to which a linear model keeps them


@dataclass(eq=False, repr=False)
class SelfTuned:
    """The part of both estimators that does not depend on the task."""

    random_state: Seed = None
    _: KW_ONLY
    activations: Iterable[ActivationLike] | None = None
    widths: ArrayLike = np.inf
    per_feature: bool | None = None
    max_samples: int | None = None

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        time: ArrayLike | None = None,
    ) -> Self:
        """Choose the settings, train, measure the error, and return the estimator.

        Parameters
        ----------
        X, y, sample_weight
            As in `RandomFeatureRidge.fit`. The weights count in `error_` too.
        groups : array_like of shape (n,), optional
            A label for each row, such as its patient. The model is then tuned and judged on groups
            that it has not seen. By default only copies and near copies are left out together.
        time : array_like of shape (n,), optional
            A number or a date for each row. The model is then tuned and judged by predicting each
            of the last three fifths of the rows from the earlier ones.
        """
        names = {"columns": getattr(X, "sources", None) or column_names(X)}
        names["rows"] = getattr(y, "index", None) if hasattr(y, "iloc") else None
        return self._refit(X, y, sample_weight, groups=groups, time=time, names=names)  # type: ignore[attr-defined]

    def _fit(self: Any, x: Array, y: Array, weights: Array, names: Any, **order: Any) -> None:
        options, size, rng = self._options()
        task, targets = options.task, y.reshape(len(y), -1).copy()
        x = dense(x) if x.shape[0] * x.shape[1] <= _FULL else x
        rows, stand_ins = distinct_rows(x, targets, weights, **order)
        size = min(size or int(np.clip(len(rows) // 20, *_SEARCHED)), len(rows))
        require_memory(lambda m: 12 * m * m, size, "The search", "max_samples")
        scalers = plain_scalers(x, x[rows.index[:: len(rows) // 5000 + 1]], weights > 0)
        rows = shuffled(rows, points := sketch(x, scalers[-1]), rng)
        places, few = (tame := _with_tame_targets(rows)).subsample(size, rng, not task.separate)
        with progress(None, "search") as bar:
            best = (selection := Selection(x, few, options, bar.update)).choose(scalers, tame)
        trial, outputs, self.ridge_ = best.trial, best.outputs, best.ridge
        if all(given is None for given in order.values()):
            rows, outputs = judged_in_order(best, rows, points, rng)
        self.network_ = network = trial.trained(best.ridge, flat=y.ndim == 1)
        self.scaler_, self.activation_, self.width_ = (
            trial.scaler,
            network.activation,
            network.width,
        )
        network.n_features_in_, network._columns = trial.scaler.map(x[:1]).shape[1], None

        shifted, losses, odds = task.judge(outputs, rows)
        if odds:
            network.classes_, network._is_multilabel = task.classes, task.separate
            network.intercept_ += odds.offsets.reshape(np.shape(network.intercept_))
        guessing = task.losses(0 * rows.y + np.average(rows.y, 0, rows.weights), rows.y)
        found = compare(losses, guessing, rows.counted, rows.groups)
        warn_unless_it_beats_guessing(found.error, found, rows.y, rows.weights, not task.separate)
        self.error_, self.baseline_, self.n_searched_ = found.error, found.baseline, len(few)
        # One more mistake is allowed for, so that a model with none does not claim certainty.
        self.standard_error_ = float(np.hypot(found.standard_error, bool(odds) / len(rows)))

        left_out, unused = np.zeros(targets.shape), np.flatnonzero(stand_ins < 0)
        left_out[rows.index] = shifted
        self._answers = answers = Answers(
            options, network, trial.scaler, selection.tried[trial.scaler], odds, names, targets,
            left_out[stand_ins], Point(np.zeros(0), *found[:2], best.start(1), 0), len(rows),
            x[few.index], replace(rows[places], index=np.arange(len(few)), weights=few.weights),
            outputs[places],
        )  # fmt: skip
        self._warn_of_wild_entries(x)
        if len(unused):
            answers.left_out[unused] = self._outputs(x[unused]).reshape(len(unused), -1)
        if best.is_linear and answers.x.size > _KEPT:
            answers.forget_samples()

    def _options(self: Any) -> tuple[Options, int, np.random.Generator]:
        rng, is_regression = (
            inputs.as_generator(self.random_state, "random_state"),
            is_regressor(self),
        )
        task = (
            Task(None, None, True)
            if is_regression
            else Task(self.classes_, self.class_weight, self._is_multilabel)
        )
        given = () if self.activations is None else as_tuple(self.activations)
        own = None if self.per_feature is None else inputs.as_flag(self.per_feature, "per_feature")
        size = (
            0 if self.max_samples is None else inputs.as_count(self.max_samples, "max_samples", 2)
        )
        return Options(task, given, as_grid(self.widths), own, int(rng.integers(2**32))), size, rng

    def _outputs(self: Any, x: Array) -> Array:
        self._warn_of_wild_entries(x)
        return self.network_._outputs(x, self.scaler_.map)

    def _warn_of_wild_entries(self: Any, x: Array) -> None:
        if found := self.scaler_.first_wild(x):
            name = (self._answers.names["columns"] or range(x.shape[1]))[found[1]]
            warn(
                f"Column {name!r} has an entry far outside its usual range, first in row "
                f"{found[0]:,} (counting from 0). It is taken to lie at the edge of that range."
            )

    @property
    def search_(self: Any) -> Tuning:
        """The theory's squared errors, for the activations tried with the chosen scaler."""
        return self._answers.search

    @property
    def feature_importances_(self: Any) -> Array:
        """Each column's share of how far the outputs move when one column is shuffled."""
        return self._answers.importances

    @property
    def left_out_predictions_(self: Any) -> Array:
        """Each training row's prediction by the model fitted without it, or without its group."""
        outputs = self._answers.left_out.copy()
        return self._decide(outputs[:, 0] if self.network_.coef_.ndim == 1 else outputs)

    def suspects(self: Any) -> Array:
        """Order the training rows' positions, shape (n,), from the target most likely to be wrong.

        That is the label of least left-out probability, or the largest left-out residual.
        """
        check_is_fitted(self)
        outputs, y, odds = self._answers.left_out, self._answers.y, self._answers.odds
        if odds:
            doubts = np.where(y > 0, 1 - (chances := odds.chances(outputs)), chances * (y < 0))
        else:
            doubts = (misses := np.abs(outputs - y)) / (misses.mean(axis=0) + 1e-300)
        return np.argsort(-doubts.max(axis=1), kind="stable")

    def learning_curve(self: Any, sizes: ArrayLike | None = None) -> LearningCurve:
        """Give this model's error against the number of rows; the curve passes through `error_`.

        The model is chosen and judged afresh within halves of the rows searched, within quarters,
        and so on. The `sizes`, and the forecast beyond the rows in
        hand, are as in the function `learning_curve`.
        """
        check_is_fitted(self)
        answers = self._answers
        return LearningCurve(
            answers.curve, as_sizes(sizes, answers.size), answers.options.task.classes, False
        )

    def report(self) -> Report:
        """Say in plain words how good the model is. Print the result, or show it in a notebook."""
        check_is_fitted(self)
        return Report(self)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if not isinstance(getattr(self, "_answers", None), Answers):
            return super()._repr_mimebundle_(**options)  # type: ignore[misc]
        return {"text/plain": str(report := self.report()), "text/html": report._repr_html_()}

    def _repr_html_(self) -> str | None:
        return self._repr_mimebundle_().get("text/html")


def _with_tame_targets(rows: Rows) -> Rows:
    limits = tame_range(rows.y, rows.y, np.ones(len(rows), bool))
    if not (wild := is_wild(rows.y, limits)).any():
        return rows
    warn(
        f"y has {wild.sum():,} value(s) far outside the range of the others, such as "
        f"{rows.y[wild][0]:.6g} in row {rows.index[wild.any(axis=1)][0]:,} (counting from 0). The "
        "fit takes them to lie at its edge, but error_ counts them in full: correct any mistakes."
    )
    return replace(rows, y=np.where(wild, np.clip(rows.y, *limits), rows.y))
