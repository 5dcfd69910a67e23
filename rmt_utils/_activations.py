"""The activations known by name, each with the kernel it induces."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from . import _closed_forms as closed
from ._inputs import as_floats, as_scalar, require_choice
from ._types import Array

ActivationLike: TypeAlias = str | Callable[[Array], Array]


class Activation(NamedTuple):
    """An activation's name, its function, and its kernel's closed form if it has one."""

    name: str
    function: Callable[[Array], Array]
    closed_form: Callable[[Array, Array, Array], Array] | None = None


@dataclass(frozen=True)
class LeakyReLU:
    r"""The activation :math:`\sigma(t) = \max(t, 0) + s \min(t, 0)`.

    Parameters
    ----------
    slope : float
        The slope :math:`s` for negative inputs.

    Examples
    --------
    >>> LeakyReLU(0.1)([-2, 3]).tolist()
    [-0.2, 3.0]
    """

    slope: float = 0.01

    def __post_init__(self) -> None:
        _store_as_floats(self)

    def __call__(self, t: ArrayLike) -> Array:
        """Apply the activation to each entry of `t`."""
        t = np.asarray(t, dtype=float)
        return np.where(t > 0, t, self.slope * t)


@dataclass(frozen=True)
class Quadratic:
    r"""The activation :math:`\sigma(t) = c_2 t^2 + c_1 t + c_0`.

    Parameters
    ----------
    c2, c1, c0 : float
        The coefficients.

    Examples
    --------
    >>> Quadratic(1, 2, 3)([0, 1]).tolist()
    [3.0, 6.0]
    """

    c2: float = 1.0
    c1: float = 0.0
    c0: float = 0.0

    def __post_init__(self) -> None:
        _store_as_floats(self)

    def __call__(self, t: ArrayLike) -> Array:
        """Apply the activation to each entry of `t`."""
        t = np.asarray(t, dtype=float)
        return (self.c2 * t + self.c1) * t + self.c0


def _store_as_floats(activation: LeakyReLU | Quadratic) -> None:
    for name, value in vars(activation).items():
        object.__setattr__(activation, name, as_scalar(as_floats(value, name), name))


NAMED = {
    activation.name: activation
    for activation in (
        Activation("linear", lambda t: t, closed.linear),
        Activation("sin", np.sin, closed.sin),
        Activation("erf", special.erf, closed.erf),
        Activation("cos", np.cos, closed.cos),
        Activation("gauss", lambda t: np.exp(-t * t / 2), closed.gauss),
        Activation("relu", lambda t: np.maximum(t, 0), closed.leaky_relu),
        Activation("abs", np.abs, closed.absolute),
        Activation("sign", np.sign, closed.sign),
        Activation("step", lambda t: np.heaviside(t, 0), closed.step),
    )
}


def as_activation(activation: ActivationLike) -> Activation:
    """Resolve the ``activation`` argument of a public function."""
    if isinstance(activation, LeakyReLU):
        return Activation(
            repr(activation), activation, partial(closed.leaky_relu, **vars(activation))
        )
    if isinstance(activation, Quadratic):
        return Activation(
            repr(activation), activation, partial(closed.quadratic, **vars(activation))
        )
    require_choice(activation, "activation", NAMED)
    return NAMED[str(activation)]
