"""Steps of the experiments that several chapters share. The first to use one shows its code."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from ._base import Array, ArrayLike, Seed, inputs, require_memory
from ._kernels.activations import NAMED
from ._kernels.matrices import kernel
from ._mixtures.clustering import spectral_clustering

__all__ = ["clustering_trials", "gap_to_published", "matched_accuracy", "signal_and_rival"]


def matched_accuracy(labels: ArrayLike, clusters: ArrayLike) -> float:
    r"""Score a clustering, under the best matching of clusters to classes.

    For two arrays (n,), it is :math:`\max_\pi \#\{i : \pi(c_i) = y_i\}/n` over one-to-one maps π.
    """
    _, truth = inputs.as_labels(labels, "labels", None)
    _, found = inputs.as_labels(clusters, "clusters", truth, "labels")
    counts = contingency_matrix(truth, found)  # classes by clusters
    matching = linear_sum_assignment(counts, maximize=True)
    return float(counts[matching].sum() / len(truth))


def signal_and_rival(matrix: ArrayLike, labels: ArrayLike) -> tuple[float, float]:
    """Measure the class pattern of a kernel, and what competes with it.

    The `matrix` is (n, n), and the n `labels` name two classes of equal size. The signal is n/2
    times the mean entry within a class, off the diagonal, less the mean between the classes. Its
    rival is the largest eigenvalue among vectors that sum to 0 on each class.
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

    A run clusters the centred :math:`\sigma(WX)^\top \sigma(WX) / N`. The result holds each run's
    `matched_accuracy` in per cent, by activation. With one integer `rng` and one n, all calls see
    the same samples, and at one width the same weights.

    Parameters
    ----------
    x, labels, activations
        A pool of shape (m, p), which is not rescaled; its k classes; and a list of names.
    n, width, runs : int
        Each run draws n/k samples of each class, and N features; None stands for their kernel.
    from_classes, restarts, n_vectors
        Whether k-means starts at the true classes; the rest is as in `spectral_clustering`.
    """
    classes = _split_pool(x, labels, n, width)
    n, k, p = int(n), len(classes), classes[0].shape[1]
    runs, parent = inputs.as_count(runs, "runs"), inputs.as_generator(rng)
    truth = np.repeat(range(k), n // k)
    start = truth if inputs.as_flag(from_classes, "from_classes") else None
    options: Any = {"n_vectors": n_vectors, "restarts": restarts, "start": start}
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
            clusters = spectral_clustering(centring @ gram @ centring, k, seed, **options)
            accuracies[name][run] = 100 * matched_accuracy(truth, clusters)
    return accuracies


def gap_to_published(
    runs: ArrayLike, published: ArrayLike, published_runs: int
) -> tuple[Array, Array]:
    r"""Compare our mean with a published mean, counting the noise of both.

    Our `runs` are (r, ...), and the `published` means (...) of r′ runs. It returns our mean less
    theirs, and the standard error :math:`s\sqrt{1/r + 1/r'}`, where s is our runs' deviation.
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
        raise ValueError(f"n is {n}; equal classes need a multiple of {k}, up to {k * smallest}.")
    require_memory(lambda n: 7 * n * n, n, task)
    if width is not None:
        require_memory(lambda w: (2 * n + p) * w, inputs.as_count(width, "width"), task, "width")
    return [x[index == a] for a in range(k)]


def _as_names(names: Sequence[str]) -> Sequence[str]:
    if isinstance(names, str) or not isinstance(names, Collection) or not len(names):
        raise ValueError(f"activations is {names!r}; pass a list of names, as in ['relu'].")
    for name in names:
        inputs.require_choice(name, "name in activations", sorted(NAMED.keys() - {"laplace"}))
    return names
