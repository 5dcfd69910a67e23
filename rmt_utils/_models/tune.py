"""Choose an activation, a width and a ridge without training a network."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base.classes import class_index, class_targets, class_weights, find_classes
from .._base.frames import column_names
from .._base.inputs import as_counts, as_nonnegative, as_samples, as_targets, as_flag
from .._base.scales import warn_unless_unit_scale
from .._base.types import Array
from .._base import warn
from .._features.problem import Problem, as_problem
from .._kernels.layers import ActivationLike
from .._kernels.matrices import Kernel
from .result import Tuning
from .search import Verdict, search

_RIDGES = (1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000)


def tune(
    x: ArrayLike,
    y: ArrayLike,
    x_val: ArrayLike | None = None,
    y_val: ArrayLike | None = None,
    activations: ActivationLike | Iterable[ActivationLike] = ("linear", "relu", "erf", "cos"),
    widths: ArrayLike = (32, 64, 128, 256, 512, 1024, 2048, 4096, 8192),
    ridges: ArrayLike | None = None,
    *,
    task: str | None = None,
    progress: bool = True,
    intercept: bool = False,
    class_weight: Mapping[Any, float] | str | None = None,
) -> Tuning:
    r"""Predict the validation error of `RandomFeatureRidge` over a grid of settings.

    The errors are those of `RandomFeatureTheory`: averages over the random
    weights, for these very samples. The inner products are computed once, and
    each activation then costs one eigendecomposition of size n, whatever the widths.

    Parameters
    ----------
    x : array_like of shape (n, p)
        The training samples. They are not rescaled; see `UnitScaler`.
    y : array_like of shape (n,) or (n, d)
        Their class labels, of any kind, or their regression targets.
    x_val, y_val : array_like, optional
        The validation samples, and their labels or targets. Without them, each
        training sample is left out in turn, at no greater cost.
    activations : sequence of str, callable, Layer or Deep
        Each as in `kernel`.
    widths : array_like of int
        The numbers of neurons N.
    ridges : array_like, optional
        The ridges :math:`\gamma`, with the loss divided by n. By default, two a
        decade from 1e-4 to 1000.
    task : {"classification", "regression"}, optional
        By default, text and up to 20 distinct whole numbers are labels. Fractions,
        several columns, and whole numbers that occur fewer than three times on
        average are targets. Anything else needs this argument. There may be up to
        1,000 classes.
    progress : bool, default True
        Show a bar on standard error after 2 seconds in a terminal or 30 elsewhere,
        and at once from 6,000 samples on.
    intercept : bool, default False
        Whether the network has an intercept. Unequal classes, and targets whose
        mean is not 0, need one.
    class_weight : dict or "balanced", optional
        As in `RandomFeatureClassifier`. It weighs both the training and the errors.

    Returns
    -------
    Tuning
        The error rates or mean squared errors, and the best setting.

    Warns
    -----
    UserWarning
        If the best setting is doubtful, or does not beat guessing; see `Tuning`. If
        the mean squared length of a sample is outside 0.1 to 10, or differs as much
        in `x_val`; if one column dwarfs the others; if leaving out is spoilt by copied
        rows; or if regression targets are far off centre and there is no intercept.

    Examples
    --------
    >>> from rmt_utils.datasets import load_figure2_data
    >>> tune(*load_figure2_data(), activations="relu", widths=512, ridges=0.1)
    Predicted validation error rate (at the best ridge), 2 classes
    width  relu
      512  0.02989 (0.1)
    Best: relu, width 512, ridge 0.1: error 0.02989
    Narrowest within 5%: relu, width 512, ridge 0.1: error 0.02989
    Standard error of the best: 0.0037. Error of always guessing: 0.5.
    """
    given = as_tuple(activations)
    kernels = [Kernel(activation) for activation in given]
    widths = np.unique(as_counts(widths, "widths"))
    ridges = np.unique(as_nonnegative(_RIDGES if ridges is None else ridges, "ridges"))
    as_flag(progress or False, "progress")
    classes = find_classes(y, as_samples(x, "x"), task)
    encode = as_targets if classes is None else partial(class_targets, classes)
    problem = as_problem(x, y, x_val, y_val, intercept=intercept, suffix="val", encode=encode)
    problem = weigh_classes(problem, classes, class_weight)
    problem.require_memory("tune", copies=int(len(kernels) > 1))
    warn_unless_unit_scale(problem.x, column_names(x))
    if classes is None and not intercept:
        _warn_of_offset(problem.y)

    total = len(kernels) * len(widths) * len(ridges)
    with problem.progress("tune", total, shown=progress) as bar:
        errors, doubtful, verdict = search(
            problem, kernels, widths, ridges, classify=classes is not None, advance=bar.update
        )
    options = bool(intercept), class_weight, x_val is None
    result = Tuning(given, widths, ridges, errors, classes, doubtful, *verdict[1:], *options)
    result.smallest(margin=0)  # warns if the best setting is doubtful
    warn_unless_it_beats_guessing(verdict, problem, classes)
    return result


def weigh_classes(problem: Problem, classes: Array | None, class_weight: Any) -> Problem:
    """Give the training and the held-out samples the weights of their classes."""
    if class_weight is None:
        return problem
    if classes is None:
        raise ValueError("class_weight is for classification, and y holds quantities; omit it.")
    index, test_index = class_index(problem.y), class_index(problem.y_test)
    weights = class_weights(class_weight, classes, index, np.ones(len(index)))
    test_weights = class_weights(class_weight, classes, test_index, np.ones(len(test_index)))
    if not test_weights[test_index].any():
        raise ValueError("class_weight is zero for every class in y_val; weigh one of them.")
    return problem.weighted(weights[index], test_weights[test_index])


def warn_unless_it_beats_guessing(
    verdict: Verdict, problem: Problem, classes: Array | None
) -> None:
    """Say so, with the remedies that have not been tried."""
    if verdict.beats_baseline:
        return
    remedies = ["intercept=True"] * (not problem.weighting.intercept)
    if classes is not None:
        totals = np.bincount(class_index(problem.y), problem.weighting.weights)
        remedies += ["class_weight='balanced' to find a rare class"] * bool(
            totals.max() > 2 * totals.min()
        )
    warn(
        f"The best predicted error, {verdict.error:.3g} ± {verdict.standard_error:.2g}, does not "
        f"clearly beat always guessing the {'mean' if classes is None else 'commonest class'}, "
        f"which has {verdict.baseline:.3g}. Try {', '.join([*remedies, 'more samples'])} or "
        "other features."
    )


def as_tuple(activations: ActivationLike | Iterable[ActivationLike]) -> tuple[ActivationLike, ...]:
    """Return one activation or several as a tuple."""
    if isinstance(activations, str) or not isinstance(activations, Iterable):
        return (activations,)
    if not (given := tuple(activations)):
        raise ValueError("activations is empty; name at least one, such as 'relu'.")
    return given


def _warn_of_offset(targets: Array) -> None:
    if np.sum(targets.mean(axis=0) ** 2) > targets.var(axis=0).sum() > 0:
        warn(
            "The mean of y exceeds its standard deviation, and the network has no intercept. "
            "Pass intercept=True, or subtract the mean of y from y and y_val."
        )
