"""The record in which every theory ends, and all that is read from it."""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import qmc

from .._base import Array, blocks, warn

_NEGLIGIBLE = 6.0  # a rival this many deviations behind wins once in 10⁹
_FAINT, _MANY = 4.3, 256  # and once in 10⁵, which will do for the mean of so many rows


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


def standardised(margin: Array, variance: Array) -> Array:
    """Return margin / √variance: ±inf with no variance, and 0 for a tie or infinite variance."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(margin == 0, 0.0, margin / np.sqrt(np.maximum(variance, 0)))


def sign_error(margin: Array, variance: Array) -> Array:
    """Return P(score < 0) for a score N(margin, variance); the arguments broadcast."""
    return ndtr(-standardised(margin, variance))


def argmax_error(
    means: Array, covariance: Array, labels: Array, scale: Array | float = 1.0, points: int = 2**14
) -> Array:
    """Return P(argmax of scores ≠ label) for each row of ``means``, of shape (m, d).

    Row i has scores N(means[i], scale[i] · covariance), where ``covariance`` is (d, d) or
    (m, d, d) and may be singular. Two classes are exact. More need an orthant probability, which
    Genz's sequential conditioning gives from ``points`` Sobol points shared out among the rows.
    It is the mean over rows that is accurate, to about 1e-4; SciPy's routine takes one row a call.
    """
    m, d = means.shape
    cov, scale = np.broadcast_to(covariance, (m, d, d)), np.broadcast_to(scale, m)
    error = np.empty(m)
    for rows in blocks(m, d * (d + 24), 2**22):  # each row has a matrix, and its points
        share = max(points * (rows.stop - rows.start) // m, points // 4)
        error[rows] = _argmax_error(means[rows], cov[rows], labels[rows], scale[rows], share)
    return error


def rough_argmax_error(means: Array, covariance: Array, labels: Array, scale: Array) -> Array:
    """Do the same for one covariance in a quarter of the time; the mean is right to about 1e-3.

    Each row draws a few sets of scores. Along its own score, which raises all its leads, the chance
    is known exactly. So is that of losing to the nearest rival, which corrects the draws.
    """
    (m, d), rows = means.shape, np.arange(len(means))
    values, vectors = np.linalg.eigh((centre := np.eye(d) - 1 / d) @ covariance @ centre)
    root = vectors[:, ::-1] * np.sqrt(np.maximum(values[::-1], 0))
    own = np.diagonal(centred := root @ root.T)
    pulls = own - centred + np.diag(own)  # of the score of the column's class, on each of its leads
    if m < _MANY or pulls.min() <= 0 or not 0 < scale.min() <= scale.max() < np.inf:
        return argmax_error(means, covariance, labels, scale)
    margins = (means[rows, labels] - means.T) / np.sqrt(scale)
    margins[labels, rows] = np.inf
    leads = margins / np.sqrt(pulls + pulls.T)[:, labels]
    error = ndtr(-(lead := leads.min(axis=0)))
    close = (order := np.lexsort([lead, labels]))[np.abs(lead[order]) < _FAINT]
    for part in blocks(len(close), 8 * d, 2**20):
        i, k = close[part], np.arange(part.stop - part.start)
        draws = _normal(d, min(m, 2**17 // d))[:, :, : len(k)].reshape(d, -1)
        noise = (root.astype("f") @ draws).reshape(d, 8, -1)
        mine, deviation = noise[labels[i], :, k].T, np.sqrt(own[labels[i]])
        reach = mine - noise + margins[:, None, i].astype("f")
        reach *= (deviation / pulls[:, None, labels[i]]).astype("f")
        ends = np.stack([reach.min(axis=0), reach[leads[:, i].argmin(axis=0), :, k].T])
        error[i] += np.subtract(*ndtr(mine / deviation - ends)).mean(axis=0)
    return error


def _argmax_error(means: Array, cov: Array, labels: Array, scale: Array, points: int) -> Array:
    m, d = means.shape
    row = np.arange(m)[:, None]
    own = labels[:, None]
    rivals = (own + np.arange(1, d)) % d
    variance = cov[row, own, own] + cov[row, rivals, rivals] - 2 * cov[row, own, rivals]
    scaled = np.where(variance > 0, scale[:, None], 0) * variance
    lead = standardised(means[row, own] - means[row, rivals], scaled)

    # Nearest rival first: the rule converges faster, and the classes' order cannot matter.
    order = np.argsort(lead, axis=1)
    lead, rivals = lead[row, order], rivals[row, order]
    error = ndtr(-lead[:, 0])
    if m < _MANY:
        depths = (lead < _NEGLIGIBLE).sum(axis=1)
        depths[depths > 1] = depths.max()
    else:  # only the mean counts, so spend nothing on what cannot move it by 1e-5
        depths = (lead < _FAINT).sum(axis=1) * (lead[:, 0] > -_FAINT)
    contested = np.flatnonzero(depths > 1)
    if contested.size:
        contested = contested[np.lexsort([lead[contested, 0], -depths[contested]])]
        depths, each = depths[contested], points // (2 * m if m >= _MANY else len(contested))
        near = contested, slice(depths[0])
        correlation = _lead_correlation(cov, contested, own[contested], rivals[near])
        error[contested] = 1 - _orthant(lead[near], correlation, depths, each)
    return error


def _lead_correlation(cov: Array, rows: Array, own: Array, rivals: Array) -> Array:
    """Correlate the differences (own score - rival's score) in each of some rows."""
    row = rows[:, None]
    cross = cov[row, own, rivals]
    joint = cov[row[:, :, None], rivals[:, :, None], rivals[:, None, :]]
    joint = joint - cross[:, :, None] - cross[:, None, :] + cov[row, own, own][:, :, None]
    variance = np.diagonal(joint, axis1=1, axis2=2)
    deviation = np.sqrt(np.where(variance > 0, variance, np.inf))
    correlation = joint / deviation[:, :, None] / deviation[:, None, :]
    diagonal = np.arange(rivals.shape[1])
    correlation[:, diagonal, diagonal] = 1 + 1e-8  # lets a singular one be factorised
    return correlation


def _orthant(bounds: Array, correlation: Array, depths: Array, points: int) -> Array:
    """Return P(z < bounds) for z ~ N(0, correlation), on the first ``depths`` entries of each row.

    The depths must not rise from row to row. Each row gets about this many ``points``.
    """
    m, depth = bounds.shape
    each = max(2 ** int(np.log2(max(points, 1))), 8)
    uniform = _sobol(depth - 1, int(np.ceil(np.log2(m * each))))[:, : m * each].reshape(-1, m, each)
    factor = np.linalg.cholesky(correlation)
    normal = np.empty((m, depth, each))
    probability = np.ones((m, each))
    for j in range(depth):
        now, later = slice(np.sum(depths > j)), slice(np.sum(depths > j + 1))
        shift = (factor[now, j, None, :j] @ normal[now, :j])[:, 0] if j else 0
        inside = ndtr((bounds[now, j, None] - shift) / factor[now, j, j, None])
        probability[now] *= inside
        if j < depth - 1:
            normal[later, j] = ndtri(np.maximum(uniform[j, later] * inside[later], 1e-300))
    return probability.mean(axis=1)


@lru_cache(maxsize=32)
def _sobol(dimension: int, log2_points: int) -> Array:
    # A fixed scrambling makes this a quadrature rule: the same input gives the same answer.
    return qmc.Sobol(dimension, rng=0).random_base2(log2_points).T.copy()


@lru_cache(maxsize=4)
def _normal(dimension: int, rows: int) -> Array:
    """Return eight normal points for each row, of shape (dimension, 8, rows or more)."""
    points = ndtri(_sobol(dimension, int(np.ceil(np.log2(8 * rows))))).astype("f")
    return points.reshape(dimension, -1, 8).swapaxes(1, 2).copy()
