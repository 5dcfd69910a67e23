"""Measure the networks against the MNIST test set, which neither has seen."""

from typing import NamedTuple

import numpy as np
import torch

from rmt_utils._base.types import Array
from rmt_utils.datasets import load_mnist
from rmt_utils.gan._networks import LATENT_SIZE, Classifier, Generator


class Quality(NamedTuple):
    """Test accuracy; then, by digit, the share recognised and the ratio of pixel variances."""

    accuracy: float
    recognised: Array
    variance_ratio: Array


def measure_quality(generator: Generator, classifier: Classifier) -> Quality:
    """Compare 1,000 generated images of each digit with its real ones, in float64."""
    images, labels = load_mnist("test")
    rng = np.random.default_rng(0)
    correct, recognised, variance_ratio = 0, np.empty(10), np.empty(10)
    for digit in range(10):
        real = torch.from_numpy(images[labels == digit] / 255)
        latents = torch.from_numpy(rng.standard_normal((1000, LATENT_SIZE)))
        fake = generator(latents, torch.full((1000,), digit))
        correct += int((classifier(real).argmax(1) == digit).sum())
        recognised[digit] = (classifier(fake).argmax(1) == digit).double().mean()
        variance_ratio[digit] = fake.var(0).sum() / real.var(0).sum()
    return Quality(correct / len(labels), recognised, variance_ratio)
