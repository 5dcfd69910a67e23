"""Run chapters as a reader might, with other parameters: ``python -m tools.variations [NAME ...]``.

A chapter runs with the small parameters of ``tests/chapters``; with every parameter at the low end
of its range; one step above that, for odd sizes; and with each parameter in turn at its high end.
A check may fail there, but no cell may raise, and no arithmetic may warn. ``NAME:trial``,
``NAME:low``, ``NAME:odd`` and ``NAME:PARAMETER`` pick one of these runs.
"""

import io
import math
import sys
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from rmt_utils import ranges
from rmt_utils._reader import MODE

from .chapters import chapters, has_tag, text_and_solutions, trials

Namespace = dict[str, Any]


def from_end(allowed: ranges.Range, high: bool, steps: int = 0) -> Any:
    """Return the value of a range that lies some steps from one of its ends."""
    if isinstance(allowed, ranges.OneOf):
        return allowed.values[-1 - steps if high else steps % len(allowed.values)]
    if isinstance(allowed, ranges.Several):
        count = min(max(allowed.fewest, 2), allowed.most) if steps else allowed.fewest
        values = [from_end(allowed.each, high, steps + i) for i in range(count)]
        return tuple(reversed(values) if high else values)
    if isinstance(allowed, ranges.Whole):
        step = allowed.step
        low = step * math.ceil(allowed.low / step)
        if high:
            return max(step * (int(allowed.high // step) - steps), low)
        value = low + steps * step
        return value if value in allowed else low
    stride = min((allowed.high - allowed.low) / 16, 1)
    return allowed.high - steps * stride if high else allowed.low + steps * stride


def has_high_end(allowed: ranges.Range) -> bool:
    """Return whether a range is bounded above."""
    if isinstance(allowed, ranges.Several):
        return has_high_end(allowed.each)
    return isinstance(allowed, ranges.OneOf) or allowed.high < math.inf


def declared_ranges(chapter: Path) -> dict[str, ranges.Range]:
    """Return the range of each parameter, when the others are as in the book."""
    cells, *_ = text_and_solutions(chapter)
    places = [i for i, cell in enumerate(cells) if has_tag(cell, "parameters")]
    found: dict[str, ranges.Range] = {}

    def note(name: str, value: object, allowed: ranges.Range, because: str = "") -> None:
        found[name] = allowed

    with patch.object(ranges, "require", note):
        for place in places:
            exec(f"{cells[place].source}\n{cells[place + 1].source}", {})
    return found


@contextmanager
def _as_a_reader() -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(chdir(stack.enter_context(TemporaryDirectory())))
        stack.enter_context(redirect_stdout(io.StringIO()))
        stack.enter_context(patch.object(MODE, "enabled", True))
        # Every frame is still drawn; turning it into pixels would be most of a small run.
        stack.enter_context(patch("rmt_utils.explorers._webp", lambda figure: ""))
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        warnings.simplefilter("error", RuntimeWarning)
        yield


def run(chapter: Path, variation: str) -> Namespace:
    """Run a whole chapter in this process, and return its variables."""
    namespace: Namespace = {"__name__": "__main__"}
    require = ranges.require

    def move_to_end(name: str, value: object, allowed: ranges.Range, because: str = "") -> None:
        if variation != "trial":
            value = namespace[name] = from_end(allowed, name == variation, int(variation == "odd"))
        require(name, value, allowed, because)

    def execute(cells: list[Any]) -> None:
        for cell in cells:
            title = cell.source.partition("\n")[0]
            exec(compile(cell.source, f"<cell {title}>", "exec"), namespace)
            if has_tag(cell, "parameters") and variation == "trial":
                namespace.update(trials(chapter)["parameters"])

    text, *solutions = text_and_solutions(chapter)
    with _as_a_reader(), patch.object(ranges, "require", move_to_end):
        execute(text)
        for claim in trials(chapter)["expect"] if variation == "trial" else []:
            assert eval(claim, namespace), claim
        for solution in reversed(solutions):  # since none may lean on an earlier one
            execute(solution)
    return namespace


def variations(chapter: Path) -> list[str]:
    """Return the names of a chapter's runs."""
    declared = declared_ranges(chapter)
    return ["trial", "low", "odd", *(name for name in declared if has_high_end(declared[name]))]


def main() -> int:
    """Try the chapters named on the command line, or all of them."""
    known = {path.stem: path for path in chapters()}
    failures = 0
    for request in sys.argv[1:] or known:
        name, _, chosen = request.partition(":")
        if name not in known:
            raise SystemExit(f"Unknown {name}; name one of {', '.join(known)}.")
        for variation in chosen.split(",") if chosen else variations(known[name]):
            start, verdict = time.process_time(), "runs"
            try:
                run(known[name], variation)
            except Exception:
                failures, verdict = failures + 1, f"FAILS\n{traceback.format_exc()}"
            print(f"{name}:{variation} ({time.process_time() - start:.0f} s) {verdict}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
