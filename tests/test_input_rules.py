"""One table holds every public function to the same rules for its numerical arguments."""

import importlib
import inspect
import itertools
import pkgutil
import re
import warnings
from collections import ChainMap
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rmt_utils as rmt
from rmt_utils import checks

pytestmark = pytest.mark.filterwarnings(
    "ignore:The (rows of [xX]|mean of y|prediction|best predicted):UserWarning",
)
HAS_GAN = all(find_spec(name) for name in ("torch", "torchvision", "safetensors"))


def pixels(seed, *shape):
    """Whole numbers that every dtype holds exactly, and whose products overflow uint8."""
    rng = np.random.default_rng(seed)
    return rng.integers(1, 256, shape) * (rng.random(shape) < 0.6)


X, X2, Y, Y2 = pixels(0, 12, 5), pixels(1, 7, 5), pixels(2, 12, 2), pixels(3, 7, 2)
LABELS, LABELS2 = np.arange(12) % 2, np.arange(7) % 2
WEIGHTS = np.arange(12) * 20
MIXTURE = rmt.Mixture([[2, 0, 0, 0, 0], [0, 2, 0, 0, 0]], np.ones((2, 5)), [6, 9])
THEORY = rmt.RandomFeatureTheory(X, 2 * LABELS - 1, X2, 2 * LABELS2 - 1)
NETWORK = rmt.RandomFeatureRidge(width=8, random_state=0).fit(X, Y)
SCALER = rmt.UnitScaler().fit(X)
with warnings.catch_warnings(action="ignore"):
    TUNING = rmt.tune(X / 255, LABELS, activations="relu", widths=[4, 40], ridges=1)
LINEAR, GRAM = rmt.LinearTheory(MIXTURE), rmt.GramTheory(MIXTURE)


class Case(NamedTuple):
    call: Callable
    arguments: dict
    transposed: tuple  # the arguments whose transpose is a mismatch of shapes


def case(call, transposed="", **arguments):
    floats = {name: np.asarray(value, dtype=float) for name, value in arguments.items()}
    return Case(call, floats, tuple(transposed.split()))


def gan(name, **fixed):
    return lambda **given: getattr(importlib.import_module("rmt_utils.gan"), name)(**given, **fixed)


def fitted_network(X, y, width=8, ridge=1, kind=rmt.RandomFeatureRidge, **options):
    return kind("relu", width, ridge, random_state=0).fit(X, y, **options).coef_


def self_tuned(kind, X, y, widths=8, max_samples=99, **options):
    return kind(0, activations="relu", widths=widths, max_samples=max_samples).fit(X, y, **options)


@cache
def pooled(kind):
    with warnings.catch_warnings(action="ignore"):
        return self_tuned(kind, pixels(5, 80, 3), np.arange(80) % 2)


def model_curve(kind, sizes):
    return pooled(kind).learning_curve(sizes).high


def estimator_cases():
    classifier = partial(fitted_network, kind=rmt.RandomFeatureClassifier)
    fitted = {"RandomFeatureClassifier": rmt.RandomFeatureClassifier(random_state=0).fit(X, LABELS)}
    yield "RandomFeatureClassifier", case(partial(classifier, X, LABELS), width=200, ridge=200)
    yield "RandomFeatureClassifier.fit", case(classifier, "X", X=X, y=LABELS, sample_weight=WEIGHTS)
    for kind, y in (rmt.RandomFeatureRidgeCV, Y), (rmt.RandomFeatureClassifierCV, LABELS):
        call = partial(lambda *a, **options: self_tuned(*a, **options).network_.coef_, kind)
        with warnings.catch_warnings(action="ignore"):  # there is nothing to learn
            fitted[kind.__name__] = self_tuned(kind, X, y)
        yield kind.__name__, case(partial(call, X, y), widths=[3, 200], max_samples=200)
        yield f"{kind.__name__}.fit", case(call, "X", X=X, y=y, sample_weight=WEIGHTS)
        yield f"{kind.__name__}.learning_curve", case(partial(model_curve, kind), sizes=[200])
    interval = fitted["RandomFeatureRidgeCV"].predict_interval
    yield "RandomFeatureRidgeCV.predict_interval", case(partial(interval, coverage=0.5), "X", X=X2)
    for name, model in fitted.items():
        for method in {"predict", "decision_function", "predict_proba"} & set(dir(model)):
            yield f"{name}.{method}", case(getattr(model, method), "X", X=X2)


def moments(mixture):
    return mixture.means, mixture.covariances, mixture.counts


