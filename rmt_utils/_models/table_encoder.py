"""Turn a data frame of mixed columns into numbers of unit scale."""

from collections.abc import Collection
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.validation import check_is_fitted

from .._base import Array, require_memory, warn
from .._base.inputs import as_count
from .columns import Reading, examine, read, unreadable
from .scaler import UnitScaler


class TableEncoder(TransformerMixin, BaseEstimator):
    """Encode a data frame of numbers, dates and text as samples of unit scale.

    Numbers and dates are standardised. A missing one becomes the median, and an extra
    feature records that it was missing. Each category gets a feature of its own,
    whatever its case and spaces; one that `fit` has not seen gets none. The result is
    centred, with mean squared length 1, and has a row for every row given.

    Ids, row numbers and saved indices are left out, and numbers written as text, such
    as ``"1,200"`` or ``"$5"``, are read. One warning names each column so treated. To
    have numeric codes taken for categories, give their column the dtype "category".

    Parameters
    ----------
    keep : collection, optional
        The names of columns to use even if they look like ids.
    max_categories : int
        The most features for one column; its rarest categories share the last.

    Attributes
    ----------
    kinds_ : dict
        For each column's name, "number", "date", "category" or "ignored".
    notes_ : dict
        For each column that was put right or left out, what was done.

    Examples
    --------
    >>> table = pd.DataFrame({"age": [20, 40, None], "plan": ["basic", "plus", "basic"]})
    >>> encoder = TableEncoder().fit(table)
    >>> encoder.get_feature_names_out().tolist()
    ['age', 'age is missing', 'plan = basic', 'plan = plus']
    >>> encoder.transform(pd.DataFrame([{"age": 30, "plan": "new"}])).round(2).tolist()
    [[0.0, -0.26, -0.52, -0.26]]
    """

    def __init__(self, keep: Collection[Any] = (), max_categories: int = 50) -> None:
        self.keep = keep
        self.max_categories = max_categories

    def fit(self, X: Any, y: Any = None) -> Self:
        """Decide what each column holds, measure it, and return the transformer.

        Parameters
        ----------
        X : pandas.DataFrame of shape (n, columns)
            The training rows, without the target's column.
        y : optional
            Used only to notice that it is still a column of `X`.
        """
        most = as_count(self.max_categories, "max_categories")
        table, keep = _as_frame(X), [self.keep] if isinstance(self.keep, str) else list(self.keep)
        if absent := [name for name in keep if name not in table]:
            raise ValueError(f"keep names {absent[0]!r}, which is no column of X; check its name.")
        name = getattr(y, "name", None)
        if isinstance(name, str) and name in table and table[name].equals(y):
            raise ValueError(f"X still holds the target {name!r}; pass X.drop(columns={name!r}).")
        found = {name: examine(name, table[name], name in keep) for name in table}
        readings = {name: reading for name, (reading, _) in found.items()}
        notes = {name: note for name, (_, note) in found.items() if note}
        report = "".join(f"\n- {name!r} {note}." for name, note in notes.items())
        used = {name: reading for name, reading in readings.items() if reading.kind != "ignored"}
        if not used:
            raise ValueError(
                f"X has no column that can be used; check how the file was read.{report}"
            )
        clean = _read(table, used)
        words = [i for i, reading in enumerate(used.values()) if reading.kind == "category"]
        numbers = [i for i in range(len(used)) if i not in words]
        features = 2 * len(numbers) + int(np.minimum(clean[words].nunique(), most).sum())
        require_memory(lambda n: 4 * n * features, len(table), "TableEncoder")
        one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=most, sparse_output=False)
        parts = ColumnTransformer([
            ("numbers", make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
            ("missing", MissingIndicator(error_on_new=False), numbers),
            ("words", one_hot, words),
        ])  # fmt: skip
        # By position and as arrays, whatever scikit-learn is set to return elsewhere.
        self._steps = make_pipeline(parts, UnitScaler()).set_output(transform="default").fit(clean)
        self._used, self.notes_, self.n_features_in_ = used, notes, table.shape[1]
        self.kinds_ = {name: reading.kind for name, reading in readings.items()}
        if notes:
            left_out = any(readings[name].kind == "ignored" for name in notes)
            remedy = "\nTo use a column that is left out, name it in keep." * left_out
            warn(f"TableEncoder has changed how some columns are read:{report}{remedy}")
        return self

    def transform(self, X: Any) -> Array:
        """Encode a data frame of m rows as the training rows were, in an array of shape (m, p).

        Its columns are found by name. Those that `fit` did not use may be absent.
        """
        clean = self._checked(X)
        return self._steps.transform(clean)

    def read(self, X: Any) -> pd.DataFrame:
        """Show how the rows of a data frame are understood, before anything is imputed or scaled.

        The result is a data frame of the columns that are used: numbers, dates in seconds since
        1970, and categories in lower case. What is missing or unreadable is NaN.
        """
        clean = self._checked(X)
        clean.index, clean.columns = pd.DataFrame(X).index, list(self._used)
        return clean.mask(clean == "")

    def _checked(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        table = _as_frame(X)
        if absent := [name for name in self._used if name not in table]:
            raise ValueError(
                f"X lacks the column {absent[0]!r}; pass a data frame with the columns "
                f"{list(self._used)}, and None for an unknown value."
            )
        clean = _read(table, self._used)
        for i, (name, reading) in enumerate(self._used.items()):
            lost = unreadable(table[name].reset_index(drop=True), clean[i])
            if len(lost) and name not in self.notes_:
                warn(
                    f"{name!r} holds {reading.kind}s, but {len(lost):,} of its entries are not, "
                    f"such as {lost.iloc[0]!r}, and are taken for missing; write them "
                    "as in training."
                )
        return clean

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the p features, as "age", "age is missing" or "plan = basic"."""
        check_is_fitted(self)
        parts = self._steps[0].named_transformers_
        words = [name for name, reading in self._used.items() if reading.kind == "category"]
        numbers = [name for name in self._used if name not in words]
        names = [str(name) for name in numbers]
        if numbers:
            names += [f"{numbers[i]} is missing" for i in parts["missing"].features_]
        if words:
            encoder = parts["words"]
            columns = zip(words, encoder.categories_, encoder.infrequent_categories_, strict=True)
            for name, categories, rare in columns:
                common = [word for word in categories if rare is None or word not in rare]
                names += [f"{name} = {word}" if word else f"{name} is missing" for word in common]
                names += [f"{name} is rare"] * (rare is not None)
        return np.array(names, dtype=object)


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, str | pd.Series) or hasattr(X, "__fspath__"):
        raise ValueError(
            f"X is a {type(X).__name__}; pass a data frame, such as pd.read_csv(path), "
            "or pd.DataFrame([row]) for one row."
        )
    table = pd.DataFrame(X)
    if table.empty:
        raise ValueError(f"X is empty (shape {table.shape}); pass at least one row and column.")
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise ValueError(f"X has two columns named {twice!r}; rename one.")
    # Positions that count from 0 stand in for an index with repeats, which pandas cannot align.
    return table if table.index.is_unique else table.reset_index(drop=True)


def _read(table: pd.DataFrame, readings: dict[Any, Reading]) -> pd.DataFrame:
    columns = [read(table[name], reading).to_numpy() for name, reading in readings.items()]
    return pd.DataFrame(dict(enumerate(columns)))
