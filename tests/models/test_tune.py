import dataclasses
import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_diabetes
from sklearn.linear_model import RidgeCV
from sklearn.metrics import balanced_accuracy_score

import rmt_utils as rmt
from rmt_utils._kernels.matrices import inner_products
from rmt_utils._models.search import Search
from rmt_utils._ridge import spectrum
from rmt_utils._ridge.problem import as_problem
from rmt_utils.checks import mean_and_error
from rmt_utils.plotting import figure

GRID = {"activations": ["relu", "erf"], "widths": [8, 200], "ridges": [1e-4, 0.01]}
pytestmark = pytest.mark.filterwarnings("error::UserWarning")
NOISE = pytest.mark.usefixtures("noise")


def problem(rng, classes=None, n=40, p=6):
    x = rng.standard_normal((2 * n, p)) / np.sqrt(p)
    y = np.sin(3 * x[:, 0])
    if classes is not None:
        index = np.arange(2 * n) % len(classes)
        x[np.arange(2 * n), index] += 0.7
        y = np.asarray(classes)[index]
    return x[:n], y[:n], x[n:], y[n:]


def table(errors):
    data = problem(np.random.default_rng(0), n=100, p=20)
    result = rmt.tune(*data, ("relu", "erf"), [8, 16, 32], [0.1, 1], task="regression")
    return dataclasses.replace(
        result, errors=np.array(errors, float), standard_error=0.5, baseline=9, beats_baseline=True
    )


@NOISE
@pytest.mark.parametrize("outputs", [1, 3])
def test_regression_errors_are_each_activations_theory(rng, outputs):
    x, _, x_val, _ = problem(rng, p=60)
    data = x, np.sin(3 * x[:, :outputs]), x_val, np.sin(3 * x_val[:, :outputs])
    activations = ["linear", "cos", rmt.LeakyReLU(0.2), np.tanh, "relu"]
    result = rmt.tune(*data, activations, widths=[np.inf, 8, 64, 8], ridges=[0.01, 0])
    assert result.classes is None
    for activation, errors in zip(activations, result.errors, strict=True):
        theory = rmt.RandomFeatureTheory(*data, activation, intercept=True)
        assert_allclose(errors, theory.errors([[8], [64], [np.inf]], [0, 0.01]).test, rtol=1e-10)


@pytest.mark.parametrize("classes", [None, ["yes", "no"], [7, -2, 40]])
def test_the_network_handed_back_makes_the_predicted_error(rng, classes):
    x, y, x_val, y_val = problem(rng, classes, n=150, p=30)
    result = rmt.tune(x, y, x_val, y_val, **GRID)
    runs = []
    for seed in range(1, 31):  # 0 drew the data
        build = result.network if classes is None else result.classifier
        guess = build(random_state=seed).fit(x, y).predict(x_val)
        runs.append(np.mean((guess - y_val) ** 2 if classes is None else guess != y_val))
    mean, error = mean_and_error(runs)
    assert abs(result.best.error - mean) <= 4 * error + mean / result.best.width


@pytest.mark.filterwarnings("ignore:The best predicted")
@given(st.integers(0, 999), st.integers(2, 4))
def test_renaming_classes_and_permuting_samples_change_nothing(seed, k):
    rng = np.random.default_rng(seed)
    x, y, x_val, y_val = problem(rng, range(k))
    names, i, j = rng.permutation(["d", "b", "c", "a"]), rng.permutation(40), rng.permutation(40)
    first = rmt.tune(x, y, x_val, y_val, "relu", 20, 0.005)
    second = rmt.tune(x[i], names[y[i]], x_val[j], names[y_val[j]], "relu", 20, 0.005)
    assert_allclose(first.errors, second.errors, atol=1.1e-6)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_labels_from_pandas_survive_a_round_trip(rng, dtype):
    x, y, x_val, y_val = problem(rng, ["b", "c", "a"])
    result = rmt.tune(x, pd.Series(y, dtype=dtype), x_val, y_val, "relu", 99, 0.01)
    assert result.classes.tolist() == ["a", "b", "c"]
    assert result.classifier(random_state=0).fit(x, y).score(x_val, y_val) > 0.6


