"""Newton's method for δ_a = tr(C_a R)/n, R = (Σ w_a C_a + γ)⁻¹, w_a = c_a/(1 + δ_a).

For Im γ > 0 the right-hand side maps the lower half-plane into itself and has one fixed point
there, which attracts. Newton's method is kept in that half-plane, and a root that repels is
refused. A negative γ stands for the limit from above.

If C_a is the covariance of a pilot sample, of which a share π_a is drawn, the right-hand side has
the further factor 1 - π_a/(1 + δ_a), and the unknown is 1 - π_a times the population's δ_a.
"""

from typing import NamedTuple

import numpy as np

from .._base import Array, ArrayLike
from .covariances import Dense, Diagonal, Sketch

_ROUNDING = 8 * np.finfo(float).eps
_RESOLUTION = 1e-15
_TINY = np.finfo(float).tiny
_STAGE_TOLERANCE = 3e-2  # on the way to a target; the Newton step that follows squares it

# Newton's steps, relative to δ.
_SHRINKING = 0.8  # a step that is not within this factor of the last has stalled
_STALL_RANGE = 1e-7, 1e-4  # rounding explains a stall below a size that lies in this range
_EDGE_STEP = 1e-9  # with no residual left, a larger step betrays a double root
_LONGEST_DESCENT = -0.999  # keeps δ positive
_NEUTRAL = 1e-6  # in the bulk the Jacobian's spectral radius is 1, to about this

# A stride along an arc multiplies the angle to the negative axis by a factor below 1.
_FIRST_FACTOR = 0.25
_LEAP_FACTOR = 0.02  # below it, go straight to the goal
_STUCK_FACTOR = 0.6  # above it, blame the starting point and not the stride
_BOLDER, _SHYER = 1.7, 0.5  # the factor's power after a success, and after a failure
_MAX_STRIDES = 200


class FixedPoint(NamedTuple):
    """The solution at m values of γ. The traces are those of Newton's last step."""

    gamma: Array  # (m,)
    delta: Array  # (m, k)
    slope: Array  # (m, k), dδ/dγ
    second: Array  # (m, k, k), tr(C_a R C_b R)/n
    squares: Array  # (m, k), tr(C_a R²)/n

    def take(self, rows: Array | slice | list[int]) -> "FixedPoint":
        return FixedPoint(*(field[rows] for field in self))

    def put(self, rows: Array | slice | list[int], other: "FixedPoint") -> None:
        for field, value in zip(self, other, strict=True):
            field[rows] = value

    @property
    def solved(self) -> Array:
        return np.asarray(np.isfinite(self.delta).all(axis=1))

    @property
    def exponent(self) -> Array:
        """Return d log δ / d log γ: δ is close to a power of γ over many decades."""
        return self.gamma[:, None] * self.slope / np.where(self.delta == 0, 1, self.delta)

    def guess(self, gamma: Array) -> Array:
        """Return δ at m values of γ nearby, along that power."""
        return self.delta * (gamma / self.gamma)[:, None] ** self.exponent


