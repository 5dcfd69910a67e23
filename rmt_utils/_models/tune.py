"""Choose an activation, a width and a ridge by the theory."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .._base import Array, ArrayLike, column_names, inputs, messages, warn_of_scale
from .._base.classes import class_index, class_weights, find_classes
from .._kernels.layers import ActivationLike, Layer, as_layers
from .._ridge.problem import Problem, as_problem
from .search import RIDGES, Search, warn_unless_it_beats_guessing
from .tuning import Tuning

# A larger bias would silence many ReLU neurons, and the theory would flatter narrow networks.
_ACTIVATIONS = "linear", Layer("relu", bias=0.5), Layer("erf", bias=1), Layer("cos", bias=1)


def tune(
    x: ArrayLike,
    y: ArrayLike,
    x_val: ArrayLike | None = None,
    y_val: ArrayLike | None = None,
    activations: ActivationLike | Iterable[ActivationLike] = _ACTIVATIONS,
    widths: ArrayLike = (32, 64, 128, 256, 512, 1024, 2048, 4096, 8192),
    ridges: ArrayLike | None = None,
    *,
    task: str | None = None,
    progress: bool = True,
    intercept: bool = True,
    class_weight: Mapping[Any, float] | str | None = None,
) -> Tuning:
    """Predict the validation error of `RandomFeatureRidge` over a grid, as a `Tuning`.

    The errors are those of `RandomFeatureTheory`, and each activation costs one eigendecomposition.
    Where a setting that it could recommend is doubtful, it trains five networks instead. It warns
    if the data are badly scaled, or if the best setting does not beat guessing.

    Parameters
    ----------
    x, y : array_like of shapes (n, p), and (n,) or (n, d)
        The training samples, which are not rescaled, and their labels or targets.
    x_val, y_val : array_like, optional
        The same for validation. Without them, each training sample is left out in turn.
    activations, widths, ridges : sequences
        As in `RandomFeatureRidge`. By default the ridges are two a decade, from 1e-7 to 1.
    task : {"classification", "regression"}, optional
        Needed only where y leaves :ref:`a doubt <app-task>`.
    progress, intercept, class_weight
        Whether a long call shows a bar; the others are as in `RandomFeatureClassifier`.
    """
    given, shown = as_tuple(activations), inputs.as_flag(progress or False, "progress")
    ridges = np.unique(inputs.as_nonnegative(RIDGES[4:19] if ridges is None else ridges, "ridges"))
    classes = find_classes(y, inputs.as_samples(x, "x"), task)
    problem = as_problem(x, y, intercept, classes, x_val=x_val, y_val=y_val)
    problem = weigh_classes(problem, classes, class_weight)
    problem.require_memory("tune", copies=min(len(given), 2))
    warn_of_scale(problem.x, column_names(x))

    search = Search(problem, as_grid(widths), ridges, rates=classes is not None)
    # One factorisation cannot report its progress, so a long one is announced.
    options = {"delay": 0} if len(problem.x) >= 6000 else {}
    for activation in messages.progress(given, "tune", shown, **options):
        search.add(activation)
    for _ in messages.progress(search.settle(), "training where doubtful", shown):
        pass
    result = search.result(classes, class_weight)
    sample = problem.y, problem.weighting.weights, classes is not None
    remedies = [] if intercept else ["intercept=True"]
    warn_unless_it_beats_guessing(result.best.error, result, *sample, *remedies)
    return result


def weigh_classes(problem: Problem, classes: Array | None, class_weight: Any) -> Problem:
    """Give the training and the held-out samples the weights of their classes."""
    if class_weight is None:
        return problem.weighted(problem.weighting.weights)
    if classes is None:
        raise ValueError("class_weight is for classification, and y holds quantities; omit it.")
    index, test_index = class_index(problem.y), class_index(problem.y_test)
    weights = class_weights(class_weight, classes, index, np.ones(len(index)))
    test_weights = class_weights(class_weight, classes, test_index, np.ones(len(test_index)))
    if not test_weights[test_index].any():
        raise ValueError("class_weight is zero for every class in y_val; weigh one of them.")
    return problem.weighted(weights[index], test_weights[test_index])


def as_tuple(activations: ActivationLike | Iterable[ActivationLike]) -> tuple[ActivationLike, ...]:
    """Return one activation or several as a tuple."""
    if isinstance(activations, str) or not isinstance(activations, Iterable):
        return (activations,)
    if not (given := tuple(activations)):
        raise ValueError("activations is empty; name at least one, such as 'relu'.")
    for activation in given:
        as_layers(activation)  # a misspelt one is refused before any work is done
    return given


def as_grid(widths: ArrayLike) -> Array:
    """Return the distinct widths in order, as whole numbers unless one is infinite."""
    grid = np.unique(inputs.as_widths(widths, "widths"))
    return grid if grid[-1] == np.inf else grid.astype(np.int64)
