"""State a claim in a notebook, so that it fails aloud when it stops being true."""

import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from IPython.display import display
from numpy.typing import ArrayLike

from ._base import Array
from ._base.inputs import as_flag, as_floats, as_nonnegative, as_runs, broadcast, require_choice
from ._reader import MODE, wording

# The record is output data, not metadata, so that nbval compares what the site reads.
_CHECK_MIME = "application/x.rmt-check"
_GLUE_PREFIX = "application/papermill.record/"
_RELATIONS = {
    "=": "must agree within",
    "!=": "must differ by more than",
    ">": "measured must be higher by more than",
    "<": "measured must be lower by more than",
}


def reader_mode(enabled: bool = True, sentences: Sequence[str] = ()) -> None:
    """Suit the notebook to a reader who changes it, for the rest of the process.

    A failed `check` then explains itself and lets the notebook go on, and an
    explorer keeps its picture and sliders in the saved file, with no widget.

    Parameters
    ----------
    enabled : bool, default True
        False restores the default, in which a failed check raises.
    sentences : sequence of str, optional
        The sentences of the text that quote a number, in Markdown, with ``«key»``
        in its place. `quote` shows them again with the reader's numbers.
    """
    as_flag(enabled, "enabled")
    MODE.enabled, MODE.sentences, MODE.numbers = bool(enabled), tuple(sentences), {}


def check(
    label: str,
    claim: str,
    *,
    theory: ArrayLike | None = None,
    threshold: ArrayLike | None = None,
    baseline: ArrayLike | None = None,
    published: ArrayLike | None = None,
    measured: ArrayLike,
    tolerance: ArrayLike,
    because: str,
    relation: str = "=",
    rejects: Mapping[str, ArrayLike] | None = None,
) -> None:
    """Show a claim with its numbers, and raise if they do not bear it out.

    Parameters
    ----------
    label : str
        A name in lower case, digits and hyphens, by which other pages link here.
    claim : str
        The claim, as one plain sentence.
    theory, threshold, baseline, published : array_like
        The reference; give exactly one. It is a prediction, a level of the
        author's choosing, another measurement, or a value from a paper.
    measured, tolerance : array_like
        They broadcast with the reference. Every entry must hold; the one nearest
        to failing is shown.
    because : str
        Where the tolerance comes from.
    relation : {"=", "!=", ">", "<"}
        With gap = measured - reference, the claim is that abs(gap) <= tolerance,
        abs(gap) > tolerance, gap > tolerance or gap < -tolerance.
    rejects : mapping of str to array_like, optional
        Wrong alternatives to the reference, by name, as in
        ``{"a rate of -1/4": -0.25}``. The check fails if it would also pass with
        one of them in the reference's place.

    Raises
    ------
    AssertionError
        If the claim fails for any entry, unless `reader_mode` is on.
    """
    _require_label(label)
    if not because.strip():
        raise ValueError("because is empty; say where the tolerance comes from.")
    require_choice(relation, "relation", _RELATIONS)
    references = zip(wording.REFERENCES, (theory, threshold, baseline, published), strict=True)
    given = {kind: value for kind, value in references if value is not None}
    if len(given) != 1:
        raise ValueError(f"Give exactly one of {', '.join(wording.REFERENCES)}.")
    ((kind, reference),) = given.items()
    try:
        holds, numbers = _compare(kind, reference, measured, tolerance, relation)
        survivors = [
            name
            for name, wrong in (rejects or {}).items()
            if _compare("rejects", wrong, measured, tolerance, relation)[0]
        ]
    except ValueError as error:
        if not MODE.enabled:
            raise
        cause = f"Its numbers are undefined at these settings: {error}"
        display(wording.note(f"This could not be checked: {claim}", cause), raw=True)
        return
    record = {"label": label, "claim": claim, **numbers, "because": because}
    record["entries"] = record.pop("entries")  # stored outputs have it last
    if kind != "theory":
        record["kind"] = kind
    if not holds:
        _fail(record, "Here this does not hold")
    elif survivors:
        _fail(record, "Here this is not decided", f"That would also pass {survivors[0]}.")
    else:
        _succeed(record | ({"rejects": list(rejects)} if rejects else {}))


