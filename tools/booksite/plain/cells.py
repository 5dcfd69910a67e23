"""One resolved page as the cells of a notebook."""

import copy
import re
from collections.abc import Sequence
from html import escape
from itertools import zip_longest
from textwrap import dedent

import nbformat
from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from sphinx.builders import Builder

from rmt_utils._reader import wording

from ...chapters import has_tag, needs_torch
from .. import stored
from ..numbering import box_parts, chapter_number, is_box
from ..repository import Repository, repository
from .markdown import LINK, folded, markdown

FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # Jupyter's and Colab's
SETTINGS_NOTE = (
    "> **The numbers in the text belong to the book's settings,** which stand in the next cell. "
    "Change them and run all cells: figures, tables and checks follow, and the text does not. "
    "Click a folded cell to read its code."
)
TORCH_NOTE = (
    "> **This chapter needs PyTorch.** You can read it without. To run it, first run "
    "`%pip install torch torchvision safetensors` in a new cell, and restart the kernel. "
    "PyTorch has no current build for Intel Macs; there, use Colab."
)


def setup_source(origin: Repository | None, sentences: Sequence[str] = ()) -> str:
    """Return the first code cell, which installs the package if it can and must."""
    remedy = """raise ModuleNotFoundError(
                'In a copy of the project, run: pip install ".[notebooks]"'
            )"""
    if origin:
        remedy = f"""%pip install --quiet "{origin.requirement}"
            importlib.invalidate_caches()"""
    listed = "".join(f"\n    {sentence!r}," for sentence in sentences)
    call = f"reader_mode(sentences=[{listed}\n])" if sentences else "reader_mode()"
    imports = dedent(f"""\
        # Set up: find the book's package, and let failed checks explain themselves
        import importlib.util

        if importlib.util.find_spec("rmt_utils") is None:
            {remedy}

        from rmt_utils.checks import reader_mode
        """)
    return f"{imports}\n{call}"


class Page:
    """The cells of a page, and for each of its anchors the identifier of the cell that holds it."""

    def __init__(self, document: nodes.document, builder: Builder) -> None:
        self._document, self._builder, self._name = document, builder, builder.env.docname
        self._path = builder.env.srcdir / builder.env.doc2path(self._name)
        is_notebook = self._path.suffix == ".ipynb"
        self._source = nbformat.read(self._path, as_version=4).cells if is_notebook else []
        self._is_open = False  # whether prose may still join the last cell
        self.cells: list[NotebookNode] = []
        self.anchors: dict[str, str] = {}
        self._add_blocks(document.children, level=0)

    def _markdown(self, *content: nodes.Node) -> str:
        return markdown(content, self._document, self._builder)

    def _append(self, cell: NotebookNode, *, is_open: bool = False) -> None:
        cell.id = f"c{len(self.cells)}"
        self.cells.append(cell)
        self._is_open = is_open

    def _mark(self, *content: nodes.Node) -> None:
        for node in content:
            self.anchors |= dict.fromkeys(_anchors(node), self.cells[-1].id)

    def _add_blocks(self, blocks: list[nodes.Node], level: int) -> None:
        for block, following in zip_longest(blocks, blocks[1:]):
            if not isinstance(block, nodes.Element) or isinstance(block, nodes.target):
                continue
            if isinstance(block, nodes.section):
                self._add_section(block, level + 1)
            elif block.get("nb_element") == "cell_code":
                self._add_code(self._source[block["cell_index"]])
            elif block.get("type") == "solution":
                self._add_solution(block)
            elif isinstance(block, nodes.container) and any(block.findall(nodes.citation)):
                self._add_blocks(block.children, level)
            else:
                # A link leads to the top of a cell: for an equation, to the sentence before it.
                target = following if isinstance(following, nodes.target) else block
                is_target = bool(target.get("refid") or _anchors(block)) or is_box(block)
                self._add_prose(block, is_target and not isinstance(block, nodes.math_block))

    def _add_section(self, section: nodes.section, level: int) -> None:
        title, *blocks = section.children
        number = chapter_number(self._builder.env, self._name) if level == 1 else None
        heading = f"{'#' * level} {f'{number}. ' if number else ''}"
        self._append(new_markdown_cell(heading + self._markdown(*title.children)), is_open=True)
        self.anchors |= dict.fromkeys(section["ids"], self.cells[-1].id)
        self._add_blocks(blocks, level)

    def _add_prose(self, block: nodes.Element, starts_cell: bool) -> None:
        if not (text := self._markdown(block)):
            return
        if self._is_open and not starts_cell:
            self.cells[-1].source += f"\n\n{text}"
        else:
            self._append(new_markdown_cell(text), is_open=True)
        self._mark(block)

    def _add_code(self, source: NotebookNode) -> None:
        if not any(cell.cell_type == "code" for cell in self.cells):
            if needs_torch(self._path):
                self._append(new_markdown_cell(TORCH_NOTE))
            setup = setup_source(repository(), self._quoting_sentences())
            self._append(new_code_cell(setup, metadata=FOLDED))
        if has_tag(source, "parameters"):
            self._append(new_markdown_cell(SETTINGS_NOTE))
        cell = copy.deepcopy(source)
        if has_tag(cell, "hide-input"):
            cell.metadata = nbformat.from_dict(FOLDED)
        cell.outputs = _plain_outputs(source)
        self._append(cell)
        self._mark_checks(source)

    def _quoting_sentences(self) -> list[str]:
        """Return the sentences that quote a number, with its key in its place."""
        prose = "".join(cell.source for cell in self._source if cell.cell_type == "markdown")
        keys = iter(re.findall(r"\{glue:text\}`(\w+)", prose))
        sentences = []
        for paragraph in self._document.findall(nodes.paragraph):
            paragraph = paragraph.deepcopy()
            for number in list(paragraph.findall(nodes.inline)):
                if "pasted-text" in number["classes"]:
                    number[:] = [nodes.Text(f"«{next(keys)}»")]
            if "«" in paragraph.astext():
                text = re.sub(rf"\[([^][]*)\]\({LINK}[^)]*\)", r"\1", self._markdown(paragraph))
                sentences += re.split(r"(?<=[.?!])\s+(?=[A-Z*])", text.replace("**", ""))
        return [sentence for sentence in sentences if "«" in sentence]

    def _mark_checks(self, source: NotebookNode) -> None:
        for output in source.outputs:
            if stored.kind(output) == "check":
                self.anchors[f"check-{stored.record(output)['label']}"] = self.cells[-1].id

    def _add_solution(self, solution: nodes.Element) -> None:
        """Keep a solution in Markdown: a hidden code cell would show its output when run."""
        title, blocks = box_parts(self._builder.env, self._name, solution)
        self._append(new_code_cell(""))
        self._append(new_markdown_cell(""))
        passages = []
        for block in blocks:
            if isinstance(block, nodes.Element) and block.get("nb_element") == "cell_code":
                source = self._source[block["cell_index"]]
                passages += _cell_as_markdown(source)
                self._mark_checks(source)
            else:
                passages.append(self._markdown(block))
        passages.append("*To run this code, paste it into the empty cell below.*")
        self.cells[-1].source = folded(self._markdown(*title), "\n\n".join(filter(None, passages)))
        self._mark(solution)
        self._append(new_code_cell(""))  # the one above holds the reader's attempt


