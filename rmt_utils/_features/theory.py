"""The errors of a random-feature network, without drawing its weights."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base.classes import require_class_targets
from .._base.frames import warn_if_rows_differ
from .._base.inputs import as_counts, as_nonnegative, as_weights, broadcast
from .._base.progress import progress
from .._base.types import Array, Errors
from .._base.warn import warn
from .._kernels.layers import ActivationLike
from .._kernels.matrices import Kernel
from .doubt import NARROW, has_narrow_layers, is_unconcentrated
from .flow import flow_errors, has_converged
from .held_out import TestProjection, decompose
from .problem import as_problem
from .ridge import effective_ridges, error_rates, squared_errors
from .spectrum import TrainingSpectrum


class RandomFeatureTheory:
    r"""Predict the errors of ridge regression on random features.

    The network is `RandomFeatureRidge`. The data are fixed and arbitrary; the
    prediction is over the random weights. With :math:`G = (\Phi + \lambda)^{-1}`,

    .. math::
        \lambda\,(N - \operatorname{tr}\Phi G) = \gamma n, \qquad
        B = \frac{\operatorname{tr}(Y G \Phi G Y^\top)}{N - \operatorname{tr}(\Phi G \Phi G)},

    and the output at a test point with kernel vector :math:`\phi` has mean
    :math:`Y G \phi` and variance
    :math:`B\,[\Phi_{\hat x \hat x} - \phi^\top (2G - G \Phi G) \phi]`.
    One eigendecomposition of :math:`\Phi`, made here, serves every width and ridge.

    With no test set, the test error is the leave-one-out error. Left out, training
    sample i has the mean residual :math:`(GY^\top)_i / G_{ii}` and the variance
    :math:`B\,(G \Phi G)_{ii} / G_{ii}^2`.

    Parameters
    ----------
    x : array_like of shape (n, p)
        The training samples. They are not rescaled.
    y : array_like of shape (n,) or (n, d)
        Their targets.
    x_test : array_like of shape (n_test, p), optional
        The test samples.
    y_test : array_like of shape (n_test,) or (n_test, d), optional
        Their targets.
    activation : str, callable, Layer or Deep
        As in `kernel`.
    intercept : bool, default False
        Whether the network has an unpenalised intercept.
    sample_weight : array_like of shape (n,), optional
        The weights of the training samples in the loss; only their ratios matter.
        The training and leave-one-out errors are weighted too, and a test set's are not.

    Warns
    -----
    UserWarning
        Here, if `x_test` is on another scale than `x`, or if leaving out is spoilt
        by copied rows. In the methods, at settings where a few neurons decide the
        error, as in low dimension, or where the ridge is below the rounding of the kernel.

    Examples
    --------
    >>> from rmt_utils.datasets import load_figure2_data
    >>> theory = RandomFeatureTheory(*load_figure2_data(), activation="relu")
    >>> theory.errors(width=512, ridge=[1e-4, 1]).test.round(3)
    array([0.292, 0.216])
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
        warn_if_rows_differ(sample_weight, "sample_weight", x)
        problem = problem.weighted(as_weights(sample_weight, "sample_weight", problem.x))
        problem.require_memory("RandomFeatureTheory")
        with problem.progress("Diagonalising the kernel", total=1):
            self._train, self._test = decompose(kernel, problem)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if old := state.pop("_spectrum", None):  # version 0.1.0 kept both in one record
            self._train = TrainingSpectrum(old.n, old.eigenvalues, old.targets, old.unfitted)
            test = old.test_kernel, old.test_diagonal, old.test_targets
            self._test = TestProjection(*test, np.ones(len(old.test_targets)))
        vars(self).update(state)

    def effective_ridge(self, width: ArrayLike, ridge: ArrayLike) -> Array:
        r"""Give the ridge :math:`\lambda` of the kernel regression that the network mimics.

        It solves :math:`\lambda\,(N - \operatorname{tr}\Phi G) = \gamma n`.

        Parameters
        ----------
        width, ridge : array_like
            As in `errors`.

        Returns
        -------
        ndarray
            Of their broadcast shape.
        """
        widths, ridges = _settings(width, ridge)
        return self._effective(widths, ridges).reshape(widths.shape)[()]

    def errors(self, width: ArrayLike, ridge: ArrayLike) -> Errors:
        r"""Predict the mean squared errors, summed over the outputs.

        .. math:: E_\text{train} = \frac{\lambda^2}{n}
                  \left[\operatorname{tr}(Y G^2 Y^\top) + B \operatorname{tr}(G \Phi G)\right],

        and the test error is the mean of squared bias plus variance.

        Parameters
        ----------
        width : array_like of int
            The number of neurons N.
        ridge : array_like
            The ridge :math:`\gamma`, with the loss divided by n; 0 is the limit.

        Returns
        -------
        Errors
            Of the broadcast shape of `width` and `ridge`. The test error is
            ``inf`` where it diverges: at ridge 0, when N is the rank of the kernel.
        """
        return Errors(*self._predict(squared_errors, width, ridge))

    def error_rate(self, width: ArrayLike, ridge: ArrayLike) -> Array:
        r"""Predict the share of test samples that are misclassified.

        The output at each test point is taken to be Gaussian over the weights.
        For one output of mean :math:`m` and variance :math:`v`, the point is
        misclassified with probability :math:`\Phi_{\mathcal N}(-\hat y m/\sqrt v)`.
        With several, the largest output names the class.

        Parameters
        ----------
        width, ridge : array_like
            As in `errors`. The targets must be -1 and +1, or one-hot.

        Returns
        -------
        ndarray
            Rates between 0 and 1, of the broadcast shape of `width` and `ridge`.
        """
        require_class_targets(self._test.targets)
        return self._predict(error_rates, width, ridge)

    def flow_errors(self, width: ArrayLike, times: ArrayLike) -> Errors:
        r"""Predict the mean squared errors along gradient flow from zero, with no ridge.

        The output weights descend :math:`\|Y - \beta^\top\Sigma\|^2 / 2n`, and are

        .. math:: \beta(t) = \frac1{2\pi i}\int
                  \frac{e^{\gamma t}}{\gamma}\,\beta_\text{ridge}(\gamma)\,d\gamma,

        so the errors are double integrals of those of `errors`, taken at two
        complex ridges. The features are not divided by :math:`\sqrt N`: a wider
        network learns faster. An intercept is taken to be at its best throughout,
        as when the features and the targets are centred.

        Parameters
        ----------
        width : array_like of int
            The number of neurons N.
        times : array_like
            The step size times the number of steps; ``inf`` gives ridge 0.

        Returns
        -------
        Errors
            Of the broadcast shape of `width` and `times`.

        Examples
        --------
        >>> from rmt_utils.datasets import load_figure2_data
        >>> theory = RandomFeatureTheory(*load_figure2_data(), activation="relu")
        >>> theory.flow_errors(width=1024, times=[0, 0.1, 10, 100]).test.round(3)
        array([1.   , 0.256, 0.16 , 0.259])
        """
        widths, times = broadcast(
            width=as_counts(width, "width"), times=as_nonnegative(times, "times", allow_inf=True)
        )
        train, test, errors = self._train, self._test, np.empty((2, *times.shape))
        done = has_converged(train, widths, times)
        # Stopping at t shrinks about as a ridge of 1/t does, and is judged as that ridge is.
        effective = self._effective(widths, np.where(done, 0, 1 / np.maximum(times, 1e-100)))
        self._warn_if_doubtful(widths, effective, "time", times)
        with progress(None, "RandomFeatureTheory", total=times.size) as bar:
            limits = widths[done], effective[done.ravel()]
            errors[:, done] = squared_errors(train, test, *limits, bar.update)
            errors[:, ~done] = flow_errors(train, test, widths[~done], times[~done], bar.update)
        return Errors(*errors)

    def _predict(self, formula: Callable[..., Array], width: ArrayLike, ridge: ArrayLike) -> Array:
        widths, ridges = _settings(width, ridge)
        effective = self._effective(widths, ridges)
        self._warn_if_doubtful(widths, effective, "ridge", ridges, formula is error_rates)
        with progress(None, "RandomFeatureTheory", total=widths.size) as bar:
            result = formula(self._train, self._test, widths.ravel(), effective, bar.update)
        return result.reshape(result.shape[:-1] + widths.shape)[()]

    def _effective(self, widths: Array, ridges: Array) -> Array:
        effective = effective_ridges(self._train, widths.ravel(), ridges.ravel())
        if (rounded := self._train.probe.is_rounded(effective)).any():
            warn(
                f"The prediction may be far off at {rounded.sum()} of {rounded.size} settings: "
                "they fit directions whose eigenvalues in the kernel are lost to rounding. If the "
                "columns of x differ much in size, use UnitScaler(per_feature=True); otherwise "
                "use a larger ridge or a shorter time."
            )
        return effective

    def _warn_if_doubtful(
        self, widths: Array, effective: Array, name: str, values: Array, rates: bool = False
    ) -> None:
        if (narrow := has_narrow_layers(self._train, effective)).any():
            where = f"{narrow.sum()} of {narrow.size} settings"
            warn(f"The prediction may be far off at {where}: {NARROW}")
        doubtful = is_unconcentrated(
            self._train, self._test, widths.ravel(), effective, rates=rates
        )
        if doubtful.any():
            first = doubtful.argmax()
            warn(
                f"The prediction may be far off at {doubtful.sum()} of {doubtful.size} settings, "
                f"first at width {widths.flat[first]} and {name} {values.flat[first]:.3g}: a few "
                "neurons decide the error there, as happens in low dimension or with few neurons "
                f"to spare. Use more neurons or a {'larger' if name == 'ridge' else 'shorter'} "
                f"{name}, or train several networks to check."
            )


def _settings(width: ArrayLike, ridge: ArrayLike) -> tuple[Array, ...]:
    return broadcast(width=as_counts(width, "width"), ridge=as_nonnegative(ridge, "ridge"))
