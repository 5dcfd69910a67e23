"""MNIST, from the files that ship in the package."""

import gzip
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike

from .._base import Array
from .._base.inputs import as_counts, require_choice

_PREFIXES = {"train": "train", "test": "t10k"}


@cache
def _read_idx(name: str) -> Array:
    raw = gzip.decompress((files(__package__) / "mnist" / name).read_bytes())
    dimensions = raw[3]
    shape = np.frombuffer(raw, ">u4", count=dimensions, offset=4)
    return np.frombuffer(raw, np.uint8, offset=4 + 4 * dimensions).reshape(shape)


def load_mnist(split: str = "train", digits: ArrayLike | None = None) -> tuple[Array, Array]:
    """Load the handwritten digits of LeCun, Cortes and Burges (CC BY-SA 3.0).

    Parameters
    ----------
    split : {"train", "test"}
        The 60,000 training images or the 10,000 test images.
    digits : array_like of int, optional
        Keep only these digits. The images stay in their original order.

    Returns
    -------
    x : ndarray of shape (n, 784)
        The raw pixels, 0 to 255, as float64 so that arithmetic cannot overflow.
    labels : ndarray of shape (n,)
        The digits, as int64.

    Examples
    --------
    >>> x, labels = load_mnist("test", digits=(7, 9))
    >>> x.shape, labels[:3].tolist()
    ((2037, 784), [7, 9, 9])
    """
    require_choice(split, "split", _PREFIXES)
    wanted = np.arange(10) if digits is None else as_counts(digits, "digits", minimum=0)
    if wanted.max() > 9:
        raise ValueError(f"digits contains {wanted.max()}; use digits from 0 to 9.")
    labels = _read_idx(f"{_PREFIXES[split]}-labels-idx1-ubyte.gz")
    images = _read_idx(f"{_PREFIXES[split]}-images-idx3-ubyte.gz")
    keep = np.isin(labels, wanted)
    return images[keep].reshape(-1, 784).astype(np.float64), labels[keep].astype(np.int64)


def load_figure2_data() -> tuple[Array, Array, Array, Array]:
    """Load the sevens and nines behind Figure 2 of Liao and Couillet (2019).

    The paper does not state its protocol; this one was recovered by fitting its
    curves. Pixels are divided by 255, centred by the mean of all the training
    set's sevens and nines, and divided by 5.126, the one fitted number. Images
    0 to 511 of each digit train, and images 1024 to 1535 test.

    Returns
    -------
    x, y, x_test, y_test : ndarray
        Of shapes (1024, 784) and (1024,). The target is -1 for 7 and +1 for 9.
    """
    x, labels = load_mnist("train", digits=(7, 9))
    x = (x - x.mean(axis=0)) / (255 * 5.126)
    sevens, nines = x[labels == 7], x[labels == 9]
    y = np.repeat([-1.0, 1.0], 512)
    train, test = slice(0, 512), slice(1024, 1536)
    return (
        np.vstack([sevens[train], nines[train]]),
        y,
        np.vstack([sevens[test], nines[test]]),
        y.copy(),
    )
