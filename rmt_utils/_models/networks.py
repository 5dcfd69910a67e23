"""The random-feature networks themselves, against which the theory is checked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.utils import check_array

from .._base import Array, ArrayLike, Seed, blocks, inputs, progress, require_memory
from .._base.samples import typical_lengths, warn_if_scale_differs
from .._kernels.layers import ActivationLike
from .._kernels.matrices import Kernel, Neurons, dense, inner_products
from .._ridge.problem import Weighting
from .estimators import Classifier, Regressor
from .least_squares import Dual, Primal, Wide


@dataclass(eq=False, repr=False)
class Network:
    """What the regressor and the classifier share."""

    activation: ActivationLike = "relu"
    width: float = 512
    ridge: ArrayLike = 2e-5
    random_state: Seed = None
    fit_intercept: bool = True
    centres: Any = field(default=None, kw_only=True)

    def _fit(self, x: Array, y: Array, weights: Array) -> None:
        if (ridge := inputs.as_nonnegative(self.ridge, "ridge")).shape not in ((), y.shape[1:]):
            raise ValueError("ridge must be a single number, or one for each column of y.")
        if self.centres is not None and np.shape(self.centres)[1:] != x.shape[1:]:
            raise ValueError(f"centres must have the shape (m, {x.shape[1]}), to match X.")
        typical_lengths(x, "X")
        self._train(self._set_up(x.__getitem__, y.reshape(len(y), -1), weights), ridge, y.ndim == 1)

    def _set_up(self, x: Callable[[Any], Array], y: Array, weights: Array) -> Dual | Primal:
        """Draw the neurons or the centres, for samples that ``x`` gives by their rows."""
        kernel, width = Kernel(self.activation), inputs.as_width(self.width, "width")
        intercept = inputs.as_flag(self.fit_intercept, "fit_intercept")
        some = x(np.s_[:: len(y) // 256 + 1])
        weighting, n, p = Weighting(weights / weights.mean(), intercept), len(y), some.shape[1]
        self.activation_, self._squared_lengths = self.activation, typical_lengths(some, "X")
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
            centres = x(np.arange(n)) if self.centres is None else self.centres
            self.weights_ = check_array(centres, "csr", dtype=float, input_name="centres")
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

    def _train(self, system: Dual | Primal, given: Any, is_flat: bool) -> None:
        ridges = np.broadcast_to(given, d := system.y.shape[1])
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
        outputs = [self._responses(z) @ self.coef_.T for z in samples]
        return np.concatenate(outputs) + self.intercept_


@dataclass(eq=False, repr=False)
class RandomFeatureRidge(Network, Regressor):
    r"""Ridge regression on one layer of random neurons, as a scikit-learn regressor.

    With :math:`\Sigma = \sigma(WX)`, and sample weights :math:`\omega` of mean 1, it minimises

    .. math:: \frac1n \sum_i \omega_i \|y_i - \beta^\top \Sigma_i - b\|^2
              + \text{ridge} \cdot N \|\beta\|_F^2.

    Parameters
    ----------
    activation, width
        As in `kernel`, and the number of neurons N; ``inf`` is kernel ridge regression.
    ridge : float or array_like of shape (d,)
        The papers' :math:`\gamma` over N. At 0 the fit is the least-squares one of minimum norm.
    random_state, fit_intercept
        The source of W, and whether to fit :math:`b`, which is not penalised.
    centres : ndarray of shape (m, p), optional
        At infinite width, expand the fit on these and not on all the samples (Nyström's method).

    Attributes
    ----------
    weights_, biases_ : ndarray of shapes (N, p) and (N,)
        The last random layer, before a `Layer` scales it. At infinite width `weights_` holds the
        samples or the centres, or for "linear" the coefficients of each output.
    activation_, hidden_layers_
        The activation fitted, and the (weights, biases) of each earlier layer of a `Deep`.
    coef_, intercept_ : ndarray of shapes (N,) and (), or (d, N) and (d,)
        :math:`\beta^\top` and b.
    """


@dataclass(eq=False, repr=False)
class RandomFeatureClassifier(Network, Classifier):
    """A `RandomFeatureRidge` fitted to labels: to -1 and +1 for two classes, else to one-hot rows.

    It has that estimator's attributes, and the sorted labels as `classes_`.

    Parameters
    ----------
    activation, width, ridge, random_state, fit_intercept, centres
        As in `RandomFeatureRidge`.
    class_weight : dict or "balanced", optional
        By label; a class left out has 1. "balanced" gives every class the same total weight.
    """

    class_weight: Mapping[Any, float] | str | None = None


def _require_memory(kernel: Kernel, n: int, p: int, width: int) -> None:
    def hidden(size: int) -> int:
        return size * (p + size * (kernel.depth - 2)) if kernel.depth > 1 else 0

    def whole(width: int) -> int:
        last = width * (kernel.hidden_width if kernel.depth > 1 else p)
        return hidden(kernel.hidden_width) + last + 4 * width * min(n, width + 2**22 // width)

    task = f"Fitting {n:,} samples"
    require_memory(hidden, kernel.hidden_width, task, "hidden_width")
    require_memory(whole, width, task, "width")
