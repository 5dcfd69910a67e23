import itertools
from pathlib import Path

import numpy as np
import pytest

import rmt_utils as rmt

X = np.random.default_rng(0).standard_normal((40, 60)) / np.sqrt(60)
Y = np.sign(X[:, 0])
CALLS = {
    "SampleTheory": lambda: rmt.SampleTheory(X, Y).errors(20, [1, 2]),
    "errors": lambda: rmt.RandomFeatureTheory(X, Y, X, Y).errors(99, [1, 2]),
    "error_rate": lambda: rmt.RandomFeatureTheory(X, Y, X, Y).error_rate(99, [1, 2]),
    "flow_errors": lambda: rmt.RandomFeatureTheory(X, Y, X, Y).flow_errors(99, [1, 2]),
    "tune": lambda: rmt.tune(X, Y, X, Y, "relu", 99, [1, 2]),
    "predict": lambda: rmt.RandomFeatureRidge(width=2**13).fit(X, Y).predict(np.tile(X, (13, 1))),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("seconds_a_step", [0, 60])
def test_a_call_shows_a_bar_only_if_it_is_long(name, seconds_a_step, capsys, monkeypatch):
    monkeypatch.setattr("tqdm.std.time", itertools.count(0, seconds_a_step).__next__)
    CALLS[name]()
    assert bool(capsys.readouterr().err) == (seconds_a_step > 0)


def test_the_numerical_code_never_reports():
    for path in Path(rmt.__file__).parent.glob("_*/**/*.py"):
        if path.parent.name not in ("_base", "_models") and path.name != "theories.py":
            assert "progress(" not in path.read_text("utf-8"), path
