"""The two public faces of the law: over the random weights, and over the samples as well."""

import numpy as np
from numpy.typing import ArrayLike

from .._base import Array, Errors, inputs, progress, require_memory
from .._base.classes import require_class_targets
from .._base.frames import require_same_rows
from .._base.samples import originals
from .._kernels.layers import ActivationLike
from .._kernels.matrices import Kernel
from .._numerics.scores import vouch
from . import size as by_size
from . import width as by_width
from .flow import flow_errors
from .held_out import LeftOut
from .problem import Problem, as_problem
from .spectrum import Spectrum, decompose


class RandomFeatureTheory:
    r"""Predict the errors of `RandomFeatureRidge`, as means over its random weights.

    The data are fixed and arbitrary. With :math:`G = (\Phi + \lambda)^{-1}`,

    .. math::
        \lambda\,(1 - \operatorname{tr}\Phi G / N) = \text{ridge} \cdot n, \qquad
        B = \frac{\operatorname{tr}(Y G \Phi G Y^\top)}{N - \operatorname{tr}(\Phi G \Phi G)},

    and the output at a test point with kernel vector :math:`\phi` has mean :math:`Y G \phi`
    and variance :math:`B\,[\Phi_{\hat x \hat x} - \phi^\top (2G - G \Phi G) \phi]`. One
    eigendecomposition of :math:`\Phi`, made here, serves every width and ridge.

    With no test set, the test error is the leave-one-out error. Left out, with any copies
    of it, training sample i has the mean residual :math:`(GY^\top)_i / G_{ii}` and the
    variance :math:`B\,(G \Phi G)_{ii} / G_{ii}^2`.

    The methods refuse settings at which these formulas are known to be wrong, and give a
    `TheoryWarning` where a few neurons decide the error; see :ref:`app-doubt`.

    Parameters
    ----------
    x, y : array_like of shapes (n, p), and (n,) or (n, d)
        The training samples, which are not rescaled, and their targets.
    x_test, y_test : array_like of shapes (m, p), and (m,) or (m, d), optional
        The test samples and their targets.
    activation : str, callable, Layer or Deep
        As in `kernel`.
    intercept : bool, default False
        Whether the network has an unpenalised intercept. The papers' has none.
    sample_weight : array_like of shape (n,), optional
        The weights of the training samples in the loss; only their ratios matter.
        The training and leave-one-out errors are weighted too, and a test set's are not.

    Examples
    --------
    >>> from rmt_utils.datasets import load_figure2_data
    >>> theory = RandomFeatureTheory(*load_figure2_data(), activation="relu")
    >>> theory.errors(width=[512, 4096, np.inf], ridge=1e-4).test.round(3)
    array([0.185, 0.125, 0.116])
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
        kernel, problem = Kernel(activation), as_problem(x, y, x_test, y_test, intercept=intercept)
        require_same_rows(sample_weight, "sample_weight", x)
        problem = problem.weighted(inputs.as_weights(sample_weight, "sample_weight", problem.x))
        problem.require_memory("RandomFeatureTheory")
        self._train, self._test = decompose(kernel, problem)

    def effective_ridge(self, width: ArrayLike, ridge: ArrayLike) -> Array:
        r"""Give the penalty :math:`\lambda` of the kernel regression that the network mimics.

        The arguments are those of `errors`, and the result has their broadcast shape.
        """
        widths, ridges = _settings(width, ridge)
        s, penalties = self._train.values, ridges.ravel() * self._train.n
        return by_width.effective_penalties(s, widths.ravel(), penalties).reshape(widths.shape)[()]

    def errors(self, width: ArrayLike, ridge: ArrayLike) -> Errors:
        r"""Predict the mean squared errors, summed over the outputs.

        .. math:: E_\text{train} = \frac{\lambda^2}{n}
                  \left[\operatorname{tr}(Y G^2 Y^\top) + B \operatorname{tr}(G \Phi G)\right],

        and the test error is the mean of squared bias plus variance.

        Parameters
        ----------
        width : array_like
            The number of neurons N; ``inf`` is kernel ridge regression.
        ridge : array_like
            As in `RandomFeatureRidge`: the papers' :math:`\gamma` over N. 0 is the limit.

        Returns
        -------
        Errors
            Of the broadcast shape of `width` and `ridge`. The test error is
            ``inf`` where it diverges: at ridge 0, when N is the rank of the kernel.
        """
        widths, ridges = _settings(width, ridge)
        return Errors(*self._predict(widths, ridges, False, ridge=ridges))

    def error_rate(self, width: ArrayLike, ridge: ArrayLike) -> Array:
        r"""Predict the share of test samples that are misclassified.

        The output at each test point is taken to be Gaussian over the weights. For one of
        mean :math:`m` and variance :math:`v`, the point is misclassified with probability
        :math:`\Phi_{\mathcal N}(-\hat y m/\sqrt v)`. With several, the largest names the class.

        The arguments are those of `errors`, and the rates have their broadcast shape. The
        targets must be -1 and +1, or one-hot.
        """
        require_class_targets(self._test.targets)
        widths, ridges = _settings(width, ridge)
        return self._predict(widths, ridges, True, ridge=ridges)[1]

    def flow_errors(self, width: ArrayLike, times: ArrayLike) -> Errors:
        r"""Predict the mean squared errors along gradient flow from zero, with no ridge.

        The output weights descend :math:`\|Y - \beta^\top\Sigma/\sqrt N\|^2 / 2n`, so that
        stopping at t acts much like the ridge 1/t at every width. The errors are double
        Cauchy integrals of those of `errors`, taken at two complex ridges. An intercept is
        taken to be at its best throughout, as when the features and the targets are centred.

        Parameters
        ----------
        width : array_like
            As in `errors`.
        times : array_like
            The step size times the number of steps; ``inf`` gives ridge 0.

        Returns
        -------
        Errors
            Of the broadcast shape of `width` and `times`.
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
    r"""Predict the errors of ridge regression on n samples drawn from a pool of M.

    Nothing is assumed of the samples' law. With :math:`\pi = n/M`, and at infinite width
    :math:`\lambda = \text{ridge} \cdot n`, each sample gets a penalty of its own:

    .. math::
        G = (K + \operatorname{diag}\kappa)^{-1}, \qquad
        \pi \kappa_i = \lambda + (1 - \pi)\,(1/G_{ii} - \kappa_i).

    Over the training sets that leave sample i out, its residual is close to a
    Gaussian of mean :math:`r_i = (GY^\top)_i / G_{ii}` and covariance

    .. math::
        V_i = \frac{1 - \pi}{\pi} \sum_{j \ne i} \frac{G_{ij}^2}{G_{ii}^2}\,(r_j r_j^\top + V_j).

    A finite width raises :math:`\lambda` and adds a variance, as in `RandomFeatureTheory`,
    whose leave-one-out errors are the case n = M. This is a heuristic for n of a hundred or
    more. A setting costs a few inversions of size M, or of size p for the linear kernel, and
    ten times that at a finite width.

    Parameters
    ----------
    x, y : array_like of shapes (M, p), and (M,) or (M, d)
        The pool, which is not rescaled, and its targets; for classes, ±1 or one-hot rows.
    activation : str, callable, Layer or Deep
        As in `kernel`, which gives K. "linear" is ordinary ridge regression.
    intercept : bool, default True
        Whether the regression has an unpenalised intercept.

    Examples
    --------
    >>> from rmt_utils import UnitScaler, datasets
    >>> x, digits = (part[:1500] for part in datasets.load_mnist(digits=(1, 7)))
    >>> theory = SampleTheory(UnitScaler().fit_transform(x), np.where(digits == 1, -1, 1))
    >>> print(f"{theory.error_rate(size=300, ridge=1e-3):.2%}")
    1.55%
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
        r"""Predict the mean squared errors, summed over the outputs.

        At infinite width the test error is the mean of :math:`\|r_i\|^2 + \operatorname{tr} V_i`
        over the pool, and the training error divides each term by :math:`(1 + \delta_i)^2`.

        Parameters
        ----------
        size : array_like of int
            The number of training samples n, from 2 to M.
        ridge, width : array_like
            As in `RandomFeatureTheory.errors`.

        Returns
        -------
        Errors
            Of the broadcast shape of the arguments.
        """
        shape, found = self._solve(size, ridge, width, rates=False)
        errors = [(each.training_error, each.scores.errors(rates=False)[0]) for each in found]
        return Errors(*np.transpose(errors).reshape(2, *shape))

    def error_rate(self, size: ArrayLike, ridge: ArrayLike, width: ArrayLike = np.inf) -> Array:
        """Predict the share of the pool's other samples that are misclassified.

        It takes the arguments of `risks`, and is their mean over the pool.
        """
        return self.risks(size, ridge, width).mean(axis=-1)

    def risks(self, size: ArrayLike, ridge: ArrayLike, width: ArrayLike = np.inf) -> Array:
        r"""Predict each sample's chance of being misclassified, when it is not trained on.

        For two classes it is :math:`\Phi_{\mathcal N}(-y_i (y_i - r_i)/\sqrt{V_i})`.
        For more it is a Gaussian integral, right to about 0.02 for one sample.

        The arguments are those of `errors`, and the result has their broadcast shape, then an
        axis of length M. The targets must be -1 and +1, or one-hot.
        """
        require_class_targets(self._pool.targets)
        shape, found = self._solve(size, ridge, width, rates=self._pool.targets.shape[1] > 1)
        return np.reshape([each.scores.losses(rates=True) for each in found], (*shape, -1))

    def deltas(self, size: ArrayLike, ridge: ArrayLike, width: ArrayLike = np.inf) -> Array:
        r"""Give each sample's own :math:`\delta_i = (1/G_{ii} - \kappa_i)/\lambda`.

        A sample's mean training residual is its test residual over :math:`1 + \delta_i`, which
        is large for one that is unlike the others. The arguments and the shape are those of
        `risks`, but the ridge must be positive.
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
                self._last = {key: by_size.predict(self._train, self._pool, *setting, rates=rates)}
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
