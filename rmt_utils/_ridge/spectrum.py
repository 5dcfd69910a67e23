"""The training samples in the eigenbasis of their centred, weighted kernel Φ = U diag(s) Uᵀ.

Everything else is read from this: each width and ridge costs only a filter on the eigenvalues.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from .._base import Array, blocks
from .._kernels.matrices import Kernel, Products, inner_products
from .._numerics.symmetric import eigenpairs
from .held_out import HeldOut, LeftOut, TestSet
from .leverages import Leverages, measure_leverages
from .problem import Problem

_EPS = np.finfo(float).eps


class Spectrum(NamedTuple):
    """The r eigenvalues above rounding. No fit reaches the targets' part in the null space."""

    n: int
    values: Array  # (r,), ascending
    targets: Array  # (r, d): Uᵀy
    unfitted: float  # ‖y - UUᵀy‖²
    leverages: Leverages


def shared_products(problem: Problem) -> list[Products]:
    sets = [(problem.x,)] + [(problem.x_test, problem.x)] * (problem.x_test is not None)
    return [inner_products(*pair) for pair in sets]


def decompose(
    kernel: Kernel, problem: Problem, kept: list[Products] | None = None
) -> tuple[Spectrum, HeldOut]:
    """Diagonalise Φ and prepare the held-out samples, from copies of any products ``kept``."""
    x, weighting, (n, p) = problem.x, problem.weighting, problem.x.shape
    if kernel.is_linear and 3 * p < n:
        return _from_samples(kernel, problem)
    phi = kernel.block(kept[0].copy() if kept else inner_products(x)).inner
    centre = weighting.mean(phi)
    weighting.map_kernel(phi, centre)
    phi *= np.sqrt(weighting.weights)[:, None]
    values, vectors = eigenpairs(phi)
    del phi
    size = float(max(values[-1], weighting.weights @ centre))  # centring leaves Φ's rounding
    first = np.searchsorted(values, n * _EPS * size, side="right")
    train = _spectrum(kernel, problem, values[first:], vectors := vectors[:, first:], size)
    if kernel.is_linear and train.leverages.lost:
        return _from_samples(kernel, problem)
    if problem.x_test is None:
        return train, LeftOut(train.values, vectors, problem.y, weighting)

    products = kept[1].copy() if kept else inner_products(problem.x_test, x)
    cross, diagonal, _ = kernel.block(products)
    diagonal = np.maximum(diagonal - weighting.map_kernel(cross, centre), 0)
    coordinates = cross[:, : len(train.values)]
    for rows in blocks(len(cross), n, floats=2**21):
        coordinates[rows] = cross[rows] @ vectors / np.sqrt(train.values)
    outside = diagonal - np.einsum("ij,ij->i", coordinates, coordinates)
    return train, _test_set(train, coordinates, outside, problem)


def _from_samples(kernel: Kernel, problem: Problem) -> tuple[Spectrum, HeldOut]:
    """Decompose the linear kernel by the SVD, which needs no n × n matrix and loses no digits."""
    x, weighting = problem.x, problem.weighting
    left, roots, right = linalg.svd(weighting.apply(x), full_matrices=False, check_finite=False)
    kept = np.flatnonzero(roots > max(x.shape) * _EPS * linalg.norm(x.ravel()))[::-1]
    train = _spectrum(kernel, problem, roots[kept] ** 2, left := left[:, kept], np.inf)
    if problem.x_test is None:
        return train, LeftOut(train.values, left, problem.y, weighting)
    centred = problem.x_test - weighting.mean(x)
    coordinates = centred @ right[kept].T
    outside = np.sum((centred - coordinates @ right[kept]) ** 2, axis=1)
    return train, _test_set(train, coordinates, outside, problem)


def _spectrum(kernel: Kernel, problem: Problem, s: Array, u: Array, size: float) -> Spectrum:
    y = problem.weighting.apply(problem.y)
    targets = u.T @ y
    unfitted = float(np.sum((y - u @ targets) ** 2)) if len(s) < len(y) else 0.0
    return Spectrum(len(y), s, targets, unfitted, measure_leverages(kernel, problem, s, u, size))


def _test_set(train: Spectrum, coordinates: Array, outside: Array, problem: Problem) -> TestSet:
    offset, held = problem.weighting.mean(problem.y), (problem.y_test.copy(), problem.test_weights)
    return TestSet(train.values, train.targets, offset, coordinates, outside, *held)
