"""The two public faces of the law: over the random weights, and over the samples as well."""

import numpy as np

from .._base import Array, ArrayLike, Errors, inputs, originals, progress, require_memory
from .._base.classes import require_class_targets
from .._base.inputs import require_same_rows
from .._kernels.layers import ActivationLike
from .._kernels.matrices import Kernel
from .._numerics.scores import vouch
from . import size as by_size
from . import width as by_width
from .held_out import LeftOut
from .problem import Problem, as_problem
from .spectrum import Spectrum, decompose
from .width import flow_errors


class RandomFeatureTheory:
    r"""Predict the errors of `RandomFeatureRidge`, as means over its random weights.

    The data are fixed and arbitrary. With :math:`G = (\Phi + \lambda)^{-1}`,

    .. math:: \lambda\,(1 - \operatorname{tr}\Phi G / N) = \text{ridge} \cdot n, \qquad
        B = \frac{\operatorname{tr}(Y G \Phi G Y^\top)}{N - \operatorname{tr}(\Phi G \Phi G)},

    and the output at a test point with kernel vector :math:`\phi` has mean :math:`Y G \phi` and
    variance :math:`B\,[\Phi_{\hat x \hat x} - \phi^\top (2G - G \Phi G) \phi]`. One decomposition
    serves every width and ridge. :ref:`app-doubt` says which settings draw a warning or a refusal.

    Parameters
    ----------
    x, y, x_test, y_test : array_like of shapes (n, p), (n,) or (n, d), and likewise
        They are not rescaled. With no test set, each sample is left out in turn, with its copies.
    activation, intercept, sample_weight
        As in `RandomFeatureRidge`. The weights count in all errors but those of a test set.
    """

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        x_test: ArrayLike | None = None,
        y_test: ArrayLike | None = None,
        activation: ActivationLike = "relu",
        *,
        intercept: bool = False,
        sample_weight: ArrayLike | None = None,
    ) -> None:
        kernel = Kernel(activation)
        problem = as_problem(x, y, intercept, x_test=x_test, y_test=y_test)
        require_same_rows(sample_weight, "sample_weight", x)
        problem = problem.weighted(inputs.as_weights(sample_weight, "sample_weight", problem.x))
        problem.require_memory("RandomFeatureTheory")
        self._train, self._test = decompose(kernel, problem)

    def effective_ridge(self, width: ArrayLike, ridge: ArrayLike) -> Array:
        """Give the penalty λ of the kernel regression that the network mimics; see `errors`."""
        widths, ridges = _settings(width, ridge)
        s, penalties = self._train.values, ridges.ravel() * self._train.n
        return by_width.effective_penalties(s, widths.ravel(), penalties).reshape(widths.shape)[()]

    def errors(self, width: ArrayLike, ridge: ArrayLike) -> Errors:
        r"""Predict the mean squared `Errors`, summed over the outputs.

        .. math:: E_\text{train} = \frac{\lambda^2}{n}
                  \left[\operatorname{tr}(Y G^2 Y^\top) + B \operatorname{tr}(G \Phi G)\right].

        The test error is the mean of squared bias plus variance, and ``inf`` where that diverges.

        Parameters
        ----------
        width, ridge : array_like
            As in `RandomFeatureRidge`, with ``inf`` and 0 as limits. They broadcast.
        """
        widths, ridges = _settings(width, ridge)
        return Errors(*self._predict(widths, ridges, False, ridge=ridges))

    def error_rate(self, width: ArrayLike, ridge: ArrayLike) -> Array:
        r"""Predict the share of test samples that are misclassified, at settings as in `errors`.

        The targets must be ±1 or one-hot. Each output is taken to be Gaussian over the weights, so
        with two classes a mistake has the chance :math:`\Phi_{\mathcal N}(-\hat y m/\sqrt v)`.
        """
        require_class_targets(self._test.targets)
        widths, ridges = _settings(width, ridge)
        return self._predict(widths, ridges, True, ridge=ridges)[1]

    def flow_errors(self, width: ArrayLike, times: ArrayLike) -> Errors:
        r"""Predict the mean squared `Errors` along gradient flow from zero, with no ridge.

        The output weights descend :math:`\|Y - \beta^\top\Sigma/\sqrt N\|^2 / 2n`, so stopping at t
        acts much like the ridge 1/t. An intercept is taken to be at its best throughout.

        Parameters
        ----------
        width, times : array_like
            They broadcast. A time is the step size times the number of steps; ``inf`` is ridge 0.
        """
        times = inputs.as_nonnegative(times, "times", allow_inf=True)
        widths, times = inputs.broadcast(width=inputs.as_widths(width, "width"), times=times)
        train, s = self._train, self._train.values
        # Beyond these bounds the flow cannot be told from its start, or from its end.
        done = times > 1e16 * train.n / s[0] if len(s) else np.ones(times.shape, bool)
        moving = ~done & (times > 1e-20 * train.n / (s.sum() or 1))
        ridges = np.where(done, 0, 1 / np.maximum(times, 1e-100))
        errors = self._predict(widths, ridges, False, time=times)  # judged as that ridge is
        for each in np.unique(widths[moving]):
            chosen = moving & (widths == each)
            errors[:, chosen] = flow_errors(train, self._test, each, times[chosen])
        return Errors(*errors)

    def _predict(self, widths: Array, ridges: Array, rates: bool, **shown: Array) -> Array:
        parts = by_width.predict(self._train, self._test, widths.ravel(), ridges.ravel(), rates)
        *errors, standing = np.hstack([
            (training, scores.errors(rates), scores.standing)
            for training, scores in progress(parts, "RandomFeatureTheory")
        ])  # fmt: skip
        vouch(standing.astype(int), width=widths, **shown)
        return np.reshape(errors, (2, *widths.shape))


