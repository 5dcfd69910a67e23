"""What each page is about, by which the search ranks them."""

import json

from docutils import nodes
from sphinx.application import Sphinx


def add_to_search_page(app: Sphinx, page: str, *_: object) -> None:
    """Handle Sphinx's ``html-page-context`` event."""
    if page == "search":
        topics = {name: _topics(app.env.get_doctree(name)) for name in sorted(app.env.found_docs)}
        listed = json.dumps(topics).replace("<", r"\u003c")
        app.add_js_file(None, body=f"const RMT_TOPICS = {listed};")


def _topics(page: nodes.document) -> list[list[str]]:
    """Return the title, the terms that the page defines in bold, and its other headings."""
    headings = [section[0].astext() for section in page.findall(nodes.section)]
    terms = {term.astext() for term in page.findall(nodes.strong)}
    return [headings[:1], sorted(terms), headings[1:]]