@pytest.mark.parametrize(
    ("y", "task", "classes"),
    [
        (np.arange(90) % 2 == 0, None, 2),
        (np.arange(90.0) % 3, None, 3),
        (np.arange(90) % 3 - 1, "regression", None),
        (np.arange(90) - 45, None, None),
        (np.arange(90) % 2 - 0.5, None, None),
        (np.arange(90) % 2 - 0.5, "classification", 2),
        (np.arange(90) % 21, "classification", 21),
    ],
)
@NOISE
def test_the_task_follows_from_the_values(rng, y, task, classes):
    x = problem(rng, n=90)[0]
    found = rmt.tune(x, y, x, y, "relu", 8, 1, task=task).classes
    assert (found if found is None else len(found)) == classes


@NOISE
def test_best_and_smallest():
    result = table([[[9, 3], [2.1, 5], [2, 4]], [[np.inf, 2.9], [7, 2.05], [3, 3]]])
    assert result.best == ("relu", 32, 0.1, 2)
    assert result.smallest(0.06) == ("erf", 16, 1, 2.05)
    assert result.smallest(0.5) == ("erf", 8, 1, 2.9)
    settings = result.network(result.smallest(0.5), random_state=3).get_params()
    chosen = {"activation": "erf", "width": 8, "ridge": 1}
    assert settings == chosen | {"random_state": 3, "fit_intercept": True, "centres": None}
    assert table(np.zeros((2, 3, 2))).best == ("relu", 8, 1, 0)
    assert str(pickle.loads(pickle.dumps(result))).splitlines() == [
        "Predicted validation mean squared error (at the best ridge), regression",
        "width  relu         erf",
        "    8  3.000 (1)    2.900 (1)",
        "   16  2.100 (0.1)  2.050 (1)",
        "   32  2.000 (0.1)  3.000 (1)",
        "Best: relu, width 32, ridge 0.1: error 2",
        "Narrowest within 5%: erf, width 16, ridge 1: error 2.05",
        "Standard error of the best: 0.5. Error of always guessing: 9.",
        "The best ridge is at an end of the grid; try ridges beyond it.",
    ]


@pytest.mark.parametrize("ridges", [[1e-4, 0.01], [0, 1e-4, 0.01], [0]])
@NOISE
def test_plot_draws_the_errors(rng, ridges):
    result = rmt.tune(*problem(rng, p=60), ["relu", np.tanh], [8, 40, 99], ridges)
    fig, (left, right) = figure(2)
    assert result.plot((left, right)) is fig
    fig.draw_without_rendering()
    labels = [line.get_label() for line in left.lines if line.get_marker() != "x"]
    assert labels == ["relu", "tanh", "best"]
    assert_array_equal(left.lines[1].get_ydata(), result.errors[1].min(axis=1))
    assert min(line.get_ydata().min() for line in right.lines[:2]) == result.best.error


def test_plot_makes_its_own_figure(rng):
    fig = rmt.tune(*problem(rng), **GRID).plot()
    assert fig is pyplot.gcf()
    pyplot.close(fig)


def test_inner_products_are_computed_once_for_all_activations(rng, monkeypatch):
    calls = []

    def counted(*samples):
        calls.append(samples)
        return inner_products(*samples)

    monkeypatch.setattr(spectrum, "inner_products", counted)
    rmt.tune(*problem(rng), widths=512, ridges=1e-3)
    assert len(calls) == 2


@pytest.mark.parametrize("progress", [True, False])
def test_progress_can_be_turned_off(rng, capsys, monkeypatch, progress):
    monkeypatch.setattr("tqdm.std.time", itertools.count(0, 60).__next__)
    rmt.tune(*problem(rng), **GRID, progress=progress)
    out, err = capsys.readouterr()
    assert (out, bool(err)) == ("", progress)


@pytest.mark.parametrize("unit", [255, 0.01])
def test_data_far_from_unit_scale_get_a_warning_whose_fix_works(rng, unit):
    x, y, x_val, y_val = problem(rng)
    with pytest.warns(UserWarning, match="UnitScaler") as caught:
        rmt.tune(unit * x, y, unit * x_val, y_val, **GRID)
    assert caught[0].filename == __file__
    scale = rmt.UnitScaler().fit(unit * x).transform
    rmt.tune(scale(unit * x), y, scale(unit * x_val), y_val, **GRID)


