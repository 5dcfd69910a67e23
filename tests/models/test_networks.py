import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.utils import compute_sample_weight
from sklearn.utils.estimator_checks import parametrize_with_checks

import rmt_utils as rmt
from rmt_utils._models import least_squares

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def relu_features(network, x):
    return np.maximum(x @ network.weights_.T, 0)


@parametrize_with_checks(
    [
        rmt.RandomFeatureRidge(width=64),
        rmt.RandomFeatureRidge(width=np.inf),
        rmt.RandomFeatureClassifier(width=64),
    ]
)
def test_scikit_learn_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or the array API check skips itself
    if "predict_proba" in check.func.__name__:  # only the self-tuning classifier has one
        assert not hasattr(estimator, "predict_proba")
    else:
        check(estimator)


@pytest.mark.parametrize("width", [10, 30, 90])
@pytest.mark.parametrize("ridge", [1e-13, 0.1, 3])
@pytest.mark.parametrize("shape", [(30,), (30, 1), (30, 3)])
def test_fit_is_ridge_regression_with_the_loss_divided_by_n(rng, width, ridge, shape):
    x, y = rng.standard_normal((30, 5)), rng.standard_normal(shape)
    network = rmt.RandomFeatureRidge("relu", width, ridge / width, 0, False).fit(x, y)
    reference = Ridge(30 * ridge, fit_intercept=False, solver="svd")
    reference.fit(relu_features(network, x), y)
    assert_allclose(network.coef_.ravel(), reference.coef_.ravel(), rtol=1e-6, atol=1e-10)
    assert network.predict(x).shape == shape


@pytest.mark.parametrize(("n", "p", "width"), [(4, 12, 20), (4, 12, 3), (40, 1, 20), (8, 3, 8)])
@pytest.mark.parametrize("copies", [1, 2])
def test_ridge_zero_is_the_pseudo_inverse(rng, n, p, width, copies):
    x, y = np.tile(rng.standard_normal((n, p)), (copies, 1)), rng.standard_normal(n * copies)
    network = rmt.RandomFeatureRidge("relu", width, 0, 0, False).fit(x, y)
    expected = np.linalg.pinv(relu_features(network, x), rcond=1e-12) @ y
    assert_allclose(network.coef_, expected, atol=1e-9)


def test_zero_features_predict_the_mean():
    network = rmt.RandomFeatureRidge(ridge=0).fit(np.zeros((3, 2)), [1, 2, 3])
    assert_array_equal(network.predict([[1, 1]]), [2])


@pytest.mark.parametrize("source", [int, np.random.default_rng, np.random.RandomState])
def test_a_seed_fixes_the_weights(source):
    first, second = (
        rmt.RandomFeatureRidge(random_state=source(3)).fit([[1], [2]], [1, 2]) for _ in range(2)
    )
    assert_array_equal(first.weights_, second.weights_)


def test_a_refused_fit_keeps_the_earlier_one(rng):
    x, y = rng.standard_normal((9, 2)), rng.standard_normal(9)
    network = rmt.RandomFeatureRidge().fit(x, y)
    before = network.predict(x)
    with pytest.raises(ValueError, match=r"X\.T would fit"):
        network.fit(x.T, y)
    assert_array_equal(network.predict(x), before)
    with pytest.raises(ValueError, match="expecting 2 features"):
        network.predict(x.T)


def test_reordered_columns_are_refused(rng):
    frame = pd.DataFrame(rng.standard_normal((9, 2)), columns=["a", "b"])
    network = rmt.RandomFeatureRidge().fit(frame, frame["a"])
    assert network.feature_names_in_.tolist() == ["a", "b"]
    with pytest.raises(ValueError, match="same order"):
        network.predict(frame[["b", "a"]])


@pytest.mark.parametrize(
    "setting", [{"width": 0}, {"width": 2.5}, {"ridge": -1}, {"ridge": [1, 2]}, {"activation": "x"}]
)
def test_bad_settings_are_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        rmt.RandomFeatureRidge(**setting).fit([[1], [2]], [1, 2])


