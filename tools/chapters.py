"""The book's pages, as the table of contents lists them."""

from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]


def pages() -> list[str]:
    """Return every page in reading order, as a path from the root with no suffix."""
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))
    return [toc["root"], *(page["file"] for part in toc["parts"] for page in part["chapters"])]


def notebooks() -> list[Path]:
    """Return the pages that are notebooks, in reading order."""
    return [path for page in pages() if (path := ROOT / f"{page}.ipynb").exists()]
