"""Name the notebooks, link them to one another, and write them with an index."""

import json
import posixpath
import re
import shutil
from itertools import count
from pathlib import Path
from string import ascii_lowercase
from typing import Any
from urllib.parse import urldefrag

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging

from ... import working_copy
from ...chapters import METADATA
from ..numbering import chapter_number, parts
from ..repository import NOTEBOOK_BRANCH, repository
from . import colab
from .cells import Page
from .markdown import LINK

ARCHIVE = "notebooks.zip"
INTRODUCTION = """These notebooks are the whole book. Their names give the reading order, and \
their links work as long as they stay in one folder.

Each chapter has one cell of **parameters**. Change it, choose *Run All Cells*, and see what \
becomes of the claims. After each exercise there is an empty cell for your attempt."""

logger = logging.getLogger(__name__)
_pages: dict[str, Page] = {}


class CollectPage(SphinxPostTransform):
    """Keep each page's cells, with Sphinx's numbers, references and citations in them."""

    default_priority = 150  # after these are resolved, and before nodes are made over for HTML
    formats = ("html",)

    def run(self, **_: Any) -> None:
        """Translate the page, and leave it unchanged."""
        _pages[self.env.docname] = Page(self.document, self.app.builder)


def file_names(env: BuildEnvironment) -> dict[str, str]:
    """Return each page's file: ``00a-`` before the chapters, their numbers, then ``A1-``."""
    names: dict[str, str] = {}
    front, back, has_begun = iter(ascii_lowercase), count(1), False
    for page in (page for pages in parts(env).values() for page in pages):
        if number := chapter_number(env, page):
            prefix, has_begun = f"{number:02}", True
        else:
            prefix = f"A{next(back)}" if has_begun else f"00{next(front)}"
        names[page] = f"{prefix}-{posixpath.basename(page)}.ipynb"
    return names


def write_edition(app: Sphinx, error: Exception | None) -> None:
    """Write ``notebooks`` beside the site, and a copy inside it for the download button."""
    if error or app.builder.format != "html":
        return
    names, folder = file_names(app.env), Path(app.outdir).with_name("notebooks")
    working_copy.remove_build(folder, Path(app.srcdir) / working_copy.FOLDER)
    folder.mkdir()
    notebooks = {working_copy.INDEX: [_index(app, names)]}
    for page, name in names.items():
        for cell in _pages[page].cells:
            if cell.cell_type == "markdown":
                cell.source = _with_links(cell.source, page, names)
        top, bottom = (
            new_markdown_cell(_neighbours(page, names), id=end) for end in ("top", "end")
        )
        notebooks[name] = [top, *_pages[page].cells, bottom]
    for name, cells in notebooks.items():
        _write(folder / name, cells)
    _offer_downloads(folder, Path(app.outdir))
    _write_branch(folder, notebooks)
    working_copy.record(folder)


def _write_branch(edition: Path, notebooks: dict[str, list[NotebookNode]]) -> None:
    """Write what the publishing workflow puts on the branch that Binder and Colab open."""
    branch, origin = edition.with_name(NOTEBOOK_BRANCH), repository()
    shutil.rmtree(branch, ignore_errors=True)
    if not (origin and origin.project):
        return
    shutil.copytree(edition, branch)
    (branch / "requirements.txt").write_text(f"{origin.requirement}\n", "utf-8")
    (branch / "runtime.txt").write_text("python-3.11\n", "utf-8")
    (branch / colab.FOLDER).mkdir()
    for name, cells in notebooks.items():
        _write(branch / colab.file_name(name), colab.adapted(cells, origin.project))


def _write(path: Path, cells: list[NotebookNode]) -> None:
    notebook = new_notebook(cells=cells, metadata=METADATA)
    path.write_text(nbformat.writes(notebook) + "\n", "utf-8")


def _offer_downloads(folder: Path, site: Path) -> None:
    shutil.rmtree(site / folder.name, ignore_errors=True)
    shutil.make_archive(str(site / Path(ARCHIVE).stem), "zip", folder.parent, folder.name)
    for path in Path(shutil.copytree(folder, site / folder.name)).glob("*.ipynb"):
        # A page opened from disk may neither fetch a file nor save one, but it may load a script.
        call = f"rmtSave({json.dumps(path.name)}, {json.dumps(path.read_text('utf-8'))});\n"
        path.with_name(f"{path.name}.js").write_text(call, "utf-8")


def _with_links(text: str, page: str, names: dict[str, str]) -> str:
    def address(match: re.Match[str]) -> str:
        path, anchor = urldefrag(match[1])
        target = posixpath.normpath(posixpath.join(page, "..", path)) if path else page
        target = target.removesuffix(".html")
        if target not in names or (anchor and anchor not in _pages[target].anchors):
            logger.warning("the plain edition lacks the target of %s", match[1], location=page)
            return "()"
        cell = f"#cell-id={_pages[target].anchors[anchor]}" if anchor else ""
        return f"({'' if target == page and cell else names[target]}{cell})"

    return re.sub(rf"\({LINK}([^)]*)\)", address, text)


def _neighbours(page: str, names: dict[str, str]) -> str:
    files = list(names.values())
    here = files.index(names[page])
    links = [f"[← Previous]({name})" for name in files[:here][-1:]]
    links += [f"[Index]({working_copy.INDEX})"]
    links += [f"[Next →]({name})" for name in files[here + 1 :][:1]]
    return " · ".join(links)


def _index(app: Sphinx, names: dict[str, str]) -> NotebookNode:
    passages = [f"# {app.config.html_title}", INTRODUCTION]
    for caption, pages in parts(app.env).items():
        lines = []
        for page in pages:
            number = chapter_number(app.env, page)
            title = "Introduction" if page == app.config.root_doc else app.env.titles[page].astext()
            lines.append(f"- [{f'{number}. ' if number else ''}{title}]({names[page]})")
        passages += [f"## {caption}", "\n".join(lines)]
    return new_markdown_cell("\n\n".join(passages), id="index")
