"""The Gaussian law of a linear classifier's scores, along the ridge path and along the flow."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import null_space

from ..._base import Array, blocks, require_memory
from ..._numerics.contour import contours, with_conjugates
from ..._numerics.fixed_point import Resolvents, Solver
from ..._numerics.newton import FixedPoint
from ..mixture import Mixture

# Newton's last step on a contour. It leaves δ right to 1e-8, well below the contour's own error.
_LAST_STEP = 1e-4


class Moments(NamedTuple):
    """The scores of each class at m settings. The first axis is (train, test)."""

    means: Array  # (2, m, k, d)
    covariances: Array  # (2, m, k, d, d)
    infinite: Array  # (2, m, k): where the covariance gives only the shape of one that diverges

    def put(self, rows: Array | slice, other: "Moments") -> None:
        for field, value in zip(self, other, strict=True):
            field[:, rows] = value


class _Path(NamedTuple):
    """The mean ridge classifier at m values of γ."""

    keep: Array  # (m, k): 1/(1 + δ_a), the share of its residual that a training sample keeps
    fitted: Array  # (m, k): the rest
    boost: Array  # (m, k): 1/(1 - h_a), by which leaving a sample out of the pilot moves its score
    beta: Array  # (m, p, d)
    residuals: Array  # (m, k, d): r_a, for a test sample
    means: Array  # (m, 2, k, d)


class ScoreModel:
    """Scores for a mixture with targets -1 and +1, or one-hot if it has more than two classes."""

    def __init__(self, mixture: Mixture) -> None:
        k, p = mixture.means.shape
        # Each class has a k × k covariance of scores, and each node of a contour a classifier.
        require_memory(lambda k: 24 * k**3 + 8 * k**2 * p, k, "LinearTheory", "k")
        covariances, counts, drawn, self.lacking = mixture.covariances, mixture.counts, None, 0.0
        if pilot := mixture._pilot:  # a pool to draw from, with its own moments about its mean
            covariances = covariances * (1 - 1 / pilot.sizes)[:, None, None]
            counts, self.lacking = pilot.supplied, pilot.lacking
            drawn = counts / (pilot.sizes - 1)
        self._solver = solver = Solver(covariances, counts, drawn)
        self.shares = solver.shares
        self.targets = np.array([[-1.0], [1.0]]) if k == 2 else np.eye(k)
        # Outside the covariances' range R is 1/γ, which would swamp the rest at a small ridge.
        self._means = solver.rotate(mixture.means.T).copy()
        self._outside = self._means[solver.rank :].copy()
        self._means[solver.rank :] = 0
        self._scale = max(solver.pooled.sum() + np.sum(mixture.means**2, axis=1).max(), 1e-100)
        self._variances = mixture._traces / solver.p
        noiseless = self._noiseless_directions(intercept=False)[1]
        spectrum = np.concatenate([solver.pooled, noiseless[noiseless > 0], [self._scale]])
        self._vanishing = 1e-12 * spectrum.min()
        self._small = max(1e6 * self._vanishing, 1e-8 * solver.pooled.max(initial=0))

    def ridge(self, ridges: Array, intercept: bool = False, start: float = 0.0) -> Moments:
        """Return the scores of ridge regression, shrunk towards weights of variance start/p."""
        solver, scores = self._solver, self._zeros(len(ridges))
        floor = self._floor if ridges.min() < self._small else 0.0
        limit = ridges < floor
        # Beyond the upper bound only the size of β changes, and its square would underflow.
        gamma = np.clip(ridges, floor, 1e40 * self._scale)
        points = solver.solve(gamma)
        for rows in blocks(len(gamma), solver.rank**2 + solver.p * len(self.shares), floats=2**23):
            point = points.take(rows)
            path = self._path(point, Resolvents(solver, point.gamma, point.delta), intercept)
            drift = np.stack([beta.T @ solver.multiply(beta) for beta in path.beta])
            origin = start * solver.n / solver.p * point.gamma[:, None] ** 2 * point.squares
            covariances = self._covariances(drift, origin, point.second, path, path)
            # As γ → 0, δ grows as 1/γ if the class is interpolated, and as 1/√γ at the threshold.
            critical = limit[rows, None] & (np.abs(point.exponent + 0.5) < 0.25)
            infinite = critical & (np.trace(covariances, axis1=3, axis2=4) > 1)
            scores.put(rows, Moments(path.means.swapaxes(0, 1), covariances, infinite))
        return scores

    def flow(self, times: Array, start: float) -> Moments:
        """Return the scores of gradient flow from weights of variance start/p."""
        scores = self._zeros(len(times))
        identity = np.eye(self.targets.shape[1])
        scores.covariances[:, times == 0] = start * self._variances[:, None, None] * identity
        limit = times > (1 / self._floor if times.max() > 1 / self._small else np.inf)
        if limit.any():
            scores.put(limit, self.ridge(np.zeros(1), start=start))
        finite = np.where(limit | (times == 0), 0, np.maximum(times, 1e-40 / self._scale))
        for rows, nodes, weights in contours(finite):
            scores.put(rows, self._on_contour(nodes, weights, start))
        return scores

    @cached_property
    def _floor(self) -> float:
        """Return the ridge that stands for 0, and for any ridge or inverse time below it."""
        exponents = self._solver.solve(self._small, 1e-2).exponent
        # If one class is interpolated and another is not, R's condition number grows as 1/γ.
        # Stop early then, provided that each δ has settled on its limiting power of γ.
        powers = np.round(2 * exponents) / 2
        mixed = powers.min() == -1 and powers.max() > -1
        settled = np.abs(exponents - powers).max() < 1e-2
        return self._small if mixed and settled else self._vanishing

    def _on_contour(self, nodes: Array, weights: Array, start: float) -> Moments:
        """Sum the mean scores over the nodes, and their covariances over the pairs of nodes."""
        solver, scores, (k, d) = self._solver, self._zeros(len(weights)), self.targets.shape
        solver.require_pairs(len(nodes))
        point = solver.solve(nodes, _LAST_STEP)
        resolvents = Resolvents(solver, nodes, point.delta)
        path = self._path(point, resolvents)
        scores.means[:] = 2 * np.einsum("ti,isad->stad", weights[:, : len(nodes)], path.means).real
        gamma, path = with_conjugates(nodes), _Path._make(map(with_conjugates, path))
        rank, total = np.tile(np.arange(len(nodes)), 2), scores.covariances
        for i, traces in enumerate(resolvents.pair_traces()):
            # A quarter of the double sum; the rest is its transpose and their conjugates.
            later, image = np.flatnonzero(rank >= i), solver.multiply(path.beta[i]).swapaxes(1, 2)
            for part in blocks(len(later), k * d * d, 2**21):
                j = later[part]
                pairs = self._covariances(
                    image.reshape(k * d, -1) @ path.beta[j],
                    start * solver.n / solver.p * gamma[i] * gamma[j, None] * traces[j, :-1, -1],
                    traces[j, :-1, :-1],
                    _Path._make(field[i] for field in path),
                    _Path._make(field[j] for field in path),
                )
                both = weights[:, [i]] * weights[:, j] * np.where(rank[j] == i, 1, 2)
                total += (both @ pairs.reshape(2, len(j), -1)).real.reshape(total.shape)
        total += total.swapaxes(3, 4)
        return scores

    def _path(self, point: FixedPoint, resolvents: Resolvents, intercept: bool = False) -> _Path:
        """Solve (diag(1/w) + MᵀRM) α = y for β = RMα; an intercept makes α sum to zero."""
        w, drawn = self.shares / (1 + point.delta), self._solver.drawn
        keep, fitted = ((part / (1 - drawn + point.delta)) for part in (1 - drawn, point.delta))
        boost = 1 / (1 - drawn * fitted)
        basis, noiseless = self._noiseless_directions(intercept)
        outside = noiseless / point.gamma[:, None]
        smoothed = resolvents.apply(self._means)
        system = basis.T @ (self._means.T @ smoothed + np.eye(len(basis)) / w[:, None]) @ basis
        system += outside[:, None] * np.eye(len(noiseless))
        coordinates = np.linalg.solve(system, (basis.T @ self.targets)[None])
        alpha = basis @ coordinates
        beta = smoothed @ alpha
        # Not y - r, which cancels at a large ridge or a short time.
        test = self._means.T @ beta + basis @ (outside[:, :, None] * coordinates)
        if intercept:
            test += (w / w.sum(axis=1, keepdims=True))[:, None] @ (self.targets - test)
        test = boost[..., None] * (test - (drawn * fitted)[..., None] * self.targets)
        train = keep[..., None] * test + fitted[..., None] * self.targets
        residuals = alpha * (boost / w)[..., None]
        return _Path(keep, fitted, boost, beta, residuals, np.stack([train, test], axis=1))

    def _noiseless_directions(self, intercept: bool) -> tuple[Array, Array]:
        """Diagonalise, on the admissible α, the part of MᵀM outside the covariances' range."""
        k = len(self.shares)
        basis = null_space(np.ones((1, k))) if intercept else np.eye(k)
        projected = self._outside @ basis
        values, vectors = np.linalg.eigh(projected.T @ projected)
        values[values < max(self._solver.p, 100) * np.finfo(float).eps * self._scale] = 0
        return (basis @ vectors if values.any() else basis), values

    def _covariances(
        self, drift: Array, origin: Array, traces: Array, left: _Path, right: _Path
    ) -> Array:
        """Solve V_a = drift_a + origin_a I + Σ_b T_ab c_b keep_b (r_b r_b'ᵀ + V_b) at each pair."""
        (k, d), drawn = self.targets.shape, self._solver.drawn
        keep, boost = left.keep * right.keep, left.boost * right.boost
        # A pilot's traces count each sample against itself too, and only its rest can be redrawn.
        own = (drawn * left.fitted * right.fitted)[..., None] * np.eye(k)
        feedback = traces * (self.shares * keep * boost)[..., None, :] - own
        feedback *= boost[..., None] * (1 - drawn)
        flat = (*keep.shape, d * d)
        source = drift.reshape(flat) + origin[..., None] * np.eye(d).ravel()
        source *= boost[..., None]
        misses = left.residuals[..., :, None] * right.residuals[..., None, :]
        test = np.linalg.inv(np.eye(k) - feedback) @ (source + feedback @ misses.reshape(flat))
        return np.stack([keep[..., None] * test, test]).reshape(2, -1, k, d, d)

    def _zeros(self, m: int) -> Moments:
        k, d = self.targets.shape
        means, covariances = np.zeros((2, m, k, d)), np.zeros((2, m, k, d, d))
        return Moments(means, covariances, np.zeros((2, m, k), bool))
