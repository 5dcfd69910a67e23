"""Columns in very different units: every prediction is right, or refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rmt_utils as rmt

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
N, RIDGE = 4000, 1e-4
Y = np.resize([-1, 1], N)
NOISE = np.random.default_rng(0).standard_normal((N, 5))
FRACTIONS = 0.1 * (NOISE[:, :4] + 0.4 * Y[:, None])
ERASED = r"very different scales: column 'revenue', of size .*UnitScaler\(per_feature=True\)"

PREDICTIONS = {
    "ridge": lambda m: rmt.LinearTheory(m).errors(RIDGE, metric="squared").train,
    "no ridge": lambda m: rmt.LinearTheory(m).errors(0, intercept=True).test,
    "flow": lambda m: rmt.LinearTheory(m).flow_errors(1 / RIDGE).test,
    "stieltjes": lambda m: rmt.GramTheory(m).stieltjes(-RIDGE),
    "cdf": lambda m: rmt.GramTheory(m).cdf(1.0),
    "atom": lambda m: rmt.GramTheory(m).cdf(0),
    "clustering": lambda m: rmt.GramTheory(m).clustering_accuracy("sign"),
}


def fitted(revenue, fractions=FRACTIONS):
    return rmt.Mixture.fit(pd.DataFrame(fractions).assign(revenue=revenue), Y, [200, 200])


@pytest.mark.parametrize("revenue", [1e7 * NOISE[:, 4], 1e16 * NOISE[:, 4], 1e8 + NOISE[:, 4]])
@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_huge_unit_or_offset_is_named(name, revenue):
    with pytest.raises(ValueError, match=ERASED):
        PREDICTIONS[name](fitted(revenue))


@pytest.mark.parametrize("name", ["ridge", "no ridge", "flow", "atom"])
def test_a_large_unit_is_silent_and_right(name):
    # The ridge is far below this column's variance in both units, so they cannot matter.
    found, expected = (PREDICTIONS[name](fitted(unit * NOISE[:, 4])) for unit in (1e5, 10))
    assert found == pytest.approx(expected, rel=1e-3)


def test_diagonal_covariances_take_any_units_but_beside_a_constant_column():
    def error(unit, constant):
        means, variances = [[0, -1, constant], [0, 2, constant]], [[unit**2, 1, 0]] * 2
        return PREDICTIONS["ridge"](rmt.Mixture(means, variances, [50, 50]))

    assert error(1e12, 0) == pytest.approx(error(10, 0), rel=1e-3)
    with pytest.raises(ValueError, match=r"column 0, of size 1.0e.12"):
        error(1e12, 1)


def test_what_is_erased_does_not_matter_at_a_large_ridge():
    found = rmt.LinearTheory(fitted(1e7 * NOISE[:, 4])).errors(1e3, metric="squared").test
    assert found == pytest.approx(1, abs=1e-2)


@pytest.mark.parametrize(
    "column",
    [np.full(N, 0.1), np.resize([0.3, 0.1 + 0.2], N), np.full(N, 1e-17), 1e-17 * NOISE[:, 4]],
    ids=["constant", "constant but for rounding", "centred", "rotated"],
)
def test_columns_of_rounding_noise_are_no_cause_for_a_refusal(column):
    found, expected = (PREDICTIONS["no ridge"](fitted(revenue)) for revenue in (column, 0))
    assert found == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("unit", [1e7, 1e16])
def test_samples_keep_every_column(unit, rng):
    correlation = 0.5 + 0.5 * np.eye(3)
    units = np.array([0.1, unit, 0.1])
    x, _ = rmt.Mixture([np.zeros(3)], [correlation * np.outer(units, units)], [N]).sample(rng)
    assert_allclose(np.cov((x / units).T), correlation, atol=4 * np.sqrt(2 / N))


def test_clustering_says_when_one_column_leaves_it_one_eigenvector():
    x = np.column_stack([FRACTIONS, 1e7 * NOISE[:, 4]])[:200]
    with pytest.warns(UserWarning, match="only 1 of 2 leading .* rescale it; .* n_vectors=1"):
        rmt.spectral_clustering(x @ x.T, 2, rng=0)
    assert set(rmt.spectral_clustering(x @ x.T, 2, rng=0, n_vectors=1)) == {0, 1}
