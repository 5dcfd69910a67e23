"""Execute notebooks and store their outputs: ``python -m tools.run [NOTEBOOK ...]``."""

import base64
import os
import sys
import time
from pathlib import Path

# Kernels inherit the folder that Matplotlib settles on here, so none stores a warning about it.
import matplotlib.font_manager  # noqa: F401
import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from .chapters import METADATA, ROOT, notebooks

HOME = ROOT / "book/start/home.ipynb"


def execute(notebook: nbformat.NotebookNode, folder: Path, *, allow_errors: bool = False) -> None:
    """Fill in a notebook's outputs, from a fresh kernel that works in ``folder``."""
    NotebookClient(
        notebook,
        kernel_name="python3",
        extra_arguments=["--log-level=ERROR"],
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": folder}},
        allow_errors=allow_errors,
    ).execute()


def run(path: Path) -> None:
    """Execute one notebook; it is rewritten only if every cell succeeds."""
    notebook = nbformat.read(path, as_version=4)
    execute(notebook, path.parent)
    # Versions and widget identifiers change from run to run, so none is stored.
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    nbformat.write(notebook, path)
    if path.resolve() == HOME:  # the README shows this figure
        HOME.with_name("prediction.png").write_bytes(first_figure(HOME))


def first_figure(path: Path) -> bytes:
    """Return the first stored PNG of a notebook."""
    cells = nbformat.read(path, as_version=4).cells
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    return base64.b64decode(next(data["image/png"] for data in outputs if "image/png" in data))


def main() -> int:
    """Run the notebooks named on the command line, or all of them."""
    # One thread fixes the order of summation, and with it every pixel.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    failures = 0
    for path in [Path(name) for name in sys.argv[1:]] or notebooks():
        start = time.perf_counter()
        try:
            run(path)
        except (CellExecutionError, FileNotFoundError) as error:
            failures += 1
            print(f"{path.name} failed and is unchanged.\n{error}", file=sys.stderr)
            continue
        seconds = time.perf_counter() - start
        print(f"{path.name}: {seconds:.0f} s, {path.stat().st_size // 1000} kB", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
