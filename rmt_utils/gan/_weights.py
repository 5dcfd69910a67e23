"""Read the networks' weights, as safetensors."""

from __future__ import annotations  # the site documents this package with torch mocked

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch import nn

from ._networks import Classifier, Generator

SHIPPED = Path(__file__).parent / "weights"
# The only metadata: safetensors orders several keys at random, and files would then differ.
FORMAT_VERSION = "1"


def weights_path(kind: type[nn.Module], folder: str | Path | None) -> Path:
    """Return the file that holds a network of this class."""
    return Path(SHIPPED if folder is None else folder) / f"{kind.__name__.lower()}.safetensors"


def _load(kind: type[nn.Module], folder: str | Path | None) -> Any:
    path = weights_path(kind, folder)
    remedy = "reinstall the package, or retrain with make models in a checkout"
    if not path.is_file():
        raise FileNotFoundError(f"{path} does not exist; {remedy}.")
    with torch.random.fork_rng(devices=[]):  # initialising layers would use the caller's stream
        network = kind()
    try:
        with safe_open(path, "pt") as file:
            version = (file.metadata() or {}).get("format_version")
            if version != FORMAT_VERSION:
                raise ValueError(
                    f"{path} has format version {version}, not {FORMAT_VERSION}; {remedy}."
                )
            network.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    except (SafetensorError, RuntimeError) as error:
        raise ValueError(f"{path} is damaged ({error}); {remedy}.") from error
    return network.double().requires_grad_(False)


def load_generator(folder: str | Path | None = None) -> Generator:
    """Load the generator as a torch module, for derivatives or your own latent vectors.

    Parameters
    ----------
    folder : path, optional
        Where retrained weights were written. By default, the shipped ones.

    Returns
    -------
    torch.nn.Module
        In float64. Called on latent vectors (n, `LATENT_SIZE`) and integer digits (n,), it
        gives images (n, 784) with pixels **from 0 to 1**. Its ``lipschitz_bound()`` is a
        true bound on the Lipschitz constant of that map, for every digit.

    Examples
    --------
    >>> load_generator()(torch.zeros(1, 64, dtype=torch.float64), torch.tensor([3])).shape
    torch.Size([1, 784])
    """
    return _load(Generator, folder)


def load_classifier(folder: str | Path | None = None) -> Classifier:
    """Load the CNN as a torch module, from a `folder` as in `load_generator`.

    Returns
    -------
    torch.nn.Module
        In float64. Called on images (n, 784) with pixels **from 0 to 1**, it gives scores
        (n, 10). Its ``features(images)`` is the penultimate layer (n, 784), and
        ``lipschitz_bound()`` a true bound on the Lipschitz constant of that layer.

    Examples
    --------
    >>> load_classifier()(torch.zeros(1, 784, dtype=torch.float64)).shape
    torch.Size([1, 10])
    """
    return _load(Classifier, folder)
