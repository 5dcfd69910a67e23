"""A user's program, which runs on each release. It follows the changelog's upgrade steps."""

import numpy as np
import pandas as pd

import rmt_utils as rmt

VERSION = 1 + hasattr(rmt, "SampleTheory") + hasattr(rmt, "TheoryWarning")
_rng = np.random.default_rng(0)
P = 30
X, X_TEST = _rng.standard_normal((2, 24, P)) / np.sqrt(P)
Y, Y_TEST = np.sign(X[:, 0]), np.sign(X_TEST[:, 0])
THREE = np.array(["a", "b", "c"])[np.arange(24) % 3]
ONE_HOT = np.eye(3)[np.arange(24) % 3]
FRAME = pd.DataFrame(X).add_prefix("c")
MEANS = np.array([[2.5, 0, 0, 0, 0, 0], [0, 2.5, 0, 0, 0, 0], [0, 0, -3, 0, 0, 0]])
_roots = _rng.standard_normal((3, 6, 12))
DENSE = _roots @ _roots.swapaxes(1, 2) / 12
LABELS = np.arange(600) % 2
POOL = _rng.standard_normal((600, 6)) + MEANS[LABELS]

MIXTURES = {
    "common": lambda: rmt.Mixture(MEANS[:2], np.ones((2, 6)), [10, 14]),
    "diagonal": lambda: rmt.Mixture(MEANS[:2], [np.ones(6), np.arange(1, 7) / 3], [10, 14]),
    "dense": lambda: rmt.Mixture(means=MEANS, covariances=DENSE, counts=[10, 14, 12]),
    "fitted": lambda: rmt.Mixture.fit(POOL, np.array(["no", "yes"])[LABELS], counts=[10, 14]),
}


def scale(width):
    """Return what the upgrade to 0.3.0 divides a ridge by, and multiplies a time by."""
    return np.asarray(width) if VERSION >= 3 else 1


def use_activation(sigma):
    return sigma(t=[-2, 0.5]), rmt.kernel(sigma, X[:3], x2=X_TEST[:2])


def use_mixture(mixture):
    x, labels = mixture.sample(rng=0)
    moments = mixture.means, mixture.covariances, mixture.counts
    exact = rmt.Mixture(*moments)
    separation = rmt.class_separation(exact), rmt.class_separation(exact, centred=True)
    linear = rmt.LinearTheory(exact).errors(0.5)
    return x, labels == mixture.classes[0], moments, separation, linear


def use_gram(theory):
    points = [0.3, 1.0, 4.0]
    spikes = [(s.eigenvalue, np.abs(s.alignment), s.variance) for s in theory.spikes()]
    bulk = theory.density(points=points), theory.cdf(points=points), theory.right_edge()
    return bulk, spikes, theory.stieltjes(z=-1), theory.resolvent(z=-1)


def use_common_gram(theory):
    return use_gram(theory), theory.edges(), theory.threshold(), theory.clustering_accuracy()


def use_linear(theory):
    return (
        theory.errors(ridge=[0, 0.5]),
        theory.errors(0.5, intercept=True),
        theory.flow_errors(times=[0.1, 3, np.inf], init_variance=0.1),
    )


def use_features(theory):
    return (
        theory.errors(width=[[60], [300]], ridge=np.array([0, 0.1]) / scale([[60], [300]])),
        theory.error_rate(width=60, ridge=0.1 / scale(60)),
        theory.effective_ridge(width=60, ridge=0.1 / scale(60)),
        theory.flow_errors(width=60, times=np.array([0, 1, np.inf]) * scale(60)),
    )


def use_network(network, x=X_TEST):
    return network.predict(x), network.weights_, network.coef_, network.n_features_in_


def use_scaler(scaler, x=X_TEST):
    return scaler.transform(x), scaler.mean_, scaler.scale_


def use_setting(setting):
    return setting.width, setting.ridge * scale(setting.width), setting.error


def use_unfitted(network):
    ridge = network.ridge * scale(network.width)
    return ridge, network.fit(X, Y).coef_.shape, np.any(getattr(network, "intercept_", 0))


def use_tuning(result):
    network = result.network(setting=result.smallest(margin=0.2), random_state=0)
    ridges = np.broadcast_to(result.ridges * scale(result.widths[:, None]), result.errors.shape)
    best = use_setting(result.best), str(result.best) in repr(result)
    return result.widths, ridges, result.errors, best, use_unfitted(network)


def tuning(y, y_val, widths=(64, 256), **options):
    options = {"activations": ["linear", "relu", "erf", "cos"]} | options
    options |= {"intercept": False} if VERSION >= 3 else {}
    ridges = np.array([0.01, 1]) / scale(widths[0])
    return rmt.tune(X, y, X_TEST, y_val, widths=widths, ridges=ridges, **options)


