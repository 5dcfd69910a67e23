"""The recipe of "Your own data", run as a reader runs it: with a file and new rows of their own."""

import ast
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib import rc_context
from sklearn.pipeline import make_pipeline

import rmt_utils as rmt
from rmt_utils.ranges import OutOfRange
from tools.chapters import ROOT, has_tag, text_and_solutions

CELLS = text_and_solutions(ROOT / "book/practice/your-data.ipynb")[0]
END = 1 + max(i for i, cell in enumerate(CELLS) if "final.predict(" in cell.source)


def run_recipe(yours=None, **parameters):
    """Run the cells up to the prediction, changing only what the reader is told to change."""
    namespace = {"yours": yours}
    with rc_context():
        for cell in CELLS[:END]:
            exec(re.sub(r"= .*# put yours here.*", "= yours", cell.source), namespace)
            if has_tag(cell, "parameters"):
                namespace |= parameters
    return namespace


def loans(rng, n):
    """Return a table in which every column matters, the first most, and a score for each row."""
    table = pd.DataFrame({
        "debt": rng.normal(50, 10, n).round(1),
        "income": rng.normal(30, 5, n).round(1),
        "home": rng.choice(["owned", "rented"], n),
    })  # fmt: skip
    score = table.debt - table.income + 4 * (table.home == "rented") + rng.normal(0, 1, n)
    return table, score.round(2)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_recipe_predicts_new_rows_as_the_pipeline_does(tmp_path, capsys, rng, task):
    x, y = loans(rng, 60)
    learner = rmt.RandomFeatureRidgeCV(random_state=0)
    if task == "classification":
        y = (y > y.median()).map({True: "late", False: "paid"})
        learner = rmt.RandomFeatureClassifierCV(random_state=0, class_weight="balanced")
    file = tmp_path / "loans.csv"
    x.assign(result=y).to_csv(file, index=False)
    written = file.read_bytes()
    new_rows, _ = loans(rng, 20)
    new_rows.loc[0, "income"], new_rows.loc[1, "home"] = np.nan, "shared"
    expected = make_pipeline(rmt.TableEncoder(), learner).fit(x, y).predict(new_rows)

    after = run_recipe(new_rows.copy(), path=str(file), target="result", task=task, seed=0)

    assert str(expected) in capsys.readouterr().out
    assert len(set(expected)) > 1
    pd.testing.assert_frame_equal(after["yours"], new_rows)
    pd.testing.assert_frame_equal(after["x"], x)
    assert after["y"].tolist() == y.tolist()
    assert file.read_bytes() == written


@pytest.mark.parametrize(
    ("target", "task", "message"),
    [
        ("Debt", "regression", r"target is 'Debt'.*\['debt', 'income', 'home'\]"),
        ("debt", "classification", "task is 'classification'.*'debt'"),
        ("home", "regression", "task is 'regression'.*'home'"),
    ],
)
def test_a_wrong_target_or_task_is_named(tmp_path, rng, target, task, message):
    file = tmp_path / "loans.csv"
    loans(rng, 60)[0].to_csv(file, index=False)
    with pytest.raises(OutOfRange, match=message):
        run_recipe(path=str(file), target=target, task=task)


def test_the_example_does_not_pass_for_a_file_that_was_not_named():
    with pytest.raises(OutOfRange, match=r"path is empty.*'outcome'"):
        run_recipe(target="churn")


def test_the_examples_below_the_recipe_leave_the_readers_variables_alone():
    theirs = {"frame", "x", "y", "x_train", "x_test", "y_train", "y_test", "new_rows"}
    theirs |= {"learner", "model", "final", "predictions"}
    below = ast.parse("\n".join(cell.source for cell in CELLS[END:]))
    stores = [node for node in ast.walk(below) if isinstance(getattr(node, "ctx", None), ast.Store)]
    written = {getattr(part, "id", None) for node in stores for part in ast.walk(node)}
    assert not written & theirs
