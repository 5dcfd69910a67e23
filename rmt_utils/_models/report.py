"""What a fitted model says of itself, in sentences and small tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from .._ridge.forecast import LEAST_POOL


class Report(list):
    """Sentences and data frames, which print as text and show in a notebook."""

    def __repr__(self) -> str:
        texts = (f"\n{a}" if isinstance(a, str) else a.to_string(index=False) for a in self)
        return "\n".join(texts).lstrip()

    def _repr_html_(self) -> str:
        parts = (f"<p>{a}</p>" if isinstance(a, str) else a.to_html(index=False) for a in self)
        # A tag round each dollar sign keeps two of them in a user's text from becoming a formula.
        html = "".join(parts).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
        return f'<div class="rmt-report" style="overflow-x:auto">{html}</div>'


def describe(model: Any) -> Iterator[Any]:
    """Yield the parts of a report. A squared error is given by its root, in the target's units."""
    answers, n, error = model._answers, len(model._answers.y), model.error_
    unit = "{:.1%}".format if answers.odds else lambda square: _text(np.sqrt(square), 3)
    kind = "an error rate" if answers.odds else "a root mean square error"
    rows = "later rows" if answers.rows.times.any() else "new rows"
    rows = "new groups of rows" if rows == "new rows" and answers.rows.is_grouped else rows
    sizes = np.round(answers.size * np.array([0.5, 1, 2, 8]))
    curve = model.learning_curve(sizes) if answers.size >= LEAST_POOL else None
    ends = np.maximum(error + 1.645 * model.standard_error_ * np.array([-1, 1]), 0)
    low, high = map(unit, (curve.low[1], curve.high[1]) if curve else ends)
    guessing = f"Always guessing has {unit(model.baseline_)}."
    yield f"On {rows}, expect {kind} of {unit(error)} (90% interval: {low} to {high}). {guessing}"

    given, said = (model._decide(part).reshape(n, -1) for part in (answers.y, answers.left_out))
    if answers.options.task.separate:
        half, most = (_text(q, 3) for q in np.quantile(np.abs(said - given).sum(1), [0.5, 0.9]))
        yield f"Half of the left-out predictions miss by at most {half}, and nine in ten by {most}."
    else:
        wrong = pd.Series(said[:, 0] != given[:, 0]).groupby(given[:, 0]).agg(["size", "mean"])
        hardest = wrong.nlargest(10, "mean").itertuples()
        yield "The classes, from the hardest:"
        yield _table("class|rows|missed", ((a, m, unit(rate)) for a, m, rate in hardest))

    if curve:
        errors = (map(unit, part) for part in (curve.errors, curve.low, curve.high))
        yield "The error with fewer rows, and a forecast for more, with 90% intervals:"
        counts = map("{:,}".format, curve.sizes)
        yield _table("rows|error|from|to", zip(counts, *errors, strict=True))

    names = pd.Index(answers.columns, tupleize_cols=False)
    shares = pd.Series(model.feature_importances_).groupby(names, sort=False).sum().nlargest(5)
    yield "The columns that move the predictions most:"
    yield _table("column|share", shares.map("{:.0%}".format).items())

    first = model.suspects()[:5]
    targets = ([", ".join(map(_text, row)) for row in part[first, :5]] for part in (given, said))
    yield "The rows whose targets are most in doubt:"
    yield _table("row|given|predicted", zip(answers.index[first], *targets, strict=True))


def _table(header: str, rows: Any) -> pd.DataFrame:
    return pd.DataFrame([[*map(str, row)] for row in rows], columns=header.split("|"))


def _text(value: Any, digits: int = 4) -> str:
    return f"{float(f'{value:.{digits}g}'):,.12g}" if isinstance(value, float) else str(value)
