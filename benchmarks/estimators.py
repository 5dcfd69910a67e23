"""The self-tuning estimators, beside a grid search over a Gaussian kernel machine."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from tqdm import tqdm

import rmt_utils as rmt
from rmt_utils._base.types import Array

from .measure import Condition, Row, in_fresh_process, once

SPLITS = 5
_LARGEST = 2000  # rows taken from a larger set


class Task(NamedTuple):
    """A data set, how it is scored, and whether an expert would standardise its columns."""

    name: str
    x: Array
    y: Array
    scoring: str
    is_table: bool


def tasks() -> Iterator[Task]:
    """Yield images and tables, for classification and regression."""
    from statsmodels.datasets import anes96, randhie  # no other benchmark needs it installed

    x, y = datasets.load_digits(return_X_y=True)
    yield Task("Digits, 8 × 8", x, y, "accuracy", False)
    x, y = (part[:_LARGEST] for part in rmt.datasets.load_mnist())
    yield Task("MNIST", x, y, "accuracy", False)
    yield Task("MNIST, nines against the rest", x, y == 9, "balanced_accuracy", False)
    x, y = datasets.load_breast_cancer(return_X_y=True)
    yield Task("Breast cancer", x, y, "accuracy", True)
    x, y = datasets.load_wine(return_X_y=True)
    yield Task("Wine", x, y, "accuracy", True)
    votes = anes96.load_pandas().data
    x, y = votes.drop(columns="vote").to_numpy(), votes.vote.to_numpy()
    yield Task("Votes", x, y, "accuracy", True)
    x, y = datasets.load_diabetes(return_X_y=True, scaled=False)
    yield Task("Diabetes", x, y, "r2", True)
    visits = randhie.load_pandas().data.sample(_LARGEST, random_state=0)
    x, y = visits.drop(columns="mdvis").to_numpy(), np.log1p(visits.mdvis.to_numpy())
    yield Task("Visits to a doctor", x, y, "r2", True)


def _ours(task: Task, x: Array, seed: int) -> Any:
    if task.scoring == "r2":
        return rmt.RandomFeatureRidgeCV(seed)
    return rmt.RandomFeatureClassifierCV(seed, _class_weight(task))


def _grid_search(task: Task, x: Array, seed: int) -> Any:
    """Centre the grid of bandwidths on scikit-learn's own choice, "scale"."""
    unit = 1 / x.shape[1] / (1 if task.is_table else x.var())
    grid = {"gamma": unit * 4.0 ** np.arange(-3, 2)}
    if task.scoring == "r2":
        search = GridSearchCV(KernelRidge(kernel="rbf"), grid | {"alpha": np.logspace(-3, 1, 5)})
        search = TransformedTargetRegressor(search, transformer=StandardScaler())
    else:
        machine = SVC(class_weight=_class_weight(task))
        search = GridSearchCV(machine, grid | {"C": np.logspace(-1, 3, 5)}, scoring=task.scoring)
    return make_pipeline(StandardScaler(), search) if task.is_table else search


def _class_weight(task: Task) -> str | None:
    return "balanced" if task.scoring == "balanced_accuracy" else None


SIDES: dict[str, Callable[[Task, Array, int], Any]] = {"ours": _ours, "grid": _grid_search}


def compare(task: Task, seeds: range = range(SPLITS)) -> pd.DataFrame:
    """Return each side's test error and CPU time, a row for each split."""
    rows = []
    for seed in seeds:
        classes = None if task.scoring == "r2" else task.y
        x, x_test, y, y_test = train_test_split(task.x, task.y, stratify=classes, random_state=seed)
        row: dict[str, Any] = {"task": task.name, "n": len(x), "p": x.shape[1]}
        for side, build in SIDES.items():
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                fitted = once(lambda: build(task, x, seed).fit(x, y))  # noqa: B023
            row[f"{side}_error"] = 1 - get_scorer(task.scoring)(fitted.value, x_test, y_test)
            row[f"{side}_seconds"] = fitted.seconds
        rows.append(row)
    return pd.DataFrame(rows)


def compare_all() -> pd.DataFrame:
    """Return the rows of `compare` for every task."""
    return pd.concat([compare(task) for task in tqdm(list(tasks()), "data sets")])


def all_of_mnist() -> list[Row]:
    """Time the classifier on the whole training set, and watch its process's memory."""
    ours, _, peak = in_fresh_process(_mnist, _fit_mnist)
    (x, y), model = _mnist(), ours.value
    scaled = model.scaler_.transform(x)
    one_fit = once(lambda: clone(model.network_).fit(scaled, y))
    setting = (
        f"{model.activation_}, {len(model.network_.weights_):,} centres, ridge {model.ridge_:g}"
    )
    error = 1 - model.score(*rmt.datasets.load_mnist("test"))
    condition = Condition(f"error rate on the 10,000 test images ({setting})", error)
    work = "`RandomFeatureClassifierCV` on all 60,000 MNIST images"
    memory = peak / 2**20, x.nbytes / 2**20
    return [
        Row(work, "one fit at the setting that it chose", ours.seconds, one_fit.seconds, condition),
        Row("The peak memory of its process", "the images, in float64", *memory, unit="MiB"),
    ]


@cache
def _mnist() -> tuple[Array, Array]:
    return rmt.datasets.load_mnist()


def _fit_mnist() -> rmt.RandomFeatureClassifierCV:
    return rmt.RandomFeatureClassifierCV(random_state=0).fit(*_mnist())
