"""State a claim in a notebook, so that it fails aloud when it stops being true."""

import json
import re
from typing import Any

import numpy as np
from IPython.display import display
from numpy.typing import ArrayLike

from ._inputs import as_floats, as_nonnegative, broadcast, require_choice
from ._types import Array

__all__ = ["check", "fitted_exponent", "mean_and_error", "quote"]

# The record is output data, not metadata, so that nbval compares what the site reads.
_CHECK_MIME = "application/x.rmt-check"
_GLUE_PREFIX = "application/papermill.record/"
_RELATIONS = {
    "=": "must agree within",
    "!=": "must differ by more than",
    ">": "measured must be higher by more than",
    "<": "measured must be lower by more than",
}


def check(
    label: str,
    claim: str,
    *,
    theory: ArrayLike,
    measured: ArrayLike,
    tolerance: ArrayLike,
    because: str,
    relation: str = "=",
) -> None:
    """Show a claim with its numbers, and raise if they do not bear it out.

    Parameters
    ----------
    label : str
        A name in lower case, digits and hyphens, by which other pages link here.
    claim : str
        The claim, as one plain sentence.
    theory, measured, tolerance : array_like
        They broadcast. Every entry must hold; the one nearest to failing is shown.
    because : str
        Where the tolerance comes from.
    relation : {"=", "!=", ">", "<"}
        With gap = measured - theory, the claim is that abs(gap) <= tolerance,
        abs(gap) > tolerance, gap > tolerance or gap < -tolerance.

    Raises
    ------
    AssertionError
        If the claim fails for any entry.
    """
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", label):
        raise ValueError(f"label is {label!r}; use lower case, digits and hyphens.")
    if not because.strip():
        raise ValueError("because is empty; say where the tolerance comes from.")
    require_choice(relation, "relation", _RELATIONS)
    expected, found, allowed = broadcast(
        theory=as_floats(theory, "theory"),
        measured=as_floats(measured, "measured"),
        tolerance=as_nonnegative(tolerance, "tolerance"),
    )
    holds, worst = _judge((found - expected).ravel(), allowed.ravel(), relation)
    record = {
        "label": label,
        "claim": claim,
        "theory": _rounded(expected.flat[worst], allowed.flat[worst]),
        "measured": _rounded(found.flat[worst], allowed.flat[worst]),
        "rule": _RELATIONS[relation],
        "tolerance": f"{allowed.flat[worst]:.2g}",
        "because": because,
        "entries": expected.size,
    }
    if not holds:
        raise AssertionError(f"Check {label} fails. {_describe(record)}")
    bundle = {"text/plain": f"✓ {_describe(record)}", _CHECK_MIME: json.dumps(record)}
    display(bundle, raw=True)


def _judge(gap: Array, allowed: Array, relation: str) -> tuple[bool, int]:
    """Return whether every entry holds, and the entry that comes off worst."""
    signed = {">": gap, "<": -gap}.get(relation, np.abs(gap))
    slack = allowed - signed if relation == "=" else signed - allowed
    fails = slack < 0 if relation == "=" else slack <= 0
    if fails.any():
        return False, int(np.argmin(np.where(fails, slack, np.inf)))
    scale = allowed if allowed.all() else max(slack.max(), np.finfo(float).tiny)
    # Rounded, or floating-point noise would choose among entries that agree exactly.
    return True, int(np.argmin(np.round(slack / scale, 2)))


def _rounded(value: float, tolerance: float) -> str:
    """Format with at most five digits, none of them far below the tolerance."""
    if tolerance == 0:
        return f"{value + 0.0:.4g}"
    return f"{round(float(value), 1 - int(np.floor(np.log10(tolerance)))) + 0.0:.5g}"


def _describe(record: dict[str, Any]) -> str:
    among = f" (the worst of {record['entries']})" if record["entries"] > 1 else ""
    return (
        f"{record['claim']}\n"
        f"  theory {record['theory']}, measured {record['measured']}{among}\n"
        f"  {record['rule']} {record['tolerance']}: {record['because']}"
    )


def mean_and_error(runs: ArrayLike) -> tuple[Array, Array]:
    r"""Average independent runs, and give the standard error :math:`s/\sqrt r`.

    Parameters
    ----------
    runs : array_like of shape (r, ...)
        One run a row, at least two.

    Returns
    -------
    mean, error : ndarray of shape (...)
        The mean and its standard error.

    Examples
    --------
    >>> [float(value) for value in mean_and_error([1, 3])]
    [2.0, 1.0]
    """
    values = as_floats(runs, "runs")
    if values.ndim == 0 or len(values) < 2:
        raise ValueError("runs holds a single run; a standard error needs at least two.")
    return values.mean(axis=0), values.std(axis=0, ddof=1) / np.sqrt(len(values))


def fitted_exponent(
    sizes: ArrayLike, values: ArrayLike, errors: ArrayLike = 0
) -> tuple[Array, Array]:
    r"""Fit :math:`v \propto n^\alpha` by least squares on logarithmic axes.

    Parameters
    ----------
    sizes : array_like of shape (m,)
        The sizes n, at least two different ones.
    values, errors : array_like of shape (m,) or (m, j)
        Independent positive measurements v, and their standard errors.

    Returns
    -------
    exponent, error : ndarray of shape () or (j,)
        The exponent :math:`\alpha` and its standard error.

    Examples
    --------
    >>> float(fitted_exponent([1, 4, 16], [8, 4, 2])[0].round(6))
    -0.5
    """
    logs = np.log(as_nonnegative(sizes, "sizes", positive=True))
    values, errors = broadcast(
        values=as_nonnegative(values, "values", positive=True),
        errors=as_nonnegative(errors, "errors"),
    )
    if logs.shape != values.shape[:1] or np.ptp(logs) == 0:
        raise ValueError("sizes must differ, and values must have one row for each of them.")
    weights = (logs - logs.mean()) / (len(logs) * logs.var())
    return weights @ np.log(values), np.sqrt(weights**2 @ (errors / values) ** 2)


def quote(**texts: str) -> None:
    """Store numbers for the prose to quote, in the format of MyST-NB's ``glue``.

    Parameters
    ----------
    **texts : str
        Formatted numbers, by key. Strings are required so that nbval compares
        the digits that the reader sees, and no more.
    """
    for key, text in texts.items():
        if not isinstance(text, str):
            raise ValueError(f"{key} is not a string; format it, as in f'{{value:.3f}}'.")
        # Written out here, so that running a chapter does not need Sphinx.
        metadata = {"scrapbook": {"name": key, "mime_prefix": _GLUE_PREFIX}}
        # JupyterLab cannot put the number in the prose, so it shows the plain form instead.
        bundle = {f"{_GLUE_PREFIX}text/plain": text, "text/plain": f"{key}: {text}"}
        display(bundle, metadata=metadata, raw=True)
