import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context, datasets
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import r2_score, recall_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import rmt_utils as rmt
from rmt_utils._models import fitting, selection
from rmt_utils._models.rows import Rows

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
SMALL = {"random_state": 1}


@parametrize_with_checks([rmt.RandomFeatureRidgeCV(), rmt.RandomFeatureClassifierCV()])
def test_scikit_learn_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or the array API check skips itself
    with warnings.catch_warnings(action="ignore", category=rmt.TheoryWarning):
        check(estimator)


@pytest.fixture
def line(rng):
    x = pd.DataFrame(rng.standard_normal((400, 2)), columns=["a", "b"])
    return x, (x.a + x.b + 0.1 * rng.standard_normal(400)).to_numpy()


def test_on_friedmans_regression_it_matches_a_grid_search_and_knows_its_error():
    x, y = datasets.make_friedman1(3400, noise=1, random_state=0)
    ours = rmt.RandomFeatureRidgeCV(1).fit(x[:400], y[:400])
    grid = {"gamma": 0.1 * 4.0 ** np.arange(-3, 2), "alpha": np.logspace(-3, 1, 5)}
    rival = make_pipeline(StandardScaler(), GridSearchCV(KernelRidge(kernel="rbf"), grid))
    rival.fit(x[:400], y[:400] - y.mean())
    error = np.mean((ours.predict(x[400:]) - y[400:]) ** 2)
    assert error < 1.1 * np.mean((rival.predict(x[400:]) + y.mean() - y[400:]) ** 2)
    assert abs(error - ours.error_) < 3 * ours.standard_error_


@pytest.mark.parametrize(
    "target",
    [lambda a, b: a * b, lambda a, b: np.abs(a - 0.5) + np.sin(2 * b), lambda a, b: (a > 0.5) + b],
)
def test_two_useful_columns_among_thirty_are_found_and_boosting_is_beaten(rng, target):
    x = rng.standard_normal((2600, 30))
    y = target(x[:, 3], x[:, 17]) + 0.2 * rng.standard_normal(2600)
    ours = rmt.RandomFeatureRidgeCV(1).fit(x[:600], y[:600])
    rival = HistGradientBoostingRegressor(random_state=1).fit(x[:600], y[:600])
    assert ours.score(x[600:], y[600:]) > rival.score(x[600:], y[600:])
    assert ours.feature_importances_[[3, 17]].sum() > 0.95 and ours.width_ == np.inf


def test_units_and_origins_change_nothing():
    x, y = datasets.load_diabetes(return_X_y=True, scaled=False)
    units = 10.0 ** np.arange(-3, 7)
    plain = rmt.RandomFeatureRidgeCV(**SMALL).fit(x, y)
    moved = rmt.RandomFeatureRidgeCV(**SMALL).fit((x + 100) * units, 1e4 * y - 7)
    assert plain.scaler_.per_feature
    assert_allclose(moved.predict((x + 100) * units), 1e4 * plain.predict(x) - 7, rtol=1e-7)
    assert moved.error_ == pytest.approx(1e8 * plain.error_)


@pytest.mark.parametrize("widths", [np.inf, [64, 512, 4096]])
def test_the_model_is_its_network_on_scaled_samples_and_keeps_the_search(widths):
    x, y = datasets.load_wine(return_X_y=True, as_frame=True)
    y = y.map(dict(enumerate("abc")))
    model = rmt.RandomFeatureClassifierCV(1, activations="relu", widths=widths).fit(x, y)
    scaled = model.scaler_.transform(x)
    assert_array_equal(model.network_.predict(scaled), model.predict(x))
    chosen = model.search_.smallest(0.01)
    assert model.width_ == (widths if widths == np.inf else chosen.width)
    assert model.search_.classifier(chosen, random_state=0).fit(scaled, y).score(scaled, y) > 0.98
    assert "leave-one-out mean squared error" in str(model.search_)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(x), model.predict_proba(x))
    with pytest.raises(ValueError, match="same order"):
        model.predict(x.iloc[:, ::-1])


def test_pandas_output_changes_nothing(line):
    model = make_pipeline(rmt.TableEncoder(), rmt.RandomFeatureRidgeCV(1))
    expected = model.fit(*line).predict(line[0])
    with config_context(transform_output="pandas"):
        assert_allclose(model.fit(*line).predict(line[0]), expected)


