import itertools
import sys

import pytest

from rmt_utils._base.messages import progress


@pytest.mark.parametrize(
    ("terminal", "seconds_a_step", "shown"),
    [(True, 0.01, False), (True, 1, True), (False, 1, False), (False, 20, True)],
)
def test_only_a_long_task_shows_a_bar(terminal, seconds_a_step, shown, capsys, monkeypatch):
    monkeypatch.setattr("tqdm.std.time", itertools.count(0, seconds_a_step).__next__)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert list(progress("abcde", "spelling")) == list("abcde")
    error = capsys.readouterr().err
    assert ("spelling" in error and "/5" in error) if shown else error == ""
