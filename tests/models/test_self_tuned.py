import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import recall_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import rmt_utils as rmt
from rmt_utils._models import least_squares
from rmt_utils._models.selection import subsample

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
SMALL = {"random_state": 1, "widths": 256}


@pytest.mark.usefixtures("noise")
@parametrize_with_checks(
    [rmt.RandomFeatureRidgeCV(widths=64), rmt.RandomFeatureClassifierCV(widths=64)]
)
def test_scikit_learn_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or the array API check skips itself
    check(estimator)


def test_on_friedmans_regression_it_matches_a_grid_search_and_knows_its_error():
    x, y = datasets.make_friedman1(3400, noise=1, random_state=0)
    ours = rmt.RandomFeatureRidgeCV(1).fit(x[:400], y[:400])
    grid = {"gamma": 0.1 * 4.0 ** np.arange(-3, 2), "alpha": np.logspace(-3, 1, 5)}
    rival = make_pipeline(StandardScaler(), GridSearchCV(KernelRidge(kernel="rbf"), grid))
    rival.fit(x[:400], y[:400] - y.mean())
    error = np.mean((ours.predict(x[400:]) - y[400:]) ** 2)
    assert error < 1.1 * np.mean((rival.predict(x[400:]) + y.mean() - y[400:]) ** 2)
    assert abs(error - ours.error_) < 3 * ours.standard_error_


def test_a_kink_away_from_the_origin_is_found(rng):
    x = rng.uniform(-10, 10, (600, 2))
    y = np.abs(x[:, 0] - 3) + 0.1 * rng.standard_normal(600)
    model = rmt.RandomFeatureRidgeCV(1).fit(x[:300], y[:300])
    assert model.activation_ == rmt.Layer("relu", bias=1)
    assert np.mean((model.predict(x[300:]) - y[300:]) ** 2) < 3 * 0.1**2


def test_units_and_origins_change_nothing():
    x, y = datasets.load_diabetes(return_X_y=True, scaled=False)
    units = 10.0 ** np.arange(-3, 7)
    plain = rmt.RandomFeatureRidgeCV(**SMALL).fit(x, y)
    moved = rmt.RandomFeatureRidgeCV(**SMALL).fit((x + 100) * units, 1e4 * y - 7)
    assert plain.scaler_.per_feature
    assert_allclose(moved.predict((x + 100) * units), 1e4 * plain.predict(x) - 7, rtol=1e-7)
    assert moved.error_ == pytest.approx(1e8 * plain.error_)


def test_it_trains_one_network_and_keeps_the_search(monkeypatch):
    fits, solve = [], least_squares.solve
    monkeypatch.setattr(least_squares, "solve", lambda *a: fits.append(a) or solve(*a))
    x, y = datasets.load_wine(return_X_y=True, as_frame=True)
    model = rmt.RandomFeatureClassifierCV(1).fit(x, y.map(dict(enumerate("abc"))))
    assert len(fits) == 1
    assert model.search_.smallest(0.01)[:3] == (model.activation_, model.width_, model.ridge_)
    again = model.search_.classifier(model.search_.smallest(0.01), random_state=0)
    assert again.fit(scaled := model.scaler_.transform(x.to_numpy()), y).score(scaled, y) > 0.98
    assert "leave-one-out mean squared error" in str(model.search_)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(x), model.predict(x))
    with pytest.raises(ValueError, match="same order"):
        model.predict(x.iloc[:, ::-1])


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


def test_a_ridge_carried_to_the_full_size_avoids_the_peak_of_double_descent():
    x, y = datasets.load_digits(return_X_y=True)
    model = rmt.RandomFeatureClassifierCV(1, widths=1000, max_samples=200).fit(x[:1000], y[:1000])
    data = model.scaler_.transform(x[:1000]), np.eye(10)[y[:1000]]
    theory = rmt.RandomFeatureTheory(*data, activation=model.activation_, intercept=True)
    least = theory.errors(1000, np.logspace(-5.5, -2, 15)).test.min()
    assert abs(model.n_searched_ - 200) <= 5
    assert theory.errors(1000, model.ridge_).test < 1.1 * least


def test_a_subsample_keeps_a_rare_class_and_its_true_share(rng):
    targets = np.eye(3)[np.repeat([0, 1, 2], [9000, 990, 10])]
    rows, weights = subsample(targets, 500, rng, stratify=True)
    assert targets[rows].sum(axis=0).tolist() == [450, 50, 10]
    assert_allclose(weights @ targets[rows], [9000, 990, 10])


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
