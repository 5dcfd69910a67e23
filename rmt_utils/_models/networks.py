"""The random-feature networks themselves, against which the theory is checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base import Array, Seed, blocks, inputs, progress, require_memory
from .._base.samples import typical_lengths, warn_if_scale_differs
from .._kernels.layers import ActivationLike
from .._kernels.matrices import Kernel, Neurons, inner_products
from .._ridge.problem import Weighting
from . import least_squares
from .estimators import Classifier, Regressor


@dataclass(eq=False, repr=False)
class _Network:
    activation: ActivationLike = "relu"
    width: float = 512
    ridge: float = 2e-5
    random_state: Seed = None
    fit_intercept: bool = True

    def _fit(self, x: Array, y: Array, weights: Array) -> None:
        kernel, width = Kernel(self.activation), inputs.as_width(self.width, "width")
        ridge = inputs.as_scalar(inputs.as_nonnegative(self.ridge, "ridge"), "ridge")
        intercept = inputs.as_flag(self.fit_intercept, "fit_intercept")
        weighting, (n, p) = Weighting(weights / weights.mean(), intercept), x.shape
        self.activation_, self._squared_lengths = self.activation, typical_lengths(x, "X")
        targets = y.reshape(n, -1)
        if is_exact := width == np.inf:
            require_memory(lambda n: 3 * n * n, n, "An infinite width")
            neurons, phi = [Neurons(x.copy(), np.zeros(n))], kernel.block(inner_products(x)).inner
            beta, offset = least_squares.solve_kernel(phi, targets, weighting, ridge * n)
        else:
            _require_memory(kernel, n, p, width)
            # A stream of their own, or one seed for data and network would make them copies.
            seed = inputs.as_generator(self.random_state, "random_state").integers(2**63)
            neurons = kernel.draw(width, p, np.random.default_rng(seed))
            with progress(None, "fit", total=n) as bar:

                def features(rows: slice) -> Array:
                    bar.update(len(x[rows]) * (rows.step is None))
                    return kernel.features(x[rows], neurons)

                penalty = ridge * n * width
                beta, offset = least_squares.solve(features, width, targets, weighting, penalty)
        self._is_exact, (self.weights_, self.biases_) = is_exact, neurons[-1]
        self.hidden_layers_ = [tuple(layer) for layer in neurons[:-1]]
        self.coef_: Array = beta[:, 0] if y.ndim == 1 else beta.T
        self.intercept_: Any = offset[0] if y.ndim == 1 else offset

    def _outputs(self, x: Array) -> Array:
        warn_if_scale_differs(x, "X", self._squared_lengths)
        kernel, last = Kernel(self.activation_), (self.weights_, self.biases_)
        neurons = [Neurons._make(layer) for layer in (*self.hidden_layers_, last)]

        def responses(x: Array) -> Array:
            if self._is_exact:
                return kernel.block(inner_products(x, self.weights_)).inner
            return kernel.features(x, neurons)

        parts = progress(blocks(len(x), len(self.weights_), floats=2**22), "predict")
        outputs = [responses(x[rows]) @ self.coef_.T for rows in parts]
        return np.concatenate(outputs) + self.intercept_


@dataclass(eq=False, repr=False)
class RandomFeatureRidge(_Network, Regressor):
    r"""Ridge regression on one layer of random neurons, as a scikit-learn regressor.

    With :math:`\Sigma = \sigma(WX)` and :math:`W_{ij} \sim \mathcal N(0, 1)`, it minimises

    .. math:: \frac1n \sum_i \omega_i \|y_i - \beta^\top \Sigma_i - b\|^2
              + \text{ridge} \cdot N \|\beta\|_F^2,

    where the sample weights :math:`\omega` are scaled to mean 1. Nothing else is
    rescaled. Once n exceeds N, the memory that it needs does not grow with n.

    Parameters
    ----------
    activation : str, callable, Layer or Deep
        As in `kernel`.
    width : int or inf
        The number of neurons N. ``inf`` is kernel ridge regression, with the penalty ridge × n.
    ridge : float
        The papers' :math:`\gamma` over N, which means the same at every width and in every
        object of the package. At 0 the fit is the least-squares one of minimum norm.
    random_state : int, numpy.random.Generator or RandomState, optional
        The source of the weights.
    fit_intercept : bool, default True
        Whether to fit :math:`b`, which is not penalised. Otherwise it is 0.

    Attributes
    ----------
    activation_ : str, callable, Layer or Deep
        The activation that was fitted, and that `predict` uses.
    weights_ : ndarray of shape (N, p)
        The random layer W, before a `Layer` scales it. For a `Deep` it is the last
        layer, and p is the hidden width. At infinite width, the training samples.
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


@dataclass(eq=False, repr=False)
class RandomFeatureClassifier(_Network, Classifier):
    """A `RandomFeatureRidge` fitted to class labels, as a scikit-learn classifier.

    Two classes have the targets -1 and +1, and the sign of the output decides.
    More have one-hot targets, and the largest output decides.

    Parameters
    ----------
    activation, width, ridge, random_state, fit_intercept
        As in `RandomFeatureRidge`.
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

    class_weight: Mapping[Any, float] | str | None = None


def _require_memory(kernel: Kernel, n: int, p: int, width: int) -> None:
    def hidden(size: int) -> int:
        return size * (p + size * (kernel.depth - 2)) if kernel.depth > 1 else 0

    def whole(width: int) -> int:
        last = width * (kernel.hidden_width if kernel.depth > 1 else p)
        return hidden(kernel.hidden_width) + last + least_squares.floats_needed(n, width)

    task = f"Fitting {n:,} samples"
    require_memory(hidden, kernel.hidden_width, task, "hidden_width")
    require_memory(whole, width, task, "width")
