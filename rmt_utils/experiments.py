"""Steps of the experiments that several chapters share. The first to use one shows its code."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from ._base import Array, Seed, inputs, require_memory
from ._kernels.activations import NAMED
from ._kernels.matrices import kernel
from ._mixtures.clustering import spectral_clustering

__all__ = ["clustering_trials", "gap_to_published", "matched_accuracy", "signal_and_rival"]


def matched_accuracy(labels: ArrayLike, clusters: ArrayLike) -> float:
    r"""Score a clustering, under the best matching of clusters to classes.

    Parameters
    ----------
    labels, clusters : array_like of shape (n,)
        The true class :math:`y_i` and the cluster :math:`c_i` of each sample.

    Returns
    -------
    float
        :math:`\max_\pi \frac1n \#\{i : \pi(c_i) = y_i\}`, over one-to-one maps :math:`\pi`.

    Examples
    --------
    >>> matched_accuracy(["a", "a", "b", "b"], [1, 1, 0, 1])
    0.75
    """
    _, truth = inputs.as_labels(labels, "labels", None)
    _, found = inputs.as_labels(clusters, "clusters", truth, "labels")
    counts = contingency_matrix(truth, found)  # classes by clusters
    matching = linear_sum_assignment(counts, maximize=True)
    return float(counts[matching].sum() / len(truth))


def signal_and_rival(matrix: ArrayLike, labels: ArrayLike) -> tuple[float, float]:
    r"""Measure the class pattern of a kernel, and what competes with it.

    Parameters
    ----------
    matrix : array_like of shape (n, n)
        A symmetric kernel matrix K.
    labels : array_like of shape (n,)
        Two classes of equal size, with at least two samples each, in any order.

    Returns
    -------
    signal : float
        :math:`n\Delta/2`, where :math:`\Delta` is the mean of :math:`K_{ij}` within a
        class, off the diagonal, less its mean between the classes.
    rival : float
        The largest eigenvalue of K among vectors that sum to 0 on each class.

    Examples
    --------
    >>> matrix = [[5, 3, 1, 1], [3, 5, 1, 1], [1, 1, 5, 3], [1, 1, 3, 5]]
    >>> np.round(signal_and_rival(matrix, ["a", "a", "b", "b"]), 6).tolist()
    [4.0, 2.0]
    """
    matrix, labels = _two_equal_classes(matrix, labels)
    n = len(labels)
    same = labels[:, None] == labels
    within = matrix[same & ~np.eye(n, dtype=bool)].mean()
    between = matrix[~same].mean()
    projection = np.eye(n) - same / (n / 2)  # subtracts each class's mean
    rival = np.linalg.eigvalsh(projection @ matrix @ projection)[-1]
    return float(n / 2 * (within - between)), float(rival)


def clustering_trials(
    x: ArrayLike,
    labels: ArrayLike,
    activations: Sequence[str],
    *,
    n: int,
    width: int | None,
    runs: int,
    rng: Seed = None,
    from_classes: bool = False,
    restarts: int = 10,
    n_vectors: int | None = None,
) -> dict[str, Array]:
    r"""Cluster random samples through random features, run after run.

    A run draws n/k samples of each of the k classes and standard normal weights W,
    which all activations share. It then applies `rmt_utils.spectral_clustering` to
    :math:`P \Sigma^\top \Sigma P / N`, with :math:`\Sigma = \sigma(WX)` and
    :math:`P = I - 11^\top/n`.

    Parameters
    ----------
    x : array_like of shape (m, p)
        The pool to draw from, without replacement within a run. It is not rescaled.
    labels : array_like of shape (m,)
        Its classes.
    activations : sequence of str
        Names of activations, as in `rmt_utils.kernel`.
    n : int
        The number of samples in a run, a multiple of k.
    width : int or None
        The number N of features. None stands for their limit, the kernel.
    runs : int
        The number of runs.
    rng : int or numpy.random.Generator, optional
        The source of randomness. With one integer and one n, calls that differ in
        any other setting see the same samples, and at one width the same weights.
    from_classes : bool, default False
        Start k-means at the centres of the true classes. This uses the labels.
    restarts, n_vectors
        As in `rmt_utils.spectral_clustering`.

    Returns
    -------
    dict of str to ndarray of shape (runs,)
        Each activation's `matched_accuracy` in each run, in per cent.

    Examples
    --------
    >>> x = np.repeat([[1, 0], [-1, 0]], 10, axis=0)
    >>> clustering_trials(x, x[:, 0], ["erf"], n=8, width=4, runs=2, rng=0, n_vectors=1)
    {'erf': array([100., 100.])}
    """
    classes = _split_pool(x, labels, n, width)
    n, k, p = int(n), len(classes), classes[0].shape[1]
    runs, parent = inputs.as_count(runs, "runs"), inputs.as_generator(rng)
    truth = np.repeat(range(k), n // k)
    start = truth if inputs.as_flag(from_classes, "from_classes") else None
    centring = np.eye(n) - 1 / n
    accuracies = {name: np.empty(runs) for name in _as_names(activations)}
    for run in range(runs):
        own = np.random.default_rng(parent.integers(2**63))  # this run's alone
        sample = np.vstack([own.choice(c, n // k, replace=False) for c in classes])
        if width is not None:
            projected = sample @ own.standard_normal((p, int(width)))
        seed = int(own.integers(2**32))  # for k-means
        for name in activations:
            if width is None:
                gram = kernel(name, sample)
            else:
                features = NAMED[name].function(projected)
                gram = features @ features.T / width
            clusters = spectral_clustering(
                centring @ gram @ centring,
                k,
                seed,
                n_vectors=n_vectors,
                restarts=restarts,
                start=start,
            )
            accuracies[name][run] = 100 * matched_accuracy(truth, clusters)
    return accuracies


def gap_to_published(
    runs: ArrayLike, published: ArrayLike, published_runs: int
) -> tuple[Array, Array]:
    r"""Compare our mean with a published mean, counting the noise of both.

    If both come from one experiment, they share the standard deviation s of a run.
    With r runs here and r' there, their gap has standard error
    :math:`s\sqrt{1/r + 1/r'}`.

    Parameters
    ----------
    runs : array_like of shape (r, ...)
        Our results, one run a row, at least two.
    published : array_like of shape (...)
        The published means, in the order of the columns.
    published_runs : int
        The number r' of runs behind each of them.

    Returns
    -------
    gap, error : ndarray of shape (...)
        Our mean less the published one, and the standard error of that gap.

    Examples
    --------
    >>> np.round(gap_to_published([1, 3], 1.5, published_runs=2), 4).tolist()
    [0.5, 1.4142]
    """
    ours, theirs = inputs.as_runs(runs), inputs.as_floats(published, "published")
    if theirs.shape != ours.shape[1:]:
        raise ValueError("Give one published value for each column of runs.")
    count = inputs.as_count(published_runs, "published_runs")
    spread = ours.std(axis=0, ddof=1)  # of one run
    error = spread * np.sqrt(1 / len(ours) + 1 / count)
    return ours.mean(axis=0) - theirs, error


def _two_equal_classes(matrix: ArrayLike, labels: ArrayLike) -> tuple[Array, Array]:
    matrix = inputs.as_floats(matrix, "matrix")
    inputs.require_symmetric(matrix, "matrix")
    _, index = inputs.as_labels(labels, "labels", matrix, "matrix", min_count=2)
    if len(sizes := np.bincount(index).tolist()) != 2 or sizes[0] != sizes[1]:
        raise ValueError(f"labels has classes of sizes {sizes}; pass two of equal size.")
    require_memory(lambda n: 4 * n * n, len(index), "signal_and_rival")
    return matrix, index


def _split_pool(x: ArrayLike, labels: ArrayLike, n: int, width: int | None) -> list[Array]:
    """Return the samples of each class, once it is known that they can supply n in equal parts."""
    x, n, task = inputs.as_samples(x, "x"), inputs.as_count(n, "n"), "clustering_trials"
    names, index = inputs.as_labels(labels, "labels", x)
    (k, p), smallest = (len(names), x.shape[1]), np.bincount(index).min()
    if k < 2:
        raise ValueError("labels has one class; pass at least two to tell apart.")
    if n % k or n > k * smallest:
        raise ValueError(
            f"n is {n}; for equal classes use a multiple of {k}, up to {k * smallest}."
        )
    require_memory(lambda n: 7 * n * n, n, task)
    if width is not None:
        require_memory(lambda w: (2 * n + p) * w, inputs.as_count(width, "width"), task, "width")
    return [x[index == a] for a in range(k)]


def _as_names(names: Sequence[str]) -> Sequence[str]:
    if isinstance(names, str) or not isinstance(names, Collection) or not len(names):
        raise ValueError(f"activations is {names!r}; pass a list of names, as in ['relu'].")
    for name in names:
        inputs.require_choice(
            name, "name in activations", [a for a in NAMED if not NAMED[a].cauchy]
        )
    return names
