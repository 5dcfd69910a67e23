"""Write the measurements as a page of the book."""

import platform
from collections.abc import Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import psutil
from threadpoolctl import threadpool_info

from .measure import Row

_PAGE = """\
(app-benchmarks)=
# Benchmarks

`{command}` wrote this page. {met} of its {total} aims are met. Each piece of work is timed
beside a reference in the same run, because the ratio carries over to other machines better than
the seconds do.

| Work | Beside | Ours | Reference | Ratio | Aim | Verdict |
| --- | --- | --- | --- | --- | --- | --- |
{speeds}

## Accuracy

A speed counts only if the result that was timed meets its condition.

| Work | Condition | Measured | At most |
| --- | --- | --- | --- |
{accuracies}

## Method

- Times are CPU seconds with one BLAS thread. The two sides take turns, up to seven times or until
  a side has used five seconds, and the least time counts. Long work therefore runs once.
- Our times start from arrays, or from a `Mixture` for the rows on MNIST covariances. They include
  the input checks and every factorisation.
- The floor is `x @ x.T`, `x_test @ x.T`, LAPACK's divide-and-conquer eigensolver on a kernel matrix
  that is already computed, and the product of the test matrix with the eigenvectors. The theory
  does all of that, so the time of `Ridge` over that of the floor bounds its speed-up.
- Training includes drawing the weights, computing the features and predicting on the test set.
  `Ridge` has its default solver, and one penalty for each of 40 copies of the target.
- One trained network strays from the mean error by a share of order $1/\\sqrt N$, so the conditions
  that compare with single networks allow $2/\\sqrt N$, at the median width.
- The common covariance has eigenvalues evenly spaced from 1 to 10, with $p/n = 1/4$. freealg runs
  with its default settings.
- The dense covariances are those of the MNIST digits 0, 1 and 2, with $n = 500$; the flow has
  $n = 784$ and 51 times from 0.01 to 1000. Pixels are centred, with unit mean variance. The
  inversion is `numpy.linalg.inv`.
- The large problem tells odd digits from even ones. Each side runs in a fresh process. Peak memory
  is the largest rise in resident memory during the call, sampled every 5 ms.

`python -m benchmarks --help` shows how to run single rows.

## Hardware

| Item | Value |
| --- | --- |
{hardware}
"""


def speeds(rows: Sequence[Row]) -> str:
    """Return the body of the main table."""
    lines = []
    for row in rows:
        ratio, aim = f"{_number(row.ratio)}×", f"at most {row.aim:g}×"
        if row.kind == "faster":
            ratio, aim = f"{ratio} faster", f"at least {row.aim:g}× faster"
        sizes = (f"{_number(size)} {row.unit}" for size in (row.ours, row.reference))
        verdict = row.verdict if row.verdict == "met" else f"**{row.verdict}**"
        lines.append(_line(row.work, row.beside, *sizes, ratio, aim, verdict))
    return "\n".join(lines)


def accuracies(rows: Sequence[Row]) -> str:
    """Return the body of the table of conditions, each once."""
    first = {row.condition: row.work for row in reversed(rows)}
    return "\n".join(
        _line(first[c], c.what, f"{c.gap:.2g}", f"{c.tolerance:.2g}")
        for c in dict.fromkeys(row.condition for row in rows)
    )


def render(rows: Sequence[Row], command: str) -> str:
    """Return the whole page."""
    return _PAGE.format(
        command=command,
        met=sum(row.verdict == "met" for row in rows),
        total=len(rows),
        speeds=speeds(rows),
        accuracies=accuracies(rows),
        hardware="\n".join(_line(*item) for item in _hardware().items()),
    )


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def _hardware() -> dict[str, str]:
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    blas = {f"{pool['internal_api']} {pool['version']}" for pool in pools}
    return {
        "Processor": f"{_processor()}, {psutil.cpu_count()} logical cores",
        "Memory": f"{psutil.virtual_memory().total / 2**30:.0f} GiB",
        "System": f"{platform.system()} {platform.machine()}, Python {platform.python_version()}",
        "BLAS": ", ".join(sorted(blas)) or "unknown",
        **{name: _version(name) for name in ("numpy", "scipy", "scikit-learn", "freealg")},
    }


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    for line in info.read_text().splitlines() if info.exists() else ():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or "unknown"


def _version(name: str) -> str:
    try:
        return version(name)
    except PackageNotFoundError:
        return "not installed"
