"""Turn a data frame of mixed columns into numbers of unit scale."""

import re
from collections.abc import Collection
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._base import Array, as_count, require_memory, warn
from .columns import MISSING, examine, habits, read, unread
from .scaler import UnitScaler

_OWN, _SHARED = 128, 64  # categories with a feature each; features that the others share in threes
_PARTS = "", " (weekday)", " (month)", " (hour)"


class Encoded(np.ndarray):
    """An array that tells the next step of a pipeline which column each feature came from."""

    sources: list[Any] | None = None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)


class TableEncoder(TransformerMixin, BaseEstimator):
    """Encode a pandas or polars frame of numbers, dates and text as centred samples of unit scale.

    Ids are left out, gaps filled, and numbers written as text are read. One warning names each
    column so treated, and what is ambiguous is refused: :ref:`app-tables` has the rules.

    Parameters
    ----------
    keep : collection, optional
        The names of columns to use even if they look like ids.
    max_categories : int, optional
        The most features for one column, whose rarest categories then share the last.

    Attributes
    ----------
    kinds_, notes_ : dict
        By column: "number", "date", "category" or "ignored"; and what was put right, if anything.
    """

    _refuses = True  # a column that can no longer be read

    def __init__(self, keep: Collection[Any] = (), max_categories: int | None = None) -> None:
        self.keep, self.max_categories = keep, max_categories

    def fit(self, X: Any, y: Any = None) -> Self:
        """Decide what each column of the training rows holds; none of them may be `y`."""
        most = 0 if self.max_categories is None else as_count(self.max_categories, "max_categories")
        table, keep = _as_frame(X), [self.keep] if isinstance(self.keep, str) else list(self.keep)
        if absent := [name for name in keep if name not in table]:
            raise ValueError(f"keep names {absent[0]!r}, which is no column of X; check its name.")
        name = getattr(y, "name", None)
        if isinstance(name, str) and name in table and table[name].equals(y):
            raise ValueError(f"X still holds the target {name!r}; pass X.drop(columns={name!r}).")
        own = {name: habits(column) for name, column in table.items()}
        shared = set().union(*own.values())
        found = {name: examine(name, table[name], name in keep, own[name], shared) for name in own}
        notes = {name: note for name, (_, note) in found.items() if note}
        report = "".join(f"\n- {name!r} {note}." for name, note in notes.items())
        used = {name: reading for name, (reading, _) in found.items() if reading.kind != "ignored"}
        if not used:
            raise ValueError(f"X has no usable column; check how the file was read.{report}")
        self._measure({name: read(table[name], reading) for name, reading in used.items()}, most)
        self._used, self.notes_, self.n_features_in_ = used, notes, table.shape[1]
        self.kinds_ = {name: reading.kind for name, (reading, _) in found.items()}
        if notes:
            remedy = "\nTo use a column that is left out, name it in keep." * (len(used) < len(own))
            warn(f"TableEncoder has changed how some columns are read:{report}{remedy}")
        return self

    def _measure(self, clean: dict[Any, Array], most: int) -> None:
        numbers = {name: values for name, values in clean.items() if values.ndim == 2}
        parts = {(name, j): a for name, values in numbers.items() for j, a in enumerate(values.T)}
        varied = {key for key, part in parts.items() if np.nanmin(part) < np.nanmax(part)}
        self._medians = {k: np.nanmedian(a) for k, a in parts.items() if k in varied or not k[1]}
        self._gaps = [name for name, values in numbers.items() if np.isnan(values).any()]
        self._features = [(name, f"{name}{_PARTS[j]}") for name, j in self._medians]
        self._features += [(name, f"{name} is missing") for name in self._gaps]
        self._slots = {}
        for name in (name for name in clean if name not in numbers):
            self._slots[name], labels = _slots(clean[name], most, len(self._features))
            self._features += [(name, f"{name} {label}") for label in labels]
        x, units = self._encode(clean), np.ones(len(self._features))
        for j, column in enumerate(x.T[: len(self._medians)]):
            span = np.ptp(column) or 1  # a rare flag, if standardised, would rule the distance
            units[j] = span * (np.std(column / span) if len(np.unique(column)) > 2 else 1)
        scaler = UnitScaler().fit(x / units)
        self._mean, self._scale = scaler.mean_ * units, scaler.scale_ * units

    def _encode(self, clean: dict[Any, Array]) -> Array:
        n, p = len(next(iter(clean.values()))), len(self._features)
        require_memory(lambda n: 4 * n * p, n, "TableEncoder")
        x = np.zeros((n, p))
        for i, ((name, j), median) in enumerate(self._medians.items()):
            x[:, i] = np.nan_to_num(clean[name][:, j], nan=median)
        for i, name in enumerate(self._gaps, len(self._medians)):
            x[:, i] = np.isnan(clean[name][:, 0])
        for name, slots in self._slots.items():
            rows = np.flatnonzero((codes := slots.index.get_indexer(clean[name])) >= 0)
            x[rows[:, None], slots.to_numpy()[codes[rows]]] = 1
        return x

    def transform(self, X: Any) -> Array:
        """Encode m rows as in training, as an array (m, p). Columns are found by name."""
        clean = self._read(X)
        x = ((self._encode(clean) - self._mean) / self._scale).view(Encoded)
        x.sources = [name for name, _ in self._features]
        return x

    def read(self, X: Any) -> pd.DataFrame:
        """Show how the rows are understood, as a frame of the columns used, with NaN for a gap.

        Dates are in seconds since 1970, and categories in lower case unless their case matters.
        """
        clean = {name: a.reshape(len(a), -1)[:, 0] for name, a in self._read(X).items()}
        return (frame := pd.DataFrame(clean, _as_frame(X).index)).mask(frame == "")

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the p features, as "age", "age is missing" or "plan = basic"."""
        check_is_fitted(self)
        return np.array([label for _, label in self._features], object)

    def _read(self, X: Any) -> dict[Any, Array]:
        check_is_fitted(self)
        table, clean = _as_frame(X), {}
        for name, reading in self._used.items():
            if name not in table:
                raise ValueError(
                    f"X lacks the column {name!r}; pass a data frame with the columns "
                    f"{list(self._used)}, and None for an unknown value."
                )
            values = clean[name] = read(column := table[name], reading)
            if reading.kind == "category":
                values = clean[name] = _as_known(values, known := self._slots[name].index)
                lost = column[(known.get_indexer(values) < 0) & (values != "")]
                fault, is_grave = "new categories", 5 <= len(lost) == np.sum(values != "")
            else:
                lost = unread(column, values, MISSING | reading.strays | {"inf", "-inf"})
                fault, is_grave = f"no {reading.kind}s", len(lost) > column.count() / 2
            for entry in lost.head(1):
                found = f"In {name!r}, {len(lost):,} of {len(column):,} entries are {fault}, like"
                if is_grave and self._refuses:
                    raise ValueError(f"{found} {entry!r}; write them as in training, or as None.")
                warn(f"{found} {entry!r}. They are taken for unknown; check their spelling.")
        return clean


def _slots(words: Array, most: int, start: int) -> tuple[pd.DataFrame, list[str]]:
    """Return each category's three features, which may all be one, and the features' labels."""
    distinct, counts = np.unique(words, return_counts=True)
    ranked = distinct[np.argsort(-counts, kind="stable")]
    count = min(len(ranked), most - (len(ranked) > most) if most else _OWN)
    common, rare = sorted(ranked[:count]), list(ranked[count:])
    labels = [f"= {word}" if word else "is missing" for word in common]
    shared = np.random.default_rng(0).integers(1 if most else _SHARED, size=(len(rare), 3))
    if rare:
        labels += ["is rare"] if most else [f"has code {i}" for i in range(_SHARED)]
    slots = np.r_[np.arange(count).repeat(3).reshape(-1, 3), count + shared]
    return pd.DataFrame(start + slots, pd.Index(common + rare, object)), labels


def _as_known(words: Array, known: pd.Index) -> Array:
    """Spell a code as in training, if a reader has dropped or added its leading zeros."""
    if (known.get_indexer(words) >= 0).all():
        return words
    bare = re.compile(r"^0+(?=\d+$)|(?<=\d)\.0$")
    spellings = {bare.sub("", word): word for word in known}
    return np.array([w if w in known else spellings.get(bare.sub("", w), w) for w in words], object)


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, str | pd.Series) or hasattr(X, "__fspath__"):
        raise ValueError(
            f"X is a {type(X).__name__}; pass a data frame, such as pd.read_csv(path), "
            "or pd.DataFrame([row]) for one row."
        )
    if hasattr(X, "get_columns"):  # polars, whose own conversion needs pyarrow
        kinds = {a: "category" for a, kind in X.schema.items() if str(kind)[:3] in ("Cat", "Enu")}
        X = pd.DataFrame(X.to_dict(as_series=False)).astype(kinds)
    table = pd.DataFrame(X)
    if table.empty:
        raise ValueError(f"X is empty (shape {table.shape}); pass at least one row and column.")
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise ValueError(f"X has two columns named {twice!r}; rename one.")
    for name in table.columns[[isinstance(entry, list | dict | set) for entry in table.iloc[0]]]:
        raise ValueError(f"{name!r} holds lists or the like; give it one value a row, or drop it.")
    return table.infer_objects()
