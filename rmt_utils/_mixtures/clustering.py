"""Spectral clustering of a kernel or Gram matrix."""

import numpy as np
from sklearn.cluster import KMeans

from .._base import Array, ArrayLike, Seed, inputs, require_memory, require_same_rows, warn
from .._numerics.symmetric import eigenpairs


def spectral_clustering(
    matrix: ArrayLike,
    n_clusters: int,
    rng: Seed = None,
    *,
    n_vectors: int | None = None,
    restarts: int = 10,
    start: ArrayLike | None = None,
    normalise: bool = False,
) -> Array:
    """Cluster by k-means on unit leading eigenvectors; give n numbers, in order of appearance.

    Eigenvectors of eigenvalue 0 are arbitrary, and are left out with a warning.

    Parameters
    ----------
    matrix : array_like of shape (n, n)
        Symmetric similarities. They are not centred.
    n_clusters, n_vectors, restarts, rng
        By default there are as many eigenvectors as clusters. The tightest restart is kept.
    start : array_like of shape (n,), optional
        Groups from whose centres k-means runs once. The true classes would make it supervised.
    normalise : bool, default False
        Treat the matrix A as a graph of degrees D, and cluster :math:`D^{-1/2} u` for the
        eigenvectors u of :math:`D^{-1/2} A D^{-1/2}`. A narrow Gaussian kernel needs this.
    """
    require_same_rows(start, "start", matrix, "matrix")
    matrix = inputs.as_floats(matrix, "matrix")
    n = len(np.atleast_1d(matrix))
    if matrix.shape == (n, n):
        require_memory(lambda n: 4 * n * n, n, "spectral_clustering")
    inputs.require_symmetric(matrix, "matrix")
    n_clusters = inputs.as_count(n_clusters, "n_clusters")
    n_vectors = n_clusters if n_vectors is None else inputs.as_count(n_vectors, "n_vectors")
    for name, count in ("n_clusters", n_clusters), ("n_vectors", n_vectors):
        if count > n:
            raise ValueError(f"{name} is {count} but matrix has {n} samples; use at most {n}.")
    restarts = inputs.as_count(restarts, "restarts")
    if start is not None:
        names, groups = inputs.as_labels(start, "start", matrix, "matrix")
        if len(names) != n_clusters:
            raise ValueError(f"start has {len(names)} group(s) but n_clusters is {n_clusters}.")
    inputs.as_flag(normalise, "normalise")
    roots = np.sqrt(_degrees(matrix)) if normalise else np.ones(n)
    matrix = matrix / roots / roots[:, None]
    rounding = 10 * n * np.finfo(float).eps * np.abs(matrix).max()
    # The full solver: on a repeated eigenvalue LAPACK's partial one loses vectors, or fails.
    values, vectors = (part[..., -n_vectors:] for part in eigenpairs(matrix))
    informative = np.abs(values) > rounding
    if not informative.any():
        raise ValueError("matrix has no positive eigenvalue; pass similarities, such as a kernel.")
    if (rank := informative.sum()) < n_vectors:
        warn(
            f"matrix has only {rank} of {n_vectors} leading eigenvalues above rounding. If one "
            f"column of the data swamps the others, rescale it; otherwise pass n_vectors={rank}."
        )
    points = vectors[:, informative] * (roots.max() / roots[:, None])
    if start is None:
        seed = inputs.as_generator(rng).integers(2**32)
        k_means = KMeans(n_clusters, n_init=restarts, random_state=seed)
    else:
        centres = [points[groups == group].mean(axis=0) for group in range(n_clusters)]
        k_means = KMeans(n_clusters, init=np.array(centres), n_init=1)
    _, first, index = np.unique(k_means.fit_predict(points), return_index=True, return_inverse=True)
    return first.argsort().argsort()[index]


def _degrees(matrix: Array) -> Array:
    if matrix.min() < 0:
        raise ValueError("matrix has negative entries, so it is no graph; leave normalise=False.")
    degrees = matrix.sum(axis=1)
    if not degrees.all():
        raise ValueError(
            f"Sample {degrees.argmin()} of matrix is similar to none; widen the kernel."
        )
    return degrees
