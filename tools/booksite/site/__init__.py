"""The site: what the theme lacks for figures, folds, phones and printing."""

from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.writers.html5 import HTML5Translator
from sphinx_exercise.nodes import solution_node

from rmt_utils._reader.sliders import SCRIPT

from ..numbering import box_parts
from ..stored import rewrite_on_reading
from . import buttons, outputs, topics

STATIC = Path(__file__).with_name("static")


def _add_static_files(app: Sphinx, config: Config) -> None:
    config.html_static_path += [str(STATIC), str(SCRIPT)]


def _drop_icon_script(app: Sphinx, error: Exception | None) -> None:
    """Empty the theme's 540 kB of icons as a script; its style sheet has them as a font."""
    script = Path(app.outdir, "_static/scripts/fontawesome.js")
    if script.exists():
        script.write_text("")


def _open_solution(html: HTML5Translator, node: nodes.Element) -> None:
    """Fold a solution as the browser's own element, which needs no script."""
    # The title is no link, since a tap on it must open the fold.
    (title,), _ = box_parts(html.builder.env, html.builder.current_docname, node)
    html.body += [html.starttag(node, "details", CLASS="admonition"), f"<summary>{title}</summary>"]
    for child in node.children[1:]:
        child.walkabout(html)
    html.body.append("</details>")
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    """Register the edition."""
    rewrite_on_reading(app, "html", outputs.rewrite)
    app.connect("config-inited", _add_static_files)
    app.connect("html-page-context", buttons.replace, priority=900)  # after the theme's
    app.connect("html-page-context", topics.add_to_search_page)
    app.connect("build-finished", _drop_icon_script)
    # The theme makes tables scroll by extending each translator that is set, if any is.
    app.set_translator("html", HTML5Translator)
    app.add_node(solution_node, override=True, html=(_open_solution, None))
    app.set_html_assets_policy("always")  # any page may show search results, with mathematics
    for sheet in sorted(STATIC.glob("*.css")):
        app.add_css_file(sheet.name, priority=900)
    for script in [SCRIPT, *sorted(STATIC.glob("*.js"))]:
        app.add_js_file(script.name, loading_method="defer")
