"""Closed forms of E[σ(u)σ(v)] for centred Gaussians with E[uv] = g, E[u²] = a, E[v²] = b.

The three arguments broadcast. Each form is arranged to stay finite and accurate for zero,
parallel and very long vectors.
"""

import numpy as np

from .._base import Array

# Rounding in an inner product moves the cosine of parallel vectors by less than this.
_PARALLEL = 1e-14


def cosine(g: Array, a: Array, b: Array) -> Array:
    """Return the correlation, 0 for a zero vector and exactly ±1 for parallel ones."""
    rho = g * (1 / np.sqrt(np.where(a > 0, a, np.inf)))
    rho *= 1 / np.sqrt(np.where(b > 0, b, np.inf))
    # arcsin would magnify a rounding error of 1e-16 at ±1 to 1e-8.
    np.copysign(1.0, rho, out=rho, where=np.abs(rho) > 1 - _PARALLEL)
    return rho


def linear(g: Array, a: Array, b: Array) -> Array:
    return g


def _nearer_gaussian(g: Array, a: Array, b: Array) -> Array:
    # exp(-(a + b)/2) cosh(g) as printed is 0 × inf on unscaled pixels.
    return np.exp(np.minimum(np.abs(g) - (a + b) / 2, 0)) / 2


def sin(g: Array, a: Array, b: Array) -> Array:
    return -np.sign(g) * _nearer_gaussian(g, a, b) * np.expm1(-2 * np.abs(g))


def cos(g: Array, a: Array, b: Array) -> Array:
    return _nearer_gaussian(g, a, b) * (1 + np.exp(-2 * np.abs(g)))


def fourier(g: Array, a: Array, b: Array) -> Array:
    return np.exp(np.minimum(g - (a + b) / 2, 0))


def laplace(g: Array, a: Array, b: Array) -> Array:
    # The root would magnify the rounding of a zero distance to 1e-8.
    return np.exp(-np.sqrt(np.maximum((1 - _PARALLEL) * a + (1 - _PARALLEL) * b - 2 * g, 0)))


def erf(g: Array, a: Array, b: Array) -> Array:
    return 2 / np.pi * np.arcsin(np.clip(g / np.sqrt(0.5 + a) / np.sqrt(0.5 + b), -1, 1))


def gauss(g: Array, a: Array, b: Array) -> Array:
    return 1 / np.sqrt(1 + a + b + a * b * (1 - cosine(g, a, b) ** 2))


def absolute(g: Array, a: Array, b: Array) -> Array:
    rho = cosine(g, a, b)
    return (rho * np.arcsin(rho) + np.sqrt(1 - rho * rho)) * (2 / np.pi * np.sqrt(a)) * np.sqrt(b)


def leaky_relu(g: Array, a: Array, b: Array, slope: float = 0.0) -> Array:
    # σ is a sum of t and |t|, and the odd and the even part are uncorrelated.
    return (1 + slope) ** 2 / 4 * g + (1 - slope) ** 2 / 4 * absolute(g, a, b)


def sign(g: Array, a: Array, b: Array) -> Array:
    return 2 / np.pi * np.arcsin(cosine(g, a, b))


def step(g: Array, a: Array, b: Array) -> Array:
    return (1 + sign(g, a, b)) / 4 * ((a > 0) & (b > 0))


def gelu(g: Array, a: Array, b: Array) -> Array:
    rho = cosine(g, a, b)
    root = np.sqrt(1 + a + b + a * b * (1 - rho * rho))
    even = a / (1 + a) * b / (1 + b) * (root + rho * rho / root) + g * np.arctan2(g, root)
    return g / 4 + even / (2 * np.pi)


def quadratic(g: Array, a: Array, b: Array, c2: float, c1: float, c0: float) -> Array:
    return 2 * (c2 * g) ** 2 + c1**2 * g + (c2 * a + c0) * (c2 * b + c0)