def network(*arguments):
    return rmt.RandomFeatureRidge(*arguments, random_state=0)


def warmed(build, use):
    def build_and_use():
        use(item := build())
        return item

    return build_and_use, use


# For each name: how to make the object, and what is asked of it.
OBJECTS = {
    "errors": (lambda: rmt.isotropic_flow_errors(4, 0.5, [1, 2]), lambda e: (e.train, e.test)),
    "leaky-relu": (lambda: rmt.LeakyReLU(slope=0.2), use_activation),
    "quadratic": (lambda: rmt.Quadratic(c2=1, c1=2, c0=3), use_activation),
    "spike": (lambda: rmt.GramTheory(MIXTURES["common"]()).spikes()[0], lambda s: s.eigenvalue),
    "coefficients": (lambda: rmt.kernel_coefficients("relu", 1), lambda c: (c.d0, c.d1, c.d2)),
    "separation": (lambda: rmt.class_separation(MIXTURES["dense"]()), lambda s: s.covariances),
    "diagnostic": (lambda: rmt.universality_diagnostic(POOL, LABELS), lambda d: d[:]),
    "setting": (lambda: tuning(Y, Y_TEST).best, use_setting),
    "function": (lambda: rmt.kernel, lambda kernel: kernel("relu", X[:3])),
    "features": (lambda: rmt.RandomFeatureTheory(X, Y, X_TEST, Y_TEST), use_features),
    "features-one-hot": (
        lambda: rmt.RandomFeatureTheory(X, ONE_HOT, X_TEST, ONE_HOT, activation=np.tanh),
        use_features,
    ),
    "features-singular": (
        lambda: rmt.RandomFeatureTheory(X[:, :20], Y, X_TEST[:, :20], Y_TEST, "linear"),
        use_features,
    ),
    "network-unfitted": (lambda: network("erf", 9, 0.1), use_unfitted),
    "network": (lambda: network("relu", 9).fit(X, Y), use_network),
    "network-leaky": (lambda: network(rmt.LeakyReLU(0.3), 40, 0).fit(X, ONE_HOT), use_network),
    "network-frame": (lambda: network(np.tanh, 9).fit(FRAME, Y), lambda n: use_network(n, FRAME)),
    "scaler-unfitted": (lambda: rmt.UnitScaler(per_feature=True), lambda s: use_scaler(s.fit(X))),
    "scaler": (lambda: rmt.UnitScaler().fit(X), use_scaler),
    "scaler-frame": (lambda: rmt.UnitScaler(True).fit(FRAME), lambda s: use_scaler(s, FRAME)),
    "tuning-two": (lambda: tuning(Y > 0, Y_TEST > 0), use_tuning),
    "tuning-three": (lambda: tuning(THREE, THREE, activations=[rmt.LeakyReLU()]), use_tuning),
    "tuning-regression": (
        lambda: tuning(X[:, 0], X_TEST[:, 0], task="regression", progress=False),
        use_tuning,
    ),
}
for _name, _make in MIXTURES.items():
    _gram = use_common_gram if _name == "common" else use_gram
    for _kind, _pair in {
        "mixture": (_make, use_mixture),
        "gram": (lambda make=_make: rmt.GramTheory(mixture=make()), _gram),
        "linear": (lambda make=_make: rmt.LinearTheory(mixture=make()), use_linear),
    }.items():
        OBJECTS[f"{_kind}-{_name}"] = _pair
        OBJECTS[f"{_kind}-{_name}-used"] = warmed(*_pair)


TABLE = pd.DataFrame({
    "id": range(60),
    "price": [f"${value:,.0f}" for value in 3000 + 1000 * POOL[:60, 0]],
    "gap": np.where(LABELS[:60], POOL[:60, 1], np.nan),
    "day": pd.date_range("2020-01-01", periods=60).astype(str),
    "town": ["Ayr", "bath", "Bath ", None] * 15,
})  # fmt: skip
SIGNS, SMALL = 2.0 * LABELS[:100] - 1, POOL[:100] / 3


def use_classifier(model):
    return model.decision_function(POOL[100:110]), model.predict(POOL[100:110]) == "yes"


def use_self_tuned(model):
    outputs = getattr(model, "decision_function", model.predict)(POOL[100:110])
    setting = model.width_, model.ridge_ * scale(model.width_), use_setting(model.search_.best)
    return outputs, setting, model.error_, model.standard_error_, model.baseline_, model.n_searched_


def use_samples(theory):
    setting = [30, 100], 0.01
    return theory.errors(*setting), theory.error_rate(*setting), theory.deltas(*setting)


