"""All that the package says unasked: warnings, and a progress bar that only long calls show."""

import inspect
import sys
import warnings
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

# Pipelines, decorators and cached properties put these between the user and the package.
_GO_BETWEENS = {"rmt_utils", "sklearn", "joblib", "numpy", "scipy", "functools", "contextlib"}


class TheoryWarning(UserWarning):
    """The class of all the package's warnings, by which to filter them or make them errors."""


def warn(message: str) -> None:
    """Warn at the user's line; the message should name the cause and the remedy."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _GO_BETWEENS:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, TheoryWarning, stacklevel=level)


def progress(steps: Iterable[Any] | None, task: str, shown: bool = True, **options: Any) -> tqdm:
    """Return tqdm's bar over ``steps``, which stays hidden while the task is short."""
    # A terminal erases the bar afterwards. A log or a notebook keeps it, so it waits longer.
    defaults = {"delay": 2 if sys.stderr and sys.stderr.isatty() else 30, "leave": False}
    # Unless told to hide it, leave that to tqdm, which reads TQDM_DISABLE.
    return tqdm(steps, task, **defaults | options | ({} if shown else {"disable": True}))
