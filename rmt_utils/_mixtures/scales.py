"""When rounding in a mixture's largest columns erases what the others hold.

A column in units of 1e7 has a variance of 1e14, beside which double precision cannot keep a
variance of 0.01. What is lost matters only at ridges, rates or eigenvalues that are as small.
"""

import numpy as np

from .._numerics.fixed_point import Solver
from .mixture import Mixture

_EPS = np.finfo(float).eps
_MARGIN = 100  # a variance this far below γ moves no prediction by more than a per cent
_CONSTANT = 1e-20  # a variance over a squared mean that the rounding of a long sum explains
_NOISE = (100 * _EPS) ** 2  # and over a typical column's variance
_REAL = 1e-8  # an eigenvalue of a correlation matrix that rounding cannot explain
_OFFSET = 1e13  # a squared mean over a variance, from which MᵀRM keeps under three digits


def require_resolved(mixture: Mixture, solver: Solver, gamma: float) -> None:
    """Raise if a prediction at a ridge of size ``gamma`` depends on what rounding has erased."""
    squares = np.max(mixture.means**2, axis=0)
    variances = solver.shares @ mixture._variances
    varies = variances > _CONSTANT * squares
    # Centring or rotating leaves columns of pure rounding noise, which no one will miss.
    noise = _NOISE * np.quantile(variances[varies], 0.5, method="lower") if varies.any() else 0
    varies &= variances > noise
    cut = solver.p * _EPS * solver.pooled.max(initial=0)  # the solver drops variances below it
    lost = solver.rank < varies.sum() and gamma < _MARGIN * cut
    if lost:  # or merely singular: in units of each column's own, the rank is plain
        pooled = np.tensordot(solver.shares, mixture.covariances, 1)[np.ix_(varies, varies)]
        units = np.sqrt(variances[varies])
        lost = np.sum(np.linalg.eigvalsh(pooled / np.outer(units, units)) > _REAL) > solver.rank
    # A constant column acts through its mean, which has the same cut.
    constants = squares[~varies & (squares > max(noise, gamma / _MARGIN))]
    faint = (constants < _MARGIN * _EPS * (variances + squares).max()).any()
    centre = solver.shares @ mixture.means
    spread = variances + solver.shares @ (mixture.means - centre) ** 2
    offset = np.sum(np.divide(centre**2, spread + gamma, where=variances > cut, out=0 * centre))
    if lost or faint or offset > _OFFSET:
        largest = int(np.argmax(variances + squares))
        name = mixture._columns[largest] if mixture._columns else largest
        raise ValueError(
            f"mixture has columns of very different scales: column {name!r}, of size "
            f"{np.sqrt(variances + squares)[largest]:.1e}, erases finer detail in rounding. "
            "Centre and rescale the columns with UnitScaler(per_feature=True), and drop any that "
            "hold only rounding noise."
        )
