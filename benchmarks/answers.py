"""What a fitted model says of itself, beside what is true of it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

import rmt_utils as rmt

from . import tables
from .boosting import default_boosting
from .page import markdown
from .tables import Table

_PILOT, _PILOTS = 1000, 5
_TEXT = """
(app-answers)=
## What a model says of itself

Each task below is fitted on five draws of 1,000 rows, and tested on up to 10,000 others. The tasks
are those above, MNIST at 14 × 14, and the made-up ones in `benchmarks/tables.py`.

### Its error

{errors}

The ratio is the mean over a family's tasks of `error_` over the test error, each averaged over the
draws. The two standard errors are those of the difference, and so allow for the test set's noise.
Dependent rows come in 200 clusters: of five near copies, or of five visits of one patient, who has
a level that no column shows. They are tested on new clusters.

### Probabilities, and labels that were changed

{classes}

Logistic regression gets the encoder's features, standardised. For the last two columns a tenth of
the training labels are changed at random, and we count those among the tenth of the rows most in
doubt: by `suspects()`, and by the 5-fold probabilities of logistic regression.

### Intervals of 90%

{intervals}

A fifth is one of the test rows sorted by their predictions, and its coverage is the mean over the
draws. The constant width is the 90% quantile of the left-out residuals.

### Its forecast for 8,000 rows

{forecasts}

