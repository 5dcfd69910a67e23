"""The launch buttons appear when the build knows its repository, and only then."""

import os
import shutil
import subprocess

import pytest

from tools.chapters import ROOT


@pytest.mark.parametrize("url", ["", "https://github.com/OWNER/NAME"])
def test_launch_buttons(tmp_path, url):
    shutil.copy(ROOT / "_config.yml", tmp_path)
    shutil.copy(ROOT / "book/random-networks/kernel.ipynb", tmp_path)
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: kernel\n")
    environment = os.environ | {"BOOK_REPOSITORY_URL": url, "PYTHONPATH": str(ROOT)}
    command = ["jupyter-book", "build", "--quiet", tmp_path]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    html = (tmp_path / "_build/html/kernel.html").read_text("utf-8")
    assert ("mybinder.org/v2/gh/OWNER/NAME/main" in html) == bool(url)
    assert ("colab.research.google.com/github/OWNER/NAME" in html) == bool(url)
    assert ("github.com" in html) == bool(url)
