"""When moments come from too few samples to predict from.

A prediction treats fitted moments as exact, so in effect it tests on the samples that they were
fitted to, the pilot. The harm depends on one number, the *leverage* of a pilot sample,

    h_a = n_a δ_a / (1 + δ_a) / (pilot size of class a - 1):

the degrees of freedom spent on its class, over those that the pilot has. Its own target makes up a
share h of its score, which deflates the squared error by (1 - h)²; and what is predicted of the
spectrum at z holds in truth at z / (1 - h). As δ depends on the question, so does the verdict.
"""

from typing import NamedTuple

import numpy as np

from .._base.types import Array
from .._base import warn

TOLERANCE = 0.1  # on the leverage, and on the share of any other quantity that is noise


class Pilot(NamedTuple):
    """The sizes of the classes that moments were fitted on, and of those to predict for."""

    sizes: Array
    counts: Array

    def leverages(self, fitted: Array) -> Array:
        """Return h_a from δ_a / (1 + δ_a), which is along the last axis."""
        return fitted * self.counts / (self.sizes - 1)

    def mean_leverage(self, fitted: Array) -> Array:
        """Return the mean of |h_a| over the samples to predict for."""
        return np.average(np.abs(self.leverages(fitted)), axis=-1, weights=self.counts)

    def warn(self, effect: str, remedy: str) -> None:
        """Warn, in words that always begin alike so that one filter catches them all."""
        warn(
            f"mixture was fitted on too few samples ({self.sizes.sum():,}, of which "
            f"{self.sizes.min():,} in the smallest class): {effect}. "
            f"Fit it on more samples or fewer features, or {remedy}. To predict errors from "
            "a pilot, use rmt_utils.learning_curve, which fits no moments."
        )
