"""When moments come from a sample, the pilot, whose noise could pass for signal.

Taking them as exact would in effect test on the pilot itself, where a sample's own target makes up
a share h of its score: its leverage. `LinearTheory` takes that share out, as leaving one out does.
What is predicted of the spectrum at z holds in truth at z/(1 - h), so `GramTheory` needs h small.
"""

from typing import NamedTuple, NoReturn

import numpy as np

from .._base import Array

_MOST_LEVERAGE = 0.1


class Pilot(NamedTuple):
    """The sizes of the classes that moments were fitted on, and of those to predict for."""

    sizes: Array
    counts: Array

    @property
    def supplied(self) -> Array:
        """The counts, cut down in proportion until every class has a sample to spare."""
        # The mean takes one sample's worth, and a part of another is enough to test on.
        return self.counts * min(np.min((self.sizes - 1.5) / self.counts), 1)

    @property
    def lacking(self) -> float:
        """The share of the training set that the pilot cannot supply."""
        return float(max(1 - np.min(self.sizes / self.counts), 0))

    def require_small_leverage(self, deltas: Array) -> None:
        """Refuse a large mean of |h| over the samples, for the classes' δ along the last axis."""
        each = (1 - 1 / (1 + deltas)) * self.counts / (self.sizes - 1)
        if (np.average(np.abs(each), axis=-1, weights=self.counts) > _MOST_LEVERAGE).any():
            self.refuse("their noise would widen the spectrum and blur its spikes")

    def refuse(self, effect: str) -> NoReturn:
        """Raise, with the remedies."""
        raise ValueError(
            f"mixture was fitted on too few samples ({self.sizes.sum():,}, of which "
            f"{self.sizes.min():,} in the smallest class): {effect}. Fit it on more samples or "
            "fewer features, or predict for smaller counts. If its moments are to be taken as "
            "exact, pass them to Mixture(means, covariances, counts)."
        )
