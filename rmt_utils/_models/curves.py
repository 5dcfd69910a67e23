"""The learning curve of the self-tuned model, or by the theory that of a given network."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .._base import inputs, messages
from .._base.classes import class_targets, find_classes
from .._base.frames import column_names
from .._base.samples import warn_of_scale
from .._kernels.layers import ActivationLike
from .._kernels.matrices import Kernel
from .._numerics.scores import vouch
from .._ridge.forecast import Curve, anchors, best_point
from .._ridge.problem import as_problem
from .._ridge.theories import as_pool
from .learning import LearningCurve, as_sizes
from .self_tuned import RandomFeatureClassifierCV, RandomFeatureRidgeCV


def learning_curve(
    x: ArrayLike,
    y: ArrayLike,
    sizes: ArrayLike | None = None,
    activation: ActivationLike | None = None,
    *,
    width: float = np.inf,
    task: str | None = None,
    progress: bool = True,
) -> LearningCurve:
    r"""Predict the error against the number of samples.

    By default it fits a self-tuning estimator, and gives that model's curve. For a given
    `activation` the errors are those of `SampleTheory` with an intercept, at the ridge with the
    least squared error. Beyond the pool's size M they are a forecast: the squared errors at M/8,
    M/4, M/2 and M are continued as

    .. math:: E(n) = E_\infty + A\, n^{-a}, \qquad E_\infty, A \ge 0,

    and a rate as the power of E that fits those four sizes. The data decide the
    exponent. One above 1 comes with a floor only if the four errors level off by two
    standard errors, and with none only if they fall faster than 1/n. The interval also
    spans the best law with :math:`a \le 1`, since noise too faint for the pool to show
    would slow the fall.

    Parameters
    ----------
    x : array_like of shape (M, p)
        The pool: at least 80 independent samples. For a given `activation` it is not rescaled.
    y : array_like of shape (M,) or (M, d)
        Its class labels, of any kind, or its regression targets.
    sizes : array_like of int, optional
        From 10 to 16 M. By default they double, from about M/32 to 8 M.
    activation : str, callable, Layer or Deep, optional
        As in `kernel`. "linear" is ordinary ridge regression.
    width : int or inf
        The number of neurons of a `RandomFeatureRidge`; by default, the exact kernel.
    task : {"classification", "regression"}, optional
        By default the values decide, as in `tune`.
    progress : bool, default True
        Show a bar on standard error after 2 seconds in a terminal or 30 elsewhere.

    Returns
    -------
    LearningCurve
        The errors, their intervals and the ridges.

    Warns
    -----
    TheoryWarning
        If one column dwarfs the others, or if the samples are far from unit length and
        the kernel is not linear.

    Examples
    --------
    >>> from rmt_utils import datasets
    >>> x, digits = (part[:1000] for part in datasets.load_mnist(digits=(3, 5, 8)))
    >>> curve = learning_curve(x, digits, [250, 1000, 8000], "linear")
    >>> curve.errors.round(2), curve.forecast
    (array([0.11, 0.09, 0.08]), array([False, False,  True]))
    >>> curve.samples_for(0.01)
    Out of reach: the curve levels off above this error. Try another model.
    """
    width, shown = inputs.as_width(width, "width"), inputs.as_flag(progress or False, "progress")
    classes = find_classes(y, samples := inputs.as_samples(x, "x"), task)
    encode = inputs.as_targets if classes is None else partial(class_targets, classes)
    problem = as_problem(x, y, intercept=True, encode=encode)
    wanted, classify = as_sizes(sizes, size := len(samples)), classes is not None
    if activation is None:
        kind = RandomFeatureClassifierCV if classify else RandomFeatureRidgeCV
        return kind(0, widths=width).fit(x, np.ravel(y) if classify else y).learning_curve(sizes)

    kernel = Kernel(activation)
    warn_of_scale(problem.x, column_names(x), any_length=kernel.is_linear)

    train, pool = as_pool(kernel, problem)
    solved = np.union1d(wanted[wanted <= size], anchors(size))
    steps = messages.progress(solved, "learning_curve", shown)
    points = {int(n): best_point(train, pool, n, width, classify) for n in steps}
    vouch(np.array([point.standing for point in points.values()]), size=solved)
    spans = kernel.is_linear and len(train.values) < size - 1
    return LearningCurve(Curve(points, classify, anchors(size)), wanted, classes, spans)
