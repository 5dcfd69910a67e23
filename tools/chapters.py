"""The book's pages, as the table of contents lists them, and the marks on their cells."""

import json
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
import yaml

ROOT = Path(__file__).resolve().parents[1]
PARAMETERS = "# Parameters: change them, then run all cells."
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def pages() -> list[str]:
    """Return every page in reading order, as a path from the root with no suffix."""
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))
    return [toc["root"], *(page["file"] for part in toc["parts"] for page in part["chapters"])]


def notebooks() -> list[Path]:
    """Return the pages that are notebooks, in reading order."""
    return [path for page in pages() if (path := ROOT / f"{page}.ipynb").exists()]


def chapters() -> list[Path]:
    """Return the numbered chapters, in reading order."""
    return [path for path in notebooks() if path.parent.name != "start"]


def trials(notebook: Path) -> dict[str, Any]:
    """Return the other parameters and the faults that a chapter is tried with."""
    return tomllib.loads((ROOT / "tests/chapters" / f"{notebook.stem}.toml").read_text("utf-8"))


def has_tag(cell: dict[str, Any], tag: str) -> bool:
    """Return whether a cell is marked with a tag."""
    return tag in cell["metadata"].get("tags", [])


def text_and_solutions(notebook: Path) -> list[list[nbformat.NotebookNode]]:
    """Return the code cells of a chapter's text, and then those of each solution."""
    groups: list[list[nbformat.NotebookNode]] = [[]]
    inside = False
    for cell in nbformat.read(notebook, as_version=4).cells:
        if cell.cell_type == "code":
            groups[-1 if inside else 0].append(cell)
        elif marks := re.findall(r"\{solution-(start|end)\}", cell.source):
            inside = marks[-1] == "start"
            groups += [[]] if inside else []
    return groups


def prerequisites(notebook: Path) -> list[Path]:
    """Return the chapters that a chapter's "Before you start" links to, in reading order."""
    paragraph = _prose(notebook).partition("**Before you start.**")[2].partition("\n\n")[0]
    linked = re.findall(r"[<`](ch-[\w-]+)", paragraph)
    return [path for path in chapters() if label(path) in linked]


def builds_on(notebook: Path) -> list[Path]:
    """Return a chapter's prerequisites, without those that another of them needs in turn."""
    direct = prerequisites(notebook)
    return [path for path in direct if not any(path in _all_needed(other) for other in direct)]


@cache
def _all_needed(notebook: Path) -> set[Path]:
    direct = prerequisites(notebook)
    return set(direct).union(*map(_all_needed, direct))


def label(notebook: Path) -> str:
    """Return the label that links to a chapter."""
    return re.findall(r"^\((ch-[\w-]+)\)=", _prose(notebook))[0]


@cache
def _prose(notebook: Path) -> str:
    cells = json.loads(notebook.read_text("utf-8"))["cells"]
    return "\n\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")


def needs_torch(notebook: Path) -> bool:
    """Return whether a notebook imports torch, or the package's networks."""
    imports = r"import torch|from torch|rmt_utils\.gan import|from rmt_utils import [\w, ]*\bgan\b"
    return bool(re.search(rf'^ *"({imports})', notebook.read_text("utf-8"), re.MULTILINE))


def missing_pages(site: Path) -> list[str]:
    """Return the pages that a built site lacks."""
    return [page for page in pages() if not (site / f"{page}.html").is_file()]


if __name__ == "__main__":
    if missing := missing_pages(ROOT / "_build" / "html"):
        raise SystemExit(f"The site lacks these pages: {', '.join(missing)}")
    print(f"All {len(pages())} pages are built: open _build/html/index.html, or run `make lab`")
