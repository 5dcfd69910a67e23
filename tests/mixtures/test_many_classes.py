"""A hundred classes work in bounded memory, and what cannot is refused before it starts."""

import tracemalloc

import numpy as np
import pytest

import rmt_utils as rmt
from rmt_utils._base import memory
from rmt_utils._mixtures.gram import accuracy
from rmt_utils._mixtures.gram.spikes import Secular
from rmt_utils._numerics.fixed_point import Solver


def test_the_flow_of_a_hundred_classes(rng):
    k, p = 100, 60
    mixture = rmt.Mixture(0.6 * rng.standard_normal((k, p)), np.ones((k, p)), [10] * k)
    tracemalloc.start()
    predicted = rmt.LinearTheory(mixture).flow_errors(1.0).test
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**29  # all the pairs of nodes at once would take several times as much

    rates = []
    for _ in range(20):
        (x, labels), (fresh, _) = mixture.sample(rng), mixture.sample(rng)
        values, vectors = np.linalg.eigh(x.T @ x / len(x))
        beta = vectors * (-np.expm1(-values) / values) @ vectors.T @ x.T @ np.eye(k)[labels]
        rates.append(np.mean(np.argmax(fresh @ beta, axis=1) != labels))
    assert predicted == pytest.approx(np.mean(rates), abs=4 * np.std(rates) / 20**0.5 + 1 / p)


def test_a_coarser_rule_for_many_classes_costs_little_accuracy(monkeypatch):
    arguments = 3 * np.eye(4), np.stack([np.eye(4)] * 4), np.full(4, 0.25)
    fine = accuracy.k_means_accuracy(*arguments)
    monkeypatch.setattr(accuracy, "_LOG2_TOTAL", 11)  # as many points a class as k = 100 has
    assert 0 < abs(accuracy.k_means_accuracy(*arguments) - fine) < 1 / 1024


def test_too_many_classes_are_refused_before_anything_is_solved(rng, monkeypatch):
    k, p = 40, 40
    factors = rng.standard_normal((k, p, p)) / np.sqrt(p)
    mixture = rmt.Mixture(30 * np.eye(k), factors @ factors.swapaxes(1, 2), [20] * k)
    linear, gram = rmt.LinearTheory(mixture), rmt.GramTheory(mixture)
    monkeypatch.setattr(memory, "available_bytes", lambda: 2**24)
    monkeypatch.delattr(Solver, "solve")
    monkeypatch.delattr(Secular, "roots")
    for call in gram.clustering_accuracy, lambda: linear.flow_errors([0.1, 100]):
        with pytest.raises(MemoryError, match=r"Pairing .* The largest k that fits is"):
            call()
    with pytest.raises(MemoryError, match="LinearTheory with k = 100"):
        rmt.LinearTheory(rmt.Mixture(np.eye(100), np.ones((100, 100)), [2] * 100))
