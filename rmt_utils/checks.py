"""State a claim in a notebook, so that it fails aloud when it stops being true."""

import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from IPython.display import display

from ._base import Array, ArrayLike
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
    """Let a failed `check` explain itself and go on, and an explorer do without a widget.

    `quote` then shows again any of the Markdown `sentences` that has ``«key»`` for its number.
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
    """Show a claim with its numbers, and raise ``AssertionError`` if they do not bear it out.

    Parameters
    ----------
    label, claim, because : str
        A name to link to, in lower case and hyphens; one sentence; and the tolerance's source.
    theory, threshold, baseline, published : array_like
        Exactly one reference: a prediction, a chosen level, another measurement, or a paper's
        value.
    measured, tolerance : array_like
        They broadcast with it. Every entry must hold; the one nearest to failing is shown.
    relation : {"=", "!=", ">", "<"}
        Whether `measured` is within the tolerance of the reference, outside, above or below that.
    rejects : mapping of str to array_like, optional
        Wrong references, by name. The check fails if it would also pass with one of them.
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
    claimed, others = (measured, tolerance, relation), (rejects or {}).items()
    try:
        holds, numbers = _compare(kind, reference, *claimed)
        survivors = [name for name, wrong in others if _compare("rejects", wrong, *claimed)[0]]
    except ValueError as error:
        if not MODE.enabled:
            raise
        cause = f"Its numbers are undefined at these settings: {error}"
        return display(wording.note(f"This could not be checked: {claim}", cause), raw=True)
    record = {"label": label, "claim": claim, **numbers, "because": because}
    record["entries"] = record.pop("entries")  # stored outputs have it last
    record |= {} if kind == "theory" else {"kind": kind}
    if holds and not survivors:
        record |= {"rejects": list(rejects)} if rejects else {}
        bundle = {"text/plain": f"✓ {wording.plain(record)}", _CHECK_MIME: json.dumps(record)}
        html = {"text/html": wording.passed_html(record)} if MODE.enabled else {}
        return display(bundle | html, raw=True)
    remarks = [f"That would also pass {survivors[0]}."] if holds else []
    if not MODE.enabled:
        lines = [f"Check {label} fails. {wording.plain(record)}", *remarks]
        raise AssertionError("\n  ".join(lines))
    verdict = "Here this is not decided" if holds else "Here this does not hold"
    found = " ".join([wording.details(record), *remarks])
    display(wording.note(f"{verdict}: {claim}", found, wording.CAUSES), raw=True)


def not_applicable(label: str, reason: str) -> None:
    """Stand in for the `check` of this label, with the sentence that says why it has no meaning."""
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


def _compare(
    name: str, reference: ArrayLike, measured: ArrayLike, tolerance: ArrayLike, relation: str
) -> tuple[bool, wording.Record]:
    """Return whether the relation holds, and the numbers of the worst entry."""
    expected, found, allowed = broadcast(
        **{name: as_floats(reference, name)},
        measured=as_floats(measured, "measured"),
        tolerance=as_nonnegative(tolerance, "tolerance"),
    )
    signed = {">": found - expected, "<": expected - found}.get(relation, abs(found - expected))
    slack = allowed - signed if relation == "=" else signed - allowed
    fails = slack < 0 if relation == "=" else slack <= 0
    scale = allowed if allowed.all() else max(slack.max(), np.finfo(float).tiny)
    # Rounded, or floating-point noise would choose among entries that agree exactly.
    worst = np.argmin(np.where(fails, slack, np.inf) if fails.any() else np.round(slack / scale, 2))
    return not fails.any(), {
        "theory": _rounded(expected.flat[worst], allowed.flat[worst]),
        "measured": _rounded(found.flat[worst], allowed.flat[worst]),
        "rule": _RELATIONS[relation],
        "tolerance": f"{allowed.flat[worst]:.2g}",
        "entries": expected.size,
    }


def _rounded(value: float, tolerance: float) -> str:
    """Format with at most five digits, none of them far below the tolerance."""
    # A share such as 0.5275 is a tie, which the order of a sum must not decide.
    value = float(f"{value:.12g}")
    if tolerance == 0:
        return f"{value + 0.0:.4g}"
    return f"{round(value, 1 - int(np.floor(np.log10(tolerance)))) + 0.0:.5g}"


def mean_and_error(runs: ArrayLike) -> tuple[Array, Array]:
    r"""Average independent `runs` (r, ...), and give the standard error :math:`s/\sqrt r` (...)."""
    values = as_runs(runs)
    return values.mean(axis=0), values.std(axis=0, ddof=1) / np.sqrt(len(values))


def fitted_exponent(
    sizes: ArrayLike, values: ArrayLike, errors: ArrayLike = 0
) -> tuple[Array, Array]:
    r"""Fit :math:`v \propto n^\alpha` on logarithmic axes, and return α and its standard error.

    The `sizes` are (m,). The independent `values` and their standard `errors` are (m,) or (m, j).
    """
    logs = np.log(as_nonnegative(sizes, "sizes", positive=True))
    values = as_nonnegative(values, "values", positive=True)
    values, errors = broadcast(values=values, errors=as_nonnegative(errors, "errors"))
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
