"""What a release stored opens whole, and what its manual showed works, after the upgrade steps."""

import json
import pickle
import pkgutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rmt_utils import Tuning
from tests.released.program import CALLS, OBJECTS, Y_TEST, Y, numbers, tuning
from tests.released.store import HERE, parameters

# These problems are tiny, and a later version may say so.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
STORED = [
    (path.parts[-3], path.stem) for path in sorted(HERE.glob("*/pickles/*")) if path.stem in OBJECTS
]
INTERFACE = [
    pytest.param(name, released, id=f"{path.parent.name}-{name}")
    for path in sorted(HERE.glob("*/interface.json"))
    for name, released in json.loads(path.read_text()).items()
]
# The changelog gives each of these, with its upgrade step.
REMOVED = {"rmt_utils:equivalent_kernel", "rmt_utils:Tuning.encode", "rmt_utils:Tuning.decode"}
RECORDS = {"rmt_utils:Tuning", "rmt_utils:LearningCurve"}  # which only the package makes
NEW_DEFAULTS = {
    "rmt_utils:RandomFeatureRidge": {"ridge", "fit_intercept"},
    "rmt_utils:RandomFeatureClassifier": {"ridge"},
    "rmt_utils:tune": {"activations", "ridges", "intercept"},
    "rmt_utils:RandomFeatureRidgeCV": {"widths"},
    "rmt_utils:RandomFeatureClassifierCV": {"widths"},
    "rmt_utils:TableEncoder": {"max_categories"},
    "rmt_utils:learning_curve": {"activation"},
}
NEW_VALUES = "network", "tun", "setting", "linear-fitted", "curve", "needed", "encoder"


def assert_as_released(result, version, name):
    # SampleTheory stops iterating at a relative step of 1e-5.
    tolerance = 1e-4 if name.startswith("samples") else 1e-6
    with np.load(HERE / version / "values.npz") as values:
        assert_allclose(numbers(result), values[name], rtol=tolerance, atol=1e-9)


def stored(version, name):
    return pickle.loads((HERE / version / f"pickles/{name}.pickle").read_bytes())


@pytest.mark.parametrize(("version", "name"), STORED)
def test_a_stored_object_gives_the_values_it_gave_and_can_be_stored_again(version, name):
    use = OBJECTS[name][1]
    assert_as_released(use(stored(version, name)), version, name)
    assert_as_released(use(pickle.loads(pickle.dumps(stored(version, name)))), version, name)


@pytest.mark.parametrize("name", OBJECTS)
def test_a_new_object_survives_pickling_and_gives_the_released_values(name):
    build, use = OBJECTS[name]
    values = numbers(use(item := build()))
    assert_allclose(numbers(use(pickle.loads(pickle.dumps(item)))), values)
    if not name.startswith(NEW_VALUES):
        assert_as_released(values, "0.2.0", name)


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0"])
@pytest.mark.parametrize("name", CALLS)
def test_a_function_gives_the_released_values(version, name):
    assert_as_released(CALLS[name](), version, f"call-{name}")


def test_a_stored_search_hands_back_the_classifier_that_it_chose():
    model = stored("0.2.0", "tuned-classifier")
    classifier = model.search_.classifier(model.search_.smallest(0.01))
    assert (classifier.width, classifier.ridge) == (model.network_.width, model.network_.ridge)


def test_a_stored_model_says_how_to_get_what_it_lacks():
    with pytest.raises(AttributeError, match="fit it again"):
        stored("0.2.0", "tuned-classifier").suspects()


@pytest.mark.parametrize(("name", "released"), INTERFACE)
def test_a_released_name_takes_its_released_arguments(name, released):
    if name.startswith("rmt_utils.gan"):
        pytest.importorskip("rmt_utils.gan", exc_type=ImportError)
    if name in REMOVED:
        assert name.partition(":")[2] in (HERE.parents[1] / "CHANGELOG.md").read_text("utf-8")
        return
    if name.removeprefix("rmt_utils:Tuning.") in Tuning.__annotations__:
        return
    item = pkgutil.resolve_name(name)
    if released is None or name in RECORDS:
        return
    current = {key: (i, kind, default) for i, (key, kind, default) in enumerate(parameters(item))}
    for i, (key, kind, default) in enumerate(released):
        position, kind_now, default_now = current.pop(key)
        assert default in (None, default_now) or key in NEW_DEFAULTS.get(name, ())
        assert kind == "KEYWORD_ONLY" or kind_now == kind
        assert kind != "POSITIONAL_OR_KEYWORD" or position == i
    assert all(default is not None or "VAR" in kind for _, kind, default in current.values())


def test_the_notebook_helpers_run_as_released(capsys):
    pytest.importorskip("ipywidgets")
    from rmt_utils import checks, explorers, plotting

    assert_allclose(checks.mean_and_error(runs=[1, 3]), [2, 1])
    assert_allclose(checks.fitted_exponent(sizes=[1, 4], values=[8, 4], errors=0), [-0.5, 0])
    claim = {"theory": 1, "measured": 2, "tolerance": 0.5, "because": "it is exact"}
    checks.check("two", "Two is more.", **claim, relation=">")
    with pytest.raises(AssertionError):
        checks.check("two", "Two is one.", **claim)
    checks.quote(two="2.0")

    fig, axes = plotting.figure(2, rows=1, height=2, sharey=True)
    plotting.plot_simulation(axes[0], [1, 2], [3, 4], [0.1, 0.1], color=plotting.colour("relu"))
    assert plotting.colour("relu") == plotting.PALETTE[1]
    assert tuning(Y, Y_TEST).plot(axes=axes) is fig
    plotting.show(fig, alt="Two panels.", caption="A caption.")
    plotting.table(["a"], [["a cell"]])

    def draw(ax, width):
        ax.set(xlim=(0, 1), ylim=(0, 1), title=str(width))

    slider = stored("0.1.0", "slider")
    assert slider == explorers.Slider(label="N", values=[1, 2], start=2)
    explorers.explore(draw, {"width": slider}, alt="Empty.", caption="Moves.", panels=1)
    shown = capsys.readouterr().out
    assert all(text in shown for text in ("Two is more.", "2.0", "A caption.", "a cell", "Moves."))


def test_the_gan_runs_as_released():
    gan = pytest.importorskip("rmt_utils.gan", exc_type=ImportError)
    images = gan.generate(digits=[0, 1], rng=0)
    assert gan.classify(images=images).tolist() == [0, 1]
    assert gan.features(images=images).shape == (2, 784)
    for network in gan.load_generator(folder=None), gan.load_classifier(folder=None):
        # A pickle of either names its class by this path.
        assert pkgutil.resolve_name(f"rmt_utils.gan._networks:{type(network).__name__}")
    assert gan.LATENT_SIZE == 64
