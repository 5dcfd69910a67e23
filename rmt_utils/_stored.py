"""All that opens the pickles of versions 0.1.0 and 0.2.0. Nothing else knows of those versions.

A pickle names each class by its module. So every module that has gone gets a stand-in here, which
holds today's class, or one that turns the stored fields into today's and then becomes today's.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from . import _kernels
from ._base import Array
from ._kernels.matrices import kernel
from ._mixtures.gram import spikes
from ._mixtures.gram import theory as gram
from ._mixtures.linear.scores import ScoreModel
from ._mixtures.linear.theory import LinearTheory
from ._models import encoder, networks, scaler, self_tuned, tuning
from ._numerics.fixed_point import Solver
from ._numerics.newton import Equation
from ._ridge.forecast import Curve, Law
from ._ridge.held_out import LeftOut, TestSet
from ._ridge.leverages import Leverages
from ._ridge.problem import Weighting
from ._ridge.spectrum import Spectrum
from ._ridge.theories import RandomFeatureTheory, SampleTheory

State = dict[str, Any]


def _becoming(new: type, migrate: Callable[[State], State]) -> type:
    def load(self: Any, state: State) -> None:
        self.__class__ = new
        getattr(self, "__setstate__", vars(self).update)(migrate(state))

    return type(new.__name__, (), {"__setstate__": load})


def _made_by(make: Callable[..., Any]) -> type:
    """Stand in for a named tuple, which is rebuilt from its fields in order."""
    return type("Fields", (), {"__new__": lambda _, *fields: make(*fields)})


def _network(state: State) -> State:
    added: State = {"fit_intercept": False, "centres": None}
    if "coef_" in state:
        added |= {"activation_": state["activation"], "_squared_lengths": (0.0, 0.0)}
        added |= {"biases_": np.zeros(len(state["weights_"])), "intercept_": 0.0}
        added |= {"hidden_layers_": [], "_is_exact": False, "_columns": None}
    return added | state | {"ridge": state["ridge"] / state["width"]}


def _self_tuned(state: State) -> State:
    if "classes_" in state:
        fields = state["search_"].__dict__
        fields.update(classes=state["classes_"], class_weight=state["class_weight"])
    if "ridge_" in state:
        state["scaler_"].map = state["scaler_"].transform
        state["ridge_"] /= state["width_"]
    return state


def _encoder(state: State) -> State:
    if (steps := state.pop("_steps", None)) is None:
        return state
    parts, (_, unit), used = steps[0].named_transformers_, steps.steps[1], state["_used"]
    words = [name for name, reading in used.items() if reading.kind == "category"]
    numbers = [name for name in used if name not in words]
    mean, scale = unit.mean_.copy(), unit.scale_.copy()
    medians, gaps, slots = {}, [], {}
    if k := len(numbers):
        imputer, standard = parts["numbers"]
        medians = {(name, 0): m for name, m in zip(numbers, imputer.statistics_, strict=True)}
        gaps = [numbers[i] for i in parts["missing"].features_]
        mean[:k] = standard.mean_ + standard.scale_ * mean[:k]
        scale[:k] *= standard.scale_
    features = [(name, str(name)) for name in numbers] + [(a, f"{a} is missing") for a in gaps]
    for i, name in enumerate(words):
        known, rare = parts["words"].categories_[i], parts["words"].infrequent_categories_[i]
        # Counted so, the same categories are again the rare ones.
        counted = np.repeat(known, 1 if rare is None else 2 - np.isin(known, rare))
        most = len(known) - (0 if rare is None else len(rare) - 1)
        slots[name], labels = encoder._slots(counted, most, len(features))
        features += [(name, f"{name} {label}") for label in labels]
    added = {"_medians": medians, "_gaps": gaps, "_slots": slots, "_features": features}
    return state | added | {"_mean": mean, "_scale": scale, "_refuses": False}


def _tuning(state: State) -> State:
    unmarked = np.zeros(state["errors"].shape, bool)
    added: State = {"doubtful": unmarked, "measured": unmarked, "beats_baseline": True}
    added |= {"standard_error": np.nan, "baseline": np.nan, "class_weight": None}
    added |= {"intercept": False, "leave_one_out": False}
    added["metric"] = "mean squared error" if state["classes"] is None else "error rate"
    return added | state | {"ridges": state["ridges"] / state["widths"][:, None]}


def _theory(state: State) -> State:
    if old := state.get("_spectrum"):  # 0.1.0 kept everything in one record
        fields = old.n, old.eigenvalues, old.targets, old.unfitted, Leverages(), np.zeros(1)
        test = old.test_kernel, old.test_diagonal, old.test_targets, np.ones(len(old.test_targets))
        state = {"_train": fields, "_test": test}
    train, offset = Spectrum._make(state["_train"][:5]), state["_train"][5]
    if len(state["_test"]) == 4:
        cross, diagonal, targets, weights = state["_test"]
        inside = cross / np.sqrt(train.values)
        outside = diagonal - np.sum(inside**2, axis=1)
        held = TestSet(train.values, train.targets, offset, inside, outside, targets, weights)
        return {"_train": train, "_test": held}
    vectors, null, _, _, targets, weights = state["_test"]
    intercept = train.n - len(train.values) - null.sum() > 0.5  # the one direction unaccounted for
    left_out = LeftOut(train.values, vectors, targets, Weighting(weights, bool(intercept)))
    return {"_train": train, "_test": left_out}


def _sample_theory(state: State) -> State:
    old, y = state["_start"].pool, state["_y"]
    order, weighting = np.argsort(old.values), Weighting(np.ones(old.size), old.intercept)
    values, vectors = old.values[order], old.vectors[:, order]
    rotated: Array = vectors.T @ weighting.apply(y)
    unfitted = float(np.sum((weighting.apply(y) - vectors @ rotated) ** 2))
    train = Spectrum(old.size, values, rotated, unfitted, Leverages())
    return {"_train": train, "_pool": LeftOut(values, vectors, y, weighting), "_last": {}}


def _curve(state: State) -> State:
    law = Law(*(state.pop(name) for name in ("_floor", "_gain", "_exponent")))
    return {"_law": law, "_slow": law} | state


def _gram(state: State) -> State:
    kept = "_mixture", "_solver", "_secular", "_ratio"  # the rest is a cache
    return {name: state[name] for name in kept} | {"_last": None}


_TUPLE = _made_by(lambda *fields: fields)
_KINDS = "RandomFeatureRidge", "RandomFeatureClassifier"
_NETWORKS = {name: _becoming(getattr(networks, name), _network) for name in _KINDS}
_TUNED = {f"{name}CV": _becoming(getattr(self_tuned, f"{name}CV"), _self_tuned) for name in _KINDS}
_SETTING = _made_by(lambda name, n, gamma, error: tuning.Setting(name, n, gamma / n, error))
_TUNING = {"Tuning": _becoming(tuning.Tuning, _tuning), "Setting": _SETTING}
_THEORY = {"RandomFeatureTheory": _becoming(RandomFeatureTheory, _theory)}
# Each old module, with the module that it is now, or the classes that pickles look for in it.
_GONE: dict[str, str | dict[str, Any]] = {
    **dict.fromkeys(["_bulk", "_edges", "_mixtures.gram.edges"], "_mixtures.gram.bulk"),
    **{f"_{name}": f"_numerics.{name}" for name in ("covariances", "fixed_point")},
    **{f"_{name}": f"_mixtures.{name}" for name in ("mixture", "universality")},
    "_activations": "_kernels.activations",
    "_equivalent_kernel": "_mixtures.taylor_kernel",
    "_linear_scores": "_mixtures.linear.scores",
    "_spikes": "_mixtures.gram.spikes",
    "_types": "_base.types",
    "_gram": {"GramTheory": _becoming(gram.GramTheory, _gram), "Spike": spikes.Spike},
    "_kernel_spectrum": {"KernelSpectrum": SimpleNamespace},
    "_linear": {"LinearTheory": _becoming(LinearTheory, {"_mixture": None}.__or__)},
    "_network": _NETWORKS,
    "_random_features": _THEORY,
    "_scaler": {"UnitScaler": _becoming(scaler.UnitScaler, {"_columns": None}.__or__)},
    "_tuning": _TUNING,
    # Version 0.2.0.
    "_features": {},
    "_features.held_out": {"TestProjection": _TUPLE, "LeftOut": _TUPLE},
    "_features.probe": {"Probe": Leverages},
    "_features.spectrum": {"TrainingSpectrum": _TUPLE},
    "_features.theory": _THEORY,
    "_samples": {},
    "_samples.forecast": {"Curve": _becoming(Curve, _curve)},
    "_samples.one_ridge": {"OneRidge": SimpleNamespace},
    "_samples.own_ridges": {"Outputs": _TUPLE},
    "_samples.pool": {"Pool": SimpleNamespace},
    "_samples.theory": {"SampleTheory": _becoming(SampleTheory, _sample_theory)},
    "_models.network": _NETWORKS,
    "_models.table_encoder": {"TableEncoder": _becoming(encoder.TableEncoder, _encoder)},
    "_models.result": _TUNING,
    "_models.self_tuning": _TUNED,
}

for _name, _now in _GONE.items():
    _module = sys.modules[f"{__package__}.{_name}"] = ModuleType(f"{__package__}.{_name}")
    _held = vars(import_module(f".{_now}", __package__)) if isinstance(_now, str) else _now
    vars(_module).update({key: value for key, value in _held.items() if key[0].isupper()})
vars(_kernels).update(kernel=kernel)
# Those versions took fitted moments to be exact.
Equation.drawn = Solver.drawn = np.zeros(1)
ScoreModel.lacking = 0.0
