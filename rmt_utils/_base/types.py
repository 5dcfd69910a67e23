"""Types shared by the whole package."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None


class Errors(NamedTuple):
    """A training error and a test error.

    Each has the broadcast shape of the parameters asked for, and is a NumPy
    scalar when they all are scalars.

    Attributes
    ----------
    train : ndarray
        The error on the training samples.
    test : ndarray
        The error on samples not used in training.
    """

    train: Array
    test: Array
