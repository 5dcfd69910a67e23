"""A chapter's checks, figures and explorers as HTML."""

from base64 import b64decode, b64encode
from html import escape
from io import BytesIO
from pathlib import Path

from nbformat import NotebookNode
from PIL import Image
from sphinx.application import Sphinx
from sphinx.util.osutil import relative_uri

from rmt_utils._reader import wording
from rmt_utils._reader.sliders import explorer_html

from ...chapters import has_tag
from .. import stored

FIGURES = "_figures"


def rewrite(app: Sphinx, page: str, cell: NotebookNode) -> None:
    """Label a folded cell with its title, and turn its outputs into HTML."""
    if has_tag(cell, "hide-input"):
        prompt = f"Code: {stored.fold_title(cell)}"
        cell.metadata["mystnb"] = {"code_prompt_show": prompt, "code_prompt_hide": prompt}
    for output in cell.outputs:
        match stored.kind(output):
            case "check":
                output.data = {"text/html": wording.passed_html(stored.record(output))}
            case "warning":
                output.data = wording.note(*output.data["text/plain"].split("\n"))
            case "figure":
                output.data, output.metadata = {"text/html": _figure(app, page, output)}, {}


def _figure(app: Sphinx, page: str, output: NotebookNode) -> str:
    """Keep pictures in files of their own, which load when the reader nears them."""
    folder, address = Path(app.outdir, FIGURES), relative_uri(page, FIGURES)
    width, webp = output.metadata["image/png"]["width"], BytesIO()
    with Image.open(BytesIO(b64decode(output.data["image/png"]))) as picture:
        height = round(width * picture.height / picture.width)
        picture.save(webp, "webp", lossless=True)  # the same pixels in about half the bytes
    name = stored.save_image(b64encode(webp.getvalue()).decode(), "webp", folder)
    image = (
        f'<a class="rmt-zoom" href="{address}/{name}"><img class="rmt-figure" loading="lazy" '
        f'src="{address}/{name}" alt="{escape(output.data["text/plain"])}" '
        f'width="{width}" height="{height}"></a>'
    )
    if not (explorer := output.metadata.get("rmt_explorer")):
        return image
    frames = [f"{address}/{stored.save_image(f, 'webp', folder)}" for f in explorer["frames"]]
    return explorer_html(image, explorer["sliders"], frames)
