"""Tell what one column of a table holds, and read it as numbers, dates or categories."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from numbers import Number
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from dateutil import parser

from .._base import Array

_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|row([ _]?n\w*)?|#)|.*[a-z](Id|ID)")
_TIME_NAME = re.compile(r"(?i)(.*[ _.-])?(year|month|week|day|date|hour|time|period|age|t)s?")
_SAVED_INDEX = re.compile(r"Unnamed: \d+(\.\d+)?|level_0|")
_MEASURE = re.compile(r"[kcmμ]?[mgl]|[$€£¥₹%k]|m?s|min|h|in|ft|mi|lb|oz|°[cf]|[kmgt]b")
_ORDERS = {"day first", "month first"}
_SHORT_YEAR = r"^\d\d?([/.-])\d\d?\1\d\d\b"
_MOSTLY = 0.8  # of its entries must be numbers or dates, for a column of text to be read as such
_ENOUGH = 20  # rows, below which no column is taken for an identifier by its values alone
MISSING = {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "nan", "null", "none", "<na>"}
MISSING |= {"#n/a", "missing", "unknown"}
SLASHED = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)((?:[ ,t].*)?)")  # day and month first
_MONTH = r"(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\.?"
_NAMED = rf"(\w+,? )?(\d+\w*[ -]{_MONTH}|{_MONTH} \d+\w*),?[ -]\d\d"
_DATE = re.compile(rf"\d{{4}}([/.-])\d\d?\1\d|{_NAMED}")
_FULL_WIDTH = {0xFEE0 + code: code for code in range(33, 127)}
_CURRENCIES = {"usd": "$", "eur": "€", "gbp": "£", "jpy": "¥", "inr": "₹"}
_UNIT = r"[^\d.,() ][^\d.,()]{0,11}"
_AMOUNT = re.compile(rf"([+-]?)([$€£¥₹]|[a-z]{{3}} )? ?([+-]?[\d.,][\d.,'’ e+-]*?) ?({_UNIT})?")
_WHOLE = r"[+-]?([1-9]\d{0,2}(G\d{2,3})*G\d{3}|\d*)"  # G stands for a mark between thousands
_DIGITS = {
    mark: re.compile(_WHOLE.replace("G", gap) + rf"(\{mark}\d*)?(e[+-]?\d+)?")
    for mark, gap in {".": "[, '’]", ",": "[. '’]"}.items()
}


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

    is_plain = column.dtype.kind in "biuf"
    values = column.to_numpy(float, na_value=np.nan) if is_plain else each(column, number)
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
    # 12.500 beside 950: a writer of decimals who kept those zeros would have put 950.000.
    if all(any(re.fullmatch(a, word) for word in words) for a in (r"\d+\.\d\d0", r"\d{3}")):
        found.add("thousands, perhaps")
    for date in filter(None, map(SLASHED.fullmatch, words)):
        found |= {"day first"} if int(date[1]) > 12 or date[2] == "." else set()
        found |= {"month first"} if int(date[3]) > 12 else set()
    return found


def examine(name: Any, column: pd.Series, keep: bool, own: set, others: set) -> tuple[Reading, str]:
    """Return how to read a column, given its `habits` and the table's, and what to say of it."""
    if column.isna().all():
        return Reading("ignored"), "is empty, and is left out"
    if _SAVED_INDEX.fullmatch(str(name)) and not keep:
        return Reading("ignored"), "has no name, as a saved index has none, and is left out"
    marks, orders = (own & kind or others & kind for kind in ({".", ","}, _ORDERS))
    has_comma = marks == {","} or (not marks and "thousands, perhaps" in own)
    reading = _choose(name, column, "," if has_comma else ".", orders)
    if reading.kind == "category":
        return _examine_words(name, column, keep)
    values, is_text = read(column, reading), column.dtype.kind == "O"
    given, lost = values[~np.isnan(values[:, 0]), 0], unread(column, values)
    notes: list[str] = []
    # An example shows the reading of text that is more than plain digits, or has a short year.
    odd = rf"(?i)[^\d\se+{'' if has_comma else '.'}-]" if reading.kind == "number" else _SHORT_YEAR
    for i, entry in enumerate(column[:2000] if is_text else ()):
        if isinstance(entry, str) and re.search(odd, entry) and np.isfinite(value := values[i, 0]):
            shown = f"{value:.10g}" if reading.kind == "number" else np.datetime64(int(value), "s")
            notes += [f"{entry!r} is read as {shown}"] * (not notes)
    if reading.kind == "number":
        if not keep and _is_identifier(str(name), given):
            return Reading("ignored"), "looks like an id or a row number, and is left out"
        # In a file with decimal commas, pandas reads the thousands of 59.222 as a fraction.
        if column.dtype.kind == "f" and marks == {","} and _may_be_thousands(given):
            raise ValueError(
                f"{name!r} holds numbers such as {given[0]:.3f}, but other columns have decimal "
                "commas, so its points may mark thousands; read the file with dtype=str."
            )
        # Small whole numbers can add up to the last by chance, so it must also stand out.
        stands_out = len(given) >= _ENOUGH and abs(given[-1]) > 2 * np.abs(given[:-1]).max()
        if stands_out and np.isclose(given[-1], given[:-1].sum(), rtol=1e-3, atol=0):
            notes.append("it ends with the sum of its other entries: drop any row of totals")
    for row, entry in lost.head(1).items():
        notes.append(f"{len(lost):,} entries are taken for missing, first {entry!r} in row {row}")
    note = "; ".join([f"holds {reading.kind}s{' as text' * is_text}", *notes]) if notes else ""
    return reading._replace(strays=frozenset(map(as_word, lost))), note


