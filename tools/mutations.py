"""Break each main formula in a copy of the package, and require that a chapter's checks notice.

Run ``python -m tools.mutations [NAME ...]``. Only a failed `check` counts: a changed digit,
which nbval would also catch, shows that a number moved but not that it is wrong.
"""

import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import nbformat
import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from .chapters import ROOT
from .run import execute


class Mutation(NamedTuple):
    """A fault, the file of the package that gets it, and the chapter that must find it."""

    fault: str
    file: str
    apply: Callable[[Path], None]
    chapter: str


def _replace(right: str, wrong: str) -> Callable[[Path], None]:
    def apply(path: Path) -> None:
        source = path.read_text("utf-8")
        if source.count(right) != 1:
            raise ValueError(f"{path.name} must contain {right!r} once; update the mutation.")
        path.write_text(source.replace(right, wrong), "utf-8")

    return apply


def _add_noise(path: Path) -> None:
    rng = np.random.default_rng(0)
    with safe_open(path, "numpy") as file:
        metadata = file.metadata()
    noisy = {
        name: (value + value.std() * rng.standard_normal(value.shape)).astype(value.dtype)
        for name, value in sorted(load_file(path).items())
    }
    save_file(noisy, path, metadata)


MUTATIONS = {
    "delta": Mutation(
        "Theorem 1's δ has the printed 1/N",
        "_random_features.py",
        _replace(
            "widths.flat[rows], penalty)",
            "widths.flat[rows] ** 2 / data.n, penalty * widths.flat[rows] / data.n)",
        ),
        "random-networks/theorem1",
    ),
    "kernel": Mutation(
        "the erf kernel has 1 + A for 1/2 + A",
        "_closed_forms.py",
        _replace("g / np.sqrt(0.5 + a) / np.sqrt(0.5 + b)", "g / np.sqrt(1 + a) / np.sqrt(1 + b)"),
        "random-networks/kernel",
    ),
    "d2": Mutation(
        "ReLU's d2 is halved",
        "_closed_coefficients.py",
        _replace("even / (2 * np.pi * tau)", "even / (4 * np.pi * tau)"),
        "random-networks/theorem2",
    ),
    "spike": Mutation(
        "the flow's spike has the mass s - √c for (s² - c)/s",
        "_isotropic.py",
        _replace("1 - (root / scale) ** 2]", "1 - root / scale]"),
        "dynamics/gradient-flow",
    ),
    "block": Mutation(
        "the Gram resolvent's class block is diagonal, as printed",
        "_gram.py",
        _replace("(block / np.sqrt(", "(np.diag(np.diag(block)) / np.sqrt("),
        "universality/gram-resolvent",
    ),
    "generator": Mutation(
        "the generator's weights are half noise",
        "gan/weights/generator.safetensors",
        _add_noise,
        "universality/gan-images",
    ),
}


def failed_checks(mutation: Mutation) -> list[str]:
    """Run the whole chapter against a mutated package; return the labels that fail."""
    notebook = nbformat.read(ROOT / "book" / f"{mutation.chapter}.ipynb", as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        # A kernel imports from its working directory first.
        package = Path(folder) / "rmt_utils"
        shutil.copytree(ROOT / "rmt_utils", package, ignore=shutil.ignore_patterns("__pycache__"))
        mutation.apply(package / mutation.file)
        execute(notebook, Path(folder), allow_errors=True)
    errors = [out.get("evalue", "") for cell in notebook.cells for out in cell.get("outputs", [])]
    return re.findall(r"^Check (\S+) fails", "\n".join(errors), re.MULTILINE)


def main() -> int:
    """Try the mutations named on the command line, or all of them."""
    if unknown := set(sys.argv[1:]) - set(MUTATIONS):
        raise SystemExit(f"Unknown {', '.join(unknown)}; choose from {', '.join(MUTATIONS)}.")
    chosen = [MUTATIONS[name] for name in sys.argv[1:] or MUTATIONS]
    survivors = 0
    with ThreadPoolExecutor(2) as pool:
        for mutation, labels in zip(chosen, pool.map(failed_checks, chosen), strict=True):
            survivors += not labels
            verdict = f"caught by {', '.join(labels)}" if labels else "SURVIVED"
            print(f"If {mutation.fault}: {verdict}", flush=True)
    return 1 if survivors else 0


if __name__ == "__main__":
    sys.exit(main())
