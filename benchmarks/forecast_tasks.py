"""Real tasks with enough samples to test a forecast, and the errors that training gives on them."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import linalg
from sklearn.linear_model import RidgeClassifierCV, RidgeCV

import rmt_utils as rmt
from rmt_utils._base.types import Array

PILOT, TARGET = 1500, 12_000
ALPHAS = np.logspace(-3, 3, 13)
Data = tuple[Array, Array]


class Task(NamedTuple):
    """How to make the samples and their labels or targets, and the kernel to learn with."""

    make: Callable[[], Data]
    is_regression: bool = False
    activation: str = "linear"


@cache
def _digits(view: str) -> Data:
    """Return all 70,000 images: as pixels, as 14 × 14 averages, or as 400 random ReLU features."""
    train, test = rmt.datasets.load_mnist("train"), rmt.datasets.load_mnist("test")
    x, digits = np.vstack([train[0], test[0]]), np.concatenate([train[1], test[1]])
    if view == "small":
        x = x.reshape(-1, 14, 2, 14, 2).mean(axis=(2, 4)).reshape(len(x), -1)
    elif view == "features":
        weights = np.random.default_rng(0).standard_normal((784, 400))
        x = np.maximum(rmt.UnitScaler().fit_transform(x) @ weights, 0)
    return rmt.UnitScaler().fit_transform(x), digits


def _among(view: str, digits: str, activation: str = "linear") -> Task:
    def make() -> Data:
        x, labels = _digits(view)
        chosen = np.isin(labels, list(map(int, digits)))
        return x[chosen], labels[chosen]

    return Task(make, activation=activation)


def _against_the_rest(view: str, digits: str, activation: str = "linear") -> Task:
    def make() -> Data:
        x, labels = _digits(view)
        return x, np.isin(labels, list(map(int, digits)))

    return Task(make, activation=activation)


def _value(view: str) -> Task:
    return Task(lambda: (_digits(view)[0], _digits(view)[1].astype(float)), is_regression=True)


def _hidden_ink() -> Data:
    x, _ = _digits("small")
    return rmt.UnitScaler().fit_transform(x[:, :98]), x[:, 98:].sum(axis=1)


def _health(target: str) -> Data:
    from statsmodels.datasets import randhie  # no other task needs it installed

    people = randhie.load_pandas().data
    x = rmt.UnitScaler(per_feature=True).fit_transform(people.drop(columns=target))
    return x, np.log1p(people[target].to_numpy())


#: The method and its constants were chosen on these.
DEVELOPMENT = {
    "ten digits, 14 × 14": _among("small", "0123456789"),
    "odd digits, 14 × 14": _against_the_rest("small", "13579"),
    "2, 3, 5, 14 × 14": _among("small", "235"),
    "0 to 4, features": _against_the_rest("features", "01234"),
    "2, 7, 8, 9, features": _among("features", "2789"),
    "eights, pixels": _against_the_rest("pixels", "8"),
    "5, 6, 8, pixels": _among("pixels", "568"),
    "odd digits, ReLU kernel": _against_the_rest("small", "13579", "relu"),
    "a digit's value, 14 × 14": _value("small"),
    "chronic diseases": Task(lambda: _health("disea"), is_regression=True),
}
#: These were run only afterwards.
FINAL = {
    "ten digits, pixels": _among("pixels", "0123456789"),
    "ten digits, features": _among("features", "0123456789"),
    "3, 5, 8, pixels": _among("pixels", "358"),
    "4, 7, 9, 14 × 14": _among("small", "479"),
    "3, 4, 5, 9, features": _among("features", "3459"),
    "digits with loops, 14 × 14": _against_the_rest("small", "0689"),
    "prime digits, features": _against_the_rest("features", "2357"),
    "ten digits, Gaussian kernel": _among("small", "0123456789", "fourier"),
    "0 to 4, ReLU kernel": _against_the_rest("small", "01234", "relu"),
    "a digit's value, features": _value("features"),
    "ink in the lower half": Task(_hidden_ink, is_regression=True),
    "visits to a doctor": Task(lambda: _health("mdvis"), is_regression=True),
}


def true_error(task: Task, x: Array, y: Array, rng: np.random.Generator, n: int = TARGET) -> float:
    """Train on n samples with a tuned ridge, and test on up to 20,000 others."""
    train, test = np.split(rng.permutation(len(x))[: n + 20_000], [n])
    if task.is_regression:
        model = RidgeCV(ALPHAS).fit(x[train], y[train])
        return float(np.mean((model.predict(x[test]) - y[test]) ** 2))
    if task.activation == "linear":
        return 1 - RidgeClassifierCV(ALPHAS).fit(x[train], y[train]).score(x[test], y[test])
    classes, index = np.unique(y, return_inverse=True)
    targets = np.eye(len(classes))[index]
    # The constant acts as an intercept.
    gram, cross = (rmt.kernel(task.activation, x[rows], x[train]) + 10 for rows in (train, test))
    fits = []
    for penalty in 0.01, 0.1:
        solved = linalg.solve(gram + penalty * np.eye(n), targets[train], assume_a="pos")
        fits.append(cross @ solved)
    outputs = min(fits, key=lambda outputs: np.sum((outputs - targets[test]) ** 2))
    return float(np.mean(outputs.argmax(axis=1) != index[test]))
