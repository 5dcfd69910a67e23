"""Gradient flow on two classes with identity covariance, as real integrals."""

from functools import cache, partial

import numpy as np

from ..._base import Array, ArrayLike, Errors, as_nonnegative, blocks, broadcast
from ..._numerics.scores import sign_error


def isotropic_flow_errors(
    snr: ArrayLike, ratio: ArrayLike, times: ArrayLike, init_variance: ArrayLike = 0.0
) -> Errors:
    r"""Predict the error rates along gradient flow on :math:`x = \pm\mu + z`, with white noise z.

    The flow descends :math:`\|y - X^\top\beta\|^2 / 2n`. With :math:`f = e^{-tx}` and :math:`\rho =
    1 + p/n\|\mu\|^2`, the `Errors` tend to :math:`\Phi_{\mathcal N}(-\rho E/\sqrt{V_* -
    \rho^2E^2})` and :math:`\Phi_{\mathcal N}(-E/\sqrt V)`, where

    .. math:: E = \int \frac{1-f}{x}\,d\eta, \qquad
              V = \rho\int \frac{(1-f)^2}{x^2}\,d\eta + \sigma_0^2\int f^2\,d\nu.

    :math:`V_*` has a factor x in both integrands, ν is the Marchenko–Pastur law, and η the measure
    of Liao and Couillet (ICML 2018, equation 8). The four arguments broadcast.

    Parameters
    ----------
    snr, ratio : array_like
        :math:`\|\mu\|^2`, and p/n; a ratio of 0 stands for unlimited data.
    times, init_variance : array_like
        As in `LinearTheory.flow_errors`.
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
    integral = partial(np.sum, axis=1, keepdims=True)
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
