"""The kernel of any activation, by Mehler's formula Φ = Σ hₖ(a) hₖ(b) ρᵏ, for the cosine ρ.

The energy that truncation leaves out goes into one last even and one last odd term. The matrix then
stays positive semi-definite, and is exact on the diagonal and for repeated or opposite samples.
The Hermite coefficients hₖ come from the trapezoidal rule on ξ > 0, with nodes crowded towards 0.
It converges geometrically if σ is smooth on each side of 0; a kink elsewhere costs O(step²).
"""

import bisect
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from .._base import Array, blocks, require_memory, warn
from .closed_forms import cosine

Function = Callable[[Array], Array]

_EFFORTS = ((64, 512), (256, 1024), (1024, 4096))  # (terms, nodes), tried in turn
# Errors are relative to the largest Φ(x, x).
_AIM, _PROMISED_IF_SMOOTH, _PROMISED = 1e-11, 1e-8, 1e-4
_CROWDING = 1 / 8  # below this ξ, the spacing of the nodes shrinks in proportion to ξ
_RANGE = (-32, 96)  # ξ from 1e-15 to 12
_MONITORED = 16  # the quadrature's error is estimated on this many coefficients


class Expansion(NamedTuple):
    """Hermite coefficients for n squared norms."""

    coefficients: Array  # (terms, n)
    energies: Array  # (2, n): the mean squares of the even and the odd part
    error: float  # of the quadrature, in a product of two expansions, relative to `scale`

    @property
    def scale(self) -> float:
        """The largest mean square, kept positive so that it can divide."""
        return max(float(self.energies.sum(axis=0).max()), np.finfo(float).tiny)

    def remainders(self, terms: int) -> Array:
        """Return the even and the odd energy beyond the first ``terms`` coefficients."""
        parts = (self.coefficients[parity:terms:2] for parity in (0, 1))
        kept = np.array([np.einsum("kn,kn->n", part, part) for part in parts])
        return np.maximum(self.energies - kept, 0)


def expand(function: Callable[[Array], Array], a: Array, terms: int, nodes: int) -> Expansion:
    """Return the first ``terms`` coefficients for each of the squared norms ``a``."""
    require_memory(lambda n: terms * (2 * n + nodes), len(a), "A numerical kernel")
    xi, weights, density = _rule(nodes)
    basis = np.vstack([np.ones(nodes), xi, np.empty((terms - 2, nodes))])
    for k in range(2, terms):
        basis[k] = (xi * basis[k - 1] - np.sqrt(k - 1) * basis[k - 2]) / np.sqrt(k)
    basis *= weights
    # Alternating signs give the difference from the rule with every other node.
    signs = (-1.0) ** np.arange(nodes)
    coefficients, energies = np.empty((terms, len(a))), np.empty((2, len(a)))
    drift, energy_error = np.zeros(len(a)), np.zeros(len(a))
    for rows in blocks(len(a), nodes, 2**18):
        t = np.outer(xi, np.sqrt(a[rows]))
        left, right = function(-t), function(t)
        if max(np.abs(left).max(), np.abs(right).max()) > 1e150:
            raise ValueError("activation is too large for double precision; scale the data down.")
        for parity, part in enumerate(((right + left) / 2, (right - left) / 2)):
            squares = part * part
            coefficients[parity::2, rows] = basis[parity::2] @ part
            energies[parity, rows] = weights @ squares
            drift[rows] += (((basis[parity:_MONITORED:2] * signs) @ part) ** 2).sum(axis=0)
            beyond_last_node = density[-1] * squares[-1]
            energy_error[rows] += np.abs((weights * signs) @ squares) + beyond_last_node
    expansion = Expansion(coefficients, energies, 0.0)
    error = max(energy_error.max() / expansion.scale, 2 * np.sqrt(drift.max() / expansion.scale))
    return expansion._replace(error=float(error))


def _rule(nodes: int) -> tuple[Array, Array, Array]:
    u, step = np.linspace(*_RANGE, nodes, retstep=True)
    xi = _CROWDING * np.logaddexp(0, u)
    density = np.sqrt(2 / np.pi) * np.exp(-xi * xi / 2)  # of |ξ|
    return xi, density * _CROWDING * special.expit(u) * step, density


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
