"""The plain notebooks: complete, linked, and able to run with other parameters."""

import re
from html import unescape

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from tools.chapters import ROOT, has_tag, notebooks, pages, trials
from tools.run import HOME, execute

EDITION = ROOT / "_build/notebooks"
each_chapter = pytest.mark.parametrize("chapter", notebooks(), ids=lambda path: path.stem)


def plain(page):
    return sorted(EDITION.glob("*.ipynb"))[1 + pages().index(page)]


def of(chapter):
    return plain(chapter.relative_to(ROOT).with_suffix("").as_posix())


def cells(path):
    return nbformat.read(path, as_version=4).cells


def prose(path):
    return "\n".join(cell.source for cell in cells(path) if cell.cell_type == "markdown")


def test_the_names_give_the_reading_order():
    names = [path.stem.partition("-")[2] for path in sorted(EDITION.glob("*.ipynb"))]
    assert names == ["index", *(page.rpartition("/")[2] for page in pages())]
    assert len(re.findall(r"\.ipynb\)", prose(EDITION / "00-index.ipynb"))) == len(pages())


@pytest.mark.parametrize("page", pages())
def test_a_page_is_plain_and_its_links_lead_to_cells(page):
    path = plain(page)
    nbformat.validate(nbformat.read(path, as_version=4))
    outputs = [o.get("data", {}) for cell in cells(path) for o in cell.get("outputs", [])]
    text = "\n".join([prose(path), *(data.get("text/markdown", "") for data in outputs)])
    outside_code = re.sub(r"(?s)```\w+\n.*?```", "", text)
    assert re.findall(r"\{[a-z:-]+\}`|```\{|%s|book-link|^\(\S+\)=", outside_code, re.M) == []
    for name, cell_id in re.findall(r"\]\((?!https?:)([^)#]*)(?:#cell-id=(\w+))?\)", outside_code):
        target = cells(EDITION / name if name else path)
        assert not cell_id or cell_id in [cell.id for cell in target]


@each_chapter
def test_numbers_and_titles_are_the_sites(chapter):
    html = (ROOT / "_build/html" / chapter.relative_to(ROOT).with_suffix(".html")).read_text(
        "utf-8"
    )
    text = prose(of(chapter))
    assert re.findall(r"\\tag\{(.*?)\}", text) == re.findall(r'"eqno">\((.*?)\)', html)
    titles = re.findall(r'"caption-number">(.*?) ?<', html)
    assert re.findall(r"^> \*\*(\w+ \d+\.\d+)", text, re.M) == titles
    for number in re.findall(r'pasted-text">(.*?)\u2060', html):
        assert unescape(number) in unescape(text)
    assert text.count("belong to the book's settings") == (chapter != HOME)


@each_chapter
def test_an_exercise_has_a_hidden_solution_between_two_empty_cells(chapter):
    edition = cells(of(chapter))
    places = [i for i, cell in enumerate(edition) if cell.source.startswith("> **Exercise")]
    assert len(places) == prose(chapter).count("{exercise}")
    for attempt, solution, room in (edition[i + 1 : i + 4] for i in places):
        assert [(cell.cell_type, cell.source) for cell in (attempt, room)] == [("code", "")] * 2
        assert re.fullmatch(r"(?s)<details>.*```python.*</details>", solution.source)


def solutions(notebook):
    """Return each solution's code, as a reader would paste it."""
    hidden = [cell.source for cell in notebook.cells if "<b>Solution to" in cell.source]
    return ["\n".join(re.findall(r"(?s)```python\n(.*?)```", text)) for text in hidden]


def test_a_chapter_runs_to_its_end_with_other_parameters(tmp_path):
    # One stands for the edition; `make variations` runs every chapter so.
    chapter = ROOT / "book/random-networks/double-descent.ipynb"
    notebook, trial = nbformat.read(of(chapter), as_version=4), trials(chapter)
    changes = "".join(f"\n{name} = {value!r}" for name, value in trial["parameters"].items())
    for cell in notebook.cells:
        cell.source += changes if has_tag(cell, "parameters") else ""
    expectations = [f"assert {claim}" for claim in trial["expect"]]
    # The last solution first, since none may lean on an earlier one.
    notebook.cells += map(new_code_cell, [*expectations, *reversed(solutions(notebook))])
    execute(notebook, tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert any("✓" in output.get("data", {}).get("text/html", "") for output in outputs)
    texts = [output.get("data", {}).get("text/markdown", "") for output in outputs]
    numbers = [text for text in texts if "With this run's numbers" in text]
    assert numbers
    assert [text for text in numbers if "«" in text or not re.search(r"\*\*.+\*\*", text)] == []


def test_a_parameter_outside_its_range_stops_right_under_the_parameters(tmp_path):
    notebook = nbformat.read(of(ROOT / "book/random-networks/double-descent.ipynb"), as_version=4)
    place = next(i for i, cell in enumerate(notebook.cells) if has_tag(cell, "parameters"))
    notebook.cells[place].source += "\nn_test = 10**6"
    del notebook.cells[place + 2 :]
    execute(notebook, tmp_path, allow_errors=True)
    ((message,),) = [output.traceback for output in notebook.cells[-1].outputs]
    assert message.startswith("n_test is 1000000, but must be")