def learning_cases():
    x, y = pixels(5, 80, 12), pixels(6, 80, 2)
    linear_curve = partial(rmt.learning_curve, activation="linear")
    known, setting = linear_curve(x, y), {"size": [3, 12], "ridge": [2, 255], "width": 200}
    yield (
        "learning_curve",
        case(lambda **a: linear_curve(**a).high, "x", x=x, y=y, sizes=[200]),
    )
    curve = partial(linear_curve, x[:, :2], y, [200])
    yield "learning_curve (width)", case(lambda **a: curve(**a).high, width=200)
    yield (
        "LearningCurve.samples_for",
        case(lambda error: len(repr(known.samples_for(error))), error=200),
    )
    yield "SampleTheory", case(lambda **a: rmt.SampleTheory(**a).errors(9, 1), "x y", x=X, y=Y)
    for method in "errors", "error_rate", "risks", "deltas":
        yield (
            f"SampleTheory.{method}",
            case(getattr(rmt.SampleTheory(X, 2 * LABELS - 1), method), **setting),
        )


GRID = {"width": [3, 200], "ridge": [2, 255]}
CASES = {
    "kernel": case(lambda **a: rmt.kernel("relu", **a), "x2", x=X, x2=X2),
    "kernel_coefficients": case(lambda tau: rmt.kernel_coefficients("erf", tau), tau=[1, 200]),
    "taylor_kernel": case(
        lambda **a: rmt.taylor_kernel("relu", **a, mixture=MIXTURE), "x", x=X, labels=LABELS
    ),
    "spectral_clustering": case(
        lambda **a: rmt.spectral_clustering(**a, rng=0),
        matrix=np.kron(np.diag([200, 255]), np.ones((3, 3))),
        n_clusters=2,
        n_vectors=2,
        restarts=3,
    ),
    "spectral_clustering (start)": case(
        lambda start: rmt.spectral_clustering(np.kron(np.eye(2), np.ones((3, 3))), 2, start=start),
        start=[1, 1, 0, 0, 0, 0],
    ),
    "isotropic_flow_errors": case(
        rmt.isotropic_flow_errors, snr=[4, 200], ratio=[2, 200], times=[1, 200], init_variance=3
    ),
    "universality_diagnostic": case(
        rmt.universality_diagnostic, "x", x=X, labels=LABELS, ridge=[100, 200]
    ),
    "tune": case(
        lambda **a: rmt.tune(**a, activations="relu").errors,
        "x y x_val y_val",
        x=X,
        y=Y,
        x_val=X2,
        y_val=Y2,
        widths=[3, 200],
        ridges=[2, 255],
    ),
    "tune (classes)": case(
        lambda **a: rmt.tune(**a, activations="relu", widths=9, ridges=1).errors,
        "x x_val",
        x=X,
        y=LABELS,
        x_val=X2,
        y_val=LABELS2,
    ),
    "Tuning.smallest": case(lambda margin: TUNING.smallest(margin)[1:], margin=2),
    **dict(sorted(estimator_cases())),
    "Layer": case(lambda **a: rmt.kernel(rmt.Layer("relu", **a), X), scale=200, bias=200),
    "Deep": case(
        lambda **a: rmt.RandomFeatureRidge(rmt.Deep(["relu"] * 2, **a), 9, 1, 0).fit(X, Y).coef_,
        hidden_width=200,
    ),
    **dict(learning_cases()),
    "TableEncoder": case(
        lambda **a: rmt.TableEncoder(**a).fit_transform({"a": list("aabbc")}), max_categories=2
    ),
    "LeakyReLU": case(lambda slope: rmt.LeakyReLU(slope)([-200, 200]), slope=200),
    "Quadratic": case(lambda **a: rmt.Quadratic(**a)([-200, 200]), c2=200, c1=2, c0=3),
    "LeakyReLU.__call__": case(rmt.LeakyReLU(0.1), t=X),
    "Quadratic.__call__": case(rmt.Quadratic(), t=X),
    "Mixture": case(
        lambda **a: moments(rmt.Mixture(**a)),
        "means covariances",
        means=X[:2],
        covariances=X[2:4],
        counts=[200, 255],
    ),
    "Mixture.fit": case(lambda **a: moments(rmt.Mixture.fit(**a)), "x", x=X, labels=LABELS),
    "Mixture.fit (counts)": case(
        lambda counts: moments(rmt.Mixture.fit(X, LABELS + 100, counts)), counts=[200, 200]
    ),
    "RandomFeatureTheory": case(
        lambda **a: rmt.RandomFeatureTheory(**a).errors(9, 1),
        "x y x_test y_test",
        x=X,
        y=Y,
        x_test=X2,
        y_test=Y2,
        sample_weight=WEIGHTS,
    ),
    "RandomFeatureTheory.errors": case(THEORY.errors, **GRID),
    "RandomFeatureTheory.error_rate": case(THEORY.error_rate, **GRID),
    "RandomFeatureTheory.effective_ridge": case(THEORY.effective_ridge, **GRID),
    "RandomFeatureTheory.flow_errors": case(THEORY.flow_errors, width=[3, 200], times=[1, 200]),
    "RandomFeatureRidge": case(lambda **a: fitted_network(X, Y, **a), width=200, ridge=200),
    "RandomFeatureRidge.fit": case(fitted_network, "X y", X=X, y=Y, sample_weight=WEIGHTS),
    "RandomFeatureRidge.predict": case(NETWORK.predict, "X", X=X2),
    "UnitScaler.fit": case(
        lambda **a: rmt.UnitScaler().fit(**a).transform(X2), X=X, sample_weight=WEIGHTS
    ),
    "UnitScaler.transform": case(SCALER.transform, "X", X=X2),
    "LinearTheory.errors": case(LINEAR.errors, ridge=[2, 255]),
    "LinearTheory.flow_errors": case(LINEAR.flow_errors, times=[1, 200], init_variance=2),
    "GramTheory.resolvent": case(GRAM.resolvent, z=[1, 200]),
    "GramTheory.stieltjes": case(GRAM.stieltjes, z=[1, 200]),
    "GramTheory.density": case(GRAM.density, points=[1, 3, 200]),
    "GramTheory.cdf": case(GRAM.cdf, points=[1, 3, 200]),
    "GramTheory.clustering_accuracy": case(GRAM.clustering_accuracy, n_vectors=1),
    "datasets.load_mnist": case(lambda **a: rmt.datasets.load_mnist("test", **a), digits=[5]),
    "checks.mean_and_error": case(checks.mean_and_error, runs=X),
    "checks.fitted_exponent": case(
        checks.fitted_exponent, sizes=[1, 4, 200], values=[200, 4, 2], errors=[1, 2, 1]
    ),
    "checks.check": case(
        lambda **a: checks.check("label", "Claim.", **a, because="exact") or (),
        theory=[0, 200],
        measured=[1, 199],
        tolerance=[1, 2],
    ),
    **{
        f"checks.check ({kind})": case(
            lambda **a: checks.check("label", "Claim.", **a, because="exact") or (),
            **{kind: [0, 200]},
            measured=[1, 199],
            tolerance=[1, 2],
        )
        for kind in ("threshold", "baseline", "published")
    },
    "checks.check (rejects)": case(
        lambda rejects: (
            checks.check(
                "label",
                "Claim.",
                theory=-9,
                measured=-9,
                tolerance=1,
                because="exact",
                rejects={"a": rejects},
            )
            or ()
        ),
        rejects=[3, 200],
    ),
    "gan.generate": case(gan("generate", rng=0), digits=[0, 7]),
    "gan.features": case(gan("features"), "images", images=pixels(4, 2, 784)),
    "gan.classify": case(gan("classify"), "images", images=pixels(4, 2, 784)),
}
NO_NUMBERS = {
    # They take names, options or objects that are already checked.
    *("class_separation", "GramTheory", "LinearTheory", "Mixture.sample", "UnitScaler"),
    *("Tuning", "Tuning.network", "Tuning.classifier", "Tuning.plot", "checks.quote"),
    *("checks.not_applicable", "checks.reader_mode", "checks.shown_warnings"),
    # These take tables, in which text and NaN are welcome; see test_encoder.py.
    "TableEncoder.read",
    *("TableEncoder.fit", "TableEncoder.transform", "TableEncoder.get_feature_names_out"),
    *("LearningCurve", "LearningCurve.plot", "SamplesNeeded"),
    *("datasets.load_bonn_eeg", "datasets.load_published"),
    *("gan.load_classifier", "gan.load_generator"),
}
# The arrays of the first two go straight to Matplotlib, and the others have tests of their own.
DRAWING = {"plotting", "explorers", "experiments", "ranges"}
ENTRYWISE = {"LeakyReLU.__call__", "Quadratic.__call__"}  # NaN passes through, as in numpy.tanh
NEVER_1 = {"images", "size", "sizes", "max_samples"}
MAY_BE_INFINITE = {"times", "points", "width", "widths"}
NOT_NEGATIVE = {"ridge", "ridges", "width", "widths", "times", "init_variance", "counts", "tau"}
NOT_NEGATIVE |= {"snr", "ratio", "margin", "covariances", "digits", "tolerance", "images"}
NOT_NEGATIVE |= {"n_clusters", "n_vectors", "restarts", "sizes", "values", "errors"}
NOT_NEGATIVE |= {"sample_weight", "scale", "bias", "max_samples", "max_categories"}
NOT_NEGATIVE |= {"hidden_width", "size", "error"}