def _choose(name: Any, column: pd.Series, decimal: str, orders: set[str]) -> Reading:
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind in "biufm":
        return Reading("category" if column.dtype == "category" else "number")
    counts = column.dropna().iloc[:: len(column) // 5000 + 1].astype(object).value_counts()
    counts = counts[[as_word(entry) not in MISSING for entry in counts.index]]
    amounts = [as_amount(entry, decimal) for entry in counts.index]
    enough = max(_MOSTLY * counts.sum(), 1)
    if counts[~np.isnan([value for value, _ in amounts])].sum() >= enough:
        units = {unit[:2] + unit[2:].rstrip("s"): unit for _, unit in amounts if unit}
        is_bare = {"k", "m", "%"} & units.keys() and any(abs(a) > 0 and not b for a, b in amounts)
        if len(measures := sorted(filter(_MEASURE.fullmatch, units)) + [""] * bool(is_bare)) > 1:
            raise ValueError(
                f"{name!r} mixes the units {measures[0]!r} and {measures[1]!r}; convert it to one, "
                "or give it the dtype 'category'."
            )
        if len(units) <= 1:
            return Reading("number", decimal, "".join(units.values()))
    for order in sorted(orders or _ORDERS):
        if counts[np.isfinite([as_moment(a, order)[0] for a in counts.index])].sum() >= enough:
            slashed = filter(None, (SLASHED.fullmatch(as_word(entry)) for entry in counts.index))
            if len(orders) != 1 and (unsure := [a[0] for a in slashed if int(a[1]) != int(a[3])]):
                raise ValueError(
                    f"{name!r} holds dates such as {unsure[0]!r}, and does not show whether the "
                    "day or the month comes first; convert it with pandas.to_datetime and a format."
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
    is_mixed = column.dtype != "category" and max(len(words) / 2, 10) < int(numbers)
    return Reading("category"), "mixes numbers with text, and is read as categories" * is_mixed


def _may_be_thousands(values: Array) -> bool:
    are_whole = [np.allclose(values, values.round(digits), 0, 1e-9) for digits in (2, 3)]
    return are_whole == [False, True] and np.abs(values).max() < 1000


def _is_identifier(name: str, values: Array) -> bool:
    is_distinct = 0 < len(values) == len(np.unique(values))
    if not is_distinct or np.any(values % 1) or _TIME_NAME.fullmatch(name):
        return False
    # So many pairs of measurements would be expected to coincide, in so small a range.
    collisions = len(values) ** 2 / (2 * (np.ptp(values) + 1))
    return bool(_ID_NAME.fullmatch(name)) or collisions >= _ENOUGH / 2


def as_word(entry: Any, fold: bool = True) -> str:
    """Return text without spare spaces, or its case, in which 1.0 and 1 are alike."""
    is_whole = isinstance(entry, float) and entry.is_integer()
    text = " ".join(unicodedata.normalize("NFC", str(int(entry) if is_whole else entry)).split())
    return (text.casefold() if fold else text).translate(_FULL_WIDTH)


def as_amount(entry: Any, decimal: str) -> tuple[float, str]:
    """Return a number, or NaN, and any currency before it or unit after it."""
    if isinstance(entry, Number | np.bool_) and not isinstance(entry, complex):
        return float(entry), ""  # type: ignore[arg-type]
    if hasattr(entry, "total_seconds"):
        return entry.total_seconds(), ""
    text = re.sub(r"^\((.*)\)$", r"-\1", as_word(entry).replace("−", "-"))
    found = _AMOUNT.fullmatch({"true": "1", "false": "0"}.get(text, text))
    with suppress(ValueError):
        if found and _DIGITS[decimal].fullmatch(found[3]):
            digits = re.sub(rf"[^\d{decimal}e+-]", "", found[3]).replace(",", ".")
            unit = ((found[2] or "") + (found[4] or "")).strip()
            return float(found[1] + digits), _CURRENCIES.get(unit, unit)
    return np.nan, ""


def as_moment(entry: Any, order: str) -> tuple[float, float, float, float]:
    """Return the seconds since 1970, and the local weekday, month and hour; or else NaN."""
    text = as_word(entry.start_time if isinstance(entry, pd.Period) else entry)
    if (found := SLASHED.fullmatch(text)) and order:
        day, month = found.group(1, 3) if order == "day first" else found.group(3, 1)
        year = int(found[4]) + (len(found[4]) == 2) * (1900 if found[4] > "68" else 2000)
        text = f"{year:04}-{month:0>2}-{day:0>2}{found[5]}"
    for parse in (datetime.fromisoformat, parser.parse) if _DATE.match(text) else ():
        with suppress(ValueError, OverflowError):
            time = parse(text.upper())
            seconds = time.replace(tzinfo=time.tzinfo or UTC).timestamp()
            return seconds, time.weekday(), time.month, time.hour + time.minute / 60
    return np.nan, np.nan, np.nan, np.nan
