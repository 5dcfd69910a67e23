"""The accuracy of k-means on infinitely many samples of a Gaussian mixture."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import ndtri
from scipy.stats import qmc
from sklearn.cluster import KMeans

from ..._base import progress
from ..._base.types import Array
from ..._numerics.misclassification import argmax_error

_LOG2_POINTS = 12  # of the rule in each class
_LOG2_TOTAL = 16  # of all classes' rules together, so over 16 classes each has a coarser one
_RESTARTS = 10  # as in spectral_clustering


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
        for _ in progress(range(_RESTARTS), "k-means")
    )
    centres = min(fits, key=lambda fit: fit.inertia_).cluster_centers_

    scores = means @ centres.T - (centres**2).sum(axis=1) / 2
    confusion = np.empty((k, clusters))
    for a in progress(range(k), "confusion"):
        rows, spread = np.tile(scores[a], (clusters, 1)), centres @ covariances[a] @ centres.T
        confusion[a] = shares[a] * (1 - argmax_error(rows, spread, np.arange(clusters)))
    return float(confusion[linear_sum_assignment(confusion, maximize=True)].sum())
