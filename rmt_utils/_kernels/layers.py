"""Layers of random neurons, each an activation with a scale and a bias, and stacks of them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from .._base import Array
from .._base.inputs import as_count, as_nonnegative, as_scalar
from .activations import as_activation


@dataclass(frozen=True, repr=False)
class Layer:
    r"""Neurons with a scale and a random bias, to be passed wherever an activation is.

    .. math:: x \mapsto \sigma(\text{scale} \cdot w^\top x + \text{bias} \cdot b),
              \qquad w \sim \mathcal N(0, I_p), \quad b \sim \mathcal N(0, 1).

    Its kernel is that of :math:`\sigma` on the vectors (scale · x, bias).

    Parameters
    ----------
    activation : str or callable
        :math:`\sigma`, as in `kernel`.
    scale : float
        Above 0. With "fourier" it is the inverse of the Gaussian kernel's bandwidth.
    bias : float
        The standard deviation of the biases. Without them every kink of a ReLU passes
        through the origin. It does not change the kernel of "fourier".

    Examples
    --------
    >>> from rmt_utils import kernel
    >>> kernel(Layer("linear", scale=2, bias=3), [[1, 0], [0, 1]]).tolist()
    [[13.0, 9.0], [9.0, 13.0]]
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
    r"""Several layers of random neurons, to be passed wherever an activation is.

    Each layer's output, over the square root of its width, feeds the next. The last
    layer has the network's own width N, and only the weights that follow it are trained.
    The theories take the hidden layers to be infinitely wide, which gives the kernel

    .. math:: \Phi^{(l)}_{ij} = \mathbb E\,[\sigma_l(g_i)\,\sigma_l(g_j)], \qquad
              g \sim \mathcal N(0,\ \text{scale}_l^2\,\Phi^{(l-1)} + \text{bias}_l^2\,11^\top),

    from :math:`\Phi^{(0)}_{ij} = x_i^\top x_j`.

    Parameters
    ----------
    layers : sequence of str, callable or Layer
        The layers, from the input on. A ReLU halves squared lengths, so the layer after
        it is usually given the scale √2.
    hidden_width : int
        The width at which a network draws every layer but the last. Narrow ones add to
        its error; where that may be much, the theories refuse and `tune` trains networks.

    Examples
    --------
    >>> from rmt_utils import kernel
    >>> deep = Deep(["relu", Layer("relu", scale=2**0.5)])
    >>> kernel(deep, [[1, 0], [-1, 0]]).round(3).tolist()
    [[0.5, 0.159], [0.159, 0.5]]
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
    """Return the layers that an activation stands for, from the input on."""
    given = activation.layers if isinstance(activation, Deep) else [activation]
    return tuple(layer if isinstance(layer, Layer) else Layer(layer) for layer in given)
