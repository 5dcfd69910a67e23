"""Isolated eigenvalues of XᵀX/n: the points x at which the k × k matrix H is singular.

H = diag(1 + δ) + BᵀRB, where column a of B is √c_a m_a. It increases with x in every gap of
the bulk, so each of its sorted eigenvalues has at most one root there.
"""

from typing import NamedTuple

import numpy as np

from ..._base import Array
from ..._numerics.fixed_point import Resolvents, Solver
from ..._numerics.newton import FixedPoint
from .bulk import Edge

_SAME = 1e-7  # spikes closer than this, relatively, are one repeated eigenvalue


class Spike(NamedTuple):
    """An isolated `eigenvalue` of the Gram matrix, and the content of its unit eigenvector.

    In each of the k classes, the vector's entries have the mean ``alignment / sqrt(counts)`` and
    the `variance`. The sign makes the first non-zero alignment positive.
    """

    eigenvalue: float
    alignment: Array
    variance: Array


class Root(NamedTuple):
    """A spike at γ = -x, with δ there and the alignment Uᵀu."""

    x: float
    delta: Array
    alignment: Array


class Secular:
    """The matrix H of a mixture, and what its null vectors say of the eigenvectors."""

    def __init__(self, solver: Solver, means: Array) -> None:
        self.solver = solver
        self.signal = solver.rotate(means.T * np.sqrt(solver.shares))
        self.strengths = np.linalg.eigvalsh(self.signal.T @ self.signal)[::-1]

    def matrix(self, gamma: complex, delta: Array) -> tuple[Array, Array]:
        """Return H and RB at one solution."""
        image = Resolvents(self.solver, np.array([gamma]), delta[None]).apply(self.signal)[0]
        return np.diag(1 + delta) + self.signal.T @ image, image

    def count_beyond(self, edge: Edge) -> int:
        """Return the number of spikes to the right of an edge above 0, without finding them."""
        return _negatives(self.matrix(-edge.x, edge.delta)[0])

    def _evaluate(self, x: float, near: FixedPoint | None) -> tuple[FixedPoint, Array, Array]:
        """Return the solution, H and dH/d log x in a gap."""
        solver, gamma = self.solver, np.array([-x])
        point = near and solver.correct(gamma, near.guess(gamma))
        if not point or not point.solved.all():
            point = FixedPoint(*(field.real for field in solver.solve(gamma, 1e-9)))
        matrix, image = self.matrix(-x, point.delta[0])
        pull = solver.shares * point.slope[0] / (1 + point.delta[0]) ** 2
        spread = image.T @ np.tensordot(pull, solver.multiply(image), 1)
        return point, matrix, -x * (np.diag(point.slope[0]) - image.T @ image + spread)

    def roots(self, low: Edge | None, high: Edge | None) -> list[Root]:
        """Return the spikes between two edges, largest first; None is zero or infinity."""
        if high is None:
            start = low.x if low else 0.0
            stop, first = 2 * (start**0.5 + self.strengths[0] ** 0.5) ** 2, 0
        else:
            stop, first = high.x, self.count_beyond(high) if high.x else 0
        if not stop:
            return []
        if low is None or not low.x:
            start = 1e-10 * stop
            last = _negatives(self._evaluate(start, None)[1])
        else:
            start, last = low.x, self.count_beyond(low)

        roots: list[Root] = []
        for j in range(first, last):
            if j < first + len(roots):  # found already, as a repeat
                continue
            guess = start + self.strengths[j] if high is None else np.nan
            x, point, matrix, growth = self._root(j, start, stop, guess)
            values, vectors = np.linalg.eigh(matrix)
            slopes = np.einsum("aj,ab,bj->j", vectors, growth, vectors)  # may be 0, with no noise
            repeats = 1 + int(np.sum((np.abs(values) < _SAME * slopes)[j + 1 : last]))
            null = vectors[:, j : j + repeats]
            residue = null @ np.linalg.solve(null.T @ growth @ null, null.T)
            roots += [Root(x, point.delta[0], column) for column in _factor(residue, repeats)]
            stop = x
        return roots

    def _root(
        self, j: int, low: float, high: float, x: float
    ) -> tuple[float, FixedPoint, Array, Array]:
        """Zero eigenvalue j of H by Newton's method in 1/x, falling back on bisection."""
        point = None
        for _ in range(200):
            if not low < x < high:
                x = np.sqrt(low) * np.sqrt(high)
            point, matrix, growth = self._evaluate(x, point)
            values, vectors = np.linalg.eigh(matrix)
            step = values[j] / (vectors[:, j] @ growth @ vectors[:, j])
            low, high = (x, high) if values[j] < 0 else (low, x)
            if (abs(step) < 1e-11 and abs(values[j]) < 1e-7) or high - low < 1e-12 * high:
                return x, point, matrix, growth
            x = x / (1 + step) if step > -1 else np.nan
        raise RuntimeError(f"The spike between {low:.6g} and {high:.6g} was not found.")

    def fluctuations(self, roots: list[Root]) -> Array:
        """Return the covariance, in each class, of one row of the eigenvectors: (k, s, s)."""
        solver, k = self.solver, len(self.solver.shares)
        x, delta, alignments = map(np.array, zip(*roots, strict=True))
        resolvents = Resolvents(solver, -x, delta)
        images = resolvents.apply((alignments @ self.signal.T)[:, :, None])[:, :, 0]
        sources = images @ solver.multiply(images.T)
        covariances = np.empty_like(sources)
        for i, pairs in enumerate(resolvents.pair_traces()):
            traces, gains = pairs[: len(x), :k, :k], 1 / (1 + delta[i]) / (1 + delta)
            source = sources[:, i].T[..., None] + traces @ (alignments[i] * alignments)[..., None]
            feedback = np.eye(k) - traces * (solver.shares * gains)[:, None]
            covariances[:, i] = (gains * np.linalg.solve(feedback, source)[..., 0]).T
        return covariances / solver.n


def _negatives(matrix: Array) -> int:
    """Count negative eigenvalues; one at rounding level is a spike still on the edge."""
    values = np.linalg.eigvalsh(matrix)
    return int(np.sum(values < -max(1e-9, 1e-14 * np.abs(values).max())))


def _factor(residue: Array, rank: int) -> list[Array]:
    """Split Σ a aᵀ into its vectors a by Cholesky steps, which fixes their signs and rotation."""
    columns = []
    for _ in range(rank):
        diagonal = residue.diagonal()
        pivot = np.argmax(diagonal > 1e-6 * diagonal.max())
        columns.append(residue[pivot] / np.sqrt(diagonal[pivot]))
        residue = residue - np.outer(columns[-1], columns[-1])
    return columns
