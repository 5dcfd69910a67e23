"""The limiting law of the eigenvalues of ZᵀZ/n, read from the fixed point at γ = -x."""

from functools import cached_property

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from scipy.optimize import nnls

from ..._base import Array
from ..._numerics.fixed_point import Solver

_SETTLED = 1e-9  # the relative progress at which Wolfe's algorithm has converged


class Bulk:
    """Density and distribution function at increasing positive points."""

    def __init__(self, solver: Solver, points: Array) -> None:
        self.solver, self.points = solver, points
        self._nodes, self.delta = solver.sweep(points)
        weights = solver.shares / (1 + self.delta)
        self._mass = np.abs(weights.imag).sum(axis=1) / np.pi  # per unit of log x
        self.density = self._mass / points

    @cached_property
    def cdf(self) -> Array:
        """Return Im log det(ZᵀZ/n - x + i0)/(πn), which counts eigenvalues with no quadrature.

        The equivalent of log det is stationary in δ, so it is more accurate than δ itself.
        """
        solver, nodes = self.solver, self._nodes
        phase = solver.phase(-self.points[nodes] + 0j, self.delta[nodes])
        lag = np.abs(np.angle(1 + self.delta[nodes])) @ solver.shares
        cdf = 1 + (phase / np.pi - solver.rank) / solver.n - lag / np.pi + self._mass[nodes]
        if len(nodes) < len(self.points):
            position = np.log(self.points)
            cdf = CubicHermiteSpline(position[nodes], cdf, self._mass[nodes])(position)
        return np.maximum.accumulate(cdf)


def at_zero(solver: Solver) -> tuple[float, float]:
    """Return the mass of the atom at zero, and the limit of the density there.

    By Rado's theorem the rank of Z is the least, over sets of classes, of the dimension that they
    span plus the number of samples outside them. If two sets tie, Z has a square block, whose
    eigenvalues crowd against zero.

    That sum is submodular, so Wolfe's algorithm minimises it without trying all 2^k sets. Adding
    the classes in some order gives a vector of increments. The shortest average of such vectors is
    negative on the classes that every least set holds, and positive on those that none holds.
    """
    k = len(solver.shares)
    # A class with more samples than there are dimensions is in every least set.
    counts = np.minimum(np.rint(solver.shares * solver.n), solver.rank + 1)
    sums: dict[frozenset[int], float] = {}
    increments, shortest = np.empty((k, 0)), np.zeros(k)
    while True:
        order, span, chain = np.argsort(shortest, kind="stable"), 0, np.empty(k + 1)
        for size in range(k + 1):
            if size and span < solver.rank:
                span = solver.span(order[:size])
            chain[size] = sums[frozenset(order[:size])] = span + counts[order[size:]].sum()
        latest = np.diff(chain)[np.argsort(order)]
        converged = increments.size and shortest @ (shortest - latest) <= _SETTLED * latest @ latest
        increments = np.column_stack([increments, latest])
        weights = nnls(np.vstack([increments, np.ones(increments.shape[1])]), np.eye(k + 1)[k])[0]
        shortest = increments @ weights / weights.sum()

        least = min(sums.values())
        tie = list(sums.values()).count(least) > 1
        doubt = least - counts.sum() - np.minimum(shortest, 0).sum()  # no set is lower by more
        if converged or (doubt < 0.5 and (tie or np.abs(shortest).min() > doubt + 1e-6)):
            return 1 - least / solver.n, np.inf if tie else 0.0
