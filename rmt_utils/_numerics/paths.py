"""δ along a path of γ, when each solution costs p × p inversions and good guesses pay.

A sketch of the equation gives a first guess everywhere, and the solutions found improve on it.
"""

from itertools import pairwise

import numpy as np
from scipy.interpolate import KroghInterpolator

from .._base import Array
from .newton import Equation, FixedPoint

_SKETCH_TOLERANCE = 1e-4  # on Newton's last step, for a solution that is only a guess
_SMALL_TOLERANCE, _LARGE_TOLERANCE = 1e-6, 2e-3  # in a sweep, without and with a sketch
_EXTRAPOLATED, _INTERPOLATED = 1.5, 1.0  # the widest distances in log γ that a cubic may bridge
_HALVING_GAIN = 8  # a cubic on half an interval is at least this much better; 16 in the limit
_DETOUR = 0.1  # radians above the negative axis, where a sketch's guess is safe
_TINY = 1e-300


@np.errstate(all="ignore")
def follow(equation: Equation, sketch: Equation, gamma: Array, tolerance: float) -> FixedPoint:
    """Correct the sketch's solutions in turn, extrapolating its error from the previous two."""
    rough, result = sketch.solve(gamma, _SKETCH_TOLERANCE), equation.unsolved(gamma)
    position = np.log(gamma)
    strides = np.abs(np.diff(position, prepend=np.inf))
    for i in range(len(gamma)):
        guess = rough.delta[[i]]
        if strides[i] < _EXTRAPOLATED:
            past = slice(i - 1 - (strides[i] / 2 < strides[i - 1] < _EXTRAPOLATED), i)
            known, sketched = result.take(past), rough.take(past)
            error = np.nan_to_num(np.log(known.delta / sketched.delta))
            slopes = known.exponent - sketched.exponent
            guess = guess * np.exp(_cubic(position[past], error, slopes)(position[[i]]))
        result.put([i], _refine(equation, sketch, gamma[[i]], guess, tolerance))
    return result


@np.errstate(all="ignore")
def sweep(equation: Equation, sketch: Equation | None, gamma: Array) -> tuple[Array, Array]:
    """Return the points of the negative axis at which δ was solved, and δ at them all.

    Intervals are halved only until a cubic through their ends predicts their middle. The cubics
    on the two halves fill in the rest.
    """
    tolerance = _SMALL_TOLERANCE if sketch is None else _LARGE_TOLERANCE
    position = np.log(-gamma.real)
    exact, rough = equation.unsolved(gamma), equation.unsolved(gamma)

    def draft(rows: list[int]) -> None:
        rough.put(rows, (sketch or equation).solve(gamma[rows], _SKETCH_TOLERANCE))

    def cubic(ends: list[int], rows: list[int] | slice) -> Array:
        return _interpolate(exact.take(ends), position[rows])

    def misfit(guess: Array, row: int) -> float:
        return np.max(np.abs(guess - exact.delta[row]) / (np.abs(exact.delta[row]) + _TINY))

    nodes = sorted({0, len(gamma) - 1})
    draft(nodes)
    for row in nodes:
        exact.put([row], _refine(equation, sketch, gamma[[row]], rough.delta[[row]], tolerance))
    intervals = [(0, len(gamma) - 1, False)] if len(gamma) > 2 else []
    while intervals:
        centres = [(position[low] + position[high]) / 2 for low, high, _ in intervals]
        middles = [
            low + 1 + int(np.abs(position[low + 1 : high] - centre).argmin())
            for (low, high, _), centre in zip(intervals, centres, strict=True)
        ]
        draft(middles)
        nodes += middles
        parents, intervals = intervals, []
        for (low, high, smooth), row in zip(parents, middles, strict=True):
            ends, width = [low, high], position[high] - position[low]
            share = (position[row] - position[low]) / width
            predicted = cubic(ends, [row])
            drift = np.nan_to_num(exact.delta[ends] / rough.delta[ends], nan=1)
            sketched = rough.delta[[row]] * ([1 - share, share] @ drift)
            guess = predicted if smooth and np.isfinite(predicted).all() else sketched
            exact.put([row], _refine(equation, sketch, gamma[[row]], guess, tolerance))

            # A cubic's error at the very middle, from its error at this point.
            error = misfit(predicted, row) / (4 * share * (1 - share)) ** 2
            inside = exact.delta[[low, row, high]].imag < 0
            alike = (inside == inside[0]).all()
            for start, stop in pairwise((low, row, high)):
                between = slice(start + 1, stop)
                if alike and error <= tolerance and width <= _INTERPOLATED:
                    exact.delta[between] = cubic([start, stop], between)
                elif stop - start > 1:
                    is_better = error / _HALVING_GAIN < misfit(sketched, row)
                    intervals.append((start, stop, alike and is_better))
    return np.sort(nodes), exact.delta


def _interpolate(ends: FixedPoint, position: Array) -> Array:
    """Interpolate log δ in log x, keeping δ real if it is real at both ends."""
    logs = np.log(np.abs(ends.delta) + _TINY) - 1j * np.abs(np.angle(ends.delta))
    delta = np.exp(_cubic(np.log(-ends.gamma.real), logs, ends.exponent)(position))
    delta = np.where(ends.delta.imag.any(axis=0), delta, delta.real)
    return np.where(ends.delta.any(axis=0), delta, 0)


def _refine(
    equation: Equation, sketch: Equation | None, gamma: Array, guess: Array, tolerance: float
) -> FixedPoint:
    """Solve at one γ, shape (1,), from a guess that may prove too poor."""
    found = equation.newton(gamma, guess, tolerance)
    if found.solved.all():
        return found
    if sketch is not None and np.angle(gamma[0]) > np.pi - _DETOUR / 2:
        aside = -np.abs(gamma) * np.exp(-1j * _DETOUR)
        found = equation.newton(aside, sketch.solve(aside, tolerance=1e-3).delta, tolerance=1e-2)
        if found.solved.all():
            return equation.turn(found, gamma, tolerance)
    return equation.solve(gamma, tolerance)


def _cubic(nodes: Array, values: Array, slopes: Array) -> KroghInterpolator:
    """Return the polynomial with these values and slopes, (q, k), at q complex nodes."""
    conditions = np.hstack([values, slopes]).reshape(2 * len(nodes), -1)
    return KroghInterpolator(np.repeat(nodes, 2), conditions)
