"""The range of each parameter of a chapter, and the one message for a value outside it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np

__all__ = ["Number", "OneOf", "OutOfRange", "Several", "Whole", "require"]


class OutOfRange(ValueError):
    """A parameter is outside its range. A notebook shows the message, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@dataclass(frozen=True)
class Number:
    """The finite numbers from `low` to `high`, both included; by default, with no upper end."""

    low: float
    high: float = math.inf

    def __contains__(self, value: Any) -> bool:
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        return is_number and self.low <= value <= self.high and value < math.inf

    def __str__(self) -> str:
        upper = "upward" if self.high == math.inf else f"to {self.high:.10g}"
        return f"a number from {self.low:.10g} {upper}"


@dataclass(frozen=True)
class Whole(Number):
    """The integers from `low` to `high`, both included, that are multiples of `step`."""

    step: int = 1

    def __contains__(self, value: Any) -> bool:
        return isinstance(value, Integral) and super().__contains__(value) and not value % self.step

    def __str__(self) -> str:
        kinds = {1: "a whole number", 2: "an even number"}
        kind = kinds.get(self.step, f"a multiple of {self.step}")
        return super().__str__().replace("a number", kind)


@dataclass(frozen=True)
class OneOf:
    """A short sequence of the `values` that are allowed."""

    values: Sequence[Any]

    def __contains__(self, value: Any) -> bool:
        return any(type(value) is type(known) and value == known for known in self.values)

    def __str__(self) -> str:
        return f"one of {', '.join(map(repr, self.values))}"


@dataclass(frozen=True)
class Several:
    """Tuples or lists of `fewest` to `most` different values, from the range `each`.

    If `increasing`, they must be in that order.
    """

    each: "Range"
    fewest: int = 1
    most: int = 12
    increasing: bool = False

    def __contains__(self, values: Any) -> bool:
        values = values.tolist() if isinstance(values, np.ndarray) else values
        if not isinstance(values, tuple | list | range):
            return False
        return (
            self.fewest <= len(values) <= self.most
            and all(value in self.each and values.count(value) == 1 for value in values)
            and (not self.increasing or all(a < b for a, b in pairwise(values)))
        )

    def __str__(self) -> str:
        count = self.most if self.fewest == self.most else f"{self.fewest} to {self.most}"
        order = "increasing" if self.increasing else "different"
        return f"a list of {count} {order} values, each {self.each}"


Range = Number | OneOf | Several


def require(name: str, value: object, allowed: Range, because: str = "") -> None:
    """Stop a notebook at once if a parameter is outside its range.

    It raises `OutOfRange` unless `value` is in `allowed`, a range that may depend on the
    parameters already required. `because` is a clause, for an end that would surprise.
    """
    if value not in allowed:
        reason = f", because {because}" if because else ""
        raise OutOfRange(f"{name} is {value!r}, but must be {allowed}{reason}.")
