"""Tell what one column of a table holds, and read it as numbers, dates or categories."""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from .._base import Array
from .entries import MISSING, SLASHED, as_amount, as_moment, as_word

_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|row([ _]?n\w*)?|#)|.*[a-z](Id|ID)")
_TIME_NAME = re.compile(r"(?i)(.*[ _.-])?(year|month|week|day|date|hour|time|period|age|t)s?")
_SAVED_INDEX = re.compile(r"Unnamed: \d+(\.\d+)?|level_0|")
_MEASURE = re.compile(r"[kcmµ]?[mgl]|[$€£¥₹%k]|m?s|min|h|in|ft|mi|lb|oz|°[cf]|[kmgt]b")
_MOSTLY = 0.8  # of its entries must be numbers or dates, for a column of text to be read as such
_ENOUGH = 20  # rows, below which no column is taken for an identifier by its values alone


class Reading(NamedTuple):
    """How to read a column."""

    kind: Literal["number", "date", "category", "ignored"]
    decimal: str = "."
    unit: str = ""
    order: str = ""  # "day first" or "month first", for dates such as 03/04/2024
    folds: bool = True  # whether words that differ only by case are one category
    strays: frozenset[str] = frozenset()  # entries that could not be read in training


def each(column: pd.Series, function: Callable[[Any], Any], missing: Any = np.nan) -> Array:
    """Apply a function to each distinct entry, and give its result for every row."""
    codes, distinct = pd.factorize(column.astype(object))
    return np.array([*map(function, distinct), missing], object if missing == "" else float)[codes]


def read(column: pd.Series, reading: Reading) -> Array:
    """Return categories with "" for a gap; or floats with NaN, in four columns for dates."""
    if reading.kind == "category":
        return each(column, lambda entry: as_word(entry, reading.folds), "")
    if reading.kind == "date":
        return each(column, lambda entry: as_moment(entry, reading.order), [np.nan] * 4)

    def number(entry: Any) -> float:
        value, unit = as_amount(entry, reading.decimal)
        return value if unit.rstrip("s") in ("", reading.unit.rstrip("s")) else np.nan

    values = (
        column.to_numpy(float, na_value=np.nan)
        if column.dtype.kind in "biuf"
        else each(column, number)
    )
    return np.where(np.isfinite(values), values, np.nan)[:, None]


def unread(column: pd.Series, values: Array, expected: Any = ()) -> pd.Series:
    """Return the entries that gave no value, and are none of the ``expected`` words."""
    lost = column[np.isnan(values[:, 0]) & column.notna().to_numpy()]
    return lost[np.array([as_word(entry) not in expected for entry in lost], bool)]


def habits(column: pd.Series) -> set[str]:
    """Return the decimal marks and the orders of dates that the column's own text proves."""
    distinct = column.dropna().unique()[:2000] if column.dtype.kind in "OSU" else ()
    words = [as_word(entry) for entry in distinct if isinstance(entry, str)]
    is_read = ~np.isnan([[as_amount(word, mark)[0] for word in words] for mark in ".,"])
    more = np.diff(is_read.sum(axis=1))[0] * (is_read.any(axis=0).sum() > len(words) / 2)
    found = {"," if more > 0 else "."} if more else set()
    for date in filter(None, map(SLASHED.fullmatch, words)):
        found |= {"day first"} if int(date[1]) > 12 or date[2] == "." else set()
        found |= {"month first"} if int(date[3]) > 12 else set()
    return found


def examine(
    name: Any, column: pd.Series, keep: bool, own: set[str], others: set[str]
) -> tuple[Reading, str]:
    """Return how to read a column, given its `habits` and the table's, and what to say of it."""
    if column.isna().all():
        return Reading("ignored"), "is empty, and is left out"
    if _SAVED_INDEX.fullmatch(str(name)) and not keep:
        return Reading("ignored"), "has no name, as a saved index has none, and is left out"
    marks, orders = (
        own & kind or others & kind for kind in ({".", ","}, {"day first", "month first"})
    )
    reading = _choose(name, column, "," if marks == {","} else ".", orders)
    if reading.kind == "category":
        return _examine_words(name, column, keep)
    values = read(column, reading)
    given, notes, lost = values[~np.isnan(values[:, 0]), 0], [], unread(column, values)
    if reading.kind == "number":
        if not keep and _is_identifier(str(name), given):
            return Reading("ignored"), "looks like an id or a row number, and is left out"
        # In a file with decimal commas, pandas reads the thousands of 59.222 as a fraction.
        if column.dtype.kind == "f" and marks == {","} and _may_be_thousands(given):
            raise ValueError(
                f"{name!r} holds numbers such as {given[0]:.3f}, but other columns have decimal "
                "commas, so its points may mark thousands; read the file with dtype=str."
            )
        plain = pd.to_numeric(column, errors="coerce") if column.dtype.kind == "O" else values[:, 0]
        for i in np.flatnonzero(
            ~np.isclose(each(pd.Series(plain), float), values[:, 0]) & ~np.isnan(values[:, 0])
        )[:1]:
            notes.append(f"{column.iloc[i]!r} is read as {values[i, 0]:.10g}")
        # Small whole numbers can add up to the last by chance, so it must also stand out.
        stands_out = len(given) >= _ENOUGH and abs(given[-1]) > 2 * np.abs(given[:-1]).max()
        if stands_out and np.isclose(given[-1], given[:-1].sum(), rtol=1e-3, atol=0):
            notes.append("it ends with the sum of its other entries: drop any row of totals")
    for row, entry in lost.head(1).items():
        notes.append(
            f"{len(lost):,} of its entries are taken for missing, first {entry!r} in row {row}"
        )
    holds = f"holds {reading.kind}s{' as text' * (column.dtype.kind == 'O')}"
    return reading._replace(strays=frozenset(map(as_word, lost))), "; ".join(
        [holds, *notes]
    ) * bool(notes)