def public_callables():
    modules = {"": rmt}
    for _, name, _ in pkgutil.iter_modules(rmt.__path__):
        if not name.startswith("_") and name not in DRAWING and (HAS_GAN or name != "gan"):
            modules[f"{name}."] = importlib.import_module(f"rmt_utils.{name}")
    for prefix, module in modules.items():
        defined = [k for k, v in vars(module).items() if inspect.getmodule(v) is module]
        for name in getattr(module, "__all__", [k for k in defined if k[0] != "_"]):
            item = getattr(module, name)
            if not callable(item) or (inspect.isclass(item) and issubclass(item, tuple | Warning)):
                continue
            yield prefix + name, item
            bases = [kind for kind in getattr(item, "__mro__", ()) if "rmt_" in kind.__module__]
            for method, value in ChainMap(*map(vars, bases)).items():
                ours = inspect.isfunction(value) or isinstance(value, classmethod | staticmethod)
                if ours and (method == "__call__" or not method.startswith("_")):
                    yield f"{prefix}{name}.{method}", getattr(item, method)


def test_every_public_callable_and_numerical_argument_is_in_the_table():
    found = dict(public_callables())
    for name, item in found.items():
        parameters = dict(inspect.signature(item).parameters)
        parameters.pop("self", None)
        if name.endswith("_request"):  # scikit-learn's metadata routing
            continue
        assert name in CASES or name in NO_NUMBERS or not parameters, f"add {name} to CASES"
        if name in ("Tuning", "SamplesNeeded"):  # records, which only the package makes
            continue
        numerical = {
            key
            for key, parameter in parameters.items()
            if re.search(r"ArrayLike|_Buffer|\b(int|float)\b", str(parameter.annotation))
            and key not in ("rng", "random_state", "class_weight", "coverage")
        }
        cases = [row for key, row in CASES.items() if key.split()[0] == name]
        assert numerical <= {key for row in cases for key in row.arguments}, name
    listed = {name.split()[0] for name in (*CASES, *NO_NUMBERS)}
    assert {name for name in listed if HAS_GAN or not name.startswith("gan.")} <= set(found)


