"""Compare the warning that a prediction is doubtful with real trainings.

Run ``python -m benchmarks.doubts``. The thresholds were chosen on other draws and other targets.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import numpy as np
from scipy import special
from sklearn import datasets
from sklearn.linear_model import Ridge

import rmt_utils as rmt
from rmt_utils._base.types import Array
from rmt_utils._kernels.matrices import Kernel

from .networks import Data

_ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "linear": lambda t: t,
    "relu": lambda t: np.maximum(t, 0),
    "erf": special.erf,
    "cos": np.cos,
    "abs": np.abs,
}
_DRAWS = {3: 100, 12: 100, 48: 40, 148: 30, 384: 15}  # by width; 148 is two short of n
_RIDGES = np.array([0, 1e-7, 1e-4, 3e-3, 0.1])
_TIMES = np.array([1, 1e2, 1e4, 1e6])
_N = 150


def _problems(rng: np.random.Generator) -> Iterator[tuple[str, Data]]:
    def split(x: Array, y: Array, per_feature: bool = True) -> Data:
        train, test = rng.permutation(len(x))[: 2 * _N].reshape(2, _N)
        x = rmt.UnitScaler(per_feature).fit(x[train]).transform(x)
        y = 2.0 * y - 1 if y.dtype == bool else (y - y[train].mean()) / y[train].std()
        return x[train], y[train], x[test], y[test]

    # Gaussian samples leave some test points far from all training points; uniform ones do not.
    for p, gaussian in (1, False), (1, True), (2, False), (2, True), (3, True), (8, False):
        x = rng.standard_normal((2 * _N, p)) if gaussian else rng.uniform(-2, 2, (2 * _N, p))
        y = np.cos(2 * x[:, 0]) + np.tanh(x.sum(axis=1)) + 0.1 * rng.standard_normal(len(x))
        yield "low", split(x, y)
    for x, y in (
        datasets.make_moons(2 * _N, noise=0.2, random_state=1),
        datasets.make_circles(2 * _N, noise=0.15, factor=0.5, random_state=1),
    ):
        yield "low", split(x, y == 1)
    yield "high", split(*datasets.make_friedman1(2 * _N, 20, noise=1, random_state=1))
    x, y = datasets.load_breast_cancer(return_X_y=True)
    yield "high", split(x, y == 1)
    x, y = datasets.load_digits(return_X_y=True)
    yield "high", split(x, y > 4, per_feature=False)
    x, y = rmt.datasets.load_mnist("test", [3, 8])
    yield "high", split(x, y == 3, per_feature=False)


def _train(data: Data, activation: str, width: int, rng: np.random.Generator) -> Array:
    """Return one network's test outputs: a row for each ridge, then for each time."""
    x, y, x_test, _ = data
    sigma, weights = _ACTIVATIONS[activation], rng.standard_normal((x.shape[1], width))
    left, values, right = np.linalg.svd(sigma(x @ weights), full_matrices=False)
    kept = values > max(_N, width) * np.finfo(float).eps * values[0]
    s = values[kept]
    gains = [s / (s**2 + _N * _RIDGES[:, None]), -np.expm1(-np.outer(_TIMES, s**2) / _N) / s]
    return np.vstack(gains) * (y @ left[:, kept]) @ right[kept] @ sigma(x_test @ weights).T


def _ask(method: Callable[..., Any], *setting: float) -> tuple[float, bool]:
    """Return what the formula gives, and whether the method would have warned or refused."""
    with mock.patch("rmt_utils._ridge.theories.vouch") as vouch:
        predicted = np.ravel(method(*setting))[-1]
    return predicted, bool(vouch.call_args.args[0].any())


def _deep(data: Data, rng: np.random.Generator) -> Iterator[tuple[float, bool]]:
    """Yield true over predicted error, and whether it was refused, for stacks of ReLU layers."""
    x, y, x_test, y_test = data
    for depth in 2, 3, 6:
        deep = rmt.Deep(["relu", *[rmt.Layer("relu", 2**0.5)] * (depth - 1)], hidden_width=10**6)
        theory, kernel = rmt.RandomFeatureTheory(*data, deep), Kernel(deep)
        for width, ridge in itertools.product((48, 384, 1500), (1e-5, 1e-4, 1e-3)):
            errors = []
            for _ in range(40):
                features = kernel.limit_features(np.vstack([x, x_test]), width, rng)
                model = Ridge(_N * width * ridge, fit_intercept=False).fit(features[:_N], y)
                errors.append(np.mean((model.predict(features[_N:]) - y_test) ** 2))
            predicted, doubted = _ask(theory.errors, width, ridge)
            yield float(np.mean(errors) / predicted), doubted


def _compare(data: Data, activation: str, rng: np.random.Generator) -> Iterator[tuple]:
    """Yield each prediction's kind, how near the trained mean it is, and whether it was doubted."""
    theory, y_test = rmt.RandomFeatureTheory(*data, activation), data[3]
    for width, draws in _DRAWS.items():
        outputs = np.array([_train(data, activation, width, rng) for _ in range(draws)])
        squared = np.mean((outputs - y_test) ** 2, axis=(0, 2))
        rows: list[tuple[Any, ...]] = [
            (theory.errors, _RIDGES, squared),
            (theory.flow_errors, _TIMES, squared[len(_RIDGES) :]),
        ]
        if np.isin(y_test, (-1, 1)).all():
            rows.append((theory.error_rate, _RIDGES, np.mean(outputs * y_test < 0, axis=(0, 2))))
        for method, settings, means in rows:
            for setting, mean in zip(settings, means, strict=False):
                setting = setting * width if settings is _TIMES else setting / width
                predicted, doubted = _ask(method, width, setting)
                factor = max(mean, predicted) / min(mean, predicted)
                verdict = "wrong" if factor > 1.5 else "right" if factor < 1.1 else "between"
                yield method.__name__, verdict, doubted


def main() -> None:
    """Print the figures of the appendix on limits."""
    rng, counts = np.random.default_rng(2), Counter[tuple]()
    for (dimension, data), activation in itertools.product(_problems(rng), _ACTIVATIONS):
        counts.update((dimension, *row) for row in _compare(data, activation, rng))
    print("| Data | Method | Off by over 1.5× | In between | Within 10% |\n|---|---|---|---|---|")
    for dimension, label in ("low", r"$p \le 8$"), ("high", r"$p \ge 20$"):
        for method in "errors", "error_rate", "flow_errors":
            keys = [(dimension, method, verdict) for verdict in ("wrong", "between", "right")]
            cells = [f"{counts[*k, True]} of {counts[*k, True] + counts[*k, False]}" for k in keys]
            print(f"| {label} | `{method}` | {' | '.join(cells)} |")
    sets = [data for dimension, data in _problems(rng) if dimension == "high"]
    ratios, refused = np.transpose([row for data in sets for row in _deep(data, rng)])
    for name, part in ("answered", ratios[refused == 0]), ("refused", ratios[refused == 1]):
        print(f"Deep, {len(part)} {name}: median {np.median(part):.2f}, most {part.max():.2f}")


if __name__ == "__main__":
    main()
