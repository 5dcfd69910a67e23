"""The random-feature networks themselves, against which the theory is checked."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from .._base.classes import class_index, class_targets, class_weights
from .._base.frames import warn_if_rows_differ
from .._base.inputs import (
    as_counts,
    as_generator,
    as_nonnegative,
    as_scalar,
    as_weights,
    as_flag,
)
from .._base.memory import blocks, require_memory
from .._base import progress
from .._base.scales import squared_lengths, warn_if_scale_differs
from .._base.types import Array, Seed
from .._base import warn
from .._features.weighting import Weighting
from .._kernels.layers import ActivationLike
from .._kernels.matrices import Kernel, Neurons
from .conventions import estimator_labels, estimator_samples, estimator_targets, record_columns
from .least_squares import floats_needed, solve


class _Network(BaseEstimator):
    """What the regressor and the classifier share."""

    activation: ActivationLike
    width: int
    ridge: float
    random_state: Seed
    fit_intercept: bool
    intercept_: Array | float

    def _fit(self, X: Any, x: Array, targets: Array, weights: Array, is_vector: bool) -> Self:
        kernel = Kernel(self.activation)
        width = as_scalar(as_counts(self.width, "width"), "width")
        ridge = as_scalar(as_nonnegative(self.ridge, "ridge"), "ridge")
        as_flag(self.fit_intercept, "fit_intercept")
        n, p = x.shape
        _require_memory(kernel, n, p, width)
        neurons = kernel.draw(width, p, as_generator(self.random_state, "random_state"))
        _warn_if_drawn_alike(neurons[0].weights, x)
        weighting = Weighting(weights / weights.mean(), bool(self.fit_intercept))
        beta, offset = solve(
            lambda rows: kernel.features(x[rows], neurons), width, targets, weighting, ridge * n
        )
        record_columns(self, X)
        self.activation_, (self.weights_, self.biases_) = self.activation, neurons[-1]
        self.hidden_layers_ = [tuple(layer) for layer in neurons[:-1]]
        self._squared_lengths = squared_lengths(x)
        self.coef_, self.intercept_ = (beta[:, 0], offset[0]) if is_vector else (beta.T, offset)
        return self

    def _outputs(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        x = estimator_samples(X, fitted=self)
        warn_if_scale_differs(x, "X", self._squared_lengths)
        kernel, layers = (
            Kernel(self.activation_),
            [*self.hidden_layers_, (self.weights_, self.biases_)],
        )
        neurons = [Neurons(*layer) for layer in layers]
        parts = progress(blocks(len(x), len(self.weights_), floats=2**22), "predict")
        outputs = [kernel.features(x[rows], neurons) @ self.coef_.T for rows in parts]
        return np.concatenate(outputs) + self.intercept_


class RandomFeatureRidge(MultiOutputMixin, RegressorMixin, _Network):
    r"""Ridge regression on one layer of random neurons, as a scikit-learn regressor.

    With :math:`\Sigma = \sigma(WX)` and :math:`W_{ij} \sim \mathcal N(0, 1)`, it minimises

    .. math:: \frac1n \sum_i \omega_i \|y_i - \beta^\top \Sigma_i - b\|^2
              + \gamma \|\beta\|_F^2,

    where the sample weights :math:`\omega` are scaled to mean 1. Nothing else is
    rescaled. Once n exceeds N, the memory that it needs does not grow with n.

    Parameters
    ----------
    activation : str, callable, Layer or Deep
        As in `kernel`.
    width : int
        The number of neurons N.
    ridge : float
        The ridge :math:`\gamma`. At 0 the fit is the least-squares one of minimum norm.
    random_state : int, numpy.random.Generator or RandomState, optional
        The source of the weights. Do not reuse the seed that drew the data: the
        weights would be the same numbers.
    fit_intercept : bool, default False
        Whether to fit :math:`b`, which is not penalised. Otherwise it is 0.

    Attributes
    ----------
    activation_ : str, callable, Layer or Deep
        The activation that was fitted, and that `predict` uses.
    weights_ : ndarray of shape (N, p)
        The random layer W, before a `Layer` scales it. For a `Deep` it is the last
        layer, and p is the hidden width.
    biases_ : ndarray of shape (N,)
        The neurons' biases, which are 0 unless a `Layer` gives them some.
    hidden_layers_ : list of (weights, biases)
        The earlier layers of a `Deep`, from the input on; otherwise empty.
    coef_ : ndarray of shape (N,) or (d, N)
        The trained layer :math:`\beta^\top`.
    intercept_ : float or ndarray of shape (d,)
        The intercept b.

    Examples
    --------
    >>> network = RandomFeatureRidge(width=50, ridge=0, random_state=0)
    >>> network.fit([[1, 0], [0, 1], [1, 1]], [1, 2, 4]).predict([[1, 1]]).round(6)
    array([4.])
    """

    def __init__(
        self,
        activation: ActivationLike = "relu",
        width: int = 512,
        ridge: float = 1e-2,
        random_state: Seed = None,
        fit_intercept: bool = False,
    ) -> None:
        self.activation = activation
        self.width = width
        self.ridge = ridge
        self.random_state = random_state
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Draw the first layer and solve for the second.

        Parameters
        ----------
        X : array_like of shape (n, p)
            The samples.
        y : array_like of shape (n,) or (n, d)
            Their targets.
        sample_weight : array_like of shape (n,), optional
            Their weights. A weight of 2 acts as a repeated sample.

        Returns
        -------
        RandomFeatureRidge
            This network.
        """
        x = estimator_samples(X)
        targets, is_vector = estimator_targets(y, X, x)
        return self._fit(X, x, targets, _weights(sample_weight, X, x), is_vector)

    def predict(self, X: ArrayLike) -> Array:
        r"""Compute the outputs :math:`\beta^\top \sigma(Wx) + b`.

        Parameters
        ----------
        X : array_like of shape (m, p)
            The samples.

        Returns
        -------
        ndarray of shape (m,) or (m, d)
            The outputs.
        """
        return self._outputs(X)

    def __setstate__(self, state: dict[str, Any]) -> None:
        added: dict[str, Any] = {"fit_intercept": False}  # since version 0.1.0
        if "coef_" in state:
            added |= {"activation_": state["activation"], "_squared_lengths": (0.0, 0.0)}
            added |= {"biases_": np.zeros(len(state["weights_"])), "intercept_": 0.0}
            added |= {"hidden_layers_": []}
        super().__setstate__(added | state)


