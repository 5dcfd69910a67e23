"""Layers of random neurons, each an activation with a scale and a bias, and stacks of them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from .._base import Array, as_count, as_nonnegative, as_scalar
from .activations import as_activation


@dataclass(frozen=True, repr=False)
class Layer:
    r"""Neurons with a scale and a random bias, to be passed wherever an activation is.

    .. math:: x \mapsto \sigma(\text{scale} \cdot w^\top x + \text{bias} \cdot b),
              \qquad w \sim \mathcal N(0, I_p), \quad b \sim \mathcal N(0, 1).

    Its kernel is that of σ on the vectors (scale · x, bias). With "fourier" the scale is the
    inverse of the bandwidth. Without biases, every kink of a ReLU passes through the origin.
    """

    activation: str | Callable[[Array], Array]
    scale: float = 1.0
    bias: float = 0.0

    def __post_init__(self) -> None:
        if isinstance(self.activation, Layer | Deep):
            raise ValueError("activation is itself a layer; give its name or its function.")
        as_activation(self.activation)
        for name in "scale", "bias":
            value = as_nonnegative(getattr(self, name), name, positive=name == "scale")
            if value.max() > 1e30:
                raise ValueError(f"{name} contains {value.max():g}; use values up to 1e30.")
            object.__setattr__(self, name, as_scalar(value, name))

    def __repr__(self) -> str:
        scale = f", scale={self.scale:.4g}" * (self.scale != 1)
        bias = f", bias={self.bias:.4g}" * (self.bias != 0)
        return f"Layer({self.activation!r}{scale}{bias})"


@dataclass(frozen=True)
class Deep:
    r"""Several `layers` of random neurons, to be passed wherever an activation is.

    Each layer's output, over the root of its width, feeds the next. The last has the network's
    width N, and the others `hidden_width`, which :ref:`the theories <app-doubt>` take to be
    infinite:

    .. math:: \Phi^{(l)}_{ij} = \mathbb E\,[\sigma_l(g_i)\,\sigma_l(g_j)], \qquad
              g \sim \mathcal N(0,\ \text{scale}_l^2\,\Phi^{(l-1)} + \text{bias}_l^2\,11^\top).

    A ReLU halves squared lengths, so the `Layer` after it is usually given the scale √2.
    """

    layers: Sequence[str | Callable[[Array], Array] | Layer]
    hidden_width: int = 2048

    def __post_init__(self) -> None:
        if isinstance(self.layers, str) or not isinstance(self.layers, Iterable):
            raise ValueError(f"layers is {self.layers!r}; give a list, such as ['relu', 'relu'].")
        object.__setattr__(self, "layers", tuple(self.layers))
        if not self.layers:
            raise ValueError("layers is empty; give at least one, such as ['relu'].")
        if any(isinstance(layer, Deep) for layer in self.layers):
            raise ValueError("layers holds another Deep; list all the layers in one.")
        as_layers(self)
        object.__setattr__(self, "hidden_width", as_count(self.hidden_width, "hidden_width"))


ActivationLike: TypeAlias = str | Callable[[Array], Array] | Layer | Deep


def as_layers(activation: ActivationLike) -> tuple[Layer, ...]:
    given = activation.layers if isinstance(activation, Deep) else [activation]
    return tuple(layer if isinstance(layer, Layer) else Layer(layer) for layer in given)
