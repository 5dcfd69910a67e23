"""The two networks. Their images are rows of 784 pixels between 0 and 1."""

from __future__ import annotations  # the site documents this package with torch mocked

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

LATENT_SIZE = 64
_SLOPE = 0.2


class Generator(nn.Module):
    """Maps latent vectors (n, 64) and digits (n,) to images (n, 784) in [0, 1].

    The digit enters only through biases, so one Lipschitz bound serves all ten.
    """

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(LATENT_SIZE, 192, bias=False)
        self.coarse = nn.Linear(192, 32 * 7 * 7, bias=False)
        self.medium = nn.ConvTranspose2d(32, 16, 4, stride=2, padding=1)
        self.fine = nn.ConvTranspose2d(16, 1, 4, stride=2, padding=1, bias=False)
        self.hidden_bias = nn.Embedding(10, 192)
        self.coarse_bias = nn.Embedding(10, 32 * 7 * 7)
        self.pixel_bias = nn.Parameter(torch.zeros(784))

    def forward(self, latents: Tensor, digits: Tensor) -> Tensor:
        h = functional.leaky_relu(self.hidden(latents) + self.hidden_bias(digits), _SLOPE)
        h = functional.leaky_relu(self.coarse(h) + self.coarse_bias(digits), _SLOPE)
        h = h.view(-1, 32, 7, 7).contiguous(memory_format=torch.channels_last)
        h = functional.leaky_relu(self.medium(h), _SLOPE)
        return torch.sigmoid(self.fine(h).flatten(1) + self.pixel_bias)

    def layers(self) -> list[tuple[nn.Linear | nn.ConvTranspose2d, int]]:
        """Return each linear map, with the side of the grid that it reads."""
        return [(self.hidden, 1), (self.coarse, 1), (self.medium, 7), (self.fine, 14)]

    def lipschitz_bound(self) -> float:
        """Return the product of the layers' norms and the sigmoid's largest slope, 1/4."""
        return math.prod(norm_bound(*layer) for layer in self.layers()) / 4


class Classifier(nn.Module):
    """Maps images (n, 784) in [0, 1] to ten scores, through 784 features."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(1, 16, 5, stride=2, padding=2)
        self.second = nn.Conv2d(16, 16, 5, stride=2, padding=2)
        self.scores = nn.Linear(16 * 7 * 7, 10)

    def features(self, images: Tensor) -> Tensor:
        """Return the penultimate layer, of shape (n, 784)."""
        h = functional.relu(self.first(images.view(-1, 1, 28, 28)))
        return functional.relu(self.second(h)).flatten(1)

    def forward(self, images: Tensor) -> Tensor:
        return self.scores(self.features(images))

    def lipschitz_bound(self) -> float:
        """Return a bound on the Lipschitz constant of `features`."""
        return norm_bound(self.first, 14) * norm_bound(self.second, 7)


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
