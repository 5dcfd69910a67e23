"""Hold the generator's layers at fixed operator norms while it trains."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class Isometry(nn.Module):
    """A parametrisation that sets every singular value of a tall matrix to ``gain``."""

    def __init__(self, gain: float) -> None:
        super().__init__()
        self.gain = gain

    def forward(self, weight: Tensor) -> Tensor:
        """Return the weight that the layer uses."""
        root = torch.linalg.cholesky(weight.T @ weight, upper=True)
        return self.gain * torch.linalg.solve_triangular(root, weight, upper=True, left=False)


class OperatorNorm(nn.Module):
    """A parametrisation that holds a layer's operator norm near ``gain``, by power iteration.

    torch's own spectral norm reshapes a kernel into a matrix, which does not bound the layer.
    """

    vector: Tensor
    geometry: dict[str, Any]

    def __init__(self, layer: nn.Linear | nn.ConvTranspose2d, side: int, gain: float) -> None:
        super().__init__()
        self.gain = gain
        if isinstance(layer, nn.Linear):
            self.register_buffer("vector", torch.randn(1, layer.in_features))
            self.geometry = {}
        else:
            self.register_buffer("vector", torch.randn(1, layer.in_channels, side, side))
            self.geometry = {"stride": layer.stride, "padding": layer.padding}

    def _apply_layer(self, weight: Tensor) -> Tensor:
        if self.geometry:
            return functional.conv_transpose2d(self.vector, weight, **self.geometry)
        return self.vector @ weight.T

    def forward(self, weight: Tensor) -> Tensor:
        """Return the weight that the layer uses."""
        with torch.no_grad():
            image = self._apply_layer(weight)
            if self.geometry:
                back = functional.conv2d(image, weight, **self.geometry)
            else:
                back = image @ weight
            self.vector = back / back.norm()
        return weight * (self.gain / self._apply_layer(weight).norm())
