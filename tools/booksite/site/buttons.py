"""The buttons above a page. The theme's own would download and launch the MyST source."""

import shutil
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from ..pdf import FILE as PDF
from ..plain import colab
from ..plain.edition import ARCHIVE, file_names
from ..repository import NOTEBOOK_BRANCH, repository

Button = dict[str, Any]


def replace(app: Sphinx, page: str, template: str, context: dict[str, Any], *_: object) -> None:
    """Handle Sphinx's ``html-page-context`` event."""
    name, origin = file_names(app.env).get(page), repository()
    buttons = []
    if origin and origin.project and name:
        launchers = _launchers(origin.project, name)
        buttons.append(_group("Run this page", "rocket", "launch", launchers))
    if origin:
        buttons.append(_link(origin.url, None, "code-branch", "source-repository", "Repository"))
    if name:
        downloads = _downloads(app, name, context["pathto"])
        buttons.append(_group("Download", "download", "download", downloads))
    context["header_buttons"] = [*buttons, *context.get("header_buttons", [])]


def _downloads(app: Sphinx, name: str, pathto: Any) -> list[Button]:
    buttons = [
        _link(pathto(f"notebooks/{name}", 1), "This notebook", "file-code", "download-notebook"),
        _link(pathto(ARCHIVE, 1), "All notebooks", "file-zipper", "download-archive"),
    ]
    built, offered = Path(app.outdir).with_name("pdf") / PDF, Path(app.outdir, PDF)
    if built.exists():
        shutil.copyfile(built, offered)
        buttons.append(_link(pathto(PDF, 1), "The book as a PDF", "file-pdf", "download-book"))
    printer = {"text": "Print this page", "icon": "fas fa-print", "label": "print-button"}
    return [*buttons, {"type": "javascript", "javascript": "window.print()", **printer}]


def _launchers(project: str, name: str) -> list[Button]:
    binder = f"https://mybinder.org/v2/gh/{project}/{NOTEBOOK_BRANCH}?urlpath=lab/tree/{name}"
    return [
        _link(binder, "Binder", "play", "binder"),
        _link(colab.address(project, name), "Colab", "play", "colab"),
    ]


def _link(url: str, text: str | None, icon: str, label: str, tooltip: str | None = None) -> Button:
    look = {"text": text, "icon": f"fas fa-{icon}", "tooltip": tooltip}
    return {"type": "link", "url": url, "label": f"{label}-button", **look}


def _group(tooltip: str, icon: str, label: str, buttons: list[Button]) -> Button:
    look = {"tooltip": tooltip, "icon": f"fas fa-{icon}"}
    return {"type": "group", "label": f"{label}-buttons", "buttons": buttons, **look}