def test_a_line_stays_a_line_and_a_wide_one_keeps_no_samples(rng, line, monkeypatch):
    assert rmt.RandomFeatureRidgeCV(1).fit(*line).network_.weights_.shape == (1, 2)
    monkeypatch.setattr(fitting, "_KEPT", 1000)
    x = rng.standard_normal((200, 3)) @ rng.standard_normal((3, 2000))
    model = rmt.RandomFeatureRidgeCV(1, per_feature=False).fit(x, x[:, 0])
    stored = pickle.dumps(model)
    assert model.activation_ == "linear" and len(stored) < x.nbytes / 5
    assert "1,600" in str(pickle.loads(stored).report())
    assert pickle.loads(stored).predict_interval(x[:3]).shape == (3, 2)


def test_a_wild_entry_is_named_and_does_no_harm(line):
    (x, y), wild = line, line[0].assign(a=np.r_[999_999, line[0].a[1:]])
    with pytest.warns(rmt.TheoryWarning, match="'a' has an entry far outside.*row 0"):
        assert rmt.RandomFeatureRidgeCV(1).fit(wild, y).score(x, y) > 0.98
    for target in y, np.sin(y):
        model = rmt.RandomFeatureRidgeCV(1).fit(x, target)
        with pytest.warns(rmt.TheoryWarning, match="'a' has an entry far outside"):
            assert np.abs(model.predict(wild)[0]) < 1.5 * np.abs(target).max()
    with pytest.warns(rmt.TheoryWarning) as caught:
        model = rmt.RandomFeatureRidgeCV(1).fit(x, np.r_[y[:5], 999_999, y[6:]])
    assert "999999 in row 5" in str(caught[0].message)
    assert model.score(x, y) > 0.98 and model.suspects()[0] == 5


def test_a_line_is_followed_well_past_the_data(line):
    model = rmt.RandomFeatureRidgeCV(1).fit(*line)
    assert model.predict(pd.DataFrame({"a": [30], "b": [0]})) == pytest.approx(30, rel=0.02)


def test_a_rare_flag_does_not_rule_the_distance(rng):
    x = np.c_[rng.standard_normal(500), np.arange(500) == 7]
    scaled = rmt.RandomFeatureRidgeCV(1).fit(x, x[:, 0]).scaler_.transform(x)
    assert np.ptp(scaled[:, 1]) < np.ptp(scaled[:, 0]) / 2


def test_each_target_has_its_own_ridge_and_units(rng):
    x = rng.standard_normal((700, 20))
    y = np.c_[1e6 * rng.standard_normal(700), 1e-3 * x.sum(axis=1)]
    with pytest.warns(rmt.TheoryWarning, match="does not clearly beat"):
        model = rmt.RandomFeatureRidgeCV(1).fit(x[:200], y[:200])
    scores = r2_score(y[200:], model.predict(x[200:]), multioutput="raw_values")
    assert scores[0] > -0.05 and scores[1] > 0.999 and model.ridge_[0] > 1e3 * model.ridge_[1]
    assert model.predict_interval(x[:4]).shape == (4, 2, 2)


def test_several_labels_a_row(line):
    x, labels = line[0], (line[0] > 0).to_numpy(int)
    model = rmt.RandomFeatureClassifierCV(1).fit(x[:300], labels[:300])
    assert model.score(x[300:], labels[300:]) > 0.9
    assert_array_equal(model.predict_proba(x) > 0.5, model.predict(x))
    assert model.error_ == pytest.approx(
        np.any(model.left_out_predictions_ != labels[:300], 1).mean()
    )
    assert "error rate" in str(model.report())


