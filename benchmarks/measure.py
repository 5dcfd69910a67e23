"""Time work, and judge a ratio against its aim."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

_ROUNDS = 7
_PATIENCE = 5.0  # seconds spent on one piece of work, after which it is not repeated


class Timed(NamedTuple):
    """The least CPU time of some work, and what the work returned."""

    seconds: float
    value: Any


class Condition(NamedTuple):
    """An accuracy without which a speed does not count."""

    what: str
    gap: float
    tolerance: float

    @property
    def holds(self) -> bool:
        """Whether the gap is within the tolerance; a NaN is not."""
        return bool(self.gap <= self.tolerance)


@dataclass(frozen=True)
class Row:
    """One comparison. The aim bounds ours / reference ("at most") or its inverse ("faster")."""

    work: str
    beside: str
    ours: float
    reference: float
    kind: Literal["at most", "faster"]
    aim: float
    condition: Condition
    unit: str = "s"

    @property
    def ratio(self) -> float:
        """The measured ratio, the same way up as the aim."""
        return self.ours / self.reference if self.kind == "at most" else self.reference / self.ours

    @property
    def verdict(self) -> str:
        """Say "met" only if both the ratio and the accuracy are."""
        if not self.condition.holds:
            return "missed (accuracy)"
        met = self.ratio <= self.aim if self.kind == "at most" else self.ratio >= self.aim
        return "met" if met else "missed"


def once(work: Callable[[], Any]) -> Timed:
    """Run the work a single time."""
    start = time.process_time()
    value = work()
    return Timed(time.process_time() - start, value)


def side_by_side(*works: Callable[[], Any]) -> list[Timed]:
    """Run the works in turn, so that a slow spell of the machine falls on all of them."""
    runs: list[list[Timed]] = [[] for _ in works]
    for _ in range(_ROUNDS):
        for work, done in zip(works, runs, strict=True):
            if sum(run.seconds for run in done) < _PATIENCE:
                done.append(once(work))
    return [min(done, key=lambda run: run.seconds) for done in runs]
