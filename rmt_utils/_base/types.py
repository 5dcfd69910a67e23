"""Types shared by the whole package."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None


class Errors(NamedTuple):
    """The errors `train` and `test`, each of the broadcast shape of the parameters asked for."""

    train: Array
    test: Array