class RandomFeatureClassifier(ClassifierMixin, _Network):
    """A `RandomFeatureRidge` fitted to class labels, as a scikit-learn classifier.

    Two classes have the targets -1 and +1, and the sign of the output decides.
    More have one-hot targets, and the largest output decides.

    Parameters
    ----------
    activation, width, ridge, random_state
        As in `RandomFeatureRidge`.
    fit_intercept : bool, default True
        Whether to fit an intercept, which unequal classes need.
    class_weight : dict or "balanced", optional
        The weight of each class's samples, by label; a class left out has 1.
        "balanced" gives every class the same total weight.

    Attributes
    ----------
    classes_ : ndarray of shape (k,)
        The sorted labels.
    activation_, weights_, biases_, hidden_layers_, coef_, intercept_
        As in `RandomFeatureRidge`.

    Examples
    --------
    >>> classifier = RandomFeatureClassifier("fourier", random_state=0)
    >>> classifier.fit([[-1], [0], [1]], ["out", "in", "out"]).predict([[0.1], [0.9]]).tolist()
    ['in', 'out']
    """

    def __init__(
        self,
        activation: ActivationLike = "relu",
        width: int = 512,
        ridge: float = 1e-2,
        random_state: Seed = None,
        fit_intercept: bool = True,
        class_weight: Mapping[Any, float] | str | None = None,
    ) -> None:
        self.activation = activation
        self.width = width
        self.ridge = ridge
        self.random_state = random_state
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Draw the first layer and solve for the second.

        Parameters
        ----------
        X : array_like of shape (n, p)
            The samples.
        y : array_like of shape (n,)
            Their labels, integers or strings.
        sample_weight : array_like of shape (n,), optional
            Their weights, which multiply those of their classes.

        Returns
        -------
        RandomFeatureClassifier
            This classifier.
        """
        x = estimator_samples(X)
        classes, index = estimator_labels(y, X, x)
        weights = _weights(sample_weight, X, x)
        weights = weights * class_weights(self.class_weight, classes, index, weights)[index]
        if len(np.unique(index[weights > 0])) < 2:
            raise ValueError("The weights leave only one class; at least two must have some.")
        targets = class_targets(np.arange(len(classes)), index, "y", x, "X")
        self._fit(X, x, targets, weights, is_vector=len(classes) == 2)
        self.classes_ = classes
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Compute the outputs, which rank the samples but are not probabilities.

        Parameters
        ----------
        X : array_like of shape (m, p)
            The samples.

        Returns
        -------
        ndarray of shape (m,) or (m, k)
            For two classes, one score that is positive for ``classes_[1]``.
        """
        return self._outputs(X)

    def predict(self, X: ArrayLike) -> Array:
        """Classify samples.

        Parameters
        ----------
        X : array_like of shape (m, p)
            The samples.

        Returns
        -------
        ndarray of shape (m,)
            Entries of `classes_`.
        """
        index = class_index(self._outputs(X))
        return self.classes_[index]


def _weights(sample_weight: Any, X: Any, x: Array) -> Array:
    warn_if_rows_differ(sample_weight, "sample_weight", X, "X")
    return as_weights(sample_weight, "sample_weight", x, "X")


def _require_memory(kernel: Kernel, n: int, p: int, width: int) -> None:
    def hidden(size: int) -> int:
        return size * (p + size * (kernel.depth - 2)) if kernel.depth > 1 else 0

    def whole(width: int) -> int:
        inputs = kernel.hidden_width if kernel.depth > 1 else p
        return hidden(kernel.hidden_width) + width * inputs + floats_needed(n, width)

    task = f"Fitting {n:,} samples"
    require_memory(hidden, kernel.hidden_width, task, "hidden_width")
    require_memory(whole, width, task, "width")


def _warn_if_drawn_alike(weights: Array, x: Array) -> None:
    m = min(len(weights), len(x))
    # For independent weights Σ wᵢ·xᵢ / ‖x‖ is standard normal; with one seed it is near √(mp).
    # Below p = 16, a neuron's own sample stands out too little from the others to matter.
    if np.vdot(weights[:m], x[:m]) > max(6, 4 * m**0.5) * linalg.norm(x[:m].ravel()):
        warn(
            "The weights repeat the random numbers that made X, so this is no typical network. "
            "Give random_state another seed than the one that drew the data."
        )
