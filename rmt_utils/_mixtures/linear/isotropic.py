"""Gradient flow on two classes with identity covariance, as real integrals."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ..._base import Array, Errors, blocks
from ..._base.inputs import as_nonnegative, broadcast
from ..._numerics.orthant import sign_error


def isotropic_flow_errors(
    snr: ArrayLike, ratio: ArrayLike, times: ArrayLike, init_variance: ArrayLike = 0.0
) -> Errors:
    r"""Predict the learning curve of a linear classifier on :math:`x = \pm\mu + z`.

    The noise is :math:`z \sim \mathcal N(0, I_p)`, the targets are ±1, and the
    weights follow the gradient flow of :math:`\|y - X^\top\beta\|^2 / 2n`. With
    :math:`\ell = \|\mu\|^2`, :math:`c = p/n`, :math:`f = e^{-tx}` and
    :math:`\rho = (\ell + c)/\ell`, the errors tend to

    .. math::

        \text{test} = \Phi_{\mathcal N}\bigl(-E/\sqrt V\bigr), \qquad
        \text{train} = \Phi_{\mathcal N}\bigl(-\rho E/\sqrt{V_* - \rho^2E^2}\bigr),

    .. math::

        E = \int \frac{1-f}{x}\,d\eta, \qquad
        V = \rho\int \frac{(1-f)^2}{x^2}\,d\eta + \sigma_0^2\int f^2\,d\nu,

    where :math:`V_*` is :math:`V` with a factor :math:`x` in both integrands,
    :math:`\nu` is the Marchenko–Pastur law, and :math:`\eta` is the spectral
    measure of Liao and Couillet (ICML 2018, equation 8). For other covariances, or more
    classes, there is `LinearTheory.flow_errors`.

    Parameters
    ----------
    snr : array_like
        The signal strength :math:`\|\mu\|^2`.
    ratio : array_like
        The ratio p/n; 0 stands for unlimited data.
    times : array_like
        The step size times the number of steps; ``inf`` gives the limit.
    init_variance : array_like
        :math:`\sigma_0^2`, for a start :math:`\beta_0 \sim \mathcal N(0, \sigma_0^2 I_p/p)`.

    Returns
    -------
    Errors
        Misclassification rates, of the broadcast shape of the four arguments.
        Weights that are all zero count as a coin toss.

    Examples
    --------
    >>> errors = isotropic_flow_errors(4, 0.5, [0.1, 1, 10], init_variance=0.1)
    >>> errors.train.round(4), errors.test.round(4)
    (array([0.1369, 0.0068, 0.0014]), array([0.1759, 0.0484, 0.0804]))
    """
    parameters = broadcast(
        snr=as_nonnegative(snr, "snr"),
        ratio=as_nonnegative(ratio, "ratio"),
        times=as_nonnegative(times, "times", allow_inf=True),
        init_variance=as_nonnegative(init_variance, "init_variance"),
    )
    for name, values in zip(("snr", "ratio"), parameters, strict=False):
        if values.max() > 1e100:
            raise ValueError(f"{name} contains {values.max():g}; use values up to 1e100.")
    shape = parameters[0].shape
    columns = np.stack([values.ravel() for values in parameters])[:, :, None]
    errors = np.empty((2, columns.shape[1]))
    for rows in blocks(columns.shape[1], len(_angles()[0])):
        errors[:, rows] = _errors(*columns[:, rows])
    return Errors(errors[0].reshape(shape)[()], errors[1].reshape(shape)[()])


@cache
def _angles() -> tuple[Array, Array, Array]:
    """Return sin²(θ/2), cos²(θ/2) and the weights of a rule for (2/π) sin²θ dθ on (0, π).

    Panels shrink geometrically towards both ends, where a long time, p close to n or a
    spike close to the edge makes the integrand vary on any scale, however small.
    """
    edges = np.append(0, np.pi / 2 * 0.4 ** np.arange(36, -1, -1))
    points, weights = np.polynomial.legendre.leggauss(12)
    half = np.diff(edges)[:, None] / 2
    theta = (edges[:-1, None] + half * (1 + points)).ravel()
    weights = (half * weights).ravel() * 2 / np.pi * np.sin(theta) ** 2
    near, far = np.sin(theta / 2) ** 2, np.cos(theta / 2) ** 2
    return np.append(near, far), np.append(far, near), np.tile(weights, 2)


def _errors(s: Array, c: Array, t: Array, start: Array) -> tuple[Array, Array]:
    """Evaluate one case a row; the arguments are columns."""
    sin2, cos2, weights = _angles()
    s = np.maximum(s, 1e-100)  # no signal is the limit of a faint one, even at c = 0
    root = np.sqrt(c)
    bulk = (1 - root) ** 2 + 4 * root * sin2
    scale = np.maximum(s, root)  # below the threshold the spike sits on the edge, with no mass
    x = np.hstack([bulk, 1 + c + scale + c / scale])
    # η/s, ν without its atom, and the spectral measure of the targets without its atom.
    gap = ((s - root) / scale) ** 2 + 4 * (s / scale) * (root / scale) * cos2
    eta = np.hstack([weights * (root / scale) ** 2 / gap, 1 - (root / scale) ** 2])
    nu = np.hstack([weights / bulk, np.zeros_like(s)])
    rho, unfitted = (s + c) * eta / x, np.maximum(1 - c, 0) / (1 + s)

    def integral(values: Array) -> Array:
        return values.sum(axis=1, keepdims=True)

    with np.errstate(over="ignore"):
        fitted, left = -np.expm1(-t * x), np.exp(-2 * t * x)
    # The errors ignore the size of β; dividing it out keeps the squares in range.
    size = np.maximum(fitted.max(axis=1, keepdims=True), np.sqrt(start))
    size[size == 0] = 1
    fitted, start = fitted / size, (np.sqrt(start) / size) ** 2

    mean = s * integral(eta * fitted / x)
    frozen = 1 - 1 / np.maximum(c, 1)
    variance = integral(rho * fitted**2 / x) + start * (integral(nu * left) + frozen)
    variance[np.isinf(t) & (c == 1)] = np.inf
    # V* - (ρE)² as a centred moment, since the difference cancels at long times.
    train_mean = integral(rho * fitted)
    train_variance = integral(rho * (fitted - train_mean) ** 2) + unfitted * train_mean**2
    train_variance += start * integral(nu * x * left)
    return sign_error(train_mean, train_variance)[:, 0], sign_error(mean, variance)[:, 0]
