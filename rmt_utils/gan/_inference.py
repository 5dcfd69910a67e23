"""Run the shipped networks on NumPy arrays."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import ArrayLike

from .._base import Array, Seed, blocks, require_memory
from .._base.inputs import as_counts, as_generator, as_samples
from ._networks import LATENT_SIZE
from ._weights import load_classifier, load_generator


def _run(network: Callable[..., torch.Tensor], width: int, *inputs: Array) -> Array:
    n = len(inputs[0])
    require_memory(lambda n: n * width, n, "Running the network")
    outputs = np.empty((n, width))
    for rows in blocks(n, 784):
        outputs[rows] = network(*(torch.from_numpy(a[rows].copy()) for a in inputs)).numpy()
    return outputs


def _as_images(value: ArrayLike) -> Array:
    images = as_samples(value, "images", features=784)
    if 0 < images.max() <= 1:
        raise ValueError("images has no pixel above 1; multiply by 255 to span 0 to 255.")
    if images.min() < 0 or images.max() > 255:
        raise ValueError("images has pixels outside 0 to 255; undo any centring, or clip them.")
    return images


def generate(digits: ArrayLike, rng: Seed = None) -> Array:
    """Write one image for each digit asked for, from independent Gaussian latent vectors.

    Parameters
    ----------
    digits : array_like of shape (n,)
        Whole numbers from 0 to 9.
    rng : int or numpy.random.Generator, optional
        The source of the latent vectors.

    Returns
    -------
    ndarray of shape (n, 784)
        Pixels from 0 to 255, row after row of a 28 × 28 image.

    Examples
    --------
    >>> generate([2, 0, 1, 9], rng=0).shape
    (4, 784)
    """
    wanted = np.atleast_1d(as_counts(digits, "digits", minimum=0))
    if wanted.ndim != 1:
        raise ValueError(f"digits has shape {wanted.shape}; pass one digit an image, shape (n,).")
    if wanted.max() > 9:
        raise ValueError(f"digits contains {wanted.max()}; use digits from 0 to 9.")
    require_memory(lambda n: n * (784 + LATENT_SIZE), len(wanted), "generate")
    latents = as_generator(rng).standard_normal((len(wanted), LATENT_SIZE))
    images = _run(load_generator(), 784, latents, wanted)
    images *= 255
    return images


def features(images: ArrayLike) -> Array:
    """Compute the CNN's penultimate layer for real or generated digits.

    Parameters
    ----------
    images : array_like of shape (n, 784)
        Pixels from 0 to 255, from `generate` or `rmt_utils.datasets.load_mnist`.

    Returns
    -------
    ndarray of shape (n, 784)
        Sixteen 7 × 7 maps of ReLU outputs, neither centred nor scaled.

    Examples
    --------
    >>> features(generate([0, 1, 2], rng=0)).shape
    (3, 784)
    """
    classifier = load_classifier()
    return _run(lambda pixels: classifier.features(pixels / 255), 784, _as_images(images))


def classify(images: ArrayLike) -> Array:
    """Name the digit that the CNN sees in each image.

    Parameters
    ----------
    images : array_like of shape (n, 784)
        Pixels from 0 to 255.

    Returns
    -------
    ndarray of shape (n,)
        Digits from 0 to 9.

    Examples
    --------
    >>> classify(generate([2, 0, 1, 9], rng=0)).tolist()
    [2, 0, 1, 9]
    """
    classifier = load_classifier()
    return _run(lambda pixels: classifier(pixels / 255), 10, _as_images(images)).argmax(axis=1)
