"""Train the two networks from a seed."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize
from torch.nn.utils.parametrizations import spectral_norm
from torchvision.transforms.v2 import RandomCrop

from rmt_utils.datasets import load_mnist
from rmt_utils.gan._networks import _SLOPE, LATENT_SIZE, Classifier, Generator

from .constraints import Isometry, OperatorNorm

CLASSIFIER_STEPS = 7_500
GENERATOR_STEPS = 11_000
GAINS = (2.0, 6.0, 4.0, 5.0)
_CLASSIFIER_BATCH = 64
_GENERATOR_BATCH = 48


class Discriminator(nn.Module):
    """Scores images (n, 784) as examples of digits (n,): a shared score plus the digit's own."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            spectral_norm(nn.Conv2d(1, 16, 4, stride=2, padding=1)),
            nn.LeakyReLU(_SLOPE),
            spectral_norm(nn.Conv2d(16, 32, 4, stride=2, padding=1)),
            nn.LeakyReLU(_SLOPE),
            nn.Flatten(),
            spectral_norm(nn.Linear(32 * 7 * 7, 128)),
            nn.LeakyReLU(_SLOPE),
        )
        self.realism = spectral_norm(nn.Linear(128, 1))
        self.digit = spectral_norm(nn.Linear(128, 10))

    def forward(self, images: Tensor, digits: Tensor) -> Tensor:
        """Return the scores, of shape (n, 1)."""
        h = self.body((4 * images - 1).view(-1, 28, 28, 1).permute(0, 3, 1, 2))
        return self.realism(h) + self.digit(h).gather(1, digits[:, None])


@contextmanager
def _reproducible(seed: int) -> Iterator[None]:
    # One thread: the order of a sum, and so the weights, would depend on the number of cores.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def _training_set() -> tuple[Tensor, Tensor]:
    images, digits = load_mnist("train")
    return torch.from_numpy(images).float() / 255, torch.from_numpy(digits)


def classifier_training(seed: int, steps: int = CLASSIFIER_STEPS) -> Iterator[Classifier]:
    """Yield the classifier after each step of Adam on images shifted by up to a pixel."""
    images, digits = _training_set()
    with _reproducible(seed):
        classifier, shift = Classifier(), RandomCrop(28, padding=1)
        optimiser = torch.optim.AdamW(classifier.parameters(), 5e-3, weight_decay=0.05)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
        for _ in range(steps):
            batch = torch.randint(len(images), (_CLASSIFIER_BATCH,))
            shifted = shift(images[batch].view(-1, 1, 28, 28)).flatten(1)
            optimiser.zero_grad()
            functional.cross_entropy(classifier(shifted), digits[batch]).backward()
            optimiser.step()
            schedule.step()
            yield classifier


def _initial_generator(images: Tensor) -> Generator:
    generator = Generator()
    for layer, _ in generator.layers():
        nn.init.orthogonal_(layer.weight)
    nn.init.normal_(generator.hidden_bias.weight, std=0.5)
    nn.init.zeros_(generator.coarse_bias.weight)
    # Start at the mean image, or the first steps drive the sigmoid into saturation.
    generator.pixel_bias.data = torch.logit(images.mean(0), eps=0.01)
    return generator


def _play(generator: Generator, discriminator: Discriminator, real: Tensor, digits: Tensor) -> None:
    """Set both players' gradients for the hinge loss, from one forward pass."""
    fake = generator(torch.randn(len(real), LATENT_SIZE), digits)
    shown = fake.detach().requires_grad_()
    real_score, fake_score = discriminator(real, digits), discriminator(shown, digits)
    fake.backward(torch.autograd.grad(-fake_score.mean(), shown, retain_graph=True))
    loss = functional.relu(1 - real_score).mean() + functional.relu(1 + fake_score).mean()
    loss.backward(inputs=list(discriminator.parameters()))


def generator_training(seed: int, steps: int = GENERATOR_STEPS) -> Iterator[Generator]:
    """Yield the running average of the generator's normalised weights after each step."""
    images, digits = _training_set()
    with _reproducible(seed):
        generator, discriminator = _initial_generator(images), Discriminator()
        average = copy.deepcopy(generator).requires_grad_(False)
        for (layer, side), gain in zip(generator.layers(), GAINS, strict=True):
            # Left free, the first layer collapses to rank one and every image of a digit is alike.
            rule = Isometry(gain) if layer is generator.hidden else OperatorNorm(layer, side, gain)
            parametrize.register_parametrization(layer, "weight", rule)
        players = [
            {"params": generator.parameters(), "lr": 1e-3},
            {"params": discriminator.parameters(), "lr": 1.5e-3},
        ]
        optimiser = torch.optim.Adam(players, betas=(0.0, 0.99), fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min(1, 0.1 + 1.8 * (1 - step / steps))
        )
        for step in range(steps):
            batch = torch.randint(len(images), (_GENERATOR_BATCH,))
            optimiser.zero_grad()
            with parametrize.cached():
                _play(generator, discriminator, images[batch], digits[batch])
                for name, weight in average.named_parameters():
                    current = attrgetter(name)(generator).detach()
                    weight.lerp_(current, max(0.002, 10 / (step + 10)))
            optimiser.step()
            schedule.step()
            yield average
