"""The record in which every theory ends, and all that is read from it."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .._base import Array, warn
from .orthant import argmax_error, rough_argmax_error, sign_error


class Standing(IntEnum):
    """How far a formula can be trusted at a setting. From `SILENT` on, it is known to be wrong."""

    SOUND = 0
    FEW_NEURONS = 1
    SILENT = 2
    NARROW = 3
    ROUNDED = 4
    PILOT = 5


_CAUSES = {
    Standing.FEW_NEURONS: "a few neurons decide the error there, as happens in low dimension or "
    "with few neurons to spare. Use more neurons, or shrink more, or train several networks",
    Standing.SILENT: "the hidden layers give all samples a large common mean, so that many "
    "neurons of the last layer hardly fire. Use a wider last layer, or tune, which trains networks",
    Standing.NARROW: "the hidden layers are too narrow to be taken as infinite. Raise "
    "hidden_width, or use tune, which trains networks",
    Standing.ROUNDED: "it would fit directions whose eigenvalues in the kernel are lost to "
    "rounding. If the columns of x differ much in size, use UnitScaler(per_feature=True); "
    "otherwise use a larger ridge or a shorter time",
    Standing.PILOT: "mixture was fitted on too few samples to speak for such large counts. Fit it "
    "on more samples, or predict for smaller counts, or forecast with learning_curve",
}


class Scores(NamedTuple):
    """The Gaussian law of the d outputs at each of m held-out samples, for b settings.

    Sample i has the covariance ``scales[:, i] * covariances[:, i]``, and an axis of length 1
    serves all samples. For squared errors alone, a covariance may be given by its trace.
    """

    means: Array  # (b, m, d)
    covariances: Array  # (b, m or 1, d, d)
    scales: Array  # (b, m or 1): inf where the variance diverges
    targets: Array  # (m, d)
    weights: Array  # (m,), of mean 1
    standing: Array  # (b,)

    def variances(self) -> Array:
        """Return the outputs' total variance, of shape (b, m or 1)."""
        traces = np.maximum(np.einsum("bmaa->bm", self.covariances), 0)
        return traces * np.where(traces > 0, self.scales, 0)

    def losses(self, rates: bool, rough: bool = False) -> Array:
        """Return each sample's mean squared error, or for ``rates`` its chance of a mistake."""
        if not rates:
            misses = self.means - self.targets
            return np.einsum("bmd,bmd->bm", misses, misses) + self.variances()
        if self.targets.shape[1] == 1:
            return sign_error(self.means[..., 0] * self.targets[:, 0], self.variances())
        values, vectors = np.linalg.eigh(self.covariances)  # rounding can leave them indefinite
        covariances = (vectors * np.maximum(values, 0)[..., None, :]) @ vectors.swapaxes(2, 3)
        # Outputs that never vary may tie, and a tie is a random guess.
        covariances[~covariances.any(axis=(2, 3))] = 1e-200 * np.eye(self.targets.shape[1])
        settings = zip(self.means, covariances, self.scales, strict=True)
        labels, rule = self.targets.argmax(axis=1), rough_argmax_error if rough else argmax_error
        return np.array([rule(mean, cov.squeeze(), labels, scale) for mean, cov, scale in settings])

    def errors(self, rates: bool, rough: bool = False) -> Array:
        """Return the weighted mean of the `losses`, of shape (b,)."""
        losses = self.losses(rates, rough)
        losses[:, self.weights == 0] = 0  # even an infinite one
        return losses @ self.weights / len(self.weights)


def vouch(standing: Array, **settings: Array) -> None:
    """Refuse settings at which a formula is wrong, and warn of those at which it may be."""
    if worst := Standing(standing.max()):
        first, count = standing.argmax(), np.sum(standing == worst)
        setting = " and ".join(f"{name} {each.flat[first]:.4g}" for name, each in settings.items())
        where = f"at {count} of {standing.size} settings, first at {setting}: {_CAUSES[worst]}."
        if worst > Standing.FEW_NEURONS:
            raise ValueError(f"The theory does not hold {where}")
        warn(f"The prediction may be far off {where}")