def _choose(name: Any, column: pd.Series, decimal: str, orders: set[str]) -> Reading:
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind in "biufm":
        return Reading("category" if column.dtype == "category" else "number")
    counts = column.dropna().iloc[:: len(column) // 5000 + 1].astype(object).value_counts()
    counts = counts[[as_word(entry) not in MISSING for entry in counts.index]]
    amounts, enough = (
        [as_amount(entry, decimal) for entry in counts.index],
        max(_MOSTLY * counts.sum(), 1),
    )
    if counts[~np.isnan([value for value, _ in amounts])].sum() >= enough:
        units = {unit[:2] + unit[2:].rstrip("s"): unit for _, unit in amounts if unit}
        if len(measures := sorted(filter(_MEASURE.fullmatch, units))) > 1:
            raise ValueError(
                f"{name!r} mixes the units {measures[0]!r} and {measures[1]!r}; convert it to one, "
                "or give it the dtype 'category'."
            )
        if len(units) <= 1:
            return Reading("number", decimal, *units.values())
    for order in sorted(orders) or ["day first", "month first"]:
        if (
            counts[[np.isfinite(as_moment(entry, order)[0]) for entry in counts.index]].sum()
            >= enough
        ):
            slashed = [
                found for entry in counts.index if (found := SLASHED.fullmatch(as_word(entry)))
            ]
            if len(orders) != 1 and (
                unsure := [date[0] for date in slashed if int(date[1]) != int(date[3])]
            ):
                raise ValueError(
                    f"{name!r} holds dates such as {unsure[0]!r}, and does not show whether the day "
                    "or the month comes first; convert it with pandas.to_datetime and a format."
                )
            return Reading("date", order=order * (len(orders) == 1))
    return Reading("category")


def _examine_words(name: Any, column: pd.Series, keep: bool) -> tuple[Reading, str]:
    given = column.dropna().astype(object)
    words = (distinct := given.drop_duplicates()).map(as_word)
    is_long = len(given) >= _ENOUGH or _ID_NAME.fullmatch(str(name))
    if not keep and is_long and words.nunique() > len(given) / 2 and column.dtype != "category":
        return Reading("ignored"), (
            f"has {words.nunique():,} different texts in {len(given):,} rows, such as "
            f"{str(given.iloc[0])!r}, and is left out as an id; if they are dates or quantities, "
            "convert them first"
        )
    if words.duplicated().any():
        pair = distinct[words == (twice := words[words.duplicated()]).iloc[0]]
        # In a short code such as AA, Aa and aa, or one such as AaBb, the case is the meaning.
        is_word = twice.isin([*"mfynt", "no"]) | (twice.str.len() > 2)
        is_odd = distinct[words.isin(twice)].map(str).str.fullmatch(r"([A-Z][a-z]){2,3}")
        folds = bool(is_word.any() and not is_odd.any())
        verdict = "taken for one" if folds else "kept apart if their case differs"
        note = f"has categories such as {pair.iloc[0]!r} and {pair.iloc[1]!r}, which are {verdict}"
        return Reading("category", folds=folds), note
    numbers = sum(np.isfinite(as_amount(word, ".")[0]) for word in words)
    is_mixed = column.dtype != "category" and max(len(words) / 2, 10) < numbers
    return Reading("category"), "mixes numbers with other text, and is read as categories" * bool(
        is_mixed
    )


def _may_be_thousands(values: Array) -> bool:
    are_whole = [np.allclose(values, values.round(digits), 0, 1e-9) for digits in (2, 3)]
    return are_whole == [False, True] and np.abs(values).max() < 1000


def _is_identifier(name: str, values: Array) -> bool:
    if (
        not len(values)
        or np.any(values % 1)
        or len(np.unique(values)) < len(values)
        or _TIME_NAME.fullmatch(name)
    ):
        return False
    # So many pairs of measurements would be expected to coincide, in so small a range.
    collisions = len(values) ** 2 / (2 * (np.ptp(values) + 1))
    return bool(_ID_NAME.fullmatch(name)) or collisions >= _ENOUGH / 2