def tensor(array, **options):
    return pytest.importorskip("torch").tensor(array, **options)


def from_pandas(array, dtype=float):
    if array.ndim not in (1, 2):
        return array
    # An index that is not 0, 1, 2, ... catches lookups by label.
    kind = pd.Series if array.ndim == 1 else pd.DataFrame
    return kind(array, index=np.arange(len(array))[::-1] + 100).astype(dtype)


def read_only_view(array):
    view = np.repeat(array[..., None], 2, axis=-1).copy(order="F")[..., 0]
    view.flags.writeable = False
    return view


FORMS = {
    "list": np.ndarray.tolist,
    "list of int": lambda a: a.astype(int).tolist(),
    "int16": lambda a: a.astype(np.int16),
    "uint8": lambda a: a.astype(np.uint8),
    "bool": lambda a: a.astype(bool),
    "float32": lambda a: a.astype(np.float32),
    "float64": np.copy,
    "read-only view": read_only_view,
    "pandas": from_pandas,
    "nullable pandas": lambda a: from_pandas(a, "Int64"),
    "float64 tensor": tensor,
    "uint8 tensor": lambda a: tensor(a.astype(np.uint8)),
    "tensor with gradient": lambda a: tensor(a.astype(np.float32), requires_grad=True),
}


def as_float64(value):
    return np.array(value.tolist() if hasattr(value, "detach") else value, dtype=float)


def flattened(result):
    parts = result if isinstance(result, tuple) else (result,)
    return np.concatenate([[], *map(np.ravel, parts)])


def run(name, **changed):
    if name.startswith("gan.") and not HAS_GAN:
        pytest.skip("needs the gan extra")
    return CASES[name].call(**CASES[name].arguments | changed)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", CASES)
