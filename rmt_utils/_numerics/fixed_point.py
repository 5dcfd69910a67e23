"""A mixture's fixed point δ, class by class, and the resolvents that go with it."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from .._base import Array, ArrayLike, blocks, require_memory
from .contour import with_conjugates
from .covariances import Dense, Sketch, represent
from .newton import Equation, FixedPoint, reflect
from .paths import follow, sweep

_SKETCHED_RANK = 96  # up to it, an inversion costs little more than a sketch of it


class Solver:
    """The fixed point of a mixture, for `Mixture.covariances` and `Mixture.counts`.

    Vectors are columns, in the solver's own orthonormal basis: see `rotate`. Classes with one
    covariance have one δ, so `equation` sees them as one group; the methods speak of classes.
    """

    def __init__(self, covariances: Array, counts: Array, drawn: Array | None = None) -> None:
        self.n, self.p = counts.sum().item(), covariances.shape[1]
        self.shares = counts / self.n
        self.drawn = np.zeros(len(counts)) if drawn is None else drawn  # the shares of a pilot
        first: dict[tuple[bytes, float], int] = {}
        twins = [
            first.setdefault((own.tobytes(), self.drawn[a]), a) for a, own in enumerate(covariances)
        ]
        distinct, self.group = np.unique(twins, return_inverse=True)
        shares = np.bincount(self.group, self.shares)
        self.covariances, self._basis = represent(covariances[distinct], shares, self.n)
        self.equation = Equation(self.covariances, shares, self.drawn[distinct])
        self.pooled = shares @ self.covariances.diagonals  # the non-zero eigenvalues of Σ c_a C_a
        self.rank = len(self.pooled)

    @property
    def common(self) -> bool:
        return not self.group.any()

    @property
    def variances(self) -> Array:
        """Return each class's variance along each eigenvector of `pooled`, shape (k, rank)."""
        return self.covariances.diagonals[self.group]

    @cached_property
    def sketch(self) -> Equation | None:
        """Return a cheap neighbour of the equation, if the equation is dear enough to need one."""
        if not isinstance(self.covariances, Dense) or self.rank <= _SKETCHED_RANK:
            return None
        return Equation(Sketch(self.covariances), self.equation.shares, self.equation.drawn)

    def rotate(self, vectors: Array) -> Array:
        """Return the coordinates of ``vectors``, shape (p, d); the first `rank` span the range."""
        return vectors[self._basis] if self._basis.ndim == 1 else self._basis.T @ vectors

    def multiply(self, vectors: Array) -> Array:
        """Return C_a times rotated ``vectors`` of shape (p, d), shape (k, p, d)."""
        products = self.covariances.multiply(vectors[: self.rank])[self.group]
        return np.pad(products, [(0, 0), (0, self.p - self.rank), (0, 0)])

    def solve(self, gamma: ArrayLike, tolerance: float = 1e-7) -> FixedPoint:
        """Solve at each γ of a path; the result is real if they all are real and at least 0.

        Newton's method stops after a relative step within ``tolerance``, so δ is right to about
        its square. γ must not be 0, where δ may be infinite. With dense covariances each solution
        helps to guess the next, so give neighbours in order.
        """
        gamma = np.atleast_1d(gamma)
        require_memory(lambda m: 16 * m * len(self.shares) ** 2, len(gamma), "Solving", "points")
        if np.iscomplexobj(gamma) or gamma.min() < 0:
            gamma = gamma.astype(complex)
        upper = reflect(gamma).conj()
        if self.sketch is None:
            result = self.equation.solve(upper, tolerance)
        else:
            result = follow(self.equation, self.sketch, upper, tolerance)
        for field in result:
            np.conjugate(field.T, out=field.T, where=gamma.imag < 0)
        return self._by_class(result)

    def correct(self, gamma: Array, guess: Array, patience: int = 2) -> FixedPoint:
        """Solve to rounding at real γ in a gap of the bulk; δ is NaN if ``guess`` is too poor."""
        distinct = np.unique(self.group, return_index=True)[1]
        return self._by_class(self.equation.newton(gamma, guess[:, distinct], 1e-9, patience))

    def sweep(self, points: Array) -> tuple[Array, Array]:
        """Return which points were solved and not interpolated, and δ at γ = -points + i0."""
        gamma = -points + 0j
        if not self.covariances.commute:
            solved, delta = sweep(self.equation, self.sketch, gamma)
            return solved, delta[:, self.group]
        parts = blocks(len(gamma), len(self.equation.shares) ** 2, 2**19)
        delta = np.vstack([self.equation.solve(gamma[rows], 1e-6).delta for rows in parts])
        return np.arange(len(gamma)), delta[:, self.group]

    def require_pairs(self, m: int) -> None:
        """Refuse, before they are solved for, m resolvents that memory cannot hold and pair."""
        if not self.covariances.commute:
            require_memory(lambda r: 2 * (m + 3) * r**2, self.rank, f"Holding {m} resolvents", "p")
            task, k = f"Pairing {m} resolvents of dense covariances", len(self.equation.shares)
            require_memory(lambda k: 14 * ((k + 1) * m) ** 2, k, task, "k")

    def phase(self, gamma: Array, delta: Array) -> Array:
        """Return the sum of the arguments, each in [0, π], of R⁻¹'s eigenvalues on the range."""
        return self.covariances.phase(self.group_weights(delta), gamma)

    def span(self, classes: Iterable[int]) -> int:
        return self.covariances.rank(np.unique(self.group[list(classes)]))

    def group_weights(self, delta: Array) -> Array:
        """Return the weight in R⁻¹ of each distinct covariance."""
        return self.shares / (1 + delta) @ np.eye(len(self.equation.shares))[self.group]

    def _by_class(self, point: FixedPoint) -> FixedPoint:
        gamma, delta, slope, second, squares = point
        a = self.group
        return FixedPoint(gamma, delta[:, a], slope[:, a], second[:, a][:, :, a], squares[:, a])


class Resolvents:
    """The matrices R at m solutions: m dense matrices, unless the covariances commute."""

    def __init__(self, solver: Solver, gamma: Array, delta: Array) -> None:
        self._solver, self._gamma = solver, gamma
        self._matrices = solver.covariances.resolvents(solver.group_weights(delta), gamma)

    def apply(self, vectors: Array) -> Array:
        """Return each R times rotated ``vectors``, of shape (p, d) or (m, p, d), as (m, p, d)."""
        inside, outside = np.split(vectors, [self._solver.rank], axis=-2)
        matrices = self._matrices
        inside = matrices @ inside if matrices.ndim == 3 else matrices[:, :, None] * inside
        return np.concatenate([inside, outside / self._gamma[:, None, None]], axis=1)

    def pair_traces(self) -> Iterator[Array]:
        """Yield for each i the traces tr(C_a R_i C_b R_j)/n at [j, a, b], shape (2m, k + 1, k + 1).

        j runs over the m nodes and then over their conjugates; class k is the identity matrix.
        """
        solver, gamma = self._solver, self._gamma
        null = (solver.p - solver.rank) / solver.n / np.outer(gamma, with_conjugates(gamma))
        classes = np.append(solver.group, -1)
        traces = solver.covariances.pair_traces(self._matrices)
        for pairs, outside in zip(traces, null, strict=True):
            pairs[:, -1, -1] += outside
            yield pairs[:, classes[:, None], classes]
