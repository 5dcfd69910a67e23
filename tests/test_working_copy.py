import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from tools.chapters import ROOT
from tools.working_copy import RECORD, record, remove_build, update


def contents(folder):
    return {path.name: path.read_text() for path in folder.rglob("*.ipynb")}


@pytest.fixture
def build(tmp_path):
    def make(**texts):
        built = tmp_path / "_build/notebooks"
        remove_build(built, tmp_path / "notebooks")
        built.mkdir(parents=True)
        for name, text in texts.items():
            (built / f"{name}.ipynb").write_text(text)
        record(built)
        return built

    return make


def test_only_untouched_files_follow_the_book(build, tmp_path):
    copy = tmp_path / "notebooks"
    update(build(same="1", edited="1", renamed="1", dropped="1", deleted="1"), copy)
    for name in ("edited", "dropped", "own", "clash"):
        (copy / f"{name}.ipynb").write_text("mine")
    (copy / "deleted.ipynb").unlink()
    newer = build(same="2", edited="2", new="2", deleted="2", clash="2")
    for _ in range(2):
        assert list(update(newer, copy)) == ["clash.ipynb", "edited.ipynb"]
        assert contents(copy) == {
            **{f"{name}.ipynb": "2" for name in ("same", "new", "deleted")},
            **{f"{name}.ipynb": "mine" for name in ("edited", "dropped", "own", "clash")},
        }


def test_an_edit_is_not_reported_while_the_book_stands_still(build, tmp_path):
    built, copy = build(chapter="1"), tmp_path / "notebooks"
    update(built, copy)
    (copy / "chapter.ipynb").write_text("mine")
    assert update(built, copy) == {}


def test_a_new_build_rescues_each_round_of_edits_from_the_last(build, tmp_path):
    for text in ("first", "second"):
        (build(chapter="1", other="1") / "chapter.ipynb").write_text(text)
    assert contents(build(chapter="2")) == {"chapter.ipynb": "2"}
    rescued = [path.read_text() for path in (tmp_path / "notebooks").rglob("*.ipynb")]
    assert sorted(rescued) == ["first", "second"]


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_clean_keeps_a_readers_work(build, tmp_path):
    built = build(chapter="1")
    update(built, tmp_path / "notebooks")
    (built / "own.ipynb").write_text("mine")
    command = ["make", "-f", ROOT / "Makefile", "clean", f"PYTHON={sys.executable} -S"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert not built.parent.exists()
    assert contents(tmp_path) == {"chapter.ipynb": "1", "own.ipynb": "mine"}


@pytest.mark.parametrize("damage", [b"", b'{"edited.ipynb": "6b8', b"\xff\x00", b"[]"])
def test_a_damaged_record_loses_nothing_and_is_made_anew(build, tmp_path, damage):
    built, copy = build(same="1", edited="1"), tmp_path / "notebooks"
    update(built, copy)
    (copy / "edited.ipynb").write_text("mine")
    for folder in (built, copy):
        (folder / RECORD).write_bytes(damage)
    update(built, copy)
    update(build(same="2", edited="2"), copy)
    assert [(copy / f"{name}.ipynb").read_text() for name in ("same", "edited")] == ["2", "mine"]


@pytest.mark.parametrize("writes", range(3))
def test_an_update_that_is_cut_short_is_finished_by_the_next(build, tmp_path, monkeypatch, writes):
    copy = tmp_path / "notebooks"
    update(build(a="old", b="old", edited="old"), copy)
    (copy / "edited.ipynb").write_text("mine")
    newer, write, count = build(a="new", b="new", edited="new"), Path.write_bytes, iter(range(9))

    def fill_the_disk(path, content):
        if next(count) == writes:
            write(path, content[:2])
            raise OSError("No space left on device")
        write(path, content)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "write_bytes", fill_the_disk)
        update(newer, copy)
    assert list(update(newer, copy)) == ["edited.ipynb"]
    assert contents(copy) == {"a.ipynb": "new", "b.ipynb": "new", "edited.ipynb": "mine"}


def test_an_edited_notebook_keeps_its_links_when_chapters_are_renumbered(build, tmp_path):
    copy, mine = tmp_path / "notebooks", "mine, with [a link](02-b.ipynb#cell-id=c3)"
    update(build(**{"01-a": "1", "02-b": "1", "03-c": "1"}), copy)
    (copy / "01-a.ipynb").write_text(mine)
    newer = build(**{"01-c": "2", "02-a": "2", "03-b": "2"})
    for _ in range(2):
        assert update(newer, copy) == {"01-a.ipynb": "02-a.ipynb"}
        assert sorted(name[:4] for name in contents(copy)) == [
            "01-a",
            "01-c",
            "02-a",
            "02-b",
            "03-b",
        ]
    assert contents(copy)["01-a.ipynb"] == mine
    assert "(03-b.ipynb)" in nbformat.read(copy / "02-b.ipynb", as_version=4).cells[0].source
    (copy / "01-a.ipynb").unlink()
    update(newer, copy)
    assert contents(copy) == contents(newer)
