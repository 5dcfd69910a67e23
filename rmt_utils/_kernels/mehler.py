"""The kernel of any activation, by Mehler's formula Φ = Σ hₖ(a) hₖ(b) ρᵏ.

The hₖ are the Hermite coefficients and ρ is the cosine between two samples. The energy that
truncation leaves out goes into one last even and one last odd term. The matrix then stays positive
semi-definite, and is exact on the diagonal and for repeated or opposite samples.
"""

import bisect
from collections.abc import Callable

import numpy as np

from .._base import Array, blocks, warn
from .closed_forms import cosine
from .hermite import FINEST_NODES, Expansion, expand

Function = Callable[[Array], Array]

_EFFORTS = ((64, 512), (256, 1024), (1024, FINEST_NODES))  # (terms, nodes), tried in turn
# Errors are relative to the largest Φ(x, x).
_AIM, _PROMISED_IF_SMOOTH, _PROMISED = 1e-11, 1e-8, 1e-4


def series(
    function: Function, inner: Array, a: Array, b: Array | None
) -> tuple[Callable[..., Array], tuple[Array, Array]]:
    """Return a function of (rows, columns) for that block of Φ, and Φ's diagonal on each side."""
    other = a if b is None else b
    closest = _largest_cosine(inner, a, other)
    for terms, nodes in _EFFORTS:
        left = expand(function, a, terms, nodes)
        right = left if b is None else expand(function, b, terms, nodes)
        error = max(left.error, right.error) + _truncation(left, right, closest, terms)
        if error <= _AIM:
            break
    _warn_if_inaccurate(function, error, np.sqrt(left.scale) * np.sqrt(right.scale))
    enough = max(error, _AIM)
    counts = range(2, terms, 2)
    kept = 2 + 2 * bisect.bisect_left(
        counts, True, key=lambda count: _truncation(left, right, closest, count) <= enough
    )
    factors = list(zip(_factors(left, kept), _factors(right, kept), strict=True))

    def evaluate(rows: slice, columns: slice) -> Array:
        rho = cosine(inner[rows, columns], a[rows, None], other[columns])
        even, odd = (_horner(rho * rho, u[:, rows], v[:, columns]) for u, v in factors)
        return even + rho * odd

    return evaluate, (left.energies.sum(axis=0), right.energies.sum(axis=0))


def moments(function: Function, a: Array) -> Expansion:
    """Return the mean squares and the first few coefficients for the squared norms ``a``."""
    for _, nodes in _EFFORTS:
        expansion = expand(function, a, 4, nodes)
        if expansion.error <= _AIM:
            break
    _warn_if_inaccurate(function, expansion.error, expansion.scale)
    return expansion


def _warn_if_inaccurate(function: Function, error: float, scale: float) -> None:
    """Warn if a relative error exceeds what is promised for this kind of activation."""
    if error > _PROMISED or (error > _PROMISED_IF_SMOOTH and _is_smooth(function)):
        warn(
            f"The numerical kernel may be off by {error * scale:.1e} in entries of up to "
            f"{scale:.2g}: the activation varies too sharply at the scale of the data. Scale the "
            "samples to about unit length, or use a named activation with a closed form."
        )


def _is_smooth(function: Function) -> bool:
    terms, nodes = _EFFORTS[-1]
    at_unit_scale = expand(function, np.ones(1), terms, nodes)
    return at_unit_scale.error + _truncation(at_unit_scale, at_unit_scale, 1, terms) <= _AIM


def _largest_cosine(inner: Array, a: Array, b: Array) -> float:
    """Return the largest |ρ| among the pairs for which truncation is not exact."""
    largest = 0.0
    for rows in blocks(*inner.shape):
        rho = np.abs(cosine(inner[rows], a[rows, None], b))
        i, j = np.nonzero(rho == 1)
        same = np.isclose(a[rows][i], b[j], rtol=1e-12, atol=0)
        rho[i[same], j[same]] = 0
        largest = max(largest, rho.max())
    return largest


def _truncation(left: Expansion, right: Expansion, cosine: float, terms: int) -> float:
    # Cauchy-Schwarz bounds both the terms dropped and the two that stand in for them.
    shares = [side.remainders(terms).sum(axis=0).max() / side.scale for side in (left, right)]
    return float(2 * np.sqrt(shares[0] * shares[1]) * cosine**terms)


def _factors(expansion: Expansion, terms: int) -> list[Array]:
    last = np.sqrt(expansion.remainders(terms))
    return [np.vstack([expansion.coefficients[parity:terms:2], last[parity]]) for parity in (0, 1)]


def _horner(z: Array, u: Array, v: Array) -> Array:
    total, term = np.zeros_like(z), np.empty_like(z)
    if u.any() and v.any():  # half of the series vanishes for an even or an odd activation
        for u_k, v_k in zip(u[::-1], v[::-1], strict=True):
            total *= z
            total += np.multiply(u_k[:, None], v_k, out=term)
    return total
