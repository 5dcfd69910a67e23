import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rmt_utils as rmt


@pytest.mark.parametrize("covariances", [[[1, 0], [4, 2]], [[[1, 1], [1, 1]], [[4, -1], [-1, 2]]]])
def test_samples_have_the_stated_moments(covariances):
    mixture = rmt.Mixture([[0, 1], [-2, 3]], covariances, [20_000, 30_000])
    x, labels = mixture.sample(0)
    assert np.bincount(labels).tolist() == [20_000, 30_000]
    for a, covariance in enumerate(mixture.covariances):
        dense = np.diag(covariance) if covariance.ndim == 1 else covariance
        error = 4 * dense.max() * np.sqrt(2 / mixture.counts[a])  # four standard errors
        assert_allclose(x[labels == a].mean(axis=0), mixture.means[a], atol=error)
        assert_allclose(np.cov(x[labels == a].T), dense, atol=error)


def test_a_singular_covariance_keeps_samples_in_its_range(rng):
    direction = rng.standard_normal(20)
    x, _ = rmt.Mixture(np.zeros((1, 20)), [np.outer(direction, direction)], [30]).sample(0)
    assert np.linalg.matrix_rank(np.vstack([x, direction]), tol=1e-10) == 1


def test_diagonal_and_dense_covariances_give_the_same_draw():
    diagonal = rmt.Mixture([[1, 2, 3]], [[3, 0, 1]], [5])
    dense = rmt.Mixture([[1, 2, 3]], [np.diag([3, 0, 1])], [5])
    assert_allclose(diagonal.sample(0)[0], dense.sample(0)[0])


@pytest.mark.parametrize("p", [1, 30])
def test_fit_on_pixels_with_string_labels(p, rng):
    x = rng.integers(0, 256, (12, p), dtype=np.uint8)
    labels = np.array(["dog", "cat", "dog"] * 4)
    mixture = rmt.Mixture.fit(x, labels)
    assert mixture.classes.tolist() == ["cat", "dog"]
    assert mixture.counts.tolist() == [4, 8]
    assert_allclose(mixture.means[1], x[labels == "dog"].mean(axis=0))
    assert_allclose(mixture.covariances[0], np.cov(x[labels == "cat"].T), atol=1e-9)
    assert rmt.Mixture.fit(x, labels, [1, 2]).sample(0)[1].tolist() == ["cat", "dog", "dog"]


def test_arguments_are_copied_and_left_alone(rng):
    x = rng.standard_normal((6, 2))
    original, counts = x.copy(), np.array([3, 3])
    rmt.Mixture.fit(x, [0, 1] * 3, counts)
    mixture = rmt.Mixture(x[:2], np.ones((2, 2)), counts)
    assert_array_equal(x, original)
    x[:], counts[:] = 0, 0
    assert_array_equal(mixture.means, original[:2])
    assert mixture.counts.tolist() == [3, 3]


@pytest.mark.parametrize(
    ("means", "covariances", "counts", "message"),
    [
        (np.ones((3, 2)), np.ones((2, 3)), [1, 1], "means.T would fit"),
        (np.ones((2, 3)), np.ones((3, 2)), [1, 1], "transpose would fit"),
        ([[0, 0]], [[[1, 2], [2, 1]]], [1], "not positive semi-definite"),
        ([[0, 0]], [[1, -1]], [1], "not positive semi-definite"),
        ([[0, 0]], [[[1, 0.5], [0, 1]]], [1], "not symmetric"),
        ([[0, np.nan]], [[1, 1]], [1], "means contains NaN"),
        ([[0, 0]], [[1, 1]], [0.5], "counts contains 0.5"),
    ],
)
def test_bad_moments_are_refused(means, covariances, counts, message):
    with pytest.raises(ValueError, match=message):
        rmt.Mixture(means, covariances, counts)


def test_fit_refuses_a_class_of_one():
    with pytest.raises(ValueError, match="class 'b' has 1 sample"):
        rmt.Mixture.fit(np.eye(3), ["a", "a", "b"])


def test_work_too_large_for_memory_is_refused():
    with pytest.raises(MemoryError, match="largest p"):
        rmt.Mixture.fit(np.ones((2, 1_000_000)), [0, 0])
    with pytest.raises(MemoryError, match="largest n"):
        rmt.Mixture([[0]], [[1]], [10**13]).sample()


@pytest.mark.parametrize("names", [[0, 1, 2], ["a", "b", "c"], [3, 5, 8]])
def test_counts_are_read_by_their_index(names, rng):
    labels = pd.Series(np.repeat(names, [3, 9, 6]))
    x = pd.DataFrame(rng.standard_normal((18, 2)), columns=["u", "v"])
    counts, groups = labels.value_counts(), x.groupby(labels)
    assert counts.tolist() == [9, 6, 3]
    for mixture in (
        rmt.Mixture.fit(x, labels, counts),
        rmt.Mixture.fit(x, labels, counts.to_dict()),
        rmt.Mixture(groups.mean(), groups.var(), counts),
    ):
        assert mixture.counts.tolist() == [3, 9, 6]
    with pytest.raises(ValueError, match=f"counts has no entry for the class {names[0]!r}"):
        rmt.Mixture.fit(x, labels, counts.iloc[:2])


def test_tables_in_different_orders_are_refused(rng):
    x, labels = pd.DataFrame(rng.standard_normal((8, 2)), columns=["u", "v"]), pd.Series([0, 1] * 4)
    means, variances = x.groupby(labels).mean(), x.groupby(labels).var()
    with pytest.raises(ValueError, match="covariances has the column 'v' where means has 'u'"):
        rmt.Mixture(means, variances[["v", "u"]], [4, 4])
    with pytest.raises(ValueError, match="covariances has the index of means in another order"):
        rmt.Mixture(means, variances[::-1], [4, 4])
    for call in rmt.Mixture.fit, rmt.universality_diagnostic:
        with pytest.raises(ValueError, match="labels has the index of x in another order"):
            call(x, labels[::-1])


@pytest.mark.parametrize("missing", [np.nan, None, pd.NA])
@pytest.mark.parametrize("form", [list, pd.Series])
def test_a_missing_label_is_no_class(missing, form, rng):
    x, labels = rng.standard_normal((12, 2)), form(["a", "b", missing] * 4)
    for call in (
        rmt.Mixture.fit,
        rmt.universality_diagnostic,
        lambda x, y: rmt.spectral_clustering(x @ x.T, 3, start=y),
        lambda x, y: rmt.taylor_kernel("relu", x, y, rmt.Mixture(x[:3], x[:3] ** 2, [4] * 3)),
    ):
        with pytest.raises(ValueError, match=r"NaN|missing values"):
            call(x, labels)
