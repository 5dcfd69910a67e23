"""Predicting random-feature networks, beside the bare linear algebra and beside training."""

from functools import cache, partial
from typing import Any

import numpy as np
from scipy import linalg, stats
from sklearn import datasets

import rmt_utils as rmt
from rmt_utils._base.types import Array
from rmt_utils._kernels.layers import ActivationLike
from rmt_utils._kernels.matrices import Kernel

from .measure import Condition, Row, in_fresh_process, once, side_by_side

_FLOOR = "the floor: for each kernel, one `eigh` and one projection"
_TRAINING = "training one network for each activation and width, all ridges in one fit"
_LARGE_SETTING = 1024, 1e-4
_SUSPECTS, _RETRAINED = 5, 20

Data = tuple[Array, Array, Array, Array]


def grid() -> list[Row]:
    """Time 1600 settings on the data of Figure 2."""
    options = ["relu"], np.geomspace(32, 8192, 40).round(), np.logspace(-7, -1, 40)
    work = "`tune`, 40 widths × 40 ridges, squared error, ReLU on Figure 2's data"
    return _rows(work, rmt.datasets.load_figure2_data(), *options, task="regression")


def tune() -> list[Row]:
    """Time the default search of `tune`."""
    images, digits = rmt.datasets.load_mnist()
    patients, progress = datasets.load_diabetes(return_X_y=True)
    cases: list[tuple[Any, ...]] = [
        ("the 8 × 8 digits", *datasets.load_digits(return_X_y=True)),
        ("MNIST", images[:2000], digits[:2000]),
        ("MNIST", images[:4000], digits[:4000]),
        ("diabetes, a regression", patients, progress),
    ]
    rows = []
    for name, x, y in cases:
        x = rmt.UnitScaler().fit_transform(x)
        work = f"`tune`, its 540 default settings, on {name}, n = {len(x[::2]):,}"
        rows += _rows(work, (x[::2], y[::2], x[1::2], y[1::2]))
    return rows


def _rows(work: str, data: Data, *options: Array | list[str], task: str | None = None) -> list[Row]:
    search = partial(rmt.tune, *data, *options, task=task, progress=False)
    result = search()
    kernels = [rmt.kernel(activation, data[0]) for activation in result.activations]
    ours, floor = side_by_side(search, partial(_floor, data[0], data[2], kernels))
    trained = once(partial(_train_all, result, data))
    return [
        Row(work, _FLOOR, ours.seconds, floor.seconds),
        Row(
            work, _TRAINING, ours.seconds, trained.seconds, _worst_gap(result, data, trained.value)
        ),
    ]


def _floor(x: Array, x_test: Array, kernels: list[Array]) -> None:
    """Do the bare linear algebra, on kernels that are already computed."""
    np.matmul(x, x.T)
    cross = x_test @ x.T
    for phi in kernels:
        np.matmul(cross, linalg.eigh(phi.T, driver="evd", check_finite=False)[1])


def _train_all(result: rmt.Tuning, data: Data) -> Array:
    rng = np.random.default_rng(0)
    return np.array([
        [_train(result, data, activation, width, result.ridges, rng) for width in result.widths]
        for activation in result.activations
    ])  # fmt: skip


def _train(
    result: rmt.Tuning,
    data: Data,
    activation: ActivationLike,
    width: int,
    ridges: Array,
    rng: np.random.Generator,
) -> list[float]:
    """Draw one network, and serve every ridge from one `eigh` of its smaller Gram matrix."""
    (x, y, x_val, y_val), layer = data, Kernel(activation)
    neurons, classes = layer.draw(width, x.shape[1], rng), result.classes
    targets = y[:, None] if classes is None else 1.0 * (y[:, None] == classes)
    features, held = layer.features(x, neurons), layer.features(x_val, neurons)
    centre, intercept = features.mean(axis=0), targets.mean(axis=0)
    features, held, targets = features - centre, held - centre, targets - intercept
    if width <= len(x):
        values, vectors = linalg.eigh(features.T @ features, driver="evd")
        targets = features.T @ targets
    else:
        values, vectors = linalg.eigh(features @ features.T, driver="evd")
    rotated = vectors.T @ targets
    penalties = len(x) * width * ridges
    betas = vectors @ np.hstack([rotated / (values + penalty)[:, None] for penalty in penalties])
    outputs = held @ (betas if width <= len(x) else features.T @ betas)
    errors = []
    for part in np.split(outputs, len(ridges), axis=1):
        if classes is None:
            errors.append(np.mean((part[:, 0] + intercept - y_val) ** 2))
        else:
            errors.append(np.mean(classes[(part + intercept).argmax(axis=1)] != y_val))
    return errors


def _worst_gap(result: rmt.Tuning, data: Data, one_draw: Array) -> Condition:
    """Retrain the settings that one draw puts furthest out, to tell a bias from bad luck."""
    distance = np.where(result.doubtful, 0, np.abs(np.log(one_draw / result.errors)))
    rng, gaps = np.random.default_rng(1), {}
    for flat in np.argsort(-distance, axis=None)[:_SUSPECTS]:
        a, w, r = np.unravel_index(flat, distance.shape)
        setting = result.activations[a], int(result.widths[w]), result.ridges[[r]]
        runs = np.ravel([_train(result, data, *setting, rng) for _ in range(_RETRAINED)])
        where = f"{setting[0]}, N = {setting[1]}, ridge {result.ridges[r]:.2g}"
        where += f"; standard error {stats.sem(runs) / result.errors[a, w, r]:.2f}"
        gaps[where] = abs(runs.mean() / result.errors[a, w, r] - 1)
    worst = max(gaps, key=gaps.__getitem__)
    return Condition(
        f"relative gap to trained networks at the worst setting ({worst})", gaps[worst]
    )


def large(n: int) -> list[Row]:
    """Time `errors` on n training and n test images, and watch its memory from outside."""
    data = partial(_odd_and_even, n)
    ours, before, peak = in_fresh_process(data, partial(_predict_large, n))
    x, y, x_test, y_test = data()
    floor = once(partial(_floor, x, x_test, [rmt.kernel("relu", x)]))
    networks = (rmt.RandomFeatureRidge("relu", *_LARGE_SETTING, seed, False) for seed in range(10))
    errors = [np.mean((network.fit(x, y).predict(x_test) - y_test) ** 2) for network in networks]
    what = "gap to the mean test error of ten networks, in standard errors"
    condition = Condition(what, abs(np.mean(errors) - ours.value) / stats.sem(errors), 4)
    work = f"`errors` on {n:,} training and {n:,} test images"
    memory = (peak - before) / 2**20, 8 * n * n / 2**20
    return [
        Row(work, _FLOOR, ours.seconds, floor.seconds, condition),
        Row("The memory that it adds", "one n × n float64 matrix", *memory, unit="MiB"),
    ]


@cache
def _odd_and_even(n: int) -> Data:
    x, digits = rmt.datasets.load_mnist()
    x, y = rmt.UnitScaler().fit_transform(x[: 2 * n]), 2.0 * (digits[: 2 * n] % 2) - 1
    return x[:n], y[:n], x[n:], y[n:]


def _predict_large(n: int) -> Array:
    return rmt.RandomFeatureTheory(*_odd_and_even(n)).errors(*_LARGE_SETTING).test