def test_new_parameters_wait_for_the_next_fit(rng):
    x, y = rng.standard_normal((9, 2)), rng.standard_normal(9)
    network = rmt.RandomFeatureRidge(random_state=1).fit(x, y)
    before = network.predict(x)
    network.set_params(activation="cos", width=3, ridge=9, random_state=2)
    assert_array_equal(network.predict(x), before)
    assert_array_equal(pickle.loads(pickle.dumps(network)).predict(x), before)
    assert network.fit(x, y).activation_ == "cos"


def test_the_seed_that_drew_the_data_gives_weights_that_are_independent_of_them():
    x, y = rmt.Mixture(np.zeros((2, 100)), np.ones((2, 100)) / 100, [50, 50]).sample(rng=0)
    network = rmt.RandomFeatureRidge(width=100, ridge=0.01, random_state=0).fit(x, y)
    assert abs(np.corrcoef(network.weights_.ravel(), x.ravel())[0, 1]) < 4 / 100
    predicted = rmt.RandomFeatureTheory(x, y, intercept=True).errors(100, 0.01).train
    assert np.mean((network.predict(x) - y) ** 2) == pytest.approx(predicted, rel=0.2)


@pytest.mark.parametrize("ridge", [0, 1e-3])
@pytest.mark.parametrize("intercept", [False, True])
def test_infinite_width_makes_exactly_the_predicted_error(rng, ridge, intercept):
    x, weights = rng.standard_normal((60, 8)) / 3, rng.random(40)
    x, y, x_test, y_test = x[:40], x[:40, :2] ** 2 + 5, x[40:], x[40:, :2] ** 2 + 5
    network = rmt.RandomFeatureRidge("relu", np.inf, ridge, None, intercept).fit(x, y, weights)
    theory = rmt.RandomFeatureTheory(
        x, y, x_test, y_test, intercept=intercept, sample_weight=weights
    )
    error = np.sum((network.predict(x_test) - y_test) ** 2) / 20
    assert error == pytest.approx(theory.errors(np.inf, ridge).test, rel=1e-7)


def test_by_default_a_shift_of_the_targets_shifts_the_predictions(rng):
    x, network = rng.standard_normal((30, 3)), rmt.RandomFeatureRidge(random_state=0)
    plain, shifted = (network.fit(x, x[:, 0] + shift).predict(x) for shift in (0, 1e3))
    assert_allclose(shifted - 1e3, plain, atol=1e-7)


def test_unscaled_samples_are_remarked_but_not_single_or_outlying_ones(rng):
    x = rng.standard_normal((50, 2))
    network = rmt.RandomFeatureRidge().fit(x, x[:, 0])
    for ordinary in x, [[0, 0]], np.vstack([x, [1e3, 0]]):
        network.predict(ordinary)
    for unit in 100, 0.01:
        with pytest.warns(UserWarning, match="apply that scaler to X"):
            network.predict(unit * x)


def test_shuffled_targets_are_refused(rng):
    frame = pd.DataFrame(rng.standard_normal((9, 2)))
    with pytest.raises(ValueError, match=r"y\.loc\[X\.index\]"):
        rmt.RandomFeatureRidge().fit(frame[::-1], frame[0])


@pytest.mark.parametrize("width", [10, 90])
@pytest.mark.parametrize("ridge", [1e-13, 0.1])
@pytest.mark.parametrize("intercept", [False, True])
def test_a_weighted_fit_in_blocks_is_scikit_learns(rng, monkeypatch, width, ridge, intercept):
    monkeypatch.setattr(least_squares, "_BLOCK", 7 * width)
    x, y, weights = rng.standard_normal((30, 5)), rng.standard_normal((30, 2)) + 9, rng.random(30)
    network = rmt.RandomFeatureRidge("relu", width, ridge / width, 1, intercept).fit(x, y, weights)
    expected = Ridge(ridge * weights.sum(), fit_intercept=intercept, solver="svd")
    expected.fit(relu_features(network, x), y, weights)
    assert_allclose(network.coef_, expected.coef_, atol=1e-6)
    assert_allclose(network.intercept_, expected.intercept_, atol=1e-6)


