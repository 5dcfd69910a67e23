"""Copies of the plain notebooks for Colab, which follows neither their links nor their anchors."""

import copy
import re

from nbformat import NotebookNode

from ..repository import NOTEBOOK_BRANCH

FOLDER = "colab"


def file_name(name: str) -> str:
    """Drop a notebook's number, so that its address outlives a change of order."""
    return f"{FOLDER}/{name.partition('-')[2]}"


def address(project: str, name: str) -> str:
    """Return where Colab opens a notebook of the edition."""
    branch = f"https://colab.research.google.com/github/{project}/blob/{NOTEBOOK_BRANCH}"
    return f"{branch}/{file_name(name)}"


def adapted(cells: list[NotebookNode], project: str) -> list[NotebookNode]:
    """Return the cells with Colab's own identifiers and links."""

    def link(match: re.Match[str]) -> str:
        name, cell = match.groups()
        return f"]({address(project, name) if name else ''}{f'#scrollTo={cell}' if cell else ''})"

    cells = copy.deepcopy(cells)
    for cell in cells:
        cell.metadata["id"] = cell.id
        if cell.cell_type == "markdown":
            cell.source = re.sub(r"\]\(([\w-]+\.ipynb)?(?:#cell-id=(\w+))?\)", link, cell.source)
    return cells
