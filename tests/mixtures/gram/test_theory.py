from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import cumulative_trapezoid
from scipy.special import ndtr

from rmt_utils import GramTheory, Mixture, spectral_clustering

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
E = np.eye(200)
UNEQUAL = Mixture(
    [4 * E[0], E[-1] - 2 * E[0]], [np.ones(200), np.repeat([1, 3], 100)], counts=[100, 300]
)


def opposite(strength, p=200, n=400):
    mean = np.sqrt(strength) * np.eye(p)[0]
    return Mixture([mean, -mean], np.ones((2, p)), [n // 2, n // 2])


def noise(covariances, counts):
    return GramTheory(Mixture(np.zeros(np.shape(covariances)[:2]), covariances, counts))


def indicators(counts):
    return np.repeat(np.eye(len(counts)), counts, axis=0) / np.sqrt(counts)


def rotated(diagonals, rng):
    bases = np.linalg.qr(rng.standard_normal((*diagonals.shape, diagonals.shape[1])))[0]
    return bases * diagonals[:, None] @ bases.swapaxes(1, 2)


def simulate(mixture, runs, rng):
    samples = (mixture.sample(rng)[0] for _ in range(runs))
    return [np.linalg.eigh(x @ x.T / x.shape[1]) for x in samples]


def assert_within_errors(runs, expected, bias):
    error = np.std(runs, axis=0, ddof=1) / np.sqrt(len(runs))
    assert (np.abs(np.mean(runs, axis=0) - expected) <= 4 * error + bias).all()


@st.composite
def mixtures(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    k, p = draw(st.integers(1, 3)), draw(st.sampled_from([1, 4, 12]))
    covariances = 10 ** rng.uniform(-2, 1, (k, p)) * (rng.random((k, p)) < 0.8)
    kind = draw(st.sampled_from(["common", "diagonal", "dense"]))
    if kind != "diagonal":
        covariances = rotated(covariances, rng)[np.arange(k) * (kind == "dense")]
    return Mixture(rng.standard_normal((k, p)), covariances, rng.choice([1, 4, 12, 50], k))


@pytest.mark.parametrize("p", [1, 50, 100, 400])
def test_marchenko_pastur(p):
    gram, ratio = noise(np.ones((1, p)), [100]), 100 / p
    low, high = (1 - np.sqrt(ratio)) ** 2, (1 + np.sqrt(ratio)) ** 2
    x = np.append(np.linspace(1e-3, 1.2 * high, 200), high)
    law = np.sqrt(np.maximum((x - low) * (high - x), 0)) / (2 * np.pi * ratio * x)
    assert_allclose(gram.density(x), law, atol=1e-7)
    assert_allclose(gram.edges(), [low, high])
    assert gram.spikes() == []
    assert gram.threshold() == np.inf


def test_zero_when_the_matrix_is_square():
    gram = noise(np.ones((1, 64)), [64])
    assert_array_equal(gram.density([-1, 0, np.inf]), [0, np.inf, 0])
    assert_array_equal(gram.cdf([-np.inf, 0, np.inf]), [0, 0, 1])
    assert_allclose(gram.density(1e-12), 1e6 / np.pi, rtol=1e-6)
    assert_allclose(gram.cdf(2), 0.5 + 1 / np.pi)


def test_atom_when_there_are_twice_as_many_samples():
    gram = GramTheory(opposite(2))
    assert gram.cdf(0) == 0.5
    assert gram.density(0) == 0
    assert_allclose(gram.cdf([-1e-9, 1e-9, 0.1]), [0, 0.5, 0.5])


@pytest.mark.parametrize(
    ("counts", "at_zero"), [([9, 2], 0), ([3, 2], np.inf), ([2, 2], 0), ([20, 20], 0)]
)
def test_atom_with_singular_covariances_is_the_rank_lost(counts, at_zero, rng):
    covariances = rotated(np.array([[1.0] * 3 + [0] * 9, [1] * 6 + [0] * 6]), rng)
    mixture = Mixture(np.zeros((2, 12)), covariances, counts)
    gram, rank = GramTheory(mixture), np.linalg.matrix_rank(mixture.sample(rng)[0], tol=1e-6)
    assert_allclose(gram.cdf([0, 1e-9]), 1 - rank / sum(counts), atol=1e-4)
    assert gram.density(0) == at_zero


@pytest.mark.parametrize(
    ("mixture", "block", "density", "edge", "spike", "alignment", "accuracy"),
    [
        (opposite(2), [0.516363, 0.190744, 0.516363], 0.159155, 5.828427, 7.5,
         [0.540062, -0.540062], 0.881638),
        (UNEQUAL, [0.357328, 0.236225, 0.378699], 0.127857, 12.430509, 18.957228,
         [0.612918, -0.666638], 0.968165),
    ],
)  # fmt: skip
def test_reference_values(mixture, block, density, edge, spike, alignment, accuracy):
    gram, u = GramTheory(mixture), indicators(mixture.counts)
    assert_allclose((u.T @ gram.resolvent(-1) @ u)[np.triu_indices(2)], block, atol=1e-6)
    assert_allclose([gram.density(1), gram.right_edge()], [density, edge], atol=1e-6)
    (found,) = gram.spikes()
    assert_allclose([found.eigenvalue, *found.alignment], [spike, *alignment], atol=1e-6)
    assert_allclose(gram.clustering_accuracy("sign"), accuracy, atol=1e-6)


@pytest.mark.parametrize("p", [50, 200, 800])
@pytest.mark.parametrize("excess", [0.5, 1, 1.001, 3, 1e6])
def test_opposite_means_follow_the_closed_forms(p, excess):
    c = p / 200
    strength = excess * np.sqrt(c)
    gram = GramTheory(opposite(strength, p, 200))
    assert_allclose(gram.threshold(), 2 * np.sqrt(c))
    if excess <= 1:
        assert gram.spikes() == []
        assert gram.clustering_accuracy() == 0.5
        return
    (spike,) = gram.spikes()
    share = (strength**2 - c) / (strength * (strength + 1))
    assert_allclose(spike.eigenvalue, (1 + strength) * (c + strength) / (c * strength))
    assert_allclose(spike.alignment @ spike.alignment, share, rtol=1e-5)
    assert_allclose(gram.clustering_accuracy("sign"), ndtr(np.sqrt(share / (1 - share))), rtol=1e-6)


def test_all_edges_of_a_common_covariance():
    gram = noise([np.repeat([1, 10], 50)], [1000])
    edges = gram.edges()
    assert_allclose(edges, [5.608978, 14.272595, 60.852569, 150.265858], atol=1e-6)
    assert_allclose(gram.cdf(edges), [0.9, 0.95, 0.95, 1])
    outward = 1 + 1e-6 * np.array([-1, 1, -1, 1])
    assert not gram.density(edges * outward).any()
    assert gram.density(edges / outward).all()


def test_right_edge_of_classes_in_orthogonal_subspaces():
    gram = noise(np.repeat(np.eye(2), 50, axis=1), [100, 100])
    assert_allclose(gram.right_edge(), (10 + np.sqrt(50)) ** 2 / 100)


def test_a_spike_inside_a_gap(rng):
    mean = np.sqrt(3) * np.eye(40)[0]
    mixture = Mixture([mean, -mean], [np.repeat([1, 20], 20)] * 2, [100, 100])
    (spike,) = GramTheory(mixture).spikes()
    runs = simulate(mixture, 40, rng)
    assert_within_errors([w[-21] for w, _ in runs], spike.eigenvalue, spike.eigenvalue / 40)
    shares = [np.sum((v[:, -21] @ indicators([100, 100])) ** 2) for _, v in runs]
    assert_within_errors(shares, spike.alignment @ spike.alignment, 1 / 40)


def test_symmetric_classes_have_equal_spikes():
    means = 2 * (np.eye(3, 150) - np.eye(3, 150).mean(axis=0))
    first, second = GramTheory(Mixture(means, np.ones((3, 150)), [100] * 3)).spikes()
    strength, c = 4 / 3, 0.5
    assert first.eigenvalue == second.eigenvalue
    assert_allclose(first.eigenvalue, (1 + strength) * (c + strength) / (c * strength))
    share = (strength**2 - c) / (strength * (strength + 1))
    alignments = np.array([first.alignment, second.alignment])
    assert_allclose(alignments.T @ alignments, share * (np.eye(3) - 1 / 3))


def test_equal_means_give_a_spike_that_says_nothing():
    gram = GramTheory(Mixture([3 * E[0]] * 2, np.ones((2, 200)), [100, 100]))
    assert len(gram.spikes()) == 1
    assert_allclose(gram.clustering_accuracy(), 0.5, atol=1e-6)


def test_without_noise_the_spikes_are_the_whole_spectrum():
    mixture = Mixture([[1, 0], [1, 2]], np.zeros((2, 2)), [3, 5])
    gram, x = GramTheory(mixture), mixture.sample(0)[0]
    assert_allclose([s.eigenvalue for s in gram.spikes()], np.linalg.eigvalsh(x @ x.T / 2)[:-3:-1])
    assert_allclose(gram.resolvent(1j), np.linalg.inv(x @ x.T / 2 - 1j * np.eye(8)), atol=1e-12)
    assert (gram.cdf(0), gram.right_edge(), gram.threshold()) == (1, 0, 0)
    assert gram.clustering_accuracy() == 1


def test_dense_singular_classes_against_simulation(rng):
    p, counts = 120, np.array([60, 80, 100])
    spectra = np.geomspace(2, 0.02, p) * (np.arange(p) < 70) * np.array([[1], [2], [3]])
    means = np.eye(3, p) * np.array([[4], [3], [3]])
    mixture = Mixture(means - counts @ means / 240, rotated(spectra, rng), counts)
    gram, runs, u = GramTheory(mixture), simulate(mixture, 40, rng), indicators(counts)

    x = np.geomspace(1e-3, 20, 300)
    density, cdf = gram.density(x), gram.cdf(x)
    assert_within_errors([np.searchsorted(w, x) / 240 for w, _ in runs], cdf, 3 / 240)
    mass = cumulative_trapezoid(density * x, np.log(x), initial=0)
    assert_allclose(cdf[0] + mass, cdf, atol=1e-3)
    solved = gram.stieltjes(x[7::20]).imag / np.pi  # with no interpolation
    assert_allclose(density[7::20] * x[7::20], solved * x[7::20], atol=1e-4)

    z = 1 + 1j
    blocks = [(u.T @ v / (w - z)) @ v.T @ u for w, v in runs]
    assert_within_errors(blocks, u.T @ gram.resolvent(z) @ u, 1 / p)
    spikes = np.array([spike.eigenvalue for spike in gram.spikes()])
    assert_within_errors([w[:-3:-1] for w, _ in runs], spikes, spikes / p)

    found = [spectral_clustering(v * w @ v.T, 3, rng, n_vectors=2) for w, v in runs[:15]]
    tables = [indicators(counts).astype(bool).T @ np.eye(3)[labels] for labels in found]
    accuracies = [table.max(axis=1).sum() / 240 for table in tables]
    assert_within_errors(accuracies, gram.clustering_accuracy(), 1 / p)


def test_resolvent_shapes_and_types():
    gram = GramTheory(opposite(2, 4, 8))
    assert gram.resolvent([[1j, 2j]]).shape == (1, 2, 8, 8)
    assert gram.resolvent(100).dtype == gram.resolvent(np.uint8(100)).dtype == float
    assert_allclose(gram.resolvent(1 - 1j), gram.resolvent(1 + 1j).conj())
    assert_allclose(gram.resolvent(1), gram.resolvent(1 + 1e-10j), atol=1e-8)
    assert_array_equal(gram.density([[2, 1], [1, 0]]), gram.density([2.0, 1, 1, 0]).reshape(2, 2))


@given(mixtures())
def test_the_law_has_the_right_mass_and_mean(mixture):
    gram = GramTheory(mixture)
    x = (gram.right_edge() or 1) * np.geomspace(1e-7, 1.001, 300)
    cdf = gram.cdf(x)
    assert gram.density(x).min() >= 0
    assert gram.density(x)[-1] == 0
    assert_allclose(cdf[[0, -1]], [gram.cdf(0), 1], atol=0.01)
    traces = [c.sum() if c.ndim == 1 else c.trace() for c in mixture.covariances]
    mean = np.average(traces, weights=mixture.counts) / mixture.means.shape[1]
    # Each step's mass lies between its ends.
    assert np.diff(cdf) @ x[:-1] - 1e-6 <= mean <= np.diff(cdf) @ x[1:] + 1e-6 * x[-1]


@given(mixtures(), st.sampled_from([1e-6, 1, 1e6]))
def test_spikes_are_unit_vectors_whatever_the_order_and_units(mixture, unit):
    means, covariances, counts = mixture.means, mixture.covariances, mixture.counts
    other = Mixture(unit * means[::-1], unit**2 * covariances[::-1], counts[::-1])
    spikes = GramTheory(mixture).spikes()
    for spike, twin in zip(spikes, GramTheory(other).spikes(), strict=True):
        assert_allclose(spike.alignment @ spike.alignment + spike.variance @ counts, 1, rtol=1e-6)
        assert_allclose(twin.eigenvalue, unit**2 * spike.eigenvalue)
        assert_allclose(twin.alignment[::-1] ** 2, spike.alignment**2, atol=1e-6)


def test_the_threshold_is_where_a_spike_appears():
    scale = np.sqrt(GramTheory(UNEQUAL).threshold()) / np.linalg.norm(UNEQUAL.means, 2)
    for factor, spikes in [(0.999, 0), (1.001, 1)]:
        mixture = Mixture(factor * scale * UNEQUAL.means, UNEQUAL.covariances, UNEQUAL.counts)
        assert len(GramTheory(mixture).spikes()) == spikes


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda gram: GramTheory(np.eye(2)), "Mixture.fit"),
        (lambda gram: gram.resolvent(0), "z contains 0"),
        (lambda gram: gram.stieltjes(complex(1, np.nan)), "z contains NaN"),
        (lambda gram: gram.resolvent("1"), "z holds text"),
        (lambda gram: gram.density([]), "points is empty"),
        (lambda gram: gram.cdf(1j), "real numbers"),
        (lambda gram: gram.edges(), "right_edge"),
        (lambda gram: gram.clustering_accuracy("svm"), "Unknown method"),
        (lambda gram: gram.clustering_accuracy(n_vectors=2), "at most 1"),
        (lambda gram: noise(np.ones((3, 2)), [2] * 3).clustering_accuracy("sign"), "2 classes"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call(GramTheory(UNEQUAL))


def test_a_huge_resolvent_is_refused_but_its_spectrum_is_not():
    gram = noise(np.ones((1, 10)), [10**7])
    assert_allclose(gram.right_edge(), 1001**2)
    with pytest.raises(MemoryError, match="largest n"):
        gram.resolvent(-1)


def test_covariance_between_two_eigenvectors_against_simulation(rng):
    p, counts = 100, np.array([150, 150])
    covariances = np.array([np.eye(p), 2 * np.eye(p)])
    covariances[:, 0, 1] = covariances[:, 1, 0] = 0.8, -1.2
    mixture = Mixture(np.eye(2, p) * [[6], [3]], covariances, counts)
    gram, runs = GramTheory(mixture), []
    alignments = np.transpose([spike.alignment for spike in gram.spikes()])
    for _, vectors in simulate(mixture, 40, rng):
        u = vectors[:, :-3:-1]
        u = u * np.sign(np.sum(indicators(counts).T @ u * alignments, axis=0))
        runs.append([300 * np.cov(part.T) for part in np.split(u, 2)])
    predicted = 300 * gram._secular.fluctuations(gram._outer_roots)
    assert np.abs(predicted[:, 0, 1]).min() > 0.02
    assert_within_errors(runs, predicted, np.abs(predicted) * 3 / p)


@pytest.mark.parametrize("means", [[[-1, 0], [1, 0]], [[1, 0], [1, 0]], [[0, 0], [0, 1]]])
def test_noiseless_means_of_rank_one_give_one_spike(means):
    x = np.repeat(means, 5, axis=0)
    (spike,) = GramTheory(Mixture(means, np.zeros((2, 2)), [5, 5])).spikes()
    assert spike.eigenvalue == pytest.approx(np.linalg.eigvalsh(x @ x.T / 2)[-1])


def clustered(mixture, rng, runs=10):
    """Return the accuracies of `spectral_clustering` on two classes."""
    draws = (mixture.sample(rng) for _ in range(runs))
    right = np.array([np.mean(spectral_clustering(x @ x.T, 2, rng) == y) for x, y in draws])
    return np.maximum(right, 1 - right)


@pytest.mark.parametrize(
    ("means", "covariances", "reason"),
    [
        (np.zeros((2, 200)), np.outer([1, 9], np.ones(200)), "differ by their covariances"),
        ([300 * E[0]] * 2, 1 + np.outer([0, 8], 1 - E[0]), "by their covariances"),
        ([2.5 * E[1], -2.5 * E[1]], [1 + 30 * E[0]] * 2, "large variance hide"),
    ],
    ids=["no means", "a shared mean", "a hidden spike"],
)
def test_chance_is_not_predicted_where_clustering_beats_it(means, covariances, reason, rng):
    mixture = Mixture(means, covariances, [100, 100])
    with pytest.raises(ValueError, match=f"{reason}.*mixture.sample"):
        GramTheory(mixture).clustering_accuracy()
    assert clustered(mixture, rng).mean() > 0.6


def test_classes_that_differ_only_by_their_correlations_are_refused():
    covariances = [np.kron(np.eye(20), [[1, r], [r, 1]]) for r in (0.9, -0.9)]
    with pytest.raises(ValueError, match="differ by their covariances"):
        noise(covariances, [50, 50]).clustering_accuracy()


def test_unequal_covariances_are_no_cause_for_a_refusal_where_the_prediction_holds(rng):
    covariances = np.outer([1, 4], np.ones(200))
    assert noise(covariances, [100, 100]).clustering_accuracy("sign") == 0.5
    mixture = Mixture([4 * E[0], -4 * E[0]], covariances, [100, 100])
    assert_within_errors(
        clustered(mixture, rng), GramTheory(mixture).clustering_accuracy(), 1 / 200
    )


@settings(max_examples=100)
@given(st.integers(0, 2**16), st.integers(1, 6), st.integers(1, 12), st.booleans())
def test_the_atom_is_the_least_sum_over_all_sets_of_classes(seed, k, p, dense):
    rng = np.random.default_rng(seed)
    supports, counts = rng.random((k, p)) < rng.random((k, 1)), rng.integers(1, 5, k)
    covariances = supports * rng.uniform(1, 2, (k, p))
    if dense:  # the same subspaces, no longer orthogonal
        skew = np.eye(p) + 0.3 * rng.standard_normal((p, p)) / np.sqrt(p)
        covariances = skew * covariances[:, None] @ skew.T
    sets = np.array(list(product([False, True], repeat=k)))
    sums = np.array([supports[chosen].any(axis=0).sum() + counts[~chosen].sum() for chosen in sets])
    gram = noise(covariances, counts)
    assert gram.cdf(0) == pytest.approx(1 - sums.min() / counts.sum())
    assert gram.density(0) == (np.inf if np.sum(sums == sums.min()) > 1 else 0)


@pytest.mark.parametrize(("k", "count", "p"), [(30, 8, 40), (100, 2, 30), (20, 2, 40), (30, 1, 50)])
def test_the_atom_of_many_small_classes(k, count, p, rng):
    factors = rng.standard_normal((k, p, 5))
    gram = noise(factors @ factors.swapaxes(1, 2), [count] * k)
    assert gram.cdf(0) == pytest.approx(max(1 - p / (k * count), 0))
    assert gram.density(0) == (np.inf if k * count == p else 0)
