"""Where trained networks contradict the theory it refuses or warns; on sound use it is quiet."""

import warnings

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import rmt_utils as rmt

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def waves(rng, p, n=150):
    x = rng.standard_normal((2 * n, p))
    y = np.sin(2 * x[:, 0]) * x[:, -1] + 0.05 * rng.standard_normal(2 * n)
    return x[:n] / np.sqrt(p), y[:n], x[n:] / np.sqrt(p), y[n:]


def trained(data, *setting, runs=40):
    networks = (rmt.RandomFeatureRidge(*setting, seed, False) for seed in range(1, runs + 1))
    return np.mean([(net.fit(*data[:2]).predict(data[2]) - data[3]) ** 2 for net in networks])


@pytest.mark.parametrize(
    ("p", "activation", "width", "ridge"),
    [(1, "cos", 8, 0.01 / 8), (2, "cos", 32, 1e-4 / 32), (3, "erf", 128, 0)],
)
def test_a_wrong_prediction_in_low_dimension_warns(rng, p, activation, width, ridge):
    data = waves(rng, p)
    with pytest.warns(rmt.TheoryWarning, match="may be far off at 1 of 1") as caught:
        predicted = rmt.RandomFeatureTheory(*data, activation).errors(width, ridge).test
    assert caught[0].filename == __file__
    assert trained(data, activation, width, ridge) > 1.5 * predicted


@pytest.mark.parametrize("width", [512, 2048])
def test_a_wrong_mean_warns_though_the_predicted_variance_is_small(rng, width):
    x, _, x_test, _ = waves(rng, 2)
    y, y_test = (np.sign(a[:, 0] * a[:, 1] + 0.3 * rng.standard_normal(150)) for a in (x, x_test))
    data = x, y, x_test, y_test
    with pytest.warns(rmt.TheoryWarning, match="a few neurons"):
        predicted = rmt.RandomFeatureTheory(*data, "cos").errors(width, 1e-8 / width).test
    assert abs(np.log(trained(data, "cos", width, 1e-8 / width, runs=5) / predicted)) > np.log(1.5)


def test_rates_and_the_flow_warn_too(rng):
    x, y, x_test, y_test = waves(rng, 2)
    theory = rmt.RandomFeatureTheory(x, np.sign(y), x_test, np.sign(y_test), "cos")
    with pytest.warns(
        rmt.TheoryWarning, match="1 of 2 settings, first at width 32 and ridge 3e-08"
    ):
        theory.error_rate(32, [3, 3e-8])
    with pytest.warns(
        rmt.TheoryWarning, match=r"1 of 2 settings, first at width 32 and time 3e\+07"
    ):
        theory.flow_errors(32, [0, 3e7])


def test_the_heavy_tail_beside_the_threshold_warns(rng):
    data = waves(rng, 100, n=20)
    theory = rmt.RandomFeatureTheory(*data, "linear")
    theory.errors([10, 20, 30], [[0], [1e-7]])
    with pytest.warns(rmt.TheoryWarning, match="2 of 2 settings"):
        predicted = theory.errors([18, 22], 0).test
    assert trained(data, "linear", 22, 0, runs=1500) > 1.5 * predicted[1]


@pytest.mark.parametrize(("p", "activation"), [(1, "linear"), (1, "relu"), (2, "relu"), (2, "erf")])
def test_a_right_prediction_in_low_dimension_is_quiet(rng, p, activation):
    data = waves(rng, p)
    predicted = rmt.RandomFeatureTheory(*data, activation).errors(256, 4e-4).test
    assert predicted == pytest.approx(trained(data, activation, 256, 4e-4, runs=10), rel=0.1)


def test_an_exact_fit_is_quiet(rng):
    x, _, x_test, _ = waves(rng, 2)
    theory = rmt.RandomFeatureTheory(x, x[:, 0], x_test, x_test[:, 0], "linear")
    assert theory.errors([2, 3, 64], 0).test == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("activation", ["linear", "relu", "cos"])
def test_mnist_is_quiet(activation):
    data = (part[::4] for part in rmt.datasets.load_figure2_data())
    theory, widths = rmt.RandomFeatureTheory(*data, activation), 2 ** np.arange(14)[:, None]
    theory.errors(widths, [0, 1e-8, 1e-4, 1, 100] / widths)
    theory.error_rate(widths, [0, 1e-4, 1] / widths)
    theory.flow_errors(256, [0, 256, 1e6, np.inf])


@pytest.mark.parametrize("unit", [1e7, 1e10])
def test_columns_erased_by_rounding_are_refused_and_the_remedy_works(rng, unit):
    y = np.arange(600) % 2 * 2.0 - 1
    x = np.c_[
        unit * rng.standard_normal(600), 0.1 * rng.standard_normal((600, 4)) + y[:, None] / 25
    ]
    theory = rmt.RandomFeatureTheory(x[:300], y[:300], x[300:], y[300:], "relu")
    for method, setting in (
        (theory.errors, 0.01),
        (theory.error_rate, 0.01),
        (theory.flow_errors, 100),
    ):
        with pytest.raises(ValueError, match=r"lost to rounding.*per_feature=True"):
            method(64, setting)
    with pytest.raises(ValueError, match="lost to rounding"):
        rmt.SampleTheory(x[:300], y[:300], "relu").errors(200, 0.01)
    x = rmt.UnitScaler(per_feature=True).fit_transform(x)
    assert rmt.RandomFeatureTheory(x[:300], y[:300], x[300:], y[300:]).error_rate(64, 0.01) < 0.3


@pytest.mark.parametrize("p", [4, 150], ids=["few columns", "many"])
def test_a_huge_column_costs_the_linear_kernel_nothing(rng, p):
    y = np.arange(600) % 2 * 2.0 - 1
    x = np.c_[1e7 * rng.standard_normal(600), 0.1 * rng.standard_normal((600, p)) + y[:, None] / 25]
    model = Ridge(300 * 0.01, fit_intercept=False, solver="svd").fit(x[:300], y[:300])
    expected = np.mean((model.predict(x[300:]) - y[300:]) ** 2)
    theory = rmt.RandomFeatureTheory(x[:300], y[:300], x[300:], y[300:], "linear")
    assert theory.errors(np.inf, 0.01).test == pytest.approx(expected, rel=1e-6)


def test_a_ridge_too_small_for_a_dense_pool_to_resolve_is_refused(rng):
    x = np.c_[1e7 * rng.standard_normal(100), rng.standard_normal((100, 80)) / 9]
    with pytest.raises(ValueError, match="lost to rounding"):
        rmt.SampleTheory(x, x[:, 1]).errors([10, 90], 0.01)


def test_a_user_can_turn_the_warnings_into_errors(rng):
    theory = rmt.RandomFeatureTheory(*waves(rng, 2), "cos")
    with warnings.catch_warnings(action="ignore", category=rmt.TheoryWarning):
        theory.errors(32, 0)
    with pytest.raises(rmt.TheoryWarning):
        theory.errors(32, 0)