The truth is one fit to 8,000 rows (7,509 for deliveries), which hold the five pilots, tested on the
same rows as they are. A miss is a share of it, and so is the width of the 90% band. Both are
medians. With no forecast one takes `error_`. The real tables are those of 10,000 rows or more. The
constants were chosen on eleven other real tables, eight made-up problems and five MNIST tasks.
"""


def _of_error(model: Any, losses: Any) -> dict[str, float]:
    noise = np.hypot(model.standard_error_, stats.sem(losses))
    is_near = abs(model.error_ - losses.mean()) <= 2 * noise
    return {"said": model.error_, "true": losses.mean(), "near": is_near}


def _of_classes(model: Any, train: Table, test: Table, seed: int) -> dict[str, float]:
    scaler = StandardScaler().fit(encoded := model[0].transform(train.x))
    x, x_test = scaler.transform(encoded), scaler.transform(model[0].transform(test.x))
    logistic = LogisticRegressionCV(scoring="neg_log_loss", max_iter=200).fit(x, train.y)
    sides = [(model, test.x), (logistic, x_test), (default_boosting(train, seed), test.x)]
    losses = [log_loss(test.y, side.predict_proba(rows)) for side, rows in sides]

    labels, rng = pd.factorize(train.y)[0], np.random.default_rng(seed)
    k, changed = labels.max() + 1, rng.permutation(len(x)) < len(x) // 10
    labels = (labels + changed * rng.integers(1, k, len(x))) % k
    ours = rmt.RandomFeatureClassifierCV(seed).fit(encoded, labels).suspects()
    chances = cross_val_predict(LogisticRegression(max_iter=200), x, labels, method="predict_proba")
    theirs = np.argsort(chances[np.arange(len(x)), labels])
    found = [changed[order[: changed.sum()]].mean() for order in (ours, theirs)]
    names = "Our log loss", "`LogisticRegressionCV`'s", "Boosting's", "Our precision", "Logistic"
    return dict(zip(names, losses + found, strict=True))


def _of_intervals(model: Any, train: Table, test: Table) -> dict[Any, float]:
    low, high = model[-1].predict_interval(model[0].transform(test.x)).T
    fifths = pd.qcut(stats.rankdata(predicted := model.predict(test.x), "ordinal"), 5, labels=False)
    reach = np.quantile(np.abs(model[-1].left_out_predictions_ - train.y), 0.9)
    inside = pd.DataFrame({
        "local": (low <= test.y) & (test.y <= high),
        "constant": np.abs(test.y - predicted) <= reach,
    })  # fmt: skip
    return {f"{kind} {i}": v for (i, kind), v in inside.groupby(fifths).mean().stack().items()}


def measure(family: str, table: Table) -> Iterator[dict[str, Any]]:
    """Yield all that is said of one task, and all that is true, for each draw."""
    has_room = len(table.y) >= 10_000
    if has_room:
        large, shared = table.split(8 * _PILOT, seed=0)
        truth = shared.losses(large.ours(0)).mean()
    for seed in range(_PILOTS):
        train, test = table.split(_PILOT, seed)
        if has_room:
            rows = slice(seed * _PILOT, (seed + 1) * _PILOT)  # so that no two pilots overlap
            train, test = Table(table.name, large.x[rows], large.y[rows]), shared
        model = train.ours(seed)
        row = {"family": family, "name": table.name} | _of_error(model[-1], test.losses(model))
        if family in ("Real tables", "Images") and table.has_classes:
            row |= _of_classes(model, train, test, seed)
        if not table.has_classes:
            row |= _of_intervals(model, train, test)
        if has_room:
            curve = model[-1].learning_curve([len(large.y)])
            row |= {"miss": abs(curve.errors[0] / truth - 1), "flat": abs(row["said"] / truth - 1)}
            row |= {"held": 1.0 * (curve.low[0] <= truth <= curve.high[0])}
            row |= {"width": (curve.high[0] - curve.low[0]) / truth}
        yield row


def dependent_rows() -> Iterator[dict[str, Any]]:
    """Yield the error said, and the true one, for rows that come in clusters."""
    cluster = np.arange(11_000) // 5
    cases = {"near copies": 1e-3, "visits, with `groups`": 0.3, "visits, in order": 0.3}
    for seed, (name, jitter) in ((seed, case) for seed in range(10) for case in cases.items()):
        rng = np.random.default_rng(seed)
        x = rng.standard_normal((2200, 8))[cluster] + jitter * rng.standard_normal((11_000, 8))
        y = x[:, 0] + np.sin(2 * x[:, 1]) + rng.standard_normal(2200)[cluster]
        rows = np.arange(_PILOT) if "order" in name else rng.permutation(_PILOT)
        groups = cluster[rows] if "groups" in name else None
        model = rmt.RandomFeatureRidgeCV(seed).fit(x[rows], y[rows], groups=groups)
        losses = (model.predict(x[_PILOT::5]) - y[_PILOT::5]) ** 2
        yield {"family": name.capitalize(), "name": name} | _of_error(model, losses)


def describe(results: pd.DataFrame) -> str:
    """Return the page's section on the rows of `measure`."""
    share, families = "{:.0%}".format, results.groupby("family", sort=False)
    tasks = results.groupby(["family", "name"], sort=False).mean(numeric_only=True)
    errors = pd.DataFrame({
        "Tasks": families.name.nunique(),
        "Ratio": (tasks.said / tasks.true).groupby("family").mean().map("{:.3f}".format),
        "Fits within two standard errors": families.near.mean().map(share),
    }).loc[results.family.unique()]  # fmt: skip
    by_name = tasks.droplevel("family")
    classes = by_name.loc[:, "Our log loss":"Logistic"].dropna()
    classes.loc["**Mean**"] = classes.mean()
    local, constant = (by_name.filter(like=kind).dropna() for kind in ("local ", "constant "))
    intervals = pd.DataFrame({
        "Coverage": local.mean(axis=1),
        "In the worst fifth": local.min(axis=1),
        "The same, at a constant width": constant.min(axis=1),
    })  # fmt: skip
    ahead = results.dropna(subset="miss").groupby("family", sort=False)
    forecasts = ahead.agg({"miss": "median", "flat": "median", "held": "mean", "width": "median"})
    forecasts.columns = ["Our miss", "With no forecast", "The band holds", "Its width"]
    return _TEXT.format(
        errors=markdown(errors, "Family"),
        classes=markdown(classes.map("{:.3f}".format), "Task"),
        intervals=markdown(intervals.map(share), "Task"),
        forecasts=markdown(forecasts.map(share), "Family"),
    )


def section() -> str:
    """Measure every task, and return the page's section."""
    families = {
        "Real tables": tables.real(list(dict.fromkeys(tables.SMALL + tables.LARGE))),
        "Images": tables.images(),
        "Friedman's problems": tables.friedman(),
        "Separable classes": tables.separable(),
        "Heavy tails": tables.heavy_tails(),
    }
    tasks = [(family, table) for family, found in families.items() for table in found]
    rows = [row for task in tqdm(tasks, "answers") for row in measure(*task)]
    return describe(pd.DataFrame([*rows, *dependent_rows()]))
