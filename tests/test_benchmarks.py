import numpy as np
import pytest

from benchmarks import __main__ as command
from benchmarks import mixtures
from benchmarks.measure import Condition, Row


def row(kind="at most", ours=1.0, gap=0.0):
    return Row("work", "reference", ours, 2.0, kind, 4, Condition("gap", gap, 1e-3))


@pytest.mark.parametrize(
    ("measured", "verdict"),
    [
        (row("at most", 7), "met"),
        (row("at most", 9), "missed"),
        (row("faster", 0.4), "met"),
        (row("faster", 0.6), "missed"),
        (row(gap=2e-3), "missed (accuracy)"),
        (row(gap=np.nan), "missed (accuracy)"),
    ],
)
def test_an_aim_is_met_only_by_speed_and_accuracy_together(measured, verdict):
    assert measured.verdict == verdict


@pytest.mark.parametrize(("gap", "status"), [(0, 0), (1, 1)])
def test_the_page_shows_a_miss_and_only_inaccuracy_fails(gap, status, tmp_path, monkeypatch):
    monkeypatch.setattr(mixtures, "flow", lambda: [row(gap=gap), row(ours=9)])
    page = tmp_path / "page.md"
    assert command.main(["--rows", "flow", "--output", str(page)]) == status
    text = page.read_text("utf-8")
    assert text.startswith("(app-benchmarks)=")
    assert f"{1 - status} of its 2 aims are met" in text
    assert "| 9.00 s | 2.00 s | 4.50× | at most 4× | **missed** |" in text


def test_a_partial_run_leaves_the_books_page_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(mixtures, "flow", lambda: [row()])
    monkeypatch.setattr(command, "_PAGE", tmp_path / "page.md")
    command.main(["--rows", "flow"])
    assert not list(tmp_path.iterdir())
