"""Tell what one column of a table holds, and read it as numbers or as categories."""

import re
import unicodedata
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from .._base import Array

_MISSING = {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "nan", "null", "none", "<na>"}
_MISSING |= {"#n/a", "missing", "unknown"}
_ID_NAME = re.compile(r"(.*[ _.-])?(id|ID|Id)|.*[a-z](Id|ID)|[Ii]ndex|[Rr]ow([ _]?[Nn]\w*)?|#")
_SAVED_INDEX = re.compile(r"Unnamed: \d+(\.\d+)?|level_0|")
# The marks that may part thousands, for each decimal mark.
_NUMBER = {
    ".": r"[+-]?(?:\d{1,3}(?:[, '’]\d{3})+|\d*)(?:\.\d*)?(?:e[+-]?\d+)?",
    ",": r"[+-]?(?:\d{1,3}(?:[. '’]\d{3})+|\d*)(?:,\d*)?(?:e[+-]?\d+)?",
}
_MOSTLY = 0.8  # of its entries must be numbers or dates, for a column of text to be read as such
_ENOUGH = 20  # rows, below which no column is taken for an identifier by its values alone


class Reading(NamedTuple):
    """How to read a column. Numbers written as text have a decimal mark, and perhaps a unit."""

    kind: Literal["number", "date", "category", "ignored"]
    decimal: str = "."
    unit: str = ""


def examine(name: Any, column: pd.Series, keep: bool) -> tuple[Reading, str]:
    """Return how to read a column, and what the user should be told of it, if anything."""
    if column.isna().all():
        return Reading("ignored"), "is empty, and is left out"
    if _SAVED_INDEX.fullmatch(str(name)) and not keep:
        return Reading("ignored"), "has no name, as a saved index has none, and is left out"
    if isinstance(column.dtype, pd.CategoricalDtype):
        return Reading("category"), _spellings(column)
    column = column.infer_objects()
    if types.is_datetime64_any_dtype(column):
        return Reading("date"), ""
    reading, note = (Reading("number"), "") if _is_numeric(column) else _examine_text(column)
    if reading.kind == "number":
        values = read(column, reading)
        if not keep and _is_identifier(str(name), values.dropna()):
            return Reading("ignored"), "looks like an id or a row number, and is left out"
        if np.isinf(pd.to_numeric(column, errors="coerce").astype(float)).any():
            note = "holds infinite values, which are taken for missing"
        if _ends_with_total(values.dropna().to_numpy()):
            total = "ends with the sum of its other entries; if that row holds totals, drop it"
            note = f"{note}; it {total}" if note else total
    if reading.kind == "category":
        words = read(column, reading)
        words = words[words != ""]
        is_long = len(words) >= _ENOUGH or _ID_NAME.fullmatch(str(name))
        if not keep and is_long and words.nunique() > len(words) / 2:
            return Reading("ignored"), (
                f"has {words.nunique():,} different texts in {len(words):,} rows, such as "
                f"{str(column.dropna().iloc[0])!r}, and is left out as an id; if they are dates "
                "or quantities, convert them first"
            )
    return reading, note


def read(column: pd.Series, reading: Reading) -> pd.Series:
    """Return floats with NaN for what is missing or unreadable, or categories with "" for it."""
    if reading.kind == "category":
        return _plain(column)
    column = column.infer_objects()
    if reading.kind == "date":
        text = column.astype(str).str.strip()
        text = text.where(text.str.match(r"\d{4}-\d\d-\d\d", na=False))  # no other is unambiguous
        dates = pd.to_datetime(text, errors="coerce", format="ISO8601", utc=True)
        return (dates - pd.Timestamp("1970-01-01", tz="UTC")).dt.total_seconds()
    if types.is_timedelta64_dtype(column):
        return column.dt.total_seconds()
    if _is_numeric(column):
        values = column.astype(float)
    else:
        text, unit = _plain(column).replace({"true": "1", "false": "0"}), reading.unit
        text = text.str.replace("−", "-").str.replace(r"^\((.*)\)$", r"-\1", regex=True)
        text = text.str.replace(unit, "", regex=False).str.strip() if unit else text
        text = text.where(text.str.fullmatch(_NUMBER[reading.decimal]), "")
        digits = text.str.replace(rf"[^\d{reading.decimal}e+-]", "", regex=True)
        values = pd.to_numeric(digits.str.replace(",", "."), errors="coerce").astype(float)
        # A true number among the text is not subject to its decimal mark.
        is_number = column.map(lambda entry: isinstance(entry, float)).astype(bool)
        values[is_number] = column[is_number].astype(float)
    return values.where(np.isfinite(values))