def test_by_default_it_matches_ridge_regression_on_targets_far_from_zero():
    x, y = load_diabetes(return_X_y=True)
    x = rmt.UnitScaler().fit_transform(x)
    expected = -RidgeCV(np.logspace(-3, 3, 25)).fit(x, y).best_score_
    assert rmt.tune(x, y, activations="linear").best.error == pytest.approx(expected, rel=0.005)


def test_by_default_it_fits_a_kink_away_from_the_origin(rng):
    x = rng.uniform(-10, 10, (600, 2))
    y = np.abs(x[:, 0] - 3) + 0.1 * rng.standard_normal(600)
    x = rmt.UnitScaler().fit_transform(x)
    result = rmt.tune(x[:200], y[:200], widths=[256, 1024])
    error = np.mean(
        (result.network(random_state=0).fit(x[:200], y[:200]).predict(x) - y)[200:] ** 2
    )
    assert max(error, result.best.error) < 5 * 0.1**2


def test_bad_arguments_are_named(rng):
    x, y, x_val, y_val = data = problem(rng, ["a", "b", "c"])
    result, many = rmt.tune(*data, "relu", 99, 0.01), np.arange(80) % 21
    for call, message in [
        (lambda: rmt.tune(*data, activations=[]), "activations is empty"),
        (lambda: rmt.tune(*data, activations=["relu", "rleu"]), "Unknown activation 'rleu'"),
        (lambda: rmt.tune(*data, progress="no"), "progress is 'no'"),
        (lambda: rmt.tune(*data, task="ranking"), "Unknown task"),
        (lambda: rmt.tune(*data, task="regression"), "y holds text"),
        (lambda: rmt.tune(x, ["a"] * 40, x_val, y_val), "only one class, 'a'"),
        (lambda: rmt.tune(x, y, x_val, ["d"] * 40), "y_val has the class 'd'"),
        (lambda: rmt.tune(x, [None, *y[1:]], x_val, y_val), "missing values"),
        (lambda: rmt.tune(np.vstack([x, x]), many, x_val, many[:40]), "pass task="),
        (lambda: rmt.tune(x, x[:, :2], x_val, x_val[:, 0]), "y_val has 1 outputs"),
        (lambda: result.network(0), "setting is 0"),
        (lambda: result.plot(figure()[1]), "two panels"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_where_the_theory_is_doubtful_it_recommends_what_networks_measured(rng):
    x = rng.standard_normal((500, 2)) / np.sqrt(2)
    y = np.sin(3 * x[:, 0]) * x[:, 1]
    x, y, x_val, y_val = data = x[:250], y[:250], x[250:], y[250:]
    result = rmt.tune(*data, ["linear", "cos"], 32, 3e-6)
    assert result.measured.ravel().tolist() == [False, True] and not result.doubtful.any()
    networks = (result.network(random_state=seed).fit(x, y) for seed in range(100))
    runs = [np.mean((network.predict(x_val) - y_val) ** 2) for network in networks]
    assert abs(result.best.error - np.mean(runs)) < 3 * np.std(runs) / np.sqrt(5)
    with pytest.warns(rmt.TheoryWarning):
        predicted = rmt.RandomFeatureTheory(*data, "cos", intercept=True).errors(32, 3e-6).test
    assert predicted < np.mean(runs) / 1.5
    assert [line.endswith("*") for line in str(result).splitlines()[2:5]] == [True] * 3
    assert "* Measured on trained networks" in str(result)


def test_no_margin_gives_a_doubtful_setting_and_the_plot_marks_those_that_remain(rng):
    x = rng.standard_normal((150, 2)) / np.sqrt(2)
    result = rmt.tune(x, np.abs(x[:, 0]), activations=["abs", "cos"], widths=[8, 32, 128])
    for margin in 0, 0.1, 1, 10, 1e9:
        setting = result.smallest(margin)
        assert not result.doubtful[result.errors == setting.error].any()
    right = result.plot(figure(2)[1]).axes[1]
    (crosses,) = [line for line in right.lines if line.get_marker() == "x"]
    w = result.widths.tolist().index(result.best.width)
    assert_array_equal(crosses.get_ydata(), result.errors[:, w][result.doubtful[:, w]])


def test_the_search_itself_is_silent(rng, capsys):
    x, y, x_val, y_val = problem(rng, p=2)
    data = as_problem(1e3 * x, y + 9, False, x_val=1e3 * x_val, y_val=y_val)
    search = Search(data, np.array([8, 32]), np.array([0.0]), rates=False)
    search.add("erf")
    list(search.settle())
    assert search.result(None, None).errors.shape == (1, 2, 1)
    assert capsys.readouterr() == ("", "")


@NOISE
def test_one_column_that_dwarfs_the_others_gets_a_warning_whose_fix_works(rng):
    x, y, x_val, y_val = problem(rng)
    x, x_val = (pd.DataFrame(a * [1, 1, 1e4, 1, 1, 1], columns=list("abcdef")) for a in (x, x_val))
    scale = rmt.UnitScaler().set_output(transform="pandas").fit(x).transform
    with pytest.warns(UserWarning, match="Column 'c' of x .*per_feature=True"):
        rmt.tune(scale(x), y, scale(x_val), y_val, "linear", 64, 0.01)
    scale = rmt.UnitScaler(per_feature=True).fit(x).transform
    rmt.tune(scale(x), y, scale(x_val), y_val, "linear", 64, 0.01)


def test_too_many_classes_are_refused_at_once():
    x, names = np.ones((1001, 1)), [f"id{i}" for i in range(1001)]
    with pytest.raises(ValueError, match="1,001 classes, and the limit is 1,000"):
        rmt.tune(x, names, x, names)
    theory = rmt.RandomFeatureTheory(x[:2], np.eye(2, 1001), x[:2], np.eye(2, 1001))
    with pytest.raises(ValueError, match="1,001 classes, and the limit is 1,000"):
        theory.error_rate(8, 1)


def unequal_classes(rng, n=1000):
    y = (np.arange(n) % 20 == 0).astype(int)
    x = rng.standard_normal((n, 20))
    x[:, 0] += 2 * y
    return rmt.UnitScaler().fit_transform(x), y


def test_without_an_intercept_it_says_that_guessing_is_better(rng):
    x, y = unequal_classes(rng)
    with pytest.warns(UserWarning, match="commonest class, which has 0.05. Try intercept=True"):
        result = rmt.tune(x, y, activations="linear", widths=256, intercept=False)
    assert result.best.error > 0.2 and not result.beats_baseline
    assert "does not clearly beat guessing" in str(result)
    assert "leave-one-out error rate" in str(result)


def test_class_weights_weigh_the_training_and_the_error(rng):
    data = *unequal_classes(rng), *unequal_classes(rng, 2000)
    result = rmt.tune(*data, "relu", 256, 0.004, class_weight="balanced")
    runs = [result.classifier(None, seed).fit(*data[:2]).predict(data[2]) for seed in range(1, 21)]
    mean, error = mean_and_error([1 - balanced_accuracy_score(data[3], run) for run in runs])
    assert abs(result.best.error - mean) <= 4 * error < 0.02
    assert result.baseline == pytest.approx(0.5) and result.beats_baseline
    with pytest.raises(ValueError, match=r"weighed the classes.*classifier"):
        result.network()
    with pytest.raises(ValueError, match="class_weight is for classification"):
        rmt.tune(*problem(rng), class_weight="balanced")


def test_the_standard_error_is_the_spread_over_validation_sets(rng):
    x, y, *_ = problem(rng, n=100, p=20)
    results = [rmt.tune(x, y, *problem(rng, n=200, p=20)[2:], "erf", 99, 0.01) for _ in range(100)]
    spread = np.std([result.best.error for result in results], ddof=1)
    stated = np.mean([result.standard_error for result in results])
    assert stated == pytest.approx(spread, rel=4 / np.sqrt(2 * 100))


def test_the_baseline_of_regression_is_the_training_mean(rng):
    x, y, x_val, y_val = problem(rng, n=100, p=20)
    result = rmt.tune(x, y + 50, x_val, y_val + 50, **GRID)
    assert result.baseline == pytest.approx(np.mean((y_val - y.mean()) ** 2))
    assert result.network().fit_intercept
    assert_allclose(result.errors, rmt.tune(x, y, x_val, y_val, **GRID).errors)
    with pytest.raises(ValueError, match="for regression; use network"):
        result.classifier()


def test_labels_that_differ_only_by_case_or_spaces_are_remarked(rng):
    with pytest.warns(UserWarning, match="'Yes' and 'yes ', which differ only by case or spaces"):
        rmt.Mixture.fit(*problem(rng, ["no", "Yes", "yes "])[:2])
    rmt.Mixture.fit(*problem(rng, ["a", "A"])[:2])
