"""The committed package, installed afresh and used outside the checkout with no network."""

import os
import re
import shutil
import subprocess
import venv

import nbformat
import pytest

from tests.site.conftest import browser  # noqa: F401
from tools.booksite.plain.cells import setup_source
from tools.booksite.repository import Repository
from tools.chapters import ROOT

# Run before each example: any attempt to open a connection fails it.
OFFLINE = """
import sys
def refuse(event, args):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("the example tried to use the network")
sys.addaudithook(refuse)
"""
GAN = """
from rmt_utils import gan
assert gan.classify(gan.generate([2, 0, 1, 9], rng=0)).tolist() == [2, 0, 1, 9]
"""


@pytest.fixture
def python(tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    # Jupyter looks for its commands on the path, where it would find those of the checkout.
    environment = os.environ | {"PATH": f"{tmp_path / 'env/bin'}{os.pathsep}{os.environ['PATH']}"}

    def call(*arguments, check=True):
        command = [tmp_path / "env/bin/python", *arguments]
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    yield call
    shutil.rmtree(tmp_path / "env")  # gigabytes, with torch


def pip(python, *arguments):
    python("-m", "pip", *arguments, "--constraint", ROOT / "constraints.txt")


def readme_example():
    return re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[0]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_install(python, tmp_path, source):
    address = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        pip(python, "wheel", "--no-deps", address)
        address = next(tmp_path.glob("*.whl")).as_uri()

    pip(python, "install", address)
    python("-c", OFFLINE + readme_example())
    assert "[gan]" in python("-c", "import rmt_utils.gan", check=False).stderr
    assert list(tmp_path.glob("env/lib/*/site-packages/rmt_utils/py.typed"))

    # A named requirement needs a host in its address.
    address = address.replace("git+file://", "git+file://localhost")
    pip(python, "install", f"rmt-utils[gan,notebooks] @ {address}", "nbclient")
    python("-c", OFFLINE + GAN)
    chapter = "start/home" if source == "git" else "universality/gan-images"
    shutil.copy(ROOT / f"book/{chapter}.ipynb", tmp_path / "chapter.ipynb")
    python("-m", "jupyter", "execute", "chapter.ipynb")


def test_a_notebook_installs_the_package_and_leaves_colabs_kernel_alone(python, tmp_path, browser):  # noqa: F811
    python("-m", "pip", "install", "ipykernel==6.17.1", "ipywidgets==7.7.1", "nbclient")
    before = set(python("-m", "pip", "freeze").stdout.splitlines())
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    here = Repository(ROOT.as_uri().replace("file://", "file://localhost"), commit)
    explorer = (
        "from rmt_utils.explorers import Slider, explore\n"
        "explore(lambda ax, a: ax.set_title(a), {'a': Slider('a', [1, 2])}, alt='A.', caption='B.')"
    )
    cells = [nbformat.v4.new_code_cell(source) for source in (setup_source(here), explorer)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "chapter.ipynb")
    python("-m", "jupyter", "execute", "--inplace", "chapter.ipynb")
    assert before < set(python("-m", "pip", "freeze").stdout.splitlines())

    outputs = nbformat.read(tmp_path / "chapter.ipynb", as_version=4).cells[-1].outputs
    page = browser.new_page()
    page.set_content("".join(output.data.get("text/html", "") for output in outputs))
    first = page.locator("img").get_attribute("src")
    page.locator("input").press("Home")
    assert page.locator("output").text_content() == "1"
    assert page.locator("img").get_attribute("src") != first
