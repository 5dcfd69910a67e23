"""Random matrix predictions of how large networks learn.

Samples are rows, and nothing rescales the data silently.
"""

from . import datasets
from ._activations import LeakyReLU, Quadratic
from ._clustering import spectral_clustering
from ._equivalent_kernel import class_separation, equivalent_kernel, kernel_coefficients
from ._gram import GramTheory, Spike
from ._isotropic import isotropic_flow_errors
from ._kernels import kernel
from ._linear import LinearTheory
from ._mixture import Mixture
from ._network import RandomFeatureRidge
from ._random_features import RandomFeatureTheory
from ._scaler import UnitScaler
from ._tune import tune
from ._tuning import Tuning
from ._types import Errors
from ._universality import universality_diagnostic

__all__ = [
    "Errors",
    "GramTheory",
    "LeakyReLU",
    "LinearTheory",
    "Mixture",
    "Quadratic",
    "RandomFeatureRidge",
    "RandomFeatureTheory",
    "Spike",
    "Tuning",
    "UnitScaler",
    "class_separation",
    "datasets",
    "equivalent_kernel",
    "isotropic_flow_errors",
    "kernel",
    "kernel_coefficients",
    "spectral_clustering",
    "tune",
    "universality_diagnostic",
]
