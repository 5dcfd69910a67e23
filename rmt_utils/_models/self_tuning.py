"""Estimators that choose their own settings by the theory, and train one network."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from .._base.classes import class_targets, class_weights
from .._base.inputs import as_counts, as_generator, as_scalar, as_flag
from .._base.memory import require_memory
from .._base.types import Array, Seed
from .._base import warn
from .._features.problem import as_problem
from .._kernels.layers import ActivationLike
from .conventions import estimator_labels, estimator_samples, estimator_targets, record_columns
from .least_squares import floats_needed
from .network import RandomFeatureClassifier, RandomFeatureRidge
from .scaler import UnitScaler
from .selection import Choice, choose, subsample
from .tune import as_tuple, warn_unless_it_beats_guessing

_WIDTHS = (512, 1024, 2048, 4096, 8192)
_SEARCHED = 1000, 2500  # a tenth of the samples, kept within these bounds


class _SelfTuning(BaseEstimator):
    """What the regressor and the classifier share."""

    random_state: Seed
    activations: Iterable[ActivationLike] | None
    widths: ArrayLike
    per_feature: bool | None
    max_samples: int | None

    def _choose(
        self, x: Array, targets: Array, weights: Array, classes: Array | None
    ) -> tuple[Choice, np.random.Generator]:
        activations = None if self.activations is None else as_tuple(self.activations)
        widths = np.unique(as_counts(self.widths, "widths"))
        as_flag(self.per_feature or False, "per_feature")
        rng, (n, p) = as_generator(self.random_state, "random_state"), x.shape
        size = int(np.clip(n // 10, *_SEARCHED))
        if self.max_samples is not None:
            size = as_scalar(as_counts(self.max_samples, "max_samples", minimum=2), "max_samples")
        task = f"Fitting {n:,} samples"
        require_memory(lambda w: floats_needed(n, w) + (w + n) * p, widths[-1], task, "width")

        rows, shares = subsample(targets, size, rng, stratify=classes is not None)
        problem = as_problem(x[rows], targets[rows], intercept=True)
        problem = problem.weighted(shares * weights[rows])
        problem.require_memory("The search", copies=4)
        options = (False, True) if self.per_feature is None else (self.per_feature,)
        scalers = [UnitScaler(option).fit(x) for option in options]
        if np.allclose(scalers[0].scale_, scalers[-1].scale_, rtol=0.05, atol=0):
            del scalers[1:]
        classify = classes is not None
        choice = choose(
            problem, scalers, activations, widths, share=len(rows) / n, classify=classify
        )
        if choice.doubtful:
            warn(
                "error_ may be far off, and the settings may not be the best: a few neurons decide "
                "the error, as happens in low dimension or with narrow hidden layers. Measure the "
                "error on held-out samples."
            )
        warn_unless_it_beats_guessing(choice.verdict, problem, classes)
        self.n_searched_ = len(problem.x)
        return choice, rng

    def _train(self, X: Any, x: Array, y: Array, choice: Choice, network: Any) -> Self:
        self.network_ = network.fit(choice.scaler.transform(x), y)
        self.scaler_, self.activation_, self.width_, self.ridge_ = choice[:4]
        self.error_, self.standard_error_, self.baseline_, _ = choice.verdict
        self.search_ = choice.search
        record_columns(self, X)
        return self

    def _scaled(self, X: ArrayLike) -> Array:
        check_is_fitted(self, "network_")
        return self.scaler_.transform(estimator_samples(X, fitted=self))


class RandomFeatureRidgeCV(MultiOutputMixin, RegressorMixin, _SelfTuning):
    """A random-feature regressor that scales its data and tunes itself.

    It predicts the leave-one-out squared error of each candidate, as `tune` does,
    and then trains one `RandomFeatureRidge` with an intercept. The search takes
    the better way of scaling the columns, moves the scale of "fourier" by factors
    of 2 while that helps, and then tries ReLU with a bias and the linear activation.
    Each is tried at ridges from 1e-5 to 3e4.

    Past `max_samples` it searches on m of the n samples, and trains the greatest
    width N on them all. The ridge is then the best one for a width of Nm/n, which
    has as many neurons for each sample, times the ratio of the errors at N and at Nm/n.

    Parameters
    ----------
    random_state : int, numpy.random.Generator or RandomState, optional
        The source of the weights, and of any subsample.
    activations : sequence of str, callable, Layer or Deep, optional
        Candidates to try in place of those above.
    widths : array_like of int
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
    UserWarning
        If it does not beat guessing, if the theory is doubtful at the settings
        chosen, or if many rows are copies of others.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> x, y = load_diabetes(return_X_y=True, scaled=False)
    >>> model = RandomFeatureRidgeCV(random_state=0).fit(x, y)
    >>> print(f"{model.error_ ** 0.5:.0f}, against {model.baseline_ ** 0.5:.0f} by guessing")
    54, against 77 by guessing
    """

    def __init__(
        self,
        random_state: Seed = None,
        *,
        activations: Iterable[ActivationLike] | None = None,
        widths: ArrayLike = _WIDTHS,
        per_feature: bool | None = None,
        max_samples: int | None = None,
    ) -> None:
        self.random_state = random_state
        self.activations = activations
        self.widths = widths
        self.per_feature = per_feature
        self.max_samples = max_samples

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the settings, and train.

        Parameters
        ----------
        X : array_like of shape (n, p)
            The samples, in any units.
        y : array_like of shape (n,) or (n, d)
            Their targets. The errors of several outputs are added, so give them one unit.

        Returns
        -------
        RandomFeatureRidgeCV
            This regressor.
        """
        x = estimator_samples(X)
        targets, is_vector = estimator_targets(y, X, x)
        choice, rng = self._choose(x, targets, np.ones(len(x)), None)
        network = RandomFeatureRidge(*choice[1:4], rng, fit_intercept=True)
        return self._train(X, x, targets[:, 0] if is_vector else targets, choice, network)

    def predict(self, X: ArrayLike) -> Array:
        """Predict targets.

        Parameters
        ----------
        X : array_like of shape (m, p)
            The samples, in the units of training.

        Returns
        -------
        ndarray of shape (m,) or (m, d)
            In the units of the targets.
        """
        x = self._scaled(X)
        return self.network_.predict(x)


