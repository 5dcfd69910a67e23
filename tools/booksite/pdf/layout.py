"""Arrange the pages as parts and chapters, and write boxes and numbers as the site has them."""

import re
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.writers.latex import LaTeXTranslator

from ..numbering import box_parts, chapter_number, is_box, number, parts

#: A table's width, and the space between its columns, in characters.
LINE, PADDING = 96, 4


def _latex(text: str) -> nodes.raw:
    return nodes.raw("", text, format="latex")


def _set_solutions_apart(page: nodes.Element) -> None:
    """Paper has no folds, so a chapter's solutions follow its last exercise, on a new sheet."""
    solutions = [node for node in page.findall(nodes.Element) if node.get("type") == "solution"]
    if not solutions:
        return
    section = solutions[-1].parent
    for solution in solutions:
        solution.parent.remove(solution)
    section += [_latex("\n\\rmtsolutions\n"), *solutions]


class BookLayout(SphinxPostTransform):
    """Sphinx nests every page inside the home page; set them after it, under their parts."""

    default_priority = 150
    formats = ("latex",)

    def run(self, **_: Any) -> None:
        """Rearrange the whole book's tree."""
        files = {file["docname"]: file for file in self.document.findall(addnodes.start_of_file)}
        for file in files.values():
            file.parent.remove(file)
        for file in files.values():
            _set_solutions_apart(file)
        home = next(self.document.findall(nodes.section))
        home[0] = nodes.title("", "Introduction")
        for index, (caption, pages) in enumerate(parts(self.env).items()):
            if index:  # the first part is the front matter
                is_numbered = chapter_number(self.env, pages[0]) is not None
                command = "rmtpart" if is_numbered else "rmtappendix"
                self.document += _latex(rf"\{command}{{{caption}}}")
            for page in (page for page in pages if page in files):
                if count := chapter_number(self.env, page):
                    self.document += _latex(rf"\setcounter{{chapter}}{{{count - 1}}}")
                self.document += files[page]


class BookTranslator(LaTeXTranslator):
    """Writes what sphinx-proof, sphinx-exercise and sphinx-design leave unnumbered or unlinked."""

    def visit_document(self, node: nodes.Element) -> None:
        """Keep the home page's title as a chapter's."""
        super().visit_document(node)
        self.this_is_the_title = 0

    def dispatch_visit(self, node: nodes.Node) -> None:
        """Write a box as a titled passage with a rule beside it, which may break across pages."""
        if isinstance(node, nodes.Element) and "sd-badge" in node["classes"]:
            self.body.append(rf"\textbf{{\sffamily {self.encode(node.astext().capitalize())}.}}")
            raise nodes.SkipNode
        if not (isinstance(node, nodes.Element) and is_box(node)):
            return super().dispatch_visit(node)
        title, body = box_parts(self.builder.env, self.curfilestack[-1], node)
        self.body.append(
            "\n\\begin{rmtbox}{%s}{" % ("statement" if "realtype" in node else "aside")
        )
        self._write(title)
        self.body.append("}{" + self.hypertarget_to(node, anchor=True) + "}")
        if node.get("type") == "exercise":  # the label that sphinx-exercise links to
            self.body.append(rf"\label{{exercise:{node['label']}}}")
        self._write(body)
        self.body.append("\n\\end{rmtbox}\n")
        raise nodes.SkipNode

    def _write(self, content: list[nodes.Node]) -> None:
        for node in content:
            node.walkabout(self)

    def visit_admonition(self, node: nodes.Element) -> None:
        """Write a proof, the only other box, as plain text with a mark at its end."""
        self._write(node.children)
        self.body.append(r"\rmtqed" + "\n")
        raise nodes.SkipNode

    def visit_math_block(self, node: nodes.Element) -> None:
        """Give an equation the number that it has on the site."""
        tag = ""
        if label := node.get("label"):
            site_number = number(self.builder.env, node["docname"], f"equation-{label}")
            tag = rf"\tag{{{site_number}}}\label{{equation:{node['docname']}:{label}}}"
        self.body.append(
            f"\\begin{{equation*}}\n{node.astext().strip()}{tag}\n\\end{{equation*}}\n"
        )
        raise nodes.SkipNode

    def visit_table(self, node: nodes.Element) -> None:
        """Share a wide table's width by its contents, so that it wraps and can span pages."""
        rows = [[_as_printed(entry) for entry in row] for row in node.findall(nodes.row)]
        columns = list(zip(*rows, strict=True))
        lines = [max(map(len, column)) for column in columns]
        if sum(lines) + PADDING * len(columns) > LINE:
            # Each column has room for its longest word; the rest goes to the wordy ones.
            words = [max(map(len, " ".join(column).split()), default=1) for column in columns]
            least = [min(word, 22) + PADDING for word in words]
            wants = [(line - word) ** 0.7 for line, word in zip(lines, words, strict=True)]
            spare = max(LINE - sum(least), 0) / max(sum(wants), 1)
            widths = [round(10 * (a + spare * b)) for a, b in zip(least, wants, strict=True)]
            spec = "".join(rf">{{\rmtcell}}\X{{{width}}}{{{sum(widths)}}}" for width in widths)
            self.next_table_colspec = spec
            node["classes"] = ["longtable"]
        super().visit_table(node)


def _as_printed(entry: nodes.Node) -> str:
    """Return a text about as long as a table's entry is on paper."""
    return re.sub(r"[{}^_]", "", re.sub(r"\\[a-zA-Z]+", "x", entry.astext()))
