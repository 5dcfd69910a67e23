"""What nbval does not see in the stored notebooks, and proof that it sees the rest."""

import os
import re
import subprocess
import sys
import warnings

import nbformat
import pytest

from tools.chapters import METADATA, ROOT, notebooks
from tools.run import run

each_notebook = pytest.mark.parametrize("path", notebooks(), ids=lambda path: path.stem)


def cells(path, kind):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == kind]


def outputs(path):
    return [output for cell in cells(path, "code") for output in cell.outputs]


def test_every_notebook_is_in_the_table_of_contents():
    assert sorted(notebooks()) == sorted(ROOT.glob("book/*/*.ipynb"))


@each_notebook
def test_every_cell_has_a_clean_stored_run(path):
    counts = [cell.execution_count for cell in cells(path, "code")]
    assert counts == list(range(1, len(counts) + 1))
    assert not [o for o in outputs(path) if o.output_type == "error" or o.get("name") == "stderr"]
    assert nbformat.read(path, as_version=4).metadata == METADATA, "store it with `make run`"


@each_notebook
def test_nothing_is_hidden_from_nbval(path):
    for cell in cells(path, "code"):
        assert set(cell.metadata.get("tags", [])) <= {"hide-input", "parameters"}
        assert not re.search(r"NBVAL_|PYTEST_VALIDATE|filter\w*\(.ignore", cell.source)


@each_notebook
def test_it_is_light_and_names_no_local_path(path):
    assert path.stat().st_size < 1_500_000
    texts = [o.get("text", "") + o.get("data", {}).get("text/plain", "") for o in outputs(path)]
    assert not re.search(r"(?<![\w)])/(home|root|tmp|work|Users)/|[A-Z]:\\", "\n".join(texts))


@each_notebook
def test_no_number_in_mathematics_is_written_as_python_writes_it(path):
    texts = [output.get("data", {}).get("text/markdown", "") for output in outputs(path)]
    formulas = "\n".join([*texts, *(cell.source for cell in cells(path, "markdown"))]).split("$")
    assert [formula for formula in formulas[1::2] if re.search(r"\de[-+]\d", formula)] == []


SAMPLE = [
    "from rmt_utils.checks import check, quote\nfrom rmt_utils.explorers import Slider, explore",
    "check('one', 'A claim.', theory=1, measured=1.25, tolerance=0.5, because='a reason')",
    "quote(number='0.375')",
    "print(0.625)",
    "explore(lambda ax, a: ax.set_title(a), {'a': Slider('a', [1, 2])}, alt='A.', caption='B.')",
]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    path = tmp_path_factory.mktemp("notebook") / "sample.ipynb"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in SAMPLE])
    nbformat.write(notebook, path)
    run(path)
    return path


def test_running_again_leaves_no_diff(sample):
    before = sample.read_bytes()
    run(sample)
    assert sample.read_bytes() == before


def test_nbval_fails_on_a_changed_check_quote_or_print(sample, tmp_path):
    notebook = nbformat.read(sample, as_version=4)
    for cell in notebook.cells:
        cell.source = re.sub(r"(\.\d*[27])5", r"\g<1>6", cell.source)
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    command = [sys.executable, "-m", "pytest", "-c", ROOT / "pyproject.toml", "changed.ipynb"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "3 failed, 2 passed" in result.stdout


def test_nbval_passes_where_matplotlib_cannot_write(sample, tmp_path):
    (tmp_path / "file").touch()  # no folder can be made inside a file, even by root
    environment = os.environ | {"MPLCONFIGDIR": str(tmp_path / "file/folder")}
    options = ["-c", ROOT / "pyproject.toml", "-p", "conftest"]
    command = [sys.executable, "-m", "pytest", *options, sample]
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert "5 passed" in result.stdout


def test_only_the_harmless_warning_of_windows_is_no_error():
    harmless = (
        "Proactor event loop does not implement add_reader family of methods required for zmq."
    )
    warnings.warn(harmless, RuntimeWarning, stacklevel=1)
    with pytest.raises(RuntimeWarning):
        warnings.warn("overflow encountered in exp", RuntimeWarning, stacklevel=1)
