"""What a fitted model says of itself, beside what is true of it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn import config_context, datasets
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline

import rmt_utils as rmt
from rmt_utils._models.dependence import _may_matter

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def fitted(x, y, **options):
    return rmt.RandomFeatureRidgeCV(1).fit(x, y, **options)


def assert_honest(model, x, y):
    squares = (model.predict(x) - y) ** 2
    noise = np.hypot(model.standard_error_, squares.std() / len(y) ** 0.5)
    assert abs(model.error_ - squares.mean()) < 3 * noise < squares.mean()


@pytest.fixture
def visits(rng):
    """Eight visits of each patient, whose own level no column shows."""
    patient = np.repeat(np.arange(700), 8)
    x = rng.standard_normal((700, 8))[patient] + 0.3 * rng.standard_normal((5600, 8))
    return x, x[:, 0] + rng.standard_normal(700)[patient], patient


def test_a_fast_wave_in_one_dimension(rng):
    x = rng.random((2600, 1))
    y = np.sin(20 * np.pi * x[:, 0]) + 0.1 * rng.standard_normal(2600)
    order = np.argsort(x[:600, 0])  # which says nothing of how the rows were drawn
    assert_honest(fitted(x[order], y[order]), x[600:], y[600:])


def test_learnt_scales_do_not_flatter_the_error(rng):
    gaps = []
    for _ in range(12):
        x = rng.standard_normal((1100, 40))
        y = 2 * np.abs(x[:, 0]) + 0.5 * rng.standard_normal(1100)
        model = fitted(x[:100], y[:100])
        gaps.append(np.log(model.error_ / np.mean((model.predict(x[100:]) - y[100:]) ** 2)))
    assert np.mean(gaps) > -2 * np.std(gaps) / 12**0.5


def test_near_copies_are_left_out_together_and_exact_ones_are_weights(rng):
    x = rng.standard_normal((1200, 8))
    y = x[:, 0] + rng.standard_normal(1200)
    rows = rng.permutation(600) % 200
    with pytest.warns(rmt.TheoryWarning, match="600 rows form 200 clusters"):
        model = fitted(x[rows] + 1e-3 * rng.standard_normal((600, 8)), y[rows])
    assert_honest(model, x[200:], y[200:])
    once = fitted(x[:200], y[:200]).left_out_predictions_
    with pytest.warns(rmt.TheoryWarning, match="has copies: its 600 rows form 200 clusters"):
        assert_allclose(fitted(x[rows], y[rows]).left_out_predictions_, once[rows], atol=1e-4)


def test_rows_that_recur_with_other_targets_are_no_copies(rng):
    shop = rng.integers(40, size=1400)
    joined, prices = rng.standard_normal((40, 5))[shop], rng.uniform(5, 100, 40)[shop]
    y = prices + rng.standard_normal(1400)
    for x in joined, np.eye(40)[shop]:
        assert fitted(x[:400], y[:400]).error_ < 2
    labels = (prices > 50) ^ (rng.random(1400) < 0.05)
    assert rmt.RandomFeatureClassifierCV(1).fit(joined[:400], labels[:400]).error_ < 0.12


def test_a_few_times_still_give_a_standard_error(rng):
    x = rng.standard_normal((200, 2))
    model = fitted(x, 2 * x[:, 0] + rng.standard_normal(200), time=np.arange(200) // 67)
    assert model.standard_error_ > model.error_ / 200**0.5


def test_a_few_rows_out_of_place_leave_a_file_sorted(rng):
    x = rng.standard_normal((300, 2))
    y = np.sin(2 * x[:, 0]) + x[:, 1] + 0.3 * rng.standard_normal(300)
    for key in y, x[:, 0]:
        rows = np.r_[np.delete(key.argsort(), [70, 150]), key.argsort()[[70, 150]]]
        assert fitted(x[rows], y[rows]).error_ == pytest.approx(fitted(x, y).error_)


def test_groups_steer_the_tuning_and_the_error_through_a_pipeline(rng, visits):
    x, y, patient = visits
    rows = rng.permutation(640)
    hopeful = fitted(x[rows], y[rows])
    model = make_pipeline(rmt.TableEncoder(), rmt.RandomFeatureRidgeCV(1))
    model.fit(x[rows], y[rows], randomfeatureridgecv__groups=[f"p{i}" for i in patient[rows]])
    true = np.mean((model.predict(x[640:]) - y[640:]) ** 2)
    assert hopeful.error_ < 0.6 * true
    assert abs(model[-1].error_ - true) < 3 * model[-1].standard_error_ < true
    assert true < np.mean((hopeful.predict(x[640:]) - y[640:]) ** 2)
    assert "new groups" in str(model[-1].report())
    with config_context(enable_metadata_routing=True):
        error, _ = model[-1].error_, model[-1].set_fit_request(groups=True)
        assert model.fit(x[rows], y[rows], groups=patient[rows])[-1].error_ == pytest.approx(error)


def test_rows_in_the_order_of_their_groups_are_noticed(visits):
    x, y, _ = visits
    with pytest.warns(rmt.TheoryWarning) as caught:
        model = fitted(x[:640], y[:640])
    assert "Neighbouring rows are alike" in str(caught[0].message)
    assert_honest(model, x[640:], y[640:])


@pytest.mark.usefixtures("noise")
def test_time_judges_on_later_rows_in_whatever_order_they_come(rng):
    hours = pd.Series(pd.date_range("2024-01-01", periods=500, freq="h", tz="Europe/Paris"))
    x = np.c_[np.arange(500), rng.standard_normal(500)]
    y, rows = x[:, 1] + 0.3 * rng.standard_normal(500).cumsum(), rng.permutation(500)
    hopeful = fitted(x[rows], y[rows]).error_
    model = fitted(x[rows], y[rows], time=hours[rows])
    assert (
        model.error_ == pytest.approx(fitted(x, y, time=x[:, 0]).error_)
        and hopeful < model.error_ / 5
    )
    late = rows >= 200
    assert model.error_ == pytest.approx(
        np.mean((model.left_out_predictions_ - y[rows])[late] ** 2)
    )
    assert "later rows" in str(model.report())
    with pytest.warns(rmt.TheoryWarning, match="Neighbouring rows"):
        assert fitted(x, y).error_ > 5 * hopeful


def test_a_series_is_noticed_by_its_other_columns_though_its_residuals_look_independent(rng):
    hour, points = np.arange(600.0), rng.standard_normal((600, 8))
    y, residuals = rng.standard_normal((2, 600, 1))
    for other, is_series in (hour / 99 + points[:, 0], False), (points[:, 0].cumsum(), True):
        assert _may_matter(np.c_[hour, other], points, y, residuals) == is_series


def test_rows_sorted_by_their_target_are_not_taken_for_a_series():
    x, y = datasets.load_diabetes(return_X_y=True)
    assert fitted(x[y.argsort()], np.sort(y)).error_ == pytest.approx(fitted(x, y).error_)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": [0] * 6}, "groups has one value"),
        ({"groups": [0, 1]}, "groups has 2 entries"),
        ({"groups": [0, 1, 2, 3, 4, np.nan]}, "groups contains NaN"),
        ({"time": ["3/4/2024"] * 3 + ["10/1/2024"] * 3}, "time holds text"),
        ({"time": range(6), "groups": range(6)}, "not both"),
    ],
)
def test_bad_groups_and_times_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        fitted(np.eye(6), np.arange(6), **options)


@pytest.mark.usefixtures("noise")
def test_on_pure_noise_a_classifier_expects_to_be_right_half_the_time(rng):
    model, labels = rmt.RandomFeatureClassifierCV(1), np.arange(100) % 2
    errors = [model.fit(rng.standard_normal((100, 5)), labels).error_ for _ in range(20)]
    assert abs(np.mean(errors) - 0.5) < 0.05 and max(errors) < 0.6


@pytest.mark.usefixtures("noise")
def test_probabilities_are_nearly_the_true_ones_even_for_a_rare_class(rng):
    x = rng.standard_normal((6000, 3))
    chance = expit(2 * x[:, 0] + x[:, 1] - 3)
    y = np.where(rng.random(6000) < chance, "sick", "well")
    model = rmt.RandomFeatureClassifierCV(1).fit(x[:800], y[:800])
    best = log_loss(y[800:], 1 - chance[800:])
    assert log_loss(y[800:], model.predict_proba(x[800:])) < 1.1 * best
    assert model.error_ == pytest.approx(np.mean(model.left_out_predictions_ != y[:800]))


def test_intervals_follow_the_noise_even_along_a_column_that_does_not_move_the_mean(rng):
    x = rng.uniform(-1, 1, (5000, 3))
    y = 3 * x[:, 0] + np.exp(1.5 * x[:, 1]) * rng.standard_normal(5000) / 2
    model = fitted(x[:1000], y[:1000])
    low, high = model.predict_interval(x[1000:]).T
    inside = pd.Series((low <= y[1000:]) & (y[1000:] <= high))
    assert 0.87 < inside.mean() < 0.93 and inside.groupby(x[1000:, 1] // 0.4).mean().min() > 0.8
    for coverage in 90, 0.9999, 0:
        with pytest.raises(ValueError, match="coverage is"):
            model.predict_interval(x, coverage)


def test_changed_labels_come_first_among_the_suspects(rng):
    x, y = (part[::4][:400] for part in datasets.load_digits(return_X_y=True))
    y[:40] = (y[:40] + rng.integers(1, 10, 40)) % 10
    order = rng.permutation(400)
    suspects = (
        rmt.RandomFeatureClassifierCV(1, per_feature=False).fit(x[order], y[order]).suspects()
    )
    assert np.mean(order[suspects[:40]] < 40) > 0.85
    assert_array_equal(np.sort(suspects), np.arange(400))


def test_the_curve_is_this_models_and_the_function_gives_it_too(rng):
    x, y = datasets.make_friedman1(5400, 5, noise=1, random_state=0)
    model = rmt.RandomFeatureRidgeCV(0).fit(x[:400], y[:400])
    curve = model.learning_curve([100, 400, 1200])
    assert curve.errors[1] == pytest.approx(model.error_)
    assert_allclose(rmt.learning_curve(x[:400], y[:400], curve.sizes).errors, curve.errors)
    for i in 0, 2:
        other = fitted(x[400:][: curve.sizes[i]], y[400:][: curve.sizes[i]])
        assert curve.low[i] < np.mean((other.predict(x[2000:]) - y[2000:]) ** 2) < curve.high[i]


def test_counts_are_not_taken_for_classes(rng):
    x = rng.standard_normal((400, 2))
    with pytest.raises(ValueError, match="task='regression'"):
        rmt.learning_curve(x, rng.poisson(np.exp(x[:, 0] / 2)))


def test_the_report_uses_the_users_names_and_their_text_stays_text(rng):
    name, index = "<img src=x onerror=alert(1)> $a$", [f"<b>{i}" for i in range(200)]
    frame = pd.DataFrame({name: rng.choice([*"pqr"], 200), "size": rng.random(200)}, index)
    labels = frame[name].map({"p": "<script>", "q": "a & b", "r": "a & b"}).rename("y")
    model = make_pipeline(rmt.TableEncoder(), rmt.RandomFeatureClassifierCV(1)).fit(frame, labels)[
        -1
    ]
    bundle = model._repr_mimebundle_()
    assert all(text in bundle["text/plain"] for text in (f"{name}  100%", "<script>", "<b>"))
    assert not any(text in bundle["text/html"] for text in ("<img", "<script", "<b>", "$a$"))
    assert (
        "&lt;img" in model._repr_html_()
        and "On new rows" not in rmt.RandomFeatureRidgeCV()._repr_html_()
    )
