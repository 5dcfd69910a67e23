"""Operator norms of layers, as maps between whole images."""

from __future__ import annotations  # the site documents this package with torch mocked

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def norm_bound(layer: nn.Linear | nn.Conv2d | nn.ConvTranspose2d, side: int = 1) -> float:
    """Bound the operator norm of a layer whose coarser grid has ``side`` pixels a side.

    The bound is exact for a dense layer. A convolution of stride s is one of stride 1
    between the coarse grid and the s² interleaved subgrids of the fine one. With zero
    padding that is a submatrix of a circular convolution on a larger grid, which the
    Fourier transform splits into one small matrix a frequency.
    """
    weight = layer.weight.detach().double()
    if isinstance(layer, nn.Linear):
        return float(torch.linalg.matrix_norm(weight, 2))
    stride = layer.stride[0]
    spare = -weight.shape[-1] % stride
    phases = functional.pixel_unshuffle(functional.pad(weight, (0, spare, 0, spare)), stride)
    period = side + phases.shape[-1]
    symbol = torch.fft.rfft2(phases, s=(period, period)).permute(2, 3, 0, 1)
    return float(torch.linalg.matrix_norm(symbol, 2).max())


class Isometry(nn.Module):
    """A parametrisation that sets every singular value of a tall matrix to ``gain``."""

    def __init__(self, gain: float) -> None:
        super().__init__()
        self.gain = gain

    def forward(self, weight: Tensor) -> Tensor:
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
        with torch.no_grad():
            image = self._apply_layer(weight)
            if self.geometry:
                back = functional.conv2d(image, weight, **self.geometry)
            else:
                back = image @ weight
            self.vector = back / back.norm()
        return weight * (self.gain / self._apply_layer(weight).norm())
