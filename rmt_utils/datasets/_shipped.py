"""The data that ship in the package: MNIST, and the numbers that the papers print."""

import gzip
from functools import cache
from importlib.resources import files

import numpy as np

from .._base import Array, ArrayLike, as_counts, require_choice

_PREFIXES = {"train": "train", "test": "t10k"}


@cache
def _read_idx(name: str) -> Array:
    raw = gzip.decompress((files(__package__) / "mnist" / name).read_bytes())
    dimensions = raw[3]
    shape = np.frombuffer(raw, ">u4", count=dimensions, offset=4)
    return np.frombuffer(raw, np.uint8, offset=4 + 4 * dimensions).reshape(shape)


def load_mnist(split: str = "train", digits: ArrayLike | None = None) -> tuple[Array, Array]:
    """Load the handwritten digits of LeCun, Cortes and Burges (CC BY-SA 3.0).

    It returns the pixels (n, 784), from 0 to 255 as floats, and their n digits, in their own order.

    Parameters
    ----------
    split, digits
        "train" for 60,000 images or "test" for 10,000; and, if not all, the digits to keep.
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
    """Load x, y, x_test and y_test for Figure 2 of Liao and Couillet (2019): 1,024 images each.

    The paper states no protocol; this one was recovered by fitting its curves. Pixels are divided
    by 255, centred by the mean of all training sevens (-1) and nines (+1), and divided by 5.126,
    the one fitted number. Images 0 to 511 of each digit train, and 1024 to 1535 test.
    """
    x, labels = load_mnist("train", digits=(7, 9))
    x = (x - x.mean(axis=0)) / (255 * 5.126)
    sevens, nines = x[labels == 7], x[labels == 9]
    y = np.repeat([-1.0, 1.0], 512)
    train, test = (np.vstack([sevens[i : i + 512], nines[i : i + 512]]) for i in (0, 1024))
    return train, y, test, y.copy()


def load_published(name: str) -> Array:
    """Load values read off a figure or table of Liao and Couillet, as a structured array.

    The `name` is "figure2" (activation, ridge, train, test), "figure3" (step, train, test) or
    "table2" (activation, mnist, eeg), from GRETSI 2019; or "table2-source" (activation, n, mnist,
    eeg), Tables 4 and 5 of their ICML 2018 paper. Accuracies are in per cent, means of 50 runs.
    """
    require_choice(name, "name", ("figure2", "figure3", "table2", "table2-source"))
    lines = (files(__package__) / "published" / f"{name}.csv").read_text("utf-8").splitlines()
    return np.genfromtxt(lines, delimiter=",", names=True, dtype=None, encoding="utf-8")