def use_curve(curve):
    needed = curve.samples_for(curve.errors[1])
    return curve.errors, curve.low, curve.high, curve.ridges, needed.estimate, len(repr(curve))


def use_encoder(encoder):
    return encoder.transform(TABLE[:6]), len(encoder.get_feature_names_out())


if VERSION >= 2:
    LAYER, WORDS = rmt.Layer("relu", 2, 0.5), np.where(SIGNS > 0, "yes", "no")
    DEEP, WEIGHED = rmt.Deep(["erf", LAYER], 16), {"sample_weight": 1 + np.arange(24) % 3}
    OBJECTS |= {
        "layer": (lambda: LAYER, lambda layer: rmt.kernel(layer, X[:3])),
        "deep": (lambda: DEEP, lambda deep: rmt.kernel(deep, X[:3])),
        "network-deep": (lambda: network(DEEP, 9).fit(X, Y), use_network),
        "network-classifier": (
            lambda: rmt.RandomFeatureClassifier(LAYER, 9, random_state=0).fit(POOL[:100], WORDS),
            use_classifier,
        ),
        "features-left-out": (lambda: rmt.RandomFeatureTheory(X, Y), use_features),
        "features-weighted": (
            lambda: rmt.RandomFeatureTheory(X, Y, X_TEST, Y_TEST, intercept=True, **WEIGHED),
            use_features,
        ),
        "features-weighted-left-out": (
            lambda: rmt.RandomFeatureTheory(
                X[:, :9], Y, None, None, "linear", intercept=True, **WEIGHED
            ),
            use_features,
        ),
        "samples-linear": (lambda: rmt.SampleTheory(SMALL, SIGNS), use_samples),
        "samples-relu": (lambda: rmt.SampleTheory(SMALL, SIGNS, "relu", False), use_samples),
        "samples-used": warmed(lambda: rmt.SampleTheory(SMALL, SIGNS), use_samples),
        "curve": (lambda: rmt.learning_curve(SMALL, WORDS), use_curve),
        "needed": (lambda: rmt.learning_curve(SMALL, WORDS).samples_for(0.3), lambda n: n.estimate),
        "encoder": (lambda: rmt.TableEncoder().fit(TABLE), use_encoder),
        "tuned-unfitted": (lambda: rmt.RandomFeatureRidgeCV(0, widths=9), lambda m: m.widths),
        "tuned-ridge": (
            lambda: rmt.RandomFeatureRidgeCV(0, widths=[9, 16]).fit(POOL[:100], SIGNS),
            use_self_tuned,
        ),
        "tuned-classifier": (
            lambda: rmt.RandomFeatureClassifierCV(0, widths=[9, 16]).fit(POOL[:100], WORDS),
            use_self_tuned,
        ),
    }


def _clustering():
    groups = rmt.spectral_clustering(
        matrix=POOL[:40] @ POOL[:40].T, n_clusters=2, rng=0, n_vectors=2, restarts=3
    )
    return groups == groups[0]


def _equivalent_kernel():
    mixture = MIXTURES["diagonal"]()
    x, labels = mixture.sample(0)
    expand = rmt.taylor_kernel if VERSION >= 2 else rmt.equivalent_kernel
    return expand(activation="relu", x=x, labels=labels, mixture=mixture)


def _datasets():
    images, digits = rmt.datasets.load_mnist(split="test", digits=[7, 9])
    parts = rmt.datasets.load_figure2_data()
    published = rmt.datasets.load_published(name="figure2")
    return images[0], digits[:20], [part[0] for part in parts], len(published)


NAMES = "linear", "sin", "erf", "cos", "gauss", "relu", "abs", "sign", "step", "tanh", "gelu"
CALLS = {
    "kernel": lambda: [rmt.kernel(activation=name, x=X[:4]) for name in NAMES],
    "kernel_coefficients": lambda: [rmt.kernel_coefficients(name, tau=[1, 2]) for name in NAMES],
    "equivalent_kernel": _equivalent_kernel,
    "spectral_clustering": _clustering,
    "isotropic_flow_errors": lambda: rmt.isotropic_flow_errors(
        snr=4, ratio=0.5, times=[0.1, 10], init_variance=0.1
    ),
    "universality_diagnostic": lambda: rmt.universality_diagnostic(x=POOL, ridge=[0.1, 1]),
    "tune": lambda: tuning(Y, Y_TEST, widths=[64]).errors,
    "datasets": _datasets,
}


def numbers(result):
    """Flatten nested results into one vector."""
    if isinstance(result, tuple | list):
        return np.concatenate([[], *map(numbers, result)])
    return np.ravel(result).astype(float)
