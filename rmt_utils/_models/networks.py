"""The random-feature networks themselves, against which the theory is checked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.utils import check_array

from .._base import Array, Seed, blocks, inputs, progress, require_memory
from .._base.samples import typical_lengths, warn_if_scale_differs
from .._kernels.layers import ActivationLike
from .._kernels.matrices import Kernel, Neurons, dense, inner_products
from .._ridge.problem import Weighting
from .estimators import Classifier, Regressor
from .least_squares import Dual, Primal, Wide


@dataclass(eq=False, repr=False)
class Network:
    """What the regressor and the classifier share. A search uses it bare, with no input checks."""

    activation: ActivationLike = "relu"
    width: float = 512
    ridge: ArrayLike = 2e-5
    random_state: Seed = None
    fit_intercept: bool = True
    centres: Any = field(default=None, kw_only=True)

    def _fit(self, x: Array, y: Array, weights: Array) -> None:
        if inputs.as_nonnegative(self.ridge, "ridge").shape not in ((), y.shape[1:]):
            raise ValueError("ridge must be a single number, or one for each column of y.")
        if self.centres is not None and not issparse(self.centres):
            inputs.as_samples(self.centres, "centres", features=x.shape[1])
        typical_lengths(x, "X")
        self._train(self._set_up(x.__getitem__, y.reshape(len(y), -1), weights), y.ndim == 1)

    def _set_up(self, x: Callable[[Any], Array], y: Array, weights: Array) -> Dual | Primal:
        """Draw the neurons or the centres, for samples that ``x`` gives by their rows."""
        kernel, width = Kernel(self.activation), inputs.as_width(self.width, "width")
        intercept, n = inputs.as_flag(self.fit_intercept, "fit_intercept"), len(y)
        weighting, some = Weighting(weights / weights.mean(), intercept), x(np.s_[:: n // 256 + 1])
        self.activation_, self._squared_lengths = self.activation, typical_lengths(some, "X")
        p = some.shape[1]
        # A stream of their own, or one seed for data and network would make them copies.
        seed = inputs.as_generator(self.random_state, "random_state").integers(2**63)
        rng, self._is_exact, self.hidden_layers_ = np.random.default_rng(seed), width == np.inf, []
        if not self._is_exact:
            _require_memory(kernel, n, p, width)
            *hidden, (self.weights_, self.biases_) = kernel.draw(width, p, rng)
            self.hidden_layers_, metric = [tuple(layer) for layer in hidden], np.array(width)
            if n < width:
                return Wide(self._responses(x(np.arange(n))), y, weighting)
        elif kernel.is_linear and p < n and self.centres is None:
            require_memory(lambda p: 4 * p * p, p, "A linear model", "p")
            self.weights_ = np.eye(p)
            return Primal(lambda rows: dense(x(rows)), y, weighting, np.array(1))
        else:
            self.weights_ = (
                x(np.arange(n))
                if self.centres is None
                else check_array(self.centres, "csr", dtype=float)
            )
            require_memory(lambda n: 4 * n * n, self.weights_.shape[0], "An infinite width")
            metric = kernel.block(inner_products(self.weights_)).inner
            if self.centres is None:
                return Dual(metric, y, weighting)
        bar = progress(None, "fit", total=n)

        def features(rows: slice) -> Array:
            bar.update(len(y[rows]) * (rows.step is None))
            return self._responses(x(rows))

        with bar:
            return Primal(features, y, weighting, metric)

    def _train(self, system: Dual | Primal, is_flat: bool = False) -> None:
        ridges = np.broadcast_to(self.ridge, d := system.y.shape[1])
        beta, offset = np.empty((self.weights_.shape[0], d)), np.empty(d)
        for ridge in np.unique(ridges):
            own = ridges == ridge
            beta[:, own], offset[own] = (part[..., own] for part in system.solve(ridge))
        if self._is_exact:
            if Kernel(self.activation).is_linear:  # a row for each output holds the whole model
                self.weights_, beta = (self.weights_.T @ beta).T, np.eye(d)
            self.biases_ = np.zeros(len(beta))
        self.coef_: Array = beta[:, 0] if is_flat else beta.T
        self.intercept_: Any = offset[0] if is_flat else offset

    def _responses(self, x: Array) -> Array:
        if self._is_exact:
            return Kernel(self.activation_).block(inner_products(x, self.weights_)).inner
        layers = *self.hidden_layers_, (self.weights_, self.biases_)
        return Kernel(self.activation_).features(x, [Neurons._make(layer) for layer in layers])

    def _outputs(self, x: Array, scale: Callable[[Array], Array] | None = None) -> Array:
        if scale is None:
            warn_if_scale_differs(x, "X", self._squared_lengths)
        parts = progress(blocks(x.shape[0], sum(self.weights_.shape), floats=2**22), "predict")
        samples = (scale(x[rows]) if scale else x[rows] for rows in parts)
        return (
            np.concatenate([self._responses(z) @ self.coef_.T for z in samples]) + self.intercept_
        )


@dataclass(eq=False, repr=False)
class RandomFeatureRidge(Network, Regressor):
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
    ridge : float or array_like of shape (d,)
        The papers' :math:`\gamma` over N, which means the same at every width and in every
        object of the package. At 0 the fit is the least-squares one of minimum norm.
    random_state : int, numpy.random.Generator or RandomState, optional
        The source of the weights.
    fit_intercept : bool, default True
        Whether to fit :math:`b`, which is not penalised. Otherwise it is 0.
    centres : ndarray of shape (m, p), optional
        At infinite width, expand the fit on these points and not on all the samples (Nyström's
        method). Memory then does not grow with n.

    Attributes
    ----------
    activation_ : str, callable, Layer or Deep
        The activation that was fitted, and that `predict` uses.
    weights_ : ndarray of shape (N, p)
        The random layer W, before a `Layer` scales it. For a `Deep` it is the last
        layer, and p is the hidden width. At infinite width, the training samples or the
        centres; for "linear", the coefficients of each output.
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
class RandomFeatureClassifier(Network, Classifier):
    """A `RandomFeatureRidge` fitted to class labels, as a scikit-learn classifier.

    Two classes have the targets -1 and +1, and the sign of the output decides.
    More have one-hot targets, and the largest output decides.

    Parameters
    ----------
    activation, width, ridge, random_state, fit_intercept, centres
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
        return (
            hidden(kernel.hidden_width) + last + 4 * (min(n, width) * width + min(n * width, 2**22))
        )

    task = f"Fitting {n:,} samples"
    require_memory(hidden, kernel.hidden_width, task, "hidden_width")
    require_memory(whole, width, task, "width")