@pytest.mark.parametrize("is_large", [False, True])
def test_sparse_samples(rng, monkeypatch, is_large):
    x = sparse.random_array((900, 60), density=0.1, rng=rng, format="csr")
    y = x @ rng.standard_normal(60) + np.sin(4 * x[:, [0]].toarray().ravel())
    dense = rmt.RandomFeatureRidgeCV(1, per_feature=False).fit(x[:400].toarray(), y[:400])
    if is_large:
        monkeypatch.setattr(fitting, "_FULL", 0)
    model = rmt.RandomFeatureRidgeCV(1, per_feature=False).fit(x[:400], y[:400])
    assert sparse.issparse(model.scaler_.transform(x)) == is_large
    assert model.score(x[400:], y[400:]) == pytest.approx(dense.score(x[400:], y[400:]), abs=0.01)
    assert model.predict_interval(x[:2]).shape == (2, 2) and "columns" in str(model.report())
    assert model.search_.best.error < model.baseline_


def test_many_rows_are_fitted_on_centres_and_the_error_is_for_all_of_them(rng, monkeypatch):
    monkeypatch.setattr(selection, "_MOST_EXACT", 1000)
    monkeypatch.setattr(selection, "_CENTRES", (100, 300, 300))
    x = rng.uniform(-2, 2, (8000, 4))
    y = np.sin(2 * x[:, 0]) * x[:, 1] + 0.1 * rng.standard_normal(8000)
    few = rmt.RandomFeatureRidgeCV(1).fit(x[:150], y[:150])
    model = rmt.RandomFeatureRidgeCV(1, max_samples=150).fit(x[:3000], y[:3000])
    squares = (model.predict(x[3000:]) - y[3000:]) ** 2
    assert len(model.network_.weights_) <= 300 and model.n_searched_ == 150
    assert abs(model.error_ - squares.mean()) < 3 * 2**0.5 * model.standard_error_
    assert model.error_ < 0.8 * few.error_
    assert model.learning_curve([3000]).errors == pytest.approx(model.error_)


@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc"])
def test_it_works_in_pipelines_and_searches(scoring):
    x, y = datasets.load_breast_cancer(return_X_y=True, as_frame=True)
    tuned = make_pipeline(rmt.TableEncoder(), rmt.RandomFeatureClassifierCV(**SMALL))
    assert cross_val_score(tuned, x, y, scoring=scoring, cv=2).min() > 0.95
    plain = make_pipeline(rmt.UnitScaler(per_feature=True), rmt.RandomFeatureClassifier(width=99))
    grid = {"randomfeatureclassifier__activation": ["linear", rmt.Layer("fourier", 0.5)]}
    plain.set_params(randomfeatureclassifier__random_state=1)
    assert GridSearchCV(plain, grid, scoring=scoring).fit(x, y).best_score_ > 0.95


def test_it_says_when_it_cannot_beat_guessing_and_weights_find_the_rare_class(rng):
    y = np.arange(2600) % 20 == 0
    x = rng.standard_normal((2600, 10)) + 1.2 * np.outer(y, np.eye(10)[0])
    with pytest.warns(UserWarning, match="does not clearly beat.*class_weight='balanced'"):
        plain = rmt.RandomFeatureClassifierCV(**SMALL).fit(x[:600], y[:600])
    assert plain.baseline_ == pytest.approx(0.05)
    weighted = rmt.RandomFeatureClassifierCV(class_weight="balanced", **SMALL).fit(x[:600], y[:600])
    recalls = [recall_score(y[600:], model.predict(x[600:])) for model in (plain, weighted)]
    assert recalls[0] < 0.1 and recalls[1] > 0.5


def test_a_subsample_keeps_a_rare_class_and_its_true_share(rng):
    targets = np.eye(3)[np.repeat([0, 1, 2], [9000, 990, 10])]
    index = np.arange(10_000)
    _, few = Rows(index, targets, np.ones(10_000), index, 0.0 * index).subsample(500, rng, True)
    assert few.y.sum(axis=0).tolist() == [450, 50, 10]
    assert_allclose(few.weights @ few.y, [9000, 990, 10])


def test_bad_input_is_named():
    x, y = datasets.load_diabetes(return_X_y=True)
    prices = pd.Series([f"${value:,.0f}" for value in y])
    for model, target, message in [
        (rmt.RandomFeatureRidgeCV(), prices, "y holds text"),
        (rmt.RandomFeatureClassifierCV(), y / 7, "continuous; use a regressor"),
        (rmt.RandomFeatureRidgeCV(per_feature="no"), y, "per_feature is 'no'"),
        (rmt.RandomFeatureRidgeCV(activations=[]), y, "activations is empty"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(x, target)
