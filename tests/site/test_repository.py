"""Launch buttons and the installing cell appear when the build knows its repository."""

import os
import shutil
import subprocess

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.chapters import METADATA, ROOT


@pytest.mark.parametrize("url", ["", "https://github.com/OWNER/NAME"])
def test_binder_and_colab_open_the_plain_edition(tmp_path, url):
    shutil.copy(ROOT / "_config.yml", tmp_path)
    home = [new_markdown_cell("# Home\n[Down](#down), and [on](other.md)."), new_code_cell("1")]
    home.append(new_markdown_cell("(down)=\n## Down"))
    nbformat.write(new_notebook(cells=home, metadata=METADATA), tmp_path / "home.ipynb")
    (tmp_path / "other.md").write_text("# Other")
    parts = "parts: [{caption: Start, chapters: [{file: other}]}]"
    (tmp_path / "_toc.yml").write_text(f"format: jb-book\nroot: home\n{parts}")
    environment = os.environ | {"BOOK_REPOSITORY_URL": url, "PYTHONPATH": str(ROOT)}
    command = ["jupyter-book", "build", "--quiet", tmp_path]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    html = (tmp_path / "_build/html/home.html").read_text("utf-8")
    notebook = (tmp_path / "_build/notebooks/00a-home.ipynb").read_text("utf-8")
    branch = tmp_path / "_build/built-notebooks"
    colab = "https://colab.research.google.com/github/OWNER/NAME/blob/built-notebooks/colab"
    signs = [
        "mybinder.org/v2/gh/OWNER/NAME/built-notebooks?urlpath=lab/tree/00a-home.ipynb" in html,
        f"{colab}/home.ipynb" in html,
        "github.com" in html,
        "rmt-utils @ git+https://github.com/OWNER/NAME@main" in notebook,
        (branch / "requirements.txt").exists(),
    ]
    assert signs == [bool(url)] * len(signs)
    if url:
        cells = nbformat.read(branch / "colab/home.ipynb", as_version=4).cells
        (target,) = [cell.metadata.id for cell in cells if cell.source == "## Down"]
        assert f"[Down](#scrollTo={target}), and [on]({colab}/other.ipynb)" in cells[1].source
