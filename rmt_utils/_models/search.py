"""The one search over activations, widths and ridges."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .._base import Array, class_index, warn
from .._kernels.layers import ActivationLike
from .._kernels.matrices import Kernel
from .._numerics.scores import Scores
from .._ridge.problem import Problem
from .._ridge.spectrum import decompose, shared_products
from .._ridge.width import predict
from .tuning import Tuning, best_at, narrowest

RIDGES = np.array([float(f"{digit}e{power}") for power in range(-9, 3) for digit in (1, 3)])
_NETWORKS = 5  # trained where the theory is doubtful
_SEED = 0xD1B54A32D192ED03  # fixed, so that a search repeats; and unlike any seed of the data


class Comparison(NamedTuple):
    """One setting's error, beside that of always giving the same answer."""

    error: float
    standard_error: float  # over the held-out samples
    baseline: float
    beats_baseline: bool


class Search:
    """The held-out errors of the activations added so far, by activation, width and ridge."""

    def __init__(self, problem: Problem, widths: Array, ridges: Array, *, rates: bool) -> None:
        self.problem, self.widths, self.ridges, self._rates = problem, widths, ridges, rates
        self.activations: list[ActivationLike] = []
        self.errors = np.empty((0, len(widths), len(ridges)))
        self.doubtful, self.measured = np.empty((2, *self.errors.shape), bool)
        self._products = shared_products(problem)

    def add(self, activation: ActivationLike) -> bool:
        """Predict an activation's errors, and say whether it has the least so far."""
        spectra = decompose(Kernel(activation), self.problem, self._products)
        widths, ridges = np.meshgrid(self.widths.astype(float), self.ridges, indexing="ij")
        parts = predict(*spectra, widths.ravel(), ridges.ravel(), self._rates)
        found = np.hstack([(self._errors(scores), scores.standing) for _, scores in parts])
        errors, standing = found.reshape(2, 1, *widths.shape)
        if is_best := bool(errors.min() < self.errors.min(initial=np.inf) or not self.activations):
            self._kept = len(self.activations), spectra  # eigenvectors are large: one set is kept
        self.activations.append(activation)
        self.errors = np.vstack([self.errors, errors])
        self.doubtful = np.vstack([self.doubtful, (standing > 0) & np.isfinite(widths)])
        self.measured = np.vstack([self.measured, np.zeros(errors.shape, bool)])
        return is_best

    def settle(self, margin: float = np.inf) -> Iterator[None]:
        """Train networks wherever a doubtful setting could be chosen, yielding after each width.

        That is any setting that is within ``margin`` of the best, and better than all narrower.
        """
        while True:
            least = self.errors.min(axis=(0, 2))
            near = least / (1 + margin) <= least.min() if np.isfinite(margin) else True
            leading = near & (least < np.minimum.accumulate(np.append(np.inf, least[:-1])))
            cells = [best_at(self.errors, w) for w in np.flatnonzero(leading).tolist()]
            if not (unsure := [cell for cell in cells if self.doubtful[cell]]):
                return
            a, w, _ = unsure[0]
            errors = np.hstack([*map(self._errors, self._trained(a, w, self.ridges, self._rates))])
            self.errors[a, w] = errors.reshape(_NETWORKS, -1).mean(axis=0)
            self.doubtful[a, w], self.measured[a, w] = False, True
            yield

    def compare(self, cell: tuple[int, int, int], *, rates: bool) -> Comparison:
        """Compare a setting with guessing the commonest class, or the mean target."""
        (a, w, r), problem = cell, self.problem
        if self.measured[cell]:
            found = list(self._trained(a, w, self.ridges[[r]], rates))
        else:
            if a != self._kept[0]:
                self._kept = a, decompose(Kernel(self.activations[a]), problem, self._products)
            setting = self.widths[[w]].astype(float), self.ridges[[r]]
            found = [scores for _, scores in predict(*self._kept[1], *setting, rates, each=True)]
        losses = np.mean([scores.losses(rates)[0] for scores in found], axis=0)
        if rates:
            commonest = np.bincount(class_index(problem.y), problem.weighting.weights).argmax()
            guessing = 1.0 * (class_index(problem.y_test) != commonest)
        else:
            mean = np.average(problem.y, axis=0, weights=problem.weighting.weights)
            guessing = np.sum((problem.y_test - mean) ** 2, axis=1)
        return compare(losses, guessing, problem.test_weights)

    def result(self, classes: Array | None, class_weight: Any) -> Tuning:
        """Return the record for the user."""
        best = self.compare(narrowest(self.errors, 0), rates=self._rates)
        return Tuning(
            activations=tuple(self.activations),
            widths=self.widths,
            ridges=self.ridges.copy(),
            errors=self.errors,
            classes=classes,
            metric="error rate" if self._rates else "mean squared error",
            doubtful=self.doubtful,
            measured=self.measured,
            standard_error=best.standard_error,
            baseline=best.baseline,
            beats_baseline=best.beats_baseline,
            intercept=self.problem.weighting.intercept,
            class_weight=class_weight,
            leave_one_out=self.problem.x_test is None,
        )

    def _errors(self, scores: Scores) -> Array:
        errors = scores.errors(self._rates, rough=True)
        # A rate of 1e-30 is no reason to widen a network that has 1e-20.
        return errors.round(6) if self._rates else errors

    def _trained(self, a: int, w: int, ridges: Array, rates: bool) -> Iterator[Scores]:
        """Yield the exact scores of a few networks: each is a linear model on its own features."""
        kernel, width, problem = Kernel(self.activations[a]), int(self.widths[w]), self.problem
        problem.require_memory(f"Training networks of width {width:,}", features=width)
        for rng in np.random.default_rng(_SEED).spawn(_NETWORKS):
            neurons = kernel.draw(width, problem.x.shape[1], rng)
            sets = {"x": problem.x, "x_test": problem.x_test}.items()
            mapped = {k: kernel.features(x, neurons) / width**0.5 for k, x in sets if x is not None}
            spectra = decompose(Kernel("linear"), problem._replace(**mapped))
            parts = predict(*spectra, np.full(len(ridges), np.inf), ridges, rates, each=True)
            yield from (scores for _, scores in parts)


