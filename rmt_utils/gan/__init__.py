"""A GAN that writes MNIST digits, and a CNN that describes them by 784 features.

The functions take and return NumPy arrays, with pixels from 0 to 255 as in
`rmt_utils.datasets.load_mnist`, and compute in float64.
"""

from importlib.util import find_spec as _find_spec

for _name in ("torch", "safetensors"):
    if _find_spec(_name) is None:
        _remedy = 'Install the extra: pip install ".[gan]" in a checkout of the project.'
        raise ModuleNotFoundError(f"rmt_utils.gan needs {_name}. {_remedy}", name=_name)

from ._networks import LATENT_SIZE  # noqa: E402
from ._weights import classify, features, generate, load_classifier, load_generator  # noqa: E402

__all__ = ["LATENT_SIZE", "classify", "features", "generate", "load_classifier", "load_generator"]