@pytest.mark.parametrize("classes", [["no", "yes"], [7, -2, 40]])
@pytest.mark.parametrize("class_weight", [None, "balanced", "first"])
def test_the_classifier_is_a_ridge_classifier_on_its_features(rng, classes, class_weight):
    class_weight = {classes[0]: 5} if class_weight == "first" else class_weight
    x = rng.standard_normal((200, 5))
    y = np.array(classes)[np.digitize(x[:, 0], [1, 1.5][: len(classes) - 1])]
    ours = rmt.RandomFeatureClassifier("relu", 40, 0.1 / 40, 1, class_weight=class_weight).fit(x, y)
    total = compute_sample_weight(class_weight, y).sum()
    theirs = RidgeClassifier(0.1 * total, class_weight=class_weight).fit(relu_features(ours, x), y)
    scores = ours.decision_function(x)
    signed = scores if len(classes) == 2 else 2 * scores - 1
    assert_allclose(signed, theirs.decision_function(relu_features(ours, x)), atol=1e-8)
    assert_array_equal(ours.predict(x), theirs.predict(relu_features(ours, x)))


@pytest.mark.parametrize(
    ("class_weight", "message"),
    [("even", "pass 'balanced'"), ({"c": 2}, "names the class 'c'"), ({"a": -1}, "contains -1")],
)
def test_bad_class_weights_are_named(class_weight, message):
    with pytest.raises(ValueError, match=f"class_weight.*{message}"):
        rmt.RandomFeatureClassifier(class_weight=class_weight).fit(np.eye(2), ["a", "b"])


@pytest.mark.parametrize(
    "setting",
    [
        {"activation": "laplace", "width": np.inf},
        {"activation": "laplace", "width": np.inf, "centres": np.eye(4)},
        {"activation": "linear", "width": np.inf},
        {"width": 9},
        {"width": 90},
    ],
)
@pytest.mark.parametrize("ridge", [1e-7, 1e-2])
@pytest.mark.parametrize("first", [0, 21])
def test_leaving_groups_out_by_formula_is_fitting_again(rng, monkeypatch, setting, ridge, first):
    monkeypatch.setattr(least_squares, "_BLOCK", 50)
    x, y, weights = rng.standard_normal((30, 4)), rng.standard_normal((30, 2)) + 9, rng.random(30)
    groups = np.repeat([5, 0, 3, 8, 1, 2, 9, 4], [1, 7, 1, 12, 1, 4, 3, 1])
    network = rmt.RandomFeatureRidge(random_state=1, **setting)
    outputs = network._set_up(x.__getitem__, y, weights).left_out(ridge, groups[first:])
    for group in set(groups[first:]):
        out = groups == group
        network.set_params(ridge=ridge * weights.sum() / weights[~out].sum())
        expected = network.fit(x[~out], y[~out], weights[~out])._outputs(x[out], np.asarray)
        assert_allclose(outputs[out[first:]], expected, atol=1e-3, rtol=1e-4)


def test_all_the_samples_as_centres_give_the_exact_fit_with_a_ridge_for_each_target(rng):
    x, y, ridges = rng.standard_normal((40, 3)), rng.standard_normal((40, 2)), [1e-3, 1]
    network = rmt.RandomFeatureRidge("laplace", np.inf, ridges, centres=x).fit(x, y)
    for j, ridge in enumerate(ridges):
        exact = rmt.RandomFeatureRidge("laplace", np.inf, ridge).fit(x, y[:, j])
        assert_allclose(network.predict(x / 2)[:, j], exact.predict(x / 2), atol=1e-7)


def test_the_rough_kernel_is_the_limit_of_its_neurons_and_the_theory_covers_them(rng):
    x = rng.standard_normal((160, 10)) / 3
    assert_allclose(rmt.kernel("laplace", x), np.exp(-cdist(x, x)), atol=1e-12)
    train, test = (x[:80], np.abs(x[:80, 0])), (x[80:], np.abs(x[80:, 0]))
    networks = (
        rmt.RandomFeatureRidge("laplace", 200, 1e-3, seed).fit(*train) for seed in range(60)
    )
    errors = [np.mean((network.predict(test[0]) - test[1]) ** 2) for network in networks]
    rough, smooth = (
        rmt.RandomFeatureTheory(*train, *test, name, intercept=True).errors(200, 1e-3).test
        for name in ("laplace", "fourier")
    )
    tolerance = 4 * np.std(errors) / 60**0.5
    assert abs(np.mean(errors) - rough) < tolerance < abs(np.mean(errors) - smooth)
