"""What a data frame says beyond its values: the names of its columns and of its rows."""

from collections.abc import Mapping
from typing import Any

from .types import Array


def column_names(value: Any) -> list[Any] | None:
    """Return the names of a data frame's columns, and None for an array."""
    return list(value.columns) if hasattr(value, "columns") else None


def require_same_columns(value: Any, name: str, names: list[Any] | None, source: str) -> None:
    """Refuse a frame whose columns are not the ``names`` of ``source``, in their order."""
    found = column_names(value)
    if found is None or names is None or found == names or len(found) != len(names):
        return
    ours, theirs = next(pair for pair in zip(found, names, strict=True) if pair[0] != pair[1])
    if set(found) == set(names) or (isinstance(ours, str) and isinstance(theirs, str)):
        raise ValueError(
            f"{name} has the column {ours!r} where {source} has {theirs!r}; give both the same "
            f"columns in the same order, or pass {name}.to_numpy() to pair them by position."
        )


def require_same_rows(y: Any, name: str, x: Any, x_name: str = "x") -> None:
    """Refuse two pandas objects that hold the same rows in different orders."""
    both_indexed = hasattr(x, "iloc") and hasattr(y, "iloc")
    if both_indexed and not x.index.equals(y.index) and set(x.index) == set(y.index):
        raise ValueError(
            f"{name} has the index of {x_name} in another order; pass "
            f"{name}.loc[{x_name}.index], or {name}.to_numpy() if the positions are right."
        )


def by_label(value: Any, name: str, classes: Array) -> Any:
    """List the entries of a dict or a Series in the order of ``classes``; pass others through."""
    if not (isinstance(value, Mapping) or (hasattr(value, "iloc") and value.ndim == 1)):
        return value
    entries = dict(value.items())
    if not (missing := [label for label in classes.tolist() if label not in entries]):
        return [entries[label] for label in classes.tolist()]
    if list(entries) == list(range(len(classes))):  # the default index names nothing
        return list(entries.values())
    raise ValueError(
        f"{name} has no entry for the class {missing[0]!r}; index it by the labels, or pass a "
        "list in their sorted order."
    )