def test_any_form_gives_the_result_of_its_float64_copy_and_is_not_modified(name, form):
    given = {key: FORMS[form](value) for key, value in CASES[name].arguments.items()}
    if form == "bool":  # images of at most 1 are wrongly scaled, and sizes of 1 do not differ
        given = {key: value for key, value in given.items() if key not in NEVER_1}
    before = {key: as_float64(value) for key, value in given.items()}
    expected = flattened(run(name, **{key: value.copy() for key, value in before.items()}))
    assert np.isfinite(expected).all()
    assert_allclose(flattened(run(name, **given)), expected, rtol=1e-12, equal_nan=False)
    for key, value in given.items():
        assert_array_equal(as_float64(value), before[key])


def with_last(array, value):
    array = array.copy()
    array.flat[-1] = value
    return array


def faults():
    for name, (_, arguments, transposed) in CASES.items():
        for key, array in arguments.items() if name not in ENTRYWISE else ():
            # scikit-learn dictates its estimators' words for empty data.
            empty = "0 sample" if key == "X" else rf"\b{key}\b"
            bad = {"NaN": (with_last(array, np.nan), rf"\b{key}\b.*NaN")}
            bad["empty"] = np.empty((0, *array.shape[1:])), empty
            if key not in MAY_BE_INFINITE:
                bad["infinite"] = with_last(array, np.inf), rf"\b{key}\b.*infinity"
            if key in NOT_NEGATIVE:
                bad["negative"] = with_last(array, -1), rf"\b{key}\b"
            if key in transposed:
                bad["transposed"] = (
                    array.T,
                    rf"(?=.*\b{key}\b).*(transpose|is expecting 5 features)",
                )
            for fault, (value, message) in bad.items():
                yield pytest.param(name, key, value, message, id=f"{name}-{key}-{fault}")


@pytest.mark.parametrize(("name", "key", "value", "message"), list(faults()))
def test_a_bad_argument_is_refused_by_name(name, key, value, message):
    with pytest.raises(ValueError, match=message):
        run(name, **{key: value})


def frame(array, columns="abcde"):
    return pd.DataFrame(array / 255, columns=list(columns)[: array.shape[1]])


def theory_or_tune(call):
    options = {"activations": "relu", "widths": 99, "ridges": 1} if call is rmt.tune else {}
    data = frame(X), frame(Y - 80), frame(X2), frame(Y2 - 80)
    return lambda at, change: call(*data[:at], change(data[at]), *data[at + 1 :], **options)


@pytest.mark.parametrize("columns", ["abcde", range(5)])
def test_columns_in_another_order_are_refused_everywhere(columns):
    x = frame(X, columns)
    flipped = x.iloc[:, ::-1]
    calls = [
        lambda: rmt.kernel("relu", x, flipped),
        lambda: rmt.UnitScaler().fit(x).transform(flipped),
        lambda: rmt.RandomFeatureRidge().fit(x, Y).predict(flipped),
    ]
    for call, at in itertools.product((rmt.tune, rmt.RandomFeatureTheory), (2, 3)):
        calls.append(partial(theory_or_tune(call), at, lambda given: given.iloc[:, ::-1]))
    for call in calls:
        with pytest.raises(ValueError, match="same order"):
            call()


@pytest.mark.parametrize("call", [rmt.tune, rmt.RandomFeatureTheory])
@pytest.mark.parametrize(
    ("at", "change", "message"),
    [
        (2, lambda x: 255 * x, "rows of x_(val|test) have mean squared length"),
        (0, lambda x: x / 255, "rows of x_(val|test) have mean squared length"),
    ],
)
def test_sets_that_do_not_belong_together_are_remarked(call, at, change, message):
    with pytest.warns(UserWarning, match=message) as caught:
        theory_or_tune(call)(at, change)
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.parametrize("call", [rmt.tune, rmt.RandomFeatureTheory])
@pytest.mark.parametrize("at", [1, 3])
def test_targets_in_another_order_than_their_samples_are_refused(call, at):
    with pytest.raises(ValueError, match=r"y\w* has the index of x\w* in another order"):
        theory_or_tune(call)(at, lambda y: y[::-1])


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: rmt.RandomFeatureRidge(random_state=seed).fit(X, Y).weights_,
        lambda seed: TUNING.network(random_state=seed).fit(X, LABELS).weights_,
    ],
)
def test_a_legacy_random_state_is_a_seed_everywhere(draw):
    assert_array_equal(draw(np.random.RandomState(0)), draw(np.random.RandomState(0)))