class SampleTheory:
    r"""Predict the errors of ridge regression on n samples, a hundred or more, from a pool of M.

    With :math:`\pi = n/M`, and at infinite width :math:`\lambda = \text{ridge} \cdot n`,

    .. math:: G = (K + \operatorname{diag}\kappa)^{-1}, \qquad
        \pi \kappa_i = \lambda + (1 - \pi)\,(1/G_{ii} - \kappa_i).

    Over the training sets without sample i, its residual is nearly Gaussian, with the moments

    .. math:: r_i = \frac{(GY^\top)_i}{G_{ii}}, \qquad
        V_i = \frac{1 - \pi}{\pi} \sum_{j \ne i} \frac{G_{ij}^2}{G_{ii}^2}\,(r_j r_j^\top + V_j).

    A finite width raises λ and adds a variance, as in `RandomFeatureTheory`, at ten times the cost.

    Parameters
    ----------
    x, y : array_like of shapes (M, p), and (M,) or (M, d)
        The pool, which is not rescaled, and its targets; for classes, ±1 or one-hot rows.
    activation, intercept
        As in `RandomFeatureRidge`. K is the activation's kernel.
    """

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        activation: ActivationLike = "linear",
        intercept: bool = True,
    ) -> None:
        problem = as_problem(x, y, intercept=intercept)
        self._train, self._pool = as_pool(Kernel(activation), problem)
        self._last: dict[tuple[float, ...], by_size.Solution] = {}

    def errors(self, size: ArrayLike, ridge: ArrayLike, width: ArrayLike = np.inf) -> Errors:
        r"""Predict the mean squared `Errors`, summed over the outputs.

        At infinite width the test error is the mean of :math:`\|r_i\|^2 + \operatorname{tr} V_i`,
        and the training error divides each term by :math:`(1 + \delta_i)^2`.

        Parameters
        ----------
        size, ridge, width : array_like
            n, from 2 to M; the others are as in `RandomFeatureTheory.errors`. They broadcast.
        """
        shape, found = self._solve(size, ridge, width, rates=False)
        errors = [(each.training_error, each.scores.errors(rates=False)[0]) for each in found]
        return Errors(*np.transpose(errors).reshape(2, *shape))

    def error_rate(self, size: ArrayLike, ridge: ArrayLike, width: ArrayLike = np.inf) -> Array:
        """Predict the share of the pool's other samples that are misclassified: the mean risk."""
        return self.risks(size, ridge, width).mean(axis=-1)

    def risks(self, size: ArrayLike, ridge: ArrayLike, width: ArrayLike = np.inf) -> Array:
        r"""Predict each sample's chance of a mistake when it is not trained on: shape (..., M).

        For two classes it is :math:`\Phi_{\mathcal N}(-y_i (y_i - r_i)/\sqrt{V_i})`.
        """
        require_class_targets(self._pool.targets)
        shape, found = self._solve(size, ridge, width, rates=self._pool.targets.shape[1] > 1)
        return np.reshape([each.scores.losses(rates=True) for each in found], (*shape, -1))

    def deltas(self, size: ArrayLike, ridge: ArrayLike, width: ArrayLike = np.inf) -> Array:
        r"""Give each sample's :math:`\delta_i = (1/G_{ii} - \kappa_i)/\lambda`: shape (..., M).

        It is large for a sample that is unlike the others. The ridge must be positive.
        """
        inputs.as_nonnegative(ridge, "ridge", positive=True)
        shape, found = self._solve(size, ridge, width, rates=False)
        return np.reshape([each.deltas for each in found], (*shape, -1))

    def _solve(
        self, size: ArrayLike, ridge: ArrayLike, width: ArrayLike, rates: bool
    ) -> tuple[tuple[int, ...], list[by_size.Solution]]:
        widths, ridges, sizes = _settings(width, ridge, size=inputs.as_counts(size, "size", 2))
        if sizes.max() > self._train.n:
            raise ValueError(
                f"size contains {sizes.max():,}, but the pool has {self._train.n:,} samples; "
                "learning_curve forecasts beyond it."
            )
        found = []
        for setting in progress(list(np.broadcast(sizes, ridges, widths)), "SampleTheory"):
            # Errors and rates are often wanted at one setting, so the last solution is kept.
            if (key := (*setting, rates)) not in self._last:
                self._last = {key: by_size.predict(self._train, self._pool, *key)}
            found.append(self._last[key])
        vouch(np.hstack([each.scores.standing for each in found]), size=sizes, ridge=ridges)
        return sizes.shape, found


def as_pool(kernel: Kernel, problem: Problem) -> tuple[Spectrum, LeftOut]:
    """Decompose samples that training sets are to be drawn from."""
    (size, p), pairs = problem.x.shape, 30 * problem.y.shape[1] ** 2  # covariances, with copies
    if size < 3:
        raise ValueError(f"x has {size} sample(s); a pool needs at least 3.")
    side = p + 128 if kernel.is_linear and 3 * p < size else size  # 128 for the neurons drawn
    require_memory(lambda n: n * (6 * min(side, n) + pairs), size, "SampleTheory")
    if (copies := size - 1 - originals(problem.x, problem.y).max()) > size / 100:
        raise ValueError(
            f"{copies:,} of {size:,} rows of x are copies of others, so a sample that is left out "
            "would still be learnt from its copy; drop the copies."
        )
    train, pool = decompose(kernel, problem)
    assert isinstance(pool, LeftOut)
    return train, pool


def _settings(width: ArrayLike, ridge: ArrayLike, **others: Array) -> tuple[Array, ...]:
    widths, ridges = inputs.as_widths(width, "width"), inputs.as_nonnegative(ridge, "ridge")
    return inputs.broadcast(width=widths, ridge=ridges, **others)
