"""Draw a few neurons, to see whether what the formulas rely on is true of them.

The formulas replace each neuron's leverage uᵀGu by its mean, tr ΦG, where u holds its responses to
the training samples. They also leave out the eigenvalues below rounding, and take hidden layers to
be infinitely wide. The rules here are empirical; ``python -m benchmarks.doubts`` tests them.
"""

from typing import NamedTuple

import numpy as np

from .._base import Array, blocks
from .._kernels.matrices import Kernel
from .._numerics.scores import Standing
from .held_out import HeldOut
from .problem import Problem

_NEURONS = 256
_SEED = 0x9E3779B97F4A7C15  # fixed, so that a verdict repeats; and unlike any seed of the data
_MOST_SKEW, _MOST_EXCESS, _LEAST_SLACK = 0.1, 0.13, 3
_HIDDEN_PER_DEGREE, _LEAST_DEGREES = 4, 32


class Leverages(NamedTuple):
    """What the neurons showed. The default shows nothing."""

    penalties: Array = np.ones(1)  # values of λ that span the spectrum
    skews: Array = np.zeros(1)  # at each, the share by which the median leverage is below the mean
    lost: float = 0.0  # the sum of the eigenvalues that were taken for 0, and are not
    hidden_width: float = np.inf  # of a deep network, over the number of its hidden layers
    spreads: Array = np.zeros(1)  # of a deep network, the leverages' relative variance at each λ

    def at(self, curve: Array, penalties: Array) -> Array:
        logs = np.log(np.maximum(penalties, self.penalties[0]))
        return np.interp(logs, np.log(self.penalties), np.broadcast_to(curve, self.skews.shape))

    def shift(self, test: HeldOut, penalties: Array) -> Array:
        """Return how far typical neurons move the outputs: they act like a larger penalty."""
        skews, squares = self.at(self.skews, penalties), np.zeros(len(penalties))
        skewed = np.flatnonzero(skews > _MOST_SKEW)  # elsewhere it cannot change the verdict
        for rows in (skewed[part] for part in blocks(len(skewed), test.targets.size, 2**19)):
            moves = test.means(penalties[rows] / (1 - skews[rows])) - test.means(penalties[rows])
            squares[rows] = np.sum(moves**2, axis=2) @ test.weights / len(test.weights)
        return squares

    def standing(
        self, penalties: Array, degrees: Array, luck: Array, sway: Array, slack: Array
    ) -> Array:
        """Judge b settings.

        ``luck`` is the share of the error that is variance from the weights, and ``sway`` the share
        that depends on them in any way. ``slack`` is the neurons to spare, where those are a risk.
        """
        skewed = self.at(self.skews, penalties) * np.sqrt(np.minimum(sway, 1)) > _MOST_SKEW
        # Unequal leverages multiply the variance by about their mean square, and add a little bias.
        silent = self.at(self.spreads, penalties) * (luck + 0.1) > _MOST_EXCESS
        narrow = self.hidden_width < _HIDDEN_PER_DEGREE * (degrees + _LEAST_DEGREES)
        faults = {
            Standing.FEW_NEURONS: skewed | (slack < _LEAST_SLACK * luck),
            Standing.SILENT: silent & (luck > 0),  # the exact kernel has no neurons
            Standing.NARROW: narrow & (luck > 0),
            Standing.ROUNDED: self.lost > penalties / 10,  # a tenth of a degree of freedom
        }
        return np.max([fault * found for fault, found in faults.items()], axis=0)


def measure_leverages(
    kernel: Kernel, problem: Problem, values: Array, vectors: Array, size: float
) -> Leverages:
    """Measure neurons against the eigenpairs kept of a kernel whose norm was ``size``."""
    n, rank = vectors.shape
    if not rank:
        return Leverages()
    responses = kernel.limit_features(problem.x, _NEURONS, np.random.default_rng(_SEED))
    neurons = problem.weighting.apply(responses).T
    rotated = neurons @ vectors
    penalties = np.geomspace(values[0] / 100, 100 * values[-1], 64)
    inverse = 1 / np.add.outer(values, penalties)
    ratios = rotated**2 @ inverse / (values @ inverse)
    # The responses resolve twice as many digits of an eigenvalue as Φ does.
    is_full = rank + problem.weighting.intercept == n
    lost = 0.0 if is_full else float(np.sum((neurons - rotated @ vectors.T) ** 2)) / _NEURONS
    rounding = n * np.finfo(float).eps ** 2 * size * max(n, size / values[0])
    skews = np.clip(1 - np.median(ratios, axis=0), 0, 0.99)
    found = Leverages(penalties, skews, lost * (lost > rounding))
    width = kernel.hidden_width / max(kernel.depth - 1, 1)
    return found._replace(hidden_width=width, spreads=ratios.var(0)) if kernel.depth > 1 else found
