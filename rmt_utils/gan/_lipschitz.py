"""Operator norms of layers, as maps between whole images."""

from __future__ import annotations  # the site documents this package with torch mocked

import torch
from torch import nn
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
