"""The error at the best ridge for each size up to the pool's, and its continuation beyond."""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.optimize import nnls

from .._base import Array, class_index
from .held_out import LeftOut
from .size import best_ridge, predict
from .spectrum import Spectrum

HORIZON = 16  # times the pool's size; nothing is forecast further
SMALLEST = 10  # samples
LEAST_POOL = 8 * SMALLEST  # a forecast starts from an eighth of the pool
_ANCHORS = np.array([1 / 8, 1 / 4, 1 / 2, 1])  # the shares of the pool that a forecast rests on
_EXPONENTS = np.arange(2, 161) / 20  # from 0.1 to 8, which is a cliff
# A forecast's own relative error has a part for its distance, given here at eight times the pool,
# and a part for the fall that it predicts. Both were set on the back-test's development tasks.
_BY_DISTANCE, _BY_FALL = 0.05, 0.3


class Point(NamedTuple):
    """What is predicted at one size, at its best ridge."""

    squared: Array  # each sample's squared error
    error: float  # a rate for classes
    standard_error: float  # of that, from the pool's being a sample
    penalty: float  # the ridge times the size
    standing: int


class Law(NamedTuple):
    """The squared error is floor + gain (n/M)^-exponent."""

    floor: float
    gain: float
    exponent: float


def anchors(pool_size: int) -> Array:
    return np.round(pool_size * _ANCHORS).astype(int)


def best_point(train: Spectrum, pool: LeftOut, size: int, width: float, classify: bool) -> Point:
    """Choose the size's ridge with one κ for all samples, then give each sample its own."""
    ridge = best_ridge(train, pool, size, width)
    scores = predict(train, pool, size, ridge, width, rates=classify, rtol=1e-2).scores
    (losses,), (squared,) = scores.losses(classify), scores.losses(rates=False)
    if classify:
        index = class_index(pool.targets)
        guessing = index != np.bincount(index).argmax()
        # With nothing to learn, the intercept votes against each sample that is left out.
        losses = guessing if losses.mean() > guessing.mean() else losses
    # Each sample also teaches. Pilots of the development tasks scatter by this much more.
    standard_error = (1.25 - 0.2 * size / train.n) * losses.std() / np.sqrt(train.n)
    return Point(squared, losses.mean(), standard_error, ridge * size, scores.standing[0])


class Curve:
    """The error and its 90% interval at any size: between known points, or forecast past them."""

    def __init__(self, points: dict, classify: bool, anchors: Array, power: float = 0) -> None:
        self._sizes = np.array(sorted(points))
        self.pool_size = int(self._sizes[-1])
        self._known = np.array([(p.squared.mean(), *p[1:4]) for _, p in sorted(points.items())]).T
        self._classify, self._one_mistake = classify, classify / self.pool_size
        squared, errors = self._known[:2, self._sizes.searchsorted(anchors)]
        each = np.array([points[size].squared for size in anchors])
        self._law, self._slow = _power_laws(each, anchors / anchors[-1])
        # The squared error is the smoother curve, and the rate follows a power of it.
        last = np.log([squared[-1] + 1e-300, errors[-1] + 1e-300])
        self._link = (power, last[1] - power * last[0]) if power else (1.0, 0.0)
        if classify and not power:
            self._link = _line(np.log(squared + 1e-300), np.log(errors + self._one_mistake / 100))

    def at(self, sizes: Array) -> tuple[Array, Array, Array, Array]:
        """Return the errors, their lower and upper limits, and the ridges."""
        errors, low, high, ridges = self._under(self._law, sizes)
        # Noise too faint for the pool to show would slow a steep fall to 1/n. Allow for both.
        _, slow_low, slow_high, _ = self._under(self._slow, sizes)
        return errors, np.minimum(low, slow_low), np.maximum(high, slow_high), ridges

    def _under(self, law: Law, sizes: Array) -> tuple[Array, Array, Array, Array]:
        _, errors, noise, penalties = (
            np.interp(np.log(sizes), np.log(self._sizes), column) for column in self._known
        )
        growth = np.maximum(sizes / self.pool_size, 1)
        squared = np.maximum(law.floor + law.gain * growth**-law.exponent, 1e-300)
        slope, level = self._link
        forecast = np.exp(level + slope * np.log(squared))
        ahead = (growth > 1) & (errors > 0)
        fall = np.where(ahead, np.minimum(forecast / np.where(ahead, errors, 1), 1), 1)
        doubt = np.hypot(_BY_DISTANCE * np.log(growth) / np.log(8), _BY_FALL * np.log(fall))
        errors, spread = errors * fall, fall * np.hypot(noise, errors * doubt)
        # One more mistake is allowed for above, so that a pool with none does not claim certainty.
        high = _gamma(0.95, errors + self._one_mistake, np.hypot(spread, self._one_mistake))
        # A pool seldom holds the rare large errors, and so understates both their mean and spread.
        high = np.minimum(high, 1) if self._classify else errors + 1.5 * (high - errors)
        return errors, _gamma(0.05, errors, spread), high, penalties / sizes


def _power_laws(each: Array, shares: Array) -> tuple[Law, Law]:
    """Fit the anchors (rows) in relative error: with any exponent, and with one of at most 1."""
    squared, misfits = np.maximum(each.mean(axis=1), 1e-300), {}
    for exponent in _EXPONENTS:
        design = np.column_stack([np.ones(len(squared)), shares**-exponent])
        design *= (squared[-1] / squared)[:, None]
        (floor, gain), misfit = nnls(design, np.ones(len(design)))
        misfits[Law(floor * squared[-1], gain * squared[-1], exponent)] = round(misfit, 12)
    laws = sorted(misfits, key=misfits.__getitem__)
    slow = next(law for law in laws if law.exponent <= 1)
    if laws[0].exponent <= 1 or _levels_off(each, squared, shares):
        return laws[0], slow
    # Under a steep fall, a floor that was fitted to the pool's noise would be the whole forecast.
    slope, level = _line(-np.log(shares), np.log(squared))
    return Law(0.0, np.exp(level), slope) if slope > 1 else slow, slow


def _levels_off(each: Array, squared: Array, shares: Array) -> bool:
    """Say whether log E falls less in the last doubling than the first, by two standard errors."""
    bend = np.array([1, -1, -1, 1]) / np.log(shares[1::2] / shares[::2]).repeat(2)
    influences = bend @ (each / squared[:, None])
    # Each sample also teaches. On noiseless power laws, that doubles the scatter of the bend.
    standard_error = 2 * influences.std() / np.sqrt(len(influences))
    return bool(bend @ np.log(squared) > 2 * standard_error)


def _line(x: Array, y: Array) -> tuple[float, float]:
    """Return the slope, held at 0 or above, and the intercept of the least-squares line."""
    spread = np.sum((x - x.mean()) ** 2)
    slope = max((x - x.mean()) @ y / spread, 0.0) if spread > 1e-12 else 0.0
    return slope, y.mean() - slope * x.mean()


def _gamma(level: float, mean: Array, deviation: Array) -> Array:
    """Return a quantile of the gamma law with these two moments, which never goes below zero."""
    varies = (mean > 0) & (deviation > 1e-9 * mean)
    shape = (np.where(varies, mean, 1) / np.where(varies, deviation, 1)) ** 2
    return np.where(varies, mean * stats.gamma.ppf(level, shape) / shape, mean)
