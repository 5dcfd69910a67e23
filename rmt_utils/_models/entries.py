"""Read one entry of a table as a word, a number or a date."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from dateutil import parser

MISSING = {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "nan", "null", "none", "<na>"}
MISSING |= {"#n/a", "missing", "unknown"}
SLASHED = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)((?:[ ,t].*)?)")  # day and month first
_MONTH = r"(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"\d{{4}}([/.-])\d\d?\1\d|(\w+,? )?(\d+\w*[ -]{_MONTH}|{_MONTH} \d+\w*),?[ -]\d\d"
)
_CURRENCIES = {"usd": "$", "eur": "€", "gbp": "£", "jpy": "¥", "inr": "₹"}
_AMOUNT = re.compile(
    r"([+-]?)([$€£¥₹]|[a-z]{3} )? ?([+-]?[\d.,][\d.,'’ e+-]*?) ?([^\d.,() ][^\d.,()]{0,11})?"
)
_DIGITS = {  # for each decimal mark
    mark: re.compile(
        rf"[+-]?([1-9]\d{{0,2}}({gap}\d{{2,3}})*{gap}\d{{3}}|\d*)(\{mark}\d*)?(e[+-]?\d+)?"
    )
    for mark, gap in {".": "[, '’]", ",": "[. '’]"}.items()
}


def as_word(entry: Any, fold: bool = True) -> str:
    """Return text without spare spaces, or its case, in which 1.0 and 1 are alike."""
    is_whole = isinstance(entry, float) and entry.is_integer()
    text = " ".join(unicodedata.normalize("NFC", str(int(entry) if is_whole else entry)).split())
    return text.casefold() if fold else text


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