def not_applicable(label: str, reason: str) -> None:
    """Stand in for the `check` of this label, where it has no meaning at the present settings.

    The `reason` is a sentence, as in "The published values are for the digits 6 and 8."
    """
    _require_label(label)
    display(wording.note(f"The check {label} does not apply.", reason), raw=True)


@contextmanager
def shown_warnings() -> Iterator[None]:
    """Show each distinct warning of a ``with`` block as a note, without its file's path."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        note = wording.note("Warning:", message)
        display(note if MODE.enabled else {"text/plain": note["text/plain"]}, raw=True)


def _require_label(label: str) -> None:
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", label):
        raise ValueError(f"label is {label!r}; use lower case, digits and hyphens.")


def _succeed(record: wording.Record) -> None:
    bundle = {"text/plain": f"✓ {wording.plain(record)}", _CHECK_MIME: json.dumps(record)}
    if MODE.enabled:
        bundle["text/html"] = wording.passed_html(record)
    display(bundle, raw=True)


def _fail(record: wording.Record, verdict: str, *remarks: str) -> None:
    if not MODE.enabled:
        lines = [f"Check {record['label']} fails. {wording.plain(record)}", *remarks]
        raise AssertionError("\n  ".join(lines))
    found = " ".join([wording.details(record), *remarks])
    display(wording.note(f"{verdict}: {record['claim']}", found, wording.CAUSES), raw=True)


def _compare(
    name: str, reference: ArrayLike, measured: ArrayLike, tolerance: ArrayLike, relation: str
) -> tuple[bool, wording.Record]:
    """Return whether the relation holds, and the numbers of the worst entry."""
    expected, found, allowed = broadcast(
        **{name: as_floats(reference, name)},
        measured=as_floats(measured, "measured"),
        tolerance=as_nonnegative(tolerance, "tolerance"),
    )
    holds, worst = _judge((found - expected).ravel(), allowed.ravel(), relation)
    return holds, {
        "theory": _rounded(expected.flat[worst], allowed.flat[worst]),
        "measured": _rounded(found.flat[worst], allowed.flat[worst]),
        "rule": _RELATIONS[relation],
        "tolerance": f"{allowed.flat[worst]:.2g}",
        "entries": expected.size,
    }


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
    # A share such as 0.5275 is a tie, which the order of a sum must not decide.
    value = float(f"{value:.12g}")
    if tolerance == 0:
        return f"{value + 0.0:.4g}"
    return f"{round(value, 1 - int(np.floor(np.log10(tolerance)))) + 0.0:.5g}"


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
    values = as_runs(runs)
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

    Each is a formatted string, so that nbval compares the digits that the reader sees, no more.
    """
    for key, text in texts.items():
        if not isinstance(text, str):
            raise ValueError(f"{key} is not a string; format it, as in f'{{value:.3f}}'.")
    if MODE.enabled:  # the prose holds the book's numbers, so show the reader's beside it
        MODE.numbers |= texts
        if lines := wording.requoted(MODE.sentences, texts, MODE.numbers):
            text = "\n".join(["*With this run's numbers:*\n", *(f"- {line}" for line in lines)])
            display({"text/plain": text, "text/markdown": text}, raw=True)
        return
    for key, text in texts.items():
        # Written out here, so that running a chapter does not need Sphinx.
        metadata = {"scrapbook": {"name": key, "mime_prefix": _GLUE_PREFIX}}
        bundle = {f"{_GLUE_PREFIX}text/plain": text, "text/plain": f"{key}: {text}"}
        display(bundle, metadata=metadata, raw=True)
