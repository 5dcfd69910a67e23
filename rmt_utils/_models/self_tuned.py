"""Estimators that choose their own settings by the theory, and train one network."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import Array, Seed, inputs, progress, require_memory
from .._base.classes import class_index
from .._kernels.layers import ActivationLike
from .._ridge.problem import as_problem
from .estimators import Classifier, Regressor
from .least_squares import floats_needed
from .networks import RandomFeatureClassifier, RandomFeatureRidge
from .scaler import UnitScaler
from .selection import choose, subsample
from .tune import as_grid, as_tuple, warn_unless_it_beats_guessing

_SEARCHED = 1000, 2500  # a tenth of the samples, kept within these bounds


@dataclass(eq=False, repr=False)
class _SelfTuned:
    random_state: Seed = None
    _: KW_ONLY
    activations: Iterable[ActivationLike] | None = None
    widths: ArrayLike = (512, 1024, 2048, 4096, 8192)
    per_feature: bool | None = None
    max_samples: int | None = None

    def _fit(self, x: Array, y: Array, weights: Array) -> None:
        activations = None if self.activations is None else as_tuple(self.activations)
        classes, class_weight = getattr(self, "classes_", None), getattr(self, "class_weight", None)
        rng, widths = inputs.as_generator(self.random_state, "random_state"), as_grid(self.widths)
        (n, p), size = x.shape, int(np.clip(len(x) // 10, *_SEARCHED))
        if self.max_samples is not None:
            size = inputs.as_count(self.max_samples, "max_samples", minimum=2)
        widest, task = int(widths[-1] if widths[-1] < np.inf else n), f"Fitting {n:,} samples"
        require_memory(lambda w: floats_needed(n, w) + (w + n) * p, widest, task, "width")

        rows, shares = subsample(y, size, rng, stratify=classes is not None)
        problem = as_problem(x[rows], y[rows], intercept=True).weighted(shares * weights[rows])
        problem.require_memory("The search", copies=5)
        options = (False, True) if self.per_feature is None else (self.per_feature,)
        scalers = [UnitScaler(option).fit(x, sample_weight=weights) for option in options]
        if np.allclose(scalers[0].scale_, scalers[-1].scale_, rtol=0.05, atol=0):
            del scalers[1:]
        with progress(None, "search") as bar:
            choice = choose(problem, scalers, activations, widths, len(rows) / n, bar.update)

        found = choice.search.compare(choice.cell, rates=classes is not None)
        warn_unless_it_beats_guessing(found.error, found, problem, classes)
        self.error_, self.standard_error_ = found.error, found.standard_error
        self.baseline_, self.n_searched_ = found.baseline, len(problem.x)
        self.scaler_, self.search_ = choice.scaler, choice.search.result(classes, class_weight)
        setting = self.search_._setting(choice.cell)
        self.activation_, self.width_, self.ridge_ = setting.activation, setting.width, choice.ridge
        kind = RandomFeatureRidge if classes is None else RandomFeatureClassifier
        network = kind(self.activation_, self.width_, self.ridge_, random_state=rng)
        labels = y if classes is None else classes[class_index(y)]
        self.network_ = network.fit(self.scaler_.transform(x), labels, weights)

    def _outputs(self, x: Array) -> Array:
        return self.network_._outputs(self.scaler_.transform(x))


@dataclass(eq=False, repr=False)
class RandomFeatureRidgeCV(_SelfTuned, Regressor):
    """A random-feature regressor that scales its data and tunes itself.

    It predicts the leave-one-out squared error of each candidate, as `tune` does,
    and then trains one `RandomFeatureRidge` with an intercept. The search takes
    the better way of scaling the columns, moves the scale of "fourier" by factors
    of 2 while that helps, and then tries ReLU with a bias and the linear activation.
    Each is tried at ridges from 1e-8 to 30.

    Past `max_samples` it searches on m of the n samples, and trains the greatest
    width N on them all. The papers' γ is then the best one for a width of Nm/n, which
    has as many neurons for each sample, times the ratio of the errors at N and at Nm/n.

    Parameters
    ----------
    random_state : int, numpy.random.Generator or RandomState, optional
        The source of the weights, and of any subsample.
    activations : sequence of str, callable, Layer or Deep, optional
        Candidates to try in place of those above.
    widths : array_like
        The narrowest of these whose squared error is within 1% of the least is trained.
    per_feature : bool, optional
        As in `UnitScaler`. By default both ways are tried.
    max_samples : int, optional
        The most samples to search on; by default a tenth of them, but from 1,000 to 2,500.

    Attributes
    ----------
    activation_, width_, ridge_
        The settings chosen.
    scaler_ : UnitScaler
        The centre and the scale.
    network_ : RandomFeatureRidge
        The trained network, which takes scaled samples.
    error_, standard_error_, baseline_ : float
        The predicted leave-one-out mean squared error, its standard error, and
        the error of always guessing the mean. They hold for `n_searched_` samples.
    n_searched_ : int
        The number of samples in the search. With more, the error is usually lower.
    search_ : Tuning
        The squared errors of all that was tried with the chosen scaler.

    Warns
    -----
    TheoryWarning
        If it does not beat guessing.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> x, y = load_diabetes(return_X_y=True, scaled=False)
    >>> model = RandomFeatureRidgeCV(random_state=0).fit(x, y)
    >>> print(f"{model.error_ ** 0.5:.0f}, against {model.baseline_ ** 0.5:.0f} by guessing")
    54, against 77 by guessing
    """


@dataclass(eq=False, repr=False)
class RandomFeatureClassifierCV(_SelfTuned, Classifier):
    """A random-feature classifier that scales its data and tunes itself.

    It searches as `RandomFeatureRidgeCV` does, on the targets of a
    `RandomFeatureClassifier`. The squared error guides the search, since it is
    far less noisy than a count of mistakes. A subsample keeps every class.

    Parameters
    ----------
    random_state : int, numpy.random.Generator or RandomState, optional
        The source of the weights, and of any subsample.
    class_weight : dict or "balanced", optional
        As in `RandomFeatureClassifier`. It weighs the search and `error_` too.
    activations, widths, per_feature, max_samples
        As in `RandomFeatureRidgeCV`.

    Attributes
    ----------
    classes_ : ndarray of shape (k,)
        The sorted labels.
    error_, standard_error_, baseline_ : float
        The predicted leave-one-out error rate, its standard error, and the rate of
        always guessing the commonest class. They hold for `n_searched_` samples.
    network_ : RandomFeatureClassifier
        The trained network, which takes scaled samples.
    activation_, width_, ridge_, scaler_, n_searched_, search_
        As in `RandomFeatureRidgeCV`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> x, y = load_wine(return_X_y=True)
    >>> model = RandomFeatureClassifierCV(random_state=0).fit(x[::2], y[::2])
    >>> bool(model.score(x[1::2], y[1::2]) > 0.95)
    True
    """

    class_weight: Mapping[Any, float] | str | None = None
