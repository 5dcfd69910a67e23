"""The accuracy of spectral clustering, if the rows of the eigenvectors are a Gaussian mixture."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import ndtri
from scipy.stats import qmc
from sklearn.cluster import KMeans

from ..._base import Array
from ..._numerics.scores import argmax_error, sign_error
from ..mixture import Mixture
from .bulk import Edge
from .spikes import Root, Secular

_LOG2_POINTS = 12  # of the rule in each class
_LOG2_TOTAL = 16  # of all classes' rules together, so over 16 classes each has a coarser one
_RESTARTS = 10  # as in spectral_clustering
_MARGIN = 1.1  # keeps a spike at its threshold from counting as hidden
_NEAR_CHANCE = 0.05
_UNEQUAL = 2.0  # the ratio of two classes' spreads in an eigenvector that k-means may pick up
_UNLIKE = 0.1  # tr(C_a - C°)² over tr C°², which is 1/9 for C and 2C


def accuracy_from_spikes(secular: Secular, roots: list[Root], method: str) -> float:
    """Return the share that is put right by the eigenvectors of these spikes."""
    shares = secular.solver.shares
    if not roots:
        return 1 / len(shares)
    means = np.transpose([root.alignment for root in roots]) / np.sqrt(shares)[:, None]
    covariances = secular.solver.n * secular.fluctuations(roots)
    if method == "k-means":
        return k_means_accuracy(means, covariances, shares)
    error = shares @ sign_error(means.ravel() * [1, -1], covariances.ravel())
    return float(max(error, 1 - error))


def require_idle_bulk(
    mixture: Mixture, secular: Secular, edge: Edge, spikes: int, accuracy: float
) -> None:
    """Raise if the eigenvectors of the bulk that make up the leading k may tell classes apart."""
    solver, k = secular.solver, len(mixture.counts)
    if spikes >= k:
        return
    order = np.argsort(-solver.pooled)
    spreads = solver.variances[:, order[:k]] / (1 + edge.delta[:, None]) ** 2
    unsettled = spikes < k - 1 or accuracy < 1 / k + _NEAR_CHANCE
    unequal = unsettled and (spreads.max(axis=0) > _UNEQUAL * spreads.min(axis=0)).any()
    gap = mixture._trace_products(centred=True).max()
    # The strength that a mean needs to leave a bulk without its k - 1 widest directions.
    needed = np.linalg.norm(solver.pooled[order[k - 1 :]]) / np.sqrt(solver.n)
    if unequal or (not spikes and gap > _UNLIKE * np.sum(solver.pooled**2)):
        reason = "the classes differ by their covariances"
    elif secular.strengths[spikes] > _MARGIN * needed > 0:
        reason = "a few directions of large variance hide a difference between the means"
    else:
        return
    raise ValueError(
        f"clustering_accuracy can read only the {spikes} spike(s) beyond the bulk, but {reason}, "
        "which spectral_clustering may use. Measure its accuracy on mixture.sample()."
    )


def k_means_accuracy(means: Array, covariances: Array, shares: Array) -> float:
    """Return the share that k-means gets right, for means (k, s) and covariances (k, s, s).

    The centres are fitted on a fixed quadrature rule. The nearest centre is then the largest of k
    Gaussian scores, and clusters are matched to classes in the best way.
    """
    k, s = means.shape
    log2_points = min(_LOG2_POINTS, int(_LOG2_TOTAL - np.log2(k)))
    normal = ndtri(qmc.Sobol(s, rng=0).random_base2(log2_points))
    normal = np.vstack([normal, -normal])
    values, vectors = np.linalg.eigh(covariances)
    roots = vectors * np.sqrt(np.maximum(values, 0))[:, None] @ vectors.swapaxes(1, 2)
    points = (means[:, None] + normal @ roots).reshape(-1, s)
    clusters = min(k, len(np.unique(points.round(9), axis=0)))
    if clusters == 1:
        return float(shares.max())
    weights, seeds = np.repeat(shares, len(normal)), np.random.RandomState(0)
    fits = (
        KMeans(clusters, n_init=1, tol=1e-9, random_state=seeds).fit(points, sample_weight=weights)
        for _ in range(_RESTARTS)
    )
    centres = min(fits, key=lambda fit: fit.inertia_).cluster_centers_

    scores = means @ centres.T - (centres**2).sum(axis=1) / 2
    confusion = np.empty((k, clusters))
    for a in range(k):
        rows, spread = np.tile(scores[a], (clusters, 1)), centres @ covariances[a] @ centres.T
        confusion[a] = shares[a] * (1 - argmax_error(rows, spread, np.arange(clusters)))
    return float(confusion[linear_sum_assignment(confusion, maximize=True)].sum())
