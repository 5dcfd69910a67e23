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
READ, COMPARED, END = (
    1 + next(i for i, cell in enumerate(CELLS) if mark in cell.source)
    for mark in ("= prepare(frame)", "# Say what the error", "# put yours here")
)


@pytest.fixture
def recipe(tmp_path, capsys):
    """Run the cells on a table or a file's text, changing only what the reader is told to."""

    def run(content, stop=READ, yours="x.tail(3)", encoded_as="utf-8", **parameters):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (file := tmp_path / "loans.csv").write_bytes(text.encode(encoded_as))
        namespace = {}
        with rc_context():
            for cell in CELLS[:stop]:
                exec(cell.source.replace("x.tail(3)", yours), namespace)
                if has_tag(cell, "parameters"):
                    namespace |= {"path": str(file), "target": "cost"} | parameters
        assert file.read_bytes() == text.encode(encoded_as)
        return namespace | {"printed": " ".join(capsys.readouterr().out.split())}

    return run


def loans(n=40, seed=0):
    """Return a table whose cost depends on every column, and most on the first."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({
        "debt": rng.normal(50, 10, n).round(1),
        "income": rng.normal(30, 3, n).round(1),
        "home": rng.choice(["owned", "rented"], n),
    })  # fmt: skip
    cost = 40 + table.debt - table.income + 4 * (table.home == "rented") + rng.normal(0, 1, n)
    return table.assign(cost=(1000 * cost).round().astype(int))


LOANS = loans()
TEXT = LOANS.to_csv(index=False, lineterminator="\n")
HEADER, BODY = TEXT.split("\n", 1)
GERMAN = LOANS.assign(cost=LOANS.cost.map("{:,}".format).str.replace(",", "."))
SAME = {  # each file, and the line of its first row
    "plain": (TEXT, 2),
    "title": (f"Loans,,,\n,,,\n{TEXT}", 4),
    "title that is the target": (f"Cost\n\n{TEXT}", 4),
    "details that name the target": (f"Target,cost\n{TEXT}", 3),
    "sep line": ("sep=;\n" + TEXT.replace(",", ";"), 3),
    "capitals": (f"{HEADER.upper()}\n{BODY}", 2),
    "byte-order mark": ("\ufeff" + TEXT, 2),
    "tabs": (TEXT.replace(",", "\t"), 2),
    "spaces": (TEXT.replace(",", " , "), 2),
    "carriage returns": (TEXT.replace("\n", "\r"), 2),
    "trailing separator": (HEADER + "\n" + BODY.replace("\n", ",\n"), 2),
    "empty rows": (f"{HEADER}\n\n,,,\n{BODY},,,\n\n", 4),
    "units": (f"{HEADER}\nk$,k$,,$\n{BODY}", 3),
    "totals": (f"{TEXT},,Total,{LOANS.cost.sum()}\n", 2),
    "totals beside a mean": (f"{TEXT}{LOANS.debt.sum():.1f},,,{LOANS.cost.mean():.0f}\n", 2),
    "code fence": (f"```csv\n{TEXT}```\n", 3),
    "dollars": (LOANS.assign(cost=LOANS.cost.map("${:,}".format)), 2),
    "points between thousands": (GERMAN.to_csv(index=False, sep=";", decimal=","), 2),
}


@pytest.mark.filterwarnings("ignore:TableEncoder has changed")
@pytest.mark.parametrize(("content", "first"), SAME.values(), ids=SAME)
def test_a_table_reads_alike_however_it_was_saved(recipe, content, first):
    after = recipe(content)
    read = rmt.TableEncoder().fit(after["x"]).read(after["x"])
    assert read.to_numpy().tolist() == LOANS.drop(columns="cost").to_numpy().tolist()
    assert after["y"].tolist() == LOANS.cost.tolist()
    assert after["y"].index.tolist() == list(range(first, first + len(LOANS)))
    assert not after["is_classification"]


def test_lines_are_counted_through_an_entry_with_a_line_break(recipe):
    after = recipe(TEXT.replace(BODY, '1.5,2.5,"two\nlines",60000\n' + BODY))
    assert after["y"].index[:3].tolist() == [2, 4, 5]


def test_another_encoding_is_read_only_if_it_is_named(recipe):
    text = TEXT.replace("rented", "loué")
    with pytest.raises(UnicodeDecodeError):
        recipe(text, encoded_as="cp1252")
    assert set(recipe(text, encoded_as="cp1252", encoding="cp1252")["x"].home) == {"owned", "loué"}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("50,30,owned,", "Set aside for a missing 'cost': 1 of the rows, as on line 42"),
        ("50,30,owned,soon", "no number: 1 of the rows, as on line 42 ('soon')"),
        ("50,30,owned.,60000", "'home' holds only once: 'owned.' (line 42)"),
        ("50,30", "Too few entries on line 42"),
    ],
)
def test_a_slip_is_named_by_its_line(recipe, line, words):
    assert words in recipe(f"{TEXT}{line}\n")["printed"]


@pytest.mark.parametrize(
    ("written", "task", "labels"),
    [
        (["Yes", "No", "Yes", "No", " yes", "NO", "Yes", "No"], None, ["Yes", "No"]),
        (["None", "Mild"], None, ["None", "Mild"]),
        (["AA", "Aa", "aa", "aa"], None, ["AA", "Aa", "aa", "aa"]),
        (["0", "1", "0.0", "1.0"], None, [0, 1]),
        (["True", "False"], None, [True, False]),
        (["-1", "2", "10", "10"], "classification", [-1, 2, 10, 10]),
        (["01", "02"], None, ["01", "02"]),
    ],
)
def test_labels_keep_their_type_and_spelling(recipe, written, task, labels):
    after = recipe(LOANS.assign(cost=np.resize(written, 40)), task=task)
    assert after["is_classification"]
    assert repr(after["y"].tolist()) == repr(labels * (40 // len(labels)))


STARS = LOANS.assign(cost=np.arange(40) % 5 + 1)
BY_TARGET = GERMAN.assign(debt=GERMAN.cost, income=1, cost=LOANS.debt)


def test_a_few_whole_numbers_are_a_quantity_if_the_reader_says_so(recipe):
    after = recipe(STARS, task="regression")
    assert after["y"].tolist() == STARS.cost.tolist()
    assert not after["is_classification"]


@pytest.mark.parametrize(
    ("content", "parameters", "message"),
    [
        (STARS, {}, "5 different whole numbers. Set task"),
        (TEXT, {"target": "price"}, r"'price'.*\['debt', 'income', 'home', 'cost'\]"),
        (TEXT, {"path": ""}, "'outcome'.*path is empty"),
        (TEXT, {"task": "classification"}, "'cost'.*does not suit classification"),
        (TEXT, {"target": "home", "task": "regression"}, "'home'.*does not suit regression"),
        (TEXT, {"group_column": "bank"}, "group_column is 'bank'.*'home'"),
        (TEXT, {"group_column": "home"}, "'home' needs three different values"),
        (TEXT, {"time_column": "home"}, "must hold numbers or full dates"),
        (TEXT, {"time_column": "debt", "group_column": "home"}, "not both"),
        (TEXT + "50,30,5,owned,60000\n", {}, "more on line 42"),
        (TEXT.replace(BODY, '50,30,"owned,1\n' + BODY), {}, "quotation marks from line 2"),
        (TEXT.replace("income", "debt"), {}, "two columns 'debt'"),
        (BY_TARGET.to_csv(index=False, sep=";", decimal=","), {}, "'debt'.*between thousands"),
        (HEADER, {}, "no rows"),
        ("", {}, "no table"),
    ],
    ids=lambda value: value if isinstance(value, str) and "," not in value else "",
)
def test_what_is_in_doubt_is_refused_with_its_cause(recipe, content, parameters, message):
    with pytest.raises(OutOfRange, match=message):
        recipe(content, **parameters)


def test_classes_are_predicted_as_the_pipeline_does_for_a_file_of_new_rows(recipe, tmp_path):
    table, new = loans(60), loans(20, seed=1).drop(columns="cost")
    table["cost"] = np.where(table.cost > table.cost.median(), 7, 3)
    new.loc[0, "income"] = np.nan
    new.rename(columns=str.upper).to_csv(file := tmp_path / "new.csv", index=False, sep=";")
    expected = make_pipeline(rmt.TableEncoder(), rmt.RandomFeatureClassifierCV(0))
    expected.fit(table.drop(columns="cost"), table.cost)

    after = recipe(table, END, f"read_table({str(file)!r}, x.columns)")

    found = after["predictions"]
    assert repr(found.predicted.tolist()) == repr(expected.predict(new).tolist())
    assert set(found.predicted) == {3, 7}
    np.testing.assert_allclose(found.probability, expected.predict_proba(new).max(1), atol=1e-3)
    assert "There is no curve" in after["printed"]


def test_a_quantity_is_judged_in_its_own_units_and_a_wrong_row_found_by_its_line(recipe):
    table = loans(100).rename(columns={"debt": "$debt$ | <b>"})
    table.loc[17, "cost"] += 12_000

    after = recipe("Loans\n" + table.to_csv(index=False), END)

    assert after["suspects"][0] == 20
    assert re.search(r"\d% \$debt\$ \| <b> +\d+% income +\d+% home", after["printed"])
    # The noise is 1,000, and with the wrong row 1,560.
    said = re.findall(r"(?:to be|error is|rows, expect) (\d[\d,]*\d)", after["printed"])
    assert len(said) == 5
    assert all(1000 < int(number.replace(",", "")) < 2000 for number in said)
    drawn = after["ax"].lines[0].get_ydata()
    assert drawn[-1] == pytest.approx(after["learner"].error_ ** 0.5)
    assert after["predictions"].predicted.between(*after["limits"].T).all()


def test_rows_of_one_group_stay_together_for_both_models(recipe, rng):
    table = loans(30, seed=1).assign(cost=rng.normal(0, 1, 30).round(3), client=range(30))
    table = table.loc[table.index.repeat(4)].sample(frac=1, random_state=0)
    table["debt"] += rng.normal(0, 0.01, 120)

    named = recipe(table, COMPARED, group_column="Client")
    unnamed = recipe(table.drop(columns="client"), COMPARED)

    assert "client" not in named["x"]
    assert min(named["learner"].error_, named["our_error"], named["boosting_error"]) > 0.5
    for train, test in named["folds"]:
        assert not set(table.client.iloc[train]) & set(table.client.iloc[test])
    assert "No. X has near copies" in unnamed["printed"]


def test_time_is_read_from_the_dates_and_only_later_rows_are_tested(recipe, rng):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.permutation(60), "D")
    table = loans(60).assign(day=days.strftime("%d/%m/%Y"))

    after = recipe(table, COMPARED, time_column="day")

    assert all(days[train].max() < days[test].min() for train, test in after["folds"])
    assert after["tested"].sum() == 36
    assert "later rows" in str(after["learner"].report())


def test_the_examples_below_the_recipe_leave_the_readers_variables_alone():
    theirs = {"frame", "x", "y", "order", "new_rows", "learner", "model", "predictions"}
    above = ast.parse("\n".join(cell.source for cell in CELLS[:END]))
    theirs |= {node.name for node in above.body if isinstance(node, ast.FunctionDef)}
    below = ast.parse("\n".join(cell.source for cell in CELLS[END:]))
    stores = [node for node in ast.walk(below) if isinstance(getattr(node, "ctx", None), ast.Store)]
    written = {getattr(part, "id", None) for node in stores for part in ast.walk(node)}
    assert not written & theirs
