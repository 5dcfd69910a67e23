"""The numbers that the first paper and its source print, for comparison."""

from importlib.resources import files

import numpy as np

from .._base import Array
from .._base.inputs import require_choice


def load_published(name: str) -> Array:
    """Load values read off a figure or table of Liao and Couillet, as a structured array.

    Parameters
    ----------
    name : {"figure2", "figure3", "table2", "table2-source"}
        The first three are from GRETSI 2019, with the fields (activation, ridge,
        train, test), (step, train, test) and (activation, mnist, eeg). The last
        holds Tables 4 and 5 of "On the spectrum of random features maps of high
        dimensional data" (ICML 2018), of which Table 2 is an extract, with the
        fields (activation, n, mnist, eeg). The tables give accuracies in per
        cent, each a mean of 50 runs.

    Examples
    --------
    >>> load_published("table2")[0].item()
    ('linear', 87.3, 69.58)
    """
    require_choice(name, "name", ("figure2", "figure3", "table2", "table2-source"))
    lines = (files(__package__) / "published" / f"{name}.csv").read_text("utf-8").splitlines()
    return np.genfromtxt(lines, delimiter=",", names=True, dtype=None, encoding="utf-8")
