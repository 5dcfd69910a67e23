"""The equivalent kernel Φ of an activation."""

import numpy as np
from numpy.typing import ArrayLike

from ._activations import Activation, ActivationLike, as_activation
from ._inputs import as_samples
from ._memory import blocks, require_memory
from ._types import Array


def kernel(activation: ActivationLike, x: ArrayLike, x2: ArrayLike | None = None) -> Array:
    r"""Compute the equivalent kernel of a layer of random neurons.

    .. math:: \Phi_{ij} = \mathbb E\,[\sigma(w^\top x_i)\,\sigma(w^\top x'_j)],
              \qquad w \sim \mathcal N(0, I_p).

    Parameters
    ----------
    activation : str or callable
        "linear", "sin", "erf", "cos", "gauss" (:math:`e^{-t^2/2}`), "relu",
        "abs", "sign", "step" (both 0 at 0), a `LeakyReLU` or a `Quadratic`.
    x : array_like of shape (n, p)
        The samples :math:`x_i`. They are not rescaled.
    x2 : array_like of shape (n2, p), optional
        The samples :math:`x'_j`; by default, `x`.

    Returns
    -------
    ndarray of shape (n, n2)
        The kernel matrix.

    Examples
    --------
    >>> kernel("relu", [[1, 0], [-1, 0], [0, 1]]).round(3)
    array([[0.5  , 0.   , 0.159],
           [0.   , 0.5  , 0.159],
           [0.159, 0.159, 0.5  ]])
    """
    sigma = as_activation(activation)
    x = as_samples(x, "x")
    other = x if x2 is None else as_samples(x2, "x2", features=x.shape[1])
    require_memory(lambda n: n * (n if x2 is None else len(other)), len(x), "kernel")
    norms, other_norms = squared_norms(x, "x"), squared_norms(other, "x2")
    return kernel_in_place(sigma, x @ other.T, norms, None if x2 is None else other_norms)


def squared_norms(x: Array, name: str) -> Array:
    """Return each row's squared length, refusing those whose products would overflow."""
    norms = np.einsum("ij,ij->i", x, x)
    if not norms.max() < 1e150:
        raise ValueError(f"{name} has entries too large for double precision; scale it down.")
    return norms


def kernel_in_place(sigma: Activation, inner: Array, a: Array, b: Array | None = None) -> Array:
    """Overwrite inner products with Φ, given the squared norms of their rows and columns.

    With no ``b`` the matrix is symmetric, and only half of it is evaluated.
    """
    assert sigma.closed_form is not None
    if b is None:
        np.fill_diagonal(inner, a)
    for rows in blocks(*inner.shape):
        if b is not None:
            inner[rows] = sigma.closed_form(inner[rows], a[rows, None], b)
            continue
        left = slice(0, rows.stop)
        inner[rows, left] = sigma.closed_form(inner[rows, left], a[rows, None], a[left])
        corner = inner[rows, rows]
        corner[:] = (corner + corner.T) / 2
        inner[: rows.start, rows] = inner[rows, : rows.start].T
    return inner


def kernel_diagonal(sigma: Activation, a: Array) -> Array:
    """Return Φ(x, x) for samples of squared norms ``a``."""
    assert sigma.closed_form is not None
    return sigma.closed_form(a, a, a)