def mean_and_error(values: Array, weights: Array, groups: Any = None) -> tuple[float, float]:
    """Return a weighted mean, and its standard error over the samples or over their groups."""
    mean = np.average(values, weights=weights)
    groups = np.arange(len(values)) if groups is None else groups
    swings = weights * (values - mean) / weights.sum()  # a few groups may cancel by luck
    spread = max(np.hypot.reduce(np.bincount(groups, swings)), np.hypot.reduce(swings))
    count = len(np.unique(groups[weights > 0]))
    return float(mean), float(spread * np.sqrt(count / max(count - 1, 1)))


def compare(losses: Array, guessing: Array, *weighing: Array) -> Comparison:
    """Compare each held-out sample's loss with that of guessing."""
    baseline = mean_and_error(guessing, *weighing)[0]
    if not np.isfinite(losses).all():
        return Comparison(np.inf, np.inf, baseline, beats_baseline=False)
    gain, noise = mean_and_error(guessing - losses, *weighing)
    return Comparison(*mean_and_error(losses, *weighing), baseline, gain > 2 * noise)


def warn_unless_it_beats_guessing(
    error: float, found: Any, y: Array, weights: Array, classify: bool, *remedies: str
) -> None:
    """Say so, with the remedies that have not been tried."""
    if found.beats_baseline:
        return
    if classify and (totals := np.bincount(class_index(y), weights)).max() > 2 * totals.min():
        remedies += ("class_weight='balanced' to find a rare class",)
    warn(
        f"The best predicted error, {error:.3g} ± {found.standard_error:.2g}, does not "
        f"clearly beat always guessing the {'commonest class' if classify else 'mean'}, "
        f"which has {found.baseline:.3g}. Try {', '.join([*remedies, 'more samples'])} or "
        "other features."
    )