class Equation:
    """The equation for one representation of the covariances, at γ with Im γ ≥ 0."""

    def __init__(self, covariances: Diagonal | Dense | Sketch, shares: Array, drawn: Array) -> None:
        self.covariances, self.shares, self.drawn = covariances, shares, drawn

    def unsolved(self, gamma: Array) -> FixedPoint:
        m, k = len(gamma), len(self.shares)
        shapes = (m, k), (m, k), (m, k, k), (m, k)
        return FixedPoint(gamma.copy(), *(np.full(s, np.nan, gamma.dtype) for s in shapes))

    @np.errstate(all="ignore")  # a wild step shows as NaN, and counts as a failure
    def newton(
        self, gamma: Array, guess: Array, tolerance: ArrayLike, patience: int = 2
    ) -> FixedPoint:
        """Iterate until the relative step is within ``tolerance``; δ is NaN where that fails.

        A point is given up once its step has failed to shrink ``patience`` times.
        """
        result = self.unsolved(gamma)
        active, delta = np.arange(len(gamma)), reflect(guess.astype(gamma.dtype))
        tolerance = np.broadcast_to(tolerance, gamma.shape)
        previous, stalls = np.full(len(gamma), np.inf), np.zeros(len(gamma), int)
        # Steps stop shrinking at the level of rounding, which a small γ magnifies.
        floor = np.clip(self.covariances.rounding / np.abs(gamma), *_STALL_RANGE)
        while len(active):
            weights = self.shares / (1 + delta)
            first, second, squares = self.covariances.traces(weights, gamma[active])
            left = (1 - self.drawn + delta) / (1 + delta)
            # In units of δ, as the classes' δ may be many decades apart.
            unit = np.maximum(np.abs(delta), np.abs(left * first)) + _TINY
            jacobian = second * (weights * (unit / (1 + delta)))[:, None] * (left / unit)[..., None]
            np.einsum("maa->ma", jacobian)[:] += first / (1 + delta) * self.drawn / (1 + delta)
            sides = np.stack([left * first - delta, -left * squares], axis=2) / unit[:, :, None]
            step, slope = np.moveaxis(_solve_shifted(jacobian, sides), 2, 0)
            exact = np.abs(sides[:, :, 0]).max(axis=1) <= _ROUNDING
            step[exact & ~(np.abs(step).max(axis=1) < _EDGE_STEP)] = 0
            size = np.abs(step).max(axis=1)
            if gamma.dtype.kind == "f":  # rounding must not turn a steep descent into an overshoot
                step = np.where(gamma[active, None] > 0, np.maximum(step, _LONGEST_DESCENT), step)
            delta = reflect(delta + step * unit)
            if gamma.dtype.kind == "c":  # on the axis, an imaginary part within the error is none
                error = 10 * (size**2 + _RESOLUTION)[:, None] * unit
                delta.imag[(gamma.imag[active, None] == 0) & (-delta.imag < error)] = 0

            stalled = ~(size < _SHRINKING * previous)
            stalls += stalled
            done = exact | (size <= tolerance[active]) | (stalled & (size < floor[active]))
            good = np.flatnonzero(done)
            attracts = spectral_radius(jacobian[good]) <= 1 + _NEUTRAL + 2 * size[good]
            good = good[attracts]
            found = FixedPoint(gamma[active], delta, slope * unit, second, squares)
            result.put(active[good], found.take(good))
            keep = ~done & (stalls < patience) & np.isfinite(size)
            active, delta, previous, stalls = active[keep], delta[keep], size[keep], stalls[keep]
        return result

    def solve(self, gamma: Array, tolerance: float) -> FixedPoint:
        """Solve with no guess: at |γ| first, then along the arc from there to γ."""
        radius = np.abs(gamma)
        turning: Array = gamma != radius
        # The map is concave and increasing, so from this upper bound Newton's method descends.
        bound = self.covariances.means / radius[:, None]
        tolerances = np.where(turning, _STAGE_TOLERANCE, tolerance)
        start = self.newton(radius, bound, tolerances, patience=500)
        _require_solved(start, gamma)
        result = FixedPoint(*(field.astype(gamma.dtype) for field in start))
        if turning.any():
            result.put(turning, self.turn(result.take(turning), gamma[turning], tolerance))
        return result

    @np.errstate(all="ignore")
    def turn(self, start: FixedPoint, gamma: Array, tolerance: float) -> FixedPoint:
        """Carry solutions along arcs to ``gamma``, shortening each stride that fails."""
        goal = np.angle(-gamma.conj())  # angles are measured from the negative axis
        angle = np.angle(-start.gamma.conj()) % (2 * np.pi)
        factor = np.full(len(gamma), _FIRST_FACTOR)
        active = np.arange(len(gamma))
        for _ in range(_MAX_STRIDES):
            here = start.take(active)
            trial = angle[active] * factor[active]
            last = (trial <= np.abs(goal[active])) | (factor[active] < _LEAP_FACTOR)
            target = np.where(last, gamma[active], -np.abs(here.gamma) * np.exp(-1j * trial))
            tolerances = np.where(last, tolerance, _STAGE_TOLERANCE)
            found = self.newton(target, here.guess(target), tolerances)
            solved = found.solved
            start.put(active[solved], found.take(solved))
            angle[active[solved]] = trial[solved]
            factor[active] **= np.where(solved, _BOLDER, _SHYER)
            stuck = active[~solved & (factor[active] > _STUCK_FACTOR)]
            if len(stuck):
                rough = start.take(stuck)
                polished = self.newton(rough.gamma, rough.delta, tolerance=1e-8, patience=8)
                better = polished.solved
                start.put(stuck[better], polished.take(better))
            active = active[~(solved & last)]
            if not len(active):
                break
        start.delta[active] = np.nan
        _require_solved(start, gamma)
        return start


def spectral_radius(matrices: Array) -> Array:
    values = matrices[:, 0] if matrices.shape[1] == 1 else np.linalg.eigvals(matrices)
    return np.abs(values).max(axis=1)


def reflect(values: Array) -> Array:
    """Mirror into the closed lower half-plane."""
    return np.where(np.signbit(values.imag), values, values.conj())


def _solve_shifted(jacobian: Array, sides: Array) -> Array:
    """Return (I - jacobian)⁻¹ sides, with NaN or infinity where it is singular."""
    system = np.eye(jacobian.shape[1]) - jacobian
    if system.shape[1] == 1:
        return sides / system
    system[np.linalg.det(system) == 0] = np.nan
    return np.linalg.solve(system, sides)


def _require_solved(point: FixedPoint, gamma: Array) -> None:
    if not point.solved.all():
        raise RuntimeError(
            f"The fixed point for δ did not converge at γ = {gamma[~point.solved][0]:.6g}; "
            "move away from zero, or drop directions in which the covariances are only noise."
        )