def unreadable(column: pd.Series, values: pd.Series) -> pd.Series:
    """Return the entries that gave no value, and are no usual sign of a missing one."""
    lost = column[values.isna()]
    return lost[~_plain(lost).isin(_MISSING)]


def _is_numeric(column: pd.Series) -> bool:
    return types.is_numeric_dtype(column) or types.is_timedelta64_dtype(column)


def _plain(column: pd.Series) -> pd.Series:
    """Return text without its case and spare spaces, in which 1.0 and 1 are alike."""

    def plain(entry: Any) -> str:
        is_whole = isinstance(entry, float) and entry.is_integer()
        text = unicodedata.normalize("NFC", str(int(entry) if is_whole else entry))
        return " ".join(text.split()).casefold()

    return column.astype(object).where(column.notna(), "").map(plain).astype(object)


def _examine_text(column: pd.Series) -> tuple[Reading, str]:
    text = _plain(column)
    given = text[~text.isin(_MISSING)]
    # A currency sign before the number, or a unit after it.
    units = given.str.extract(r"^[(+−-]?([$€£¥₹])|\d ?([^\d.,()]{1,12})$").bfill(axis=1)[0]
    unit = units.mode()[0].strip() if units.notna().sum() > len(given) / 2 else ""
    readings = [Reading("number", ".", unit), Reading("number", ",", unit), Reading("date")]
    counts = [read(column, reading).notna().sum() for reading in readings]
    reading, count = readings[int(np.argmax(counts))], max(counts)
    if count == 0 or count < _MOSTLY * len(given):
        mixed = "mixes numbers with other text, and is read as categories"
        return Reading("category"), mixed if count > len(given) / 2 else _spellings(column)
    values = read(column, reading)
    notes = [f"holds {reading.kind}s as text"]
    is_styled = values.notna() & pd.to_numeric(column, errors="coerce").ne(values)
    if reading.kind == "number" and is_styled.any():
        notes.append(f"{column[is_styled].iloc[0]!r} is read as {values[is_styled].iloc[0]:.10g}")
    if len(lost := column[values.isna() & column.notna()]):
        notes.append(
            f"{len(lost):,} of its entries are taken for missing, first {lost.iloc[0]!r} "
            f"in row {lost.index[0]}"
        )
    return reading, "; ".join(notes) if len(notes) > 1 else ""


def _spellings(column: pd.Series) -> str:
    distinct = column.dropna().drop_duplicates().astype(object)
    plain = _plain(distinct)
    if not plain.duplicated().any():
        return ""
    first, second = distinct[plain == plain[plain.duplicated()].iloc[0]].iloc[:2]
    return f"has categories such as {first!r} and {second!r}, which are taken for one"


def _ends_with_total(values: Array) -> bool:
    # Small whole numbers can add up to the last by chance, so it must also stand out.
    if len(values) < _ENOUGH or abs(values[-1]) <= 2 * np.abs(values[:-1]).max():
        return False
    return bool(np.isclose(values[-1], values[:-1].sum(), rtol=1e-3, atol=0))


def _is_identifier(name: str, values: pd.Series) -> bool:
    if not values.is_unique or np.any(values % 1):
        return False
    # So many pairs of measurements would be expected to coincide, in so small a range.
    collisions = len(values) ** 2 / (2 * (values.max() - values.min() + 1))
    return bool(_ID_NAME.fullmatch(name)) or collisions >= _ENOUGH / 2
