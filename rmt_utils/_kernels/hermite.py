"""Expand σ(√a ξ), with ξ standard normal, in orthonormal Hermite polynomials of ξ.

The even and the odd part of σ are integrated apart over ξ > 0, by the trapezoidal rule in a
variable that crowds the nodes towards 0. The rule converges geometrically if σ is smooth on each
side of 0, whatever it does there; a kink elsewhere costs O(step²), and a jump O(step).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from .._base import Array, blocks, require_memory

FINEST_NODES = 4096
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
    basis = _polynomials(xi, terms) * weights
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


def _polynomials(xi: Array, terms: int) -> Array:
    values = np.ones((terms, len(xi)))
    values[1] = xi
    for k in range(2, terms):
        values[k] = (xi * values[k - 1] - np.sqrt(k - 1) * values[k - 2]) / np.sqrt(k)
    return values
