"""The bulk of ZᵀZ/n, read from the fixed point at γ = -x: its law, its atom and its edges."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from scipy.optimize import brentq, nnls

from ..._base import Array
from ..._numerics.fixed_point import Solver
from ..._numerics.newton import spectral_radius

_MAX_TRIALS = 200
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


class Edge(NamedTuple):
    """An edge at γ = -x, with δ for each class."""

    x: float
    delta: Array


def common_edges(solver: Solver) -> list[Edge]:
    """Return every edge for one covariance, in increasing order.

    With s = x(1 + δ) the equation reads x = s + (s/n) Σ t/(s - t), over the eigenvalues t. The
    gaps are where it increases: where the load Σ t²/(n(s - t)²), convex between poles, is below 1.
    """
    t, repeats = np.unique(solver.pooled, return_counts=True)
    share = repeats / solver.n
    if not len(t):
        return []
    reach = t * np.sqrt(share)  # nearer than this to t, one term alone exceeds 1

    def excess(s: float) -> float:
        return np.sum((reach / (s - t)) ** 2) - 1

    def trend(s: float) -> float:
        return np.sum((reach / (s - t)) ** 2 / (t - s))

    def root(function: Callable[[float], float], low: float, high: float) -> float:
        return brentq(function, low, high, xtol=1e-300, rtol=1e-14, maxiter=500)

    far = 2 * np.linalg.norm(reach)
    square = solver.rank == solver.n
    roots = [0.0 if square else root(excess, t[0] - far, t[0] - reach[0] / 2)]
    # Two poles alone keep the load above 1 unless they are this far apart.
    for i in np.flatnonzero(np.diff(t) > (reach[:-1] ** (2 / 3) + reach[1:] ** (2 / 3)) ** 1.5):
        low, high = t[i] + reach[i] / 2, t[i + 1] - reach[i + 1] / 2
        if trend(low) < 0 < trend(high) and excess(lowest := root(trend, low, high)) < 0:
            roots += [root(excess, low, lowest), root(excess, lowest, high)]
    roots.append(root(excess, t[-1] + reach[-1] / 2, t[-1] + far))

    weights = [1 + np.sum(share * t / (s - t)) for s in roots]
    pairs, ones = zip(roots, weights, strict=True), np.ones_like(solver.shares)
    return [Edge(s * w, ones * (1 / w - 1 if s else np.inf)) for s, w in pairs]


def right_edge(solver: Solver) -> Edge:
    """Return the right edge: where the spectral radius ρ of the equation's Jacobian reaches 1.

    To its right the map is convex and monotone, so Newton's method, started from a solution
    further out, converges exactly when the point is outside the bulk. The next point to try
    comes from a secant on (1 - √ρ)²/√ρ, which vanishes linearly at the edge, and is linear
    throughout for the Marchenko-Pastur law.
    """
    if not solver.rank:
        return Edge(0.0, np.zeros_like(solver.shares))
    inside = solver.pooled.max()
    x = trial = 2.5 * (inside + solver.variances.sum(axis=1).max() / solver.n)
    delta = slope = np.zeros((1, len(solver.shares)))
    slack, estimate = np.inf, inside
    for _ in range(_MAX_TRIALS):
        gamma, tangent = np.array([-trial]), slope * (x - trial)
        # A square root through the estimated edge guesses better, but may overshoot.
        bend = 2 / (1 + np.sqrt(np.clip((trial - estimate) / (x - estimate), 0, 1)))
        found = solver.correct(gamma, delta + bend * tangent, patience=1)
        if not found.solved.all():
            found = solver.correct(gamma, delta + tangent, patience=3)
        weights = solver.shares / (1 + found.delta)
        # A root with R not negative definite belongs to a gap further left.
        if (weights > 0).all() and solver.phase(gamma, found.delta) > np.pi * (solver.rank - 0.5):
            jacobian = found.second * (weights / (1 + found.delta))[:, None]
            root = np.sqrt(spectral_radius(jacobian)[0])
            now = (1 - root) ** 2 / root
            if now < slack < np.inf:
                estimate = trial - now * (x - trial) / (slack - now)
            x, slack, delta, slope = trial, now, found.delta, found.slope
            if slack < 1e-8 and 0 <= x - estimate < 1e-8 * x:
                # δ has a square-root singularity, so it moves twice as far as its tangent.
                return Edge(estimate, (delta + 2 * slope * (x - estimate))[0])
        else:
            inside = trial
        if x - inside < 1e-12 * x:
            return Edge(x, delta[0])
        trial = estimate + (0.1 if slack > 0.1 else 0.01) * (x - estimate)
        if not inside < trial < x:
            trial = (inside + x) / 2
    raise RuntimeError("The right edge was not found; rescale the classes to comparable sizes.")
