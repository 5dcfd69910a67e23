"""Find rows that are near copies of each other."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from .._base import Array, blocks, warn
from .taming import Scaler

_SEED = 0xA0761D6478BD642F  # of the sketch: fixed, and unlike any seed of the data


def sketch(x: Array, scaler: Scaler) -> Array:
    """Project the scaled rows on a few fixed directions, which roughly keeps their distances."""
    directions = np.random.default_rng(_SEED).standard_normal((x.shape[1], 8)) / np.sqrt(8)
    return np.vstack([scaler.map(x[rows]) @ directions for rows in blocks(*x.shape, 2**22)])


def near_copies(points: Array, y: Array) -> Array:
    """Give the rows numbers, alike within tight clusters that have empty space around them."""
    n, y = len(y), y[:, :8] - y[0, :8]
    y = y / (np.abs(y).max() or 1)
    points = np.c_[points, y / (np.linalg.norm(y.std(axis=0)) or 1)]
    # Rows of a few coarse columns coincide naturally, and will do so in new data too.
    kept, cells = np.unique(points.round(12), axis=0, return_inverse=True)
    if len(kept) < 40:
        return np.arange(n)
    tree = KDTree(kept)
    around = tree.query(kept[:: len(kept) // 200 + 1], k=min(len(kept) // 4, 40))[0][:, 1:]
    for radius in np.median(around[:, -1]) * np.array([0.1, 0.03, 0.01, 0.001]):
        # In any continuous law, three times the radius holds at least three times the rows.
        near, wider = np.sum(around < radius), np.sum(around < 3 * radius)
        if near >= max(10, len(around) / 20) and wider < 1.5 * near:
            pairs = tree.query_pairs(radius, output_type="ndarray").T
            links = sparse.coo_array((np.ones(pairs.shape[1]), pairs), shape=(len(kept),) * 2)
            count, labels = connected_components(links, directed=False)
            warn(
                f"X has near copies: its {n:,} rows form {count:,} clusters. Each is left out "
                "whole, so error_ is for rows unlike these. Pass groups to say otherwise."
            )
            return labels[cells.ravel()]
    return np.arange(n)