def _anchors(node: nodes.Node) -> list[str]:
    """Return the anchors within a node, except those that lead back to a citation."""
    holders = (n for n in node.findall(nodes.Element) if not isinstance(n, nodes.inline))
    return [anchor for holder in holders for anchor in holder["ids"]]


def _plain_outputs(cell: NotebookNode) -> list[NotebookNode]:
    return [plain for output in cell.outputs for plain in _plain_output(output)]


def _plain_output(output: NotebookNode) -> list[NotebookNode]:
    match stored.kind(output):
        case "quote":
            return []  # the number stands in its sentence
        case "check":
            html = wording.passed_html(stored.record(output))
            data = {"text/plain": output.data["text/plain"], "text/html": html}
            return [new_output("display_data", data)]
        case "warning":
            return [
                new_output("display_data", wording.note(*output.data["text/plain"].split("\n")))
            ]
        case "figure" if settings := stored.settings(output):
            size = {"image/png": output.metadata["image/png"]}
            hint = {"text/markdown": f"*{settings}. Run the notebook to get the sliders.*"}
            picture = new_output("display_data", output.data, metadata=size)
            return [picture, new_output("display_data", hint)]
    return [output]


def _cell_as_markdown(cell: NotebookNode) -> list[str]:
    code = f"```python\n{cell.source}\n```"
    if has_tag(cell, "hide-input"):
        code = folded(f"Code: {escape(stored.fold_title(cell))}", code)
    passages = [code]
    for output in _plain_outputs(cell):
        data = output.get("data", {"text/plain": output.get("text", "")})
        if "image/png" in data:
            passages.append(
                f'<img src="data:image/png;base64,{data["image/png"].strip()}" '
                f'alt="{escape(data["text/plain"])}" width="{output.metadata["image/png"].width}">'
            )
        else:
            rich = data.get("text/markdown") or data.get("text/html")
            passages.append(rich or f"```text\n{data['text/plain'].rstrip()}\n```")
    return passages
