"""Random matrix predictions of how large networks learn. Samples are rows."""

from . import _stored, datasets
from ._base.messages import TheoryWarning
from ._base.types import Errors
from ._kernels.activations import LeakyReLU, Quadratic
from ._kernels.layers import Deep, Layer
from ._kernels.matrices import kernel
from ._mixtures.clustering import spectral_clustering
from ._mixtures.gram.spikes import Spike
from ._mixtures.gram.theory import GramTheory
from ._mixtures.linear.isotropic import isotropic_flow_errors
from ._mixtures.linear.theory import LinearTheory
from ._mixtures.mixture import Mixture
from ._mixtures.taylor_kernel import class_separation, kernel_coefficients, taylor_kernel
from ._mixtures.universality import universality_diagnostic
from ._models.encoder import TableEncoder
from ._models.learning import LearningCurve, SamplesNeeded, learning_curve
from ._models.networks import RandomFeatureClassifier, RandomFeatureRidge
from ._models.scaler import UnitScaler
from ._models.self_tuned import RandomFeatureClassifierCV, RandomFeatureRidgeCV
from ._models.tune import tune
from ._models.tuning import Setting, Tuning
from ._ridge.theories import RandomFeatureTheory, SampleTheory

__all__ = [name for name in dir() if not name.startswith("_")]