class RandomFeatureClassifierCV(ClassifierMixin, _SelfTuning):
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

    def __init__(
        self,
        random_state: Seed = None,
        class_weight: Mapping[Any, float] | str | None = None,
        *,
        activations: Iterable[ActivationLike] | None = None,
        widths: ArrayLike = _WIDTHS,
        per_feature: bool | None = None,
        max_samples: int | None = None,
    ) -> None:
        self.random_state = random_state
        self.class_weight = class_weight
        self.activations = activations
        self.widths = widths
        self.per_feature = per_feature
        self.max_samples = max_samples

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the settings, and train.

        Parameters
        ----------
        X : array_like of shape (n, p)
            The samples, in any units.
        y : array_like of shape (n,)
            Their labels, integers or strings.

        Returns
        -------
        RandomFeatureClassifierCV
            This classifier.
        """
        x = estimator_samples(X)
        classes, index = estimator_labels(y, X, x)
        weights = class_weights(self.class_weight, classes, index, np.ones(len(x)))
        targets = class_targets(np.arange(len(classes)), index, "y", x, "X")
        choice, rng = self._choose(x, targets, weights[index], classes)
        network = RandomFeatureClassifier(*choice[1:4], rng, class_weight=self.class_weight)
        self._train(X, x, classes[index], choice, network)
        self.classes_ = classes
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Compute the outputs, which rank the samples but are not probabilities.

        Parameters
        ----------
        X : array_like of shape (m, p)
            The samples, in the units of training.

        Returns
        -------
        ndarray of shape (m,) or (m, k)
            For two classes, one score that is positive for ``classes_[1]``.
        """
        x = self._scaled(X)
        return self.network_.decision_function(x)

    def predict(self, X: ArrayLike) -> Array:
        """Classify samples.

        Parameters
        ----------
        X : array_like of shape (m, p)
            The samples, in the units of training.

        Returns
        -------
        ndarray of shape (m,)
            Entries of `classes_`.
        """
        x = self._scaled(X)
        return self.network_.predict(x)
