"""Choose an activation, a width and a ridge by the theory."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import Array, inputs, messages
from .._base.classes import class_index, class_targets, class_weights, find_classes
from .._base.frames import column_names
from .._base.samples import warn_of_scale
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
    r"""Predict the validation error of `RandomFeatureRidge` over a grid of settings.

    The errors are those of `RandomFeatureTheory`: averages over the random
    weights, for these very samples. The inner products are computed once, and
    each activation then costs one eigendecomposition of size n, whatever the widths.
    Where a setting that it could recommend is doubtful, it trains five networks instead.

    Parameters
    ----------
    x : array_like of shape (n, p)
        The training samples. They are not rescaled; see `UnitScaler`.
    y : array_like of shape (n,) or (n, d)
        Their class labels, of any kind, or their regression targets.
    x_val, y_val : array_like, optional
        The validation samples, and their labels or targets. Without them, each
        training sample is left out in turn, with any copies of it, at no greater cost.
    activations : sequence of str, callable, Layer or Deep
        Each as in `kernel`. By default "linear", and "relu", "erf" and "cos" with biases.
    widths : array_like
        The numbers of neurons N, of which one may be ``inf``.
    ridges : array_like, optional
        As in `RandomFeatureRidge`. By default, two a decade from 1e-7 to 1.
    task : {"classification", "regression"}, optional
        By default, text and up to 20 distinct whole numbers are labels. Fractions,
        several columns, and whole numbers that occur fewer than three times on
        average are targets. Anything else needs this argument. There may be up to
        1,000 classes.
    progress : bool, default True
        Show a bar on standard error after 2 seconds in a terminal or 30 elsewhere,
        and at once from 6,000 samples on.
    intercept : bool, default True
        Whether the network has an intercept.
    class_weight : dict or "balanced", optional
        As in `RandomFeatureClassifier`. It weighs both the training and the errors.

    Returns
    -------
    Tuning
        The error rates or mean squared errors, and the best setting.

    Warns
    -----
    TheoryWarning
        If the best setting does not beat guessing; if the mean squared length of a
        sample is outside 0.1 to 10, or differs as much in `x_val`; or if one column
        dwarfs the others.

    Examples
    --------
    >>> from rmt_utils.datasets import load_figure2_data
    >>> tune(*load_figure2_data(), activations="relu", widths=512, ridges=2e-4)
    Predicted validation error rate (at the best ridge), 2 classes
    width  relu
      512  0.02982 (0.0002)
    Best: relu, width 512, ridge 0.0002: error 0.02982
    Narrowest within 5%: relu, width 512, ridge 0.0002: error 0.02982
    Standard error of the best: 0.0037. Error of always guessing: 0.5.
    """
    given, shown = as_tuple(activations), inputs.as_flag(progress or False, "progress")
    ridges = np.unique(inputs.as_nonnegative(RIDGES[4:19] if ridges is None else ridges, "ridges"))
    classes = find_classes(y, inputs.as_samples(x, "x"), task)
    encode = inputs.as_targets if classes is None else partial(class_targets, classes)
    problem = as_problem(x, y, x_val, y_val, intercept=intercept, suffix="val", encode=encode)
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
    warn_unless_it_beats_guessing(
        result.best.error, result, *sample, *["intercept=True"] * (not intercept)
    )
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
