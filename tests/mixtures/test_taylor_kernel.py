import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rmt_utils as rmt


def two_classes(p):
    variances = np.outer([1, 1 + 4 / np.sqrt(p)], np.ones(p))
    return rmt.Mixture(3 * np.eye(2, p) / np.sqrt(p), variances / p, [p // 4, p // 4])


@pytest.mark.parametrize(
    ("activation", "expected"),
    [
        ("relu", (0.15443660, 0.25, 0.02340514)),
        ("erf", (0.07028244, 0.28937262, 0)),
        ("cos", (0.33400311, 0, 0.04567088)),
    ],
)
def test_reference_coefficients(activation, expected):
    assert_allclose(rmt.kernel_coefficients(activation, 1.7), expected, atol=1e-8)


@pytest.mark.parametrize("activation", ["relu", "linear", "tanh"])
def test_coefficients_take_the_shape_of_tau(activation):
    grid = np.array(rmt.kernel_coefficients(activation, [[1, 2, 3], [4, 5, 6]]))
    assert grid.shape == (3, 2, 3)
    assert_allclose(grid[:, 1, 0], rmt.kernel_coefficients(activation, 4), atol=1e-12)
    assert isinstance(rmt.kernel_coefficients(activation, 4).d1, float)


@pytest.mark.parametrize("tau", [0, -1, np.nan, np.inf, 1e200, []])
def test_bad_tau_is_refused(tau):
    with pytest.raises(ValueError, match="tau"):
        rmt.kernel_coefficients("relu", tau)


def test_matches_the_papers_block_formula(rng):
    p, counts = 6, np.array([40, 70, 110])
    n = counts.sum()
    M, roots = rng.standard_normal((p, 3)), rng.standard_normal((3, p, 4))
    C = roots @ roots.mT
    mixture = rmt.Mixture(M.T / np.sqrt(p), C / p, counts)
    x, labels = mixture.sample(rng)
    J = np.eye(3)[labels]
    traces = np.trace(C, axis1=1, axis2=2)
    tau = counts @ traces / (n * p)
    t = (traces - p * tau)[:, None] / np.sqrt(p)
    S = np.einsum("aij,bji->ab", C, C) / p
    phi = ((x.T - M @ J.T / np.sqrt(p)) ** 2).sum(axis=0) - J @ traces / p
    U = np.column_stack([J / np.sqrt(p), phi])
    B = np.block([[t @ t.T + 2 * S, t], [t.T, 1]])
    d0, d1, d2 = rmt.kernel_coefficients("relu", tau)
    P = np.eye(n) - 1 / n
    expected = P @ (d1 * x @ x.T + d2 * U @ B @ U.T + d0 * np.eye(n)) @ P
    assert_allclose(rmt.taylor_kernel("relu", x, labels, mixture), expected, atol=1e-10)


@pytest.mark.parametrize("activation", ["relu", "cos", "tanh"])
def test_distance_to_the_kernel_falls_with_the_dimension(activation):
    gaps = []
    for p in (64, 1024):
        mixture = two_classes(p)
        x, labels = mixture.sample(0)
        P = np.eye(len(x)) - 1 / len(x)
        gap = P @ rmt.kernel(activation, x) @ P - rmt.taylor_kernel(activation, x, labels, mixture)
        gaps.append(np.abs(np.linalg.eigvalsh(gap)).max())
    assert gaps[1] < gaps[0] / 2  # the rate 1/√p would give a quarter


@given(order=st.permutations(range(8)))
def test_order_names_and_storage_do_not_matter(order):
    mixture = two_classes(16)
    x, labels = mixture.sample(0)
    dense = rmt.Mixture(mixture.means, [np.diag(c) for c in mixture.covariances], [1, 9])
    assert_allclose(
        rmt.taylor_kernel("relu", x[order], np.array(["a", "b"])[labels[order]], dense),
        rmt.taylor_kernel("relu", x, labels, mixture)[np.ix_(order, order)],
        atol=1e-14,
    )


def test_labels_may_cover_only_some_classes():
    mixture = two_classes(16)
    x, labels = mixture.sample(0)
    alone = rmt.Mixture(mixture.means[1:], mixture.covariances[1:], [4])
    assert_allclose(
        rmt.taylor_kernel("relu", x[4:], labels[4:], mixture),
        rmt.taylor_kernel("relu", x[4:], [0] * 4, alone),
    )


def test_bad_arguments_are_refused():
    mixture = two_classes(16)
    x, labels = mixture.sample(0)
    for arguments, message in [
        ((x.T, labels, mixture), "x.T would fit"),
        ((x, labels[1:], mixture), "labels has 7 entries"),
        ((x, np.arange(8), mixture), "do not match"),
        ((x, labels, None), "Mixture.fit"),
        ((x, labels, rmt.Mixture(x[:2], 0 * x[:2], [1, 1])), "no variance"),
    ]:
        with pytest.raises(ValueError, match=message):
            rmt.taylor_kernel("relu", *arguments)


def test_an_equivalent_too_large_for_memory_is_refused():
    x = np.zeros((2_000_000, 1))
    with pytest.raises(MemoryError, match="largest n"):
        rmt.taylor_kernel("relu", x, x[:, 0], rmt.Mixture([[0]], [[1]], [1]))


def test_separation_of_isotropic_classes():
    # Variances (1 ± ½)/p give t = ±√p/2 and a centred S with entries ±¼.
    mixture = rmt.Mixture(np.zeros((2, 100)), np.outer([0.5, 1.5], np.ones(100)), [7, 7])
    assert_allclose(rmt.class_separation(mixture, centred=True), [0, 51], atol=1e-12)


def test_separation_of_sixes_and_eights():
    mixture = rmt.Mixture.fit(*rmt.datasets.load_mnist(digits=(6, 8)))
    as_exact = rmt.Mixture(mixture.means, mixture.covariances, mixture.counts)
    assert_allclose(rmt.class_separation(as_exact), [172.4, 82.4], atol=0.1)


@given(exponent=st.integers(-60, 60), shift=st.floats(-100, 100), centred=st.booleans())
@pytest.mark.filterwarnings("ignore:mixture was fitted on too few")
def test_separation_ignores_units_origin_and_class_names(exponent, shift, centred):
    x, labels = two_classes(16).sample(0)
    x, labels = x[1:], labels[1:]
    moved = rmt.Mixture.fit(10.0**exponent * (x + shift), -labels)
    expected = rmt.class_separation(rmt.Mixture.fit(x, labels), centred=centred)
    assert_allclose(rmt.class_separation(moved, centred=centred), expected, rtol=1e-9)


def test_separation_of_degenerate_mixtures():
    assert rmt.class_separation(rmt.Mixture([[1], [1]], [[0], [0]], [1, 1])) == (0, 0)
    assert rmt.class_separation(rmt.Mixture([[-1], [1]], [[0], [0]], [1, 1])) == pytest.approx(
        (2, 0)
    )
    with pytest.raises(ValueError, match="at least two"):
        rmt.class_separation(rmt.Mixture([[0]], [[1]], [5]))


@pytest.mark.parametrize("flag", ["no", 2, None])
def test_centred_must_be_true_or_false(flag):
    with pytest.raises(ValueError, match=r"centred is .*; pass True or False"):
        rmt.class_separation(rmt.Mixture(np.eye(2), np.ones((2, 2)), [2, 2]), centred=flag)


def test_columns_must_be_those_that_the_mixture_was_fitted_on(rng):
    x, labels = pd.DataFrame(rng.standard_normal((400, 3)), columns=list("abc")), np.arange(400) % 2
    mixture = rmt.Mixture.fit(x, labels)
    assert rmt.taylor_kernel("relu", x[:6], labels[:6], mixture).shape == (6, 6)
    with pytest.raises(ValueError, match="x has the column 'c' where mixture has 'a'"):
        rmt.taylor_kernel("relu", x[list("cba")], labels, mixture)


def test_labels_find_their_row_in_a_frame_of_means(rng):
    x, labels = pd.DataFrame(rng.standard_normal((8, 3))), np.array(list("bbbaaaaa"))
    kernels = []
    for sort in True, False:
        groups = x.groupby(labels, sort=sort)
        mixture = rmt.Mixture(groups.mean(), groups.var(), groups.size())
        kernels.append(rmt.taylor_kernel("relu", x, labels, mixture))
    assert_allclose(*kernels)
