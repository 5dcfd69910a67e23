"""What a fitted model says of itself, in sentences and small tables."""

from collections.abc import Iterator
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from .._ridge.forecast import SMALLEST

_SHOWN = 5  # columns, and suspect rows
Section = tuple[str, list[list[str]]]  # some sentences, and a table whose first row is its header


class Report:
    """It prints as text, and shows in a notebook. Squared errors are given by their roots."""

    def __init__(self, model: Any) -> None:
        self._is_rate = model._answers.odds is not None
        self._sections = list(self._describe(model))

    def _unit(self, error: float) -> str:
        return f"{error:.1%}" if self._is_rate else _text(np.sqrt(error), 3)

    def _describe(self, model: Any) -> Iterator[Section]:
        answers, unit, n = model._answers, self._unit, len(model._answers.y)
        ends = np.maximum(model.error_ + 1.645 * model.standard_error_ * np.array([-1, 1]), 0)
        rows = (
            "later rows"
            if answers.rows.times.any()
            else "new groups of rows"
            if answers.rows.is_grouped
            else "new rows"
        )
        yield (
            (
                f"On {rows}, expect {'an error rate' if self._is_rate else 'a root mean square error'} "
                f"of {unit(model.error_)} (90% interval: {unit(ends[0])} to {unit(ends[1])}). "
                f"Always guessing has {unit(model.baseline_)}."
            ),
            [],
        )

        said = model.left_out_predictions_.reshape(n, -1)
        given = model._decide(answers.y).reshape(n, -1)
        if answers.options.task.separate:
            misses = pd.Series(np.abs(said - given).sum(axis=1)).quantile([0.5, 0.9])
            yield (
                f"Half of the left-out predictions miss by at most {_text(misses[0.5], 3)}, and nine in ten by at most {_text(misses[0.9], 3)}.",
                [],
            )
        else:
            wrong = pd.Series(said[:, 0] != given[:, 0]).groupby(given[:, 0]).agg(["size", "mean"])
            lines = [
                [_text(label), f"{size:,}", unit(rate)]
                for label, size, rate in wrong.nlargest(10, "mean").itertuples()
            ]
            yield "The classes, from the hardest:", [["class", "rows", "missed"], *lines]

        if answers.size >= 8 * SMALLEST:
            curve = model.learning_curve(np.round(answers.size * np.array([0.5, 1, 2, 8])))
            points = zip(curve.sizes, curve.errors, curve.low, curve.high, strict=True)
            lines = [
                [f"{m:,}", unit(e), f"{unit(low)} to {unit(high)}"] for m, e, low, high in points
            ]
            yield (
                "The error with fewer rows, and a forecast for more:",
                [["rows", "error", "90% interval"], *lines],
            )

        names = pd.Index(
            answers.names["columns"] or range(model.n_features_in_), tupleize_cols=False
        )
        shares = pd.Series(model.feature_importances_).groupby(names, sort=False).sum()
        lines = [[_text(name), f"{share:.0%}"] for name, share in shares.nlargest(_SHOWN).items()]
        yield "The columns that move the predictions most:", [["column", "share"], *lines]

        index = range(n) if answers.names["rows"] is None else answers.names["rows"]
        lines = [
            [
                _text(index[i]),
                *(
                    ", ".join(_text(entry, 4) for entry in part[i, :_SHOWN])
                    for part in (given, said)
                ),
            ]
            for i in model.suspects()[:_SHOWN]
        ]
        yield "The rows whose targets are most in doubt:", [["row", "given", "predicted"], *lines]

    def __repr__(self) -> str:
        def text(table: list[list[str]]) -> str:
            return "\n" + pd.DataFrame(table[1:], columns=table[0]).to_string(index=False)

        return "\n\n".join(
            words + (text(table) if table else "") for words, table in self._sections
        )

    def _repr_html_(self) -> str:
        def row(cells: list[str], tag: str) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

        def html(table: list[list[str]]) -> str:
            body = "".join(row(cells, "td") for cells in table[1:])
            return f"<table><thead>{row(table[0], 'th')}</thead><tbody>{body}</tbody></table>"

        parts = "".join(
            f"<p>{words}</p>{html(table) if table else ''}" for words, table in self._sections
        )
        # A tag after each dollar sign keeps two of them in a user's text from becoming a formula.
        parts = parts.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
        return f'<div class="rmt-report" style="overflow-wrap:anywhere">{parts}</div>'


def _text(value: Any, digits: int = 12) -> str:
    return f"{float(f'{value:.{digits}g}'):,.12g}" if isinstance(value, float) else str(value)
