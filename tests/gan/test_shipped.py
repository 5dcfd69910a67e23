import subprocess
import sys

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from safetensors.torch import save_file  # noqa: E402

from rmt_utils import gan  # noqa: E402
from rmt_utils.datasets import load_mnist  # noqa: E402
from rmt_utils.gan._weights import SHIPPED  # noqa: E402
from tools.gan.quality import measure_quality  # noqa: E402


def test_quality():
    quality = measure_quality(gan.load_generator(), gan.load_classifier())
    assert quality.accuracy >= 0.985
    assert quality.recognised.mean() >= 0.95
    assert quality.variance_ratio.min() >= 0.75


def test_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in SHIPPED.iterdir()) < 3e6


def test_no_jacobian_exceeds_the_lipschitz_bound():
    generator, classifier = gan.load_generator(), gan.load_classifier()
    latent = torch.from_numpy(np.random.default_rng(0).standard_normal((1, gan.LATENT_SIZE)))
    for digit in torch.arange(10)[:, None]:
        moved = generator(latent + 1e-6 * torch.eye(gan.LATENT_SIZE).double(), digit)
        jacobian = (moved - generator(latent, digit)) / 1e-6
        assert 1 < torch.linalg.matrix_norm(jacobian, 2) < generator.lipschitz_bound()
    image = generator(latent, digit)
    moved = classifier.features(image + 1e-6 * torch.eye(784).double())
    jacobian = (moved - classifier.features(image)) / 1e-6
    assert 1 < torch.linalg.matrix_norm(jacobian, 2) < classifier.lipschitz_bound()


def test_generate_follows_its_seed_and_leaves_torch_alone():
    state = torch.get_rng_state()
    images = gan.generate([3] * 100, rng=0)
    np.testing.assert_allclose(images[:50], gan.generate([3] * 50, rng=0), atol=1e-9)
    assert len(np.unique(images, axis=0)) == 100
    assert images.min() >= 0
    assert 250 < images.max() <= 255
    assert torch.equal(state, torch.get_rng_state())


def test_features_are_the_layer_that_classifies():
    images, labels = load_mnist("test")
    images, labels = images[:100], labels[:100]
    features = gan.features(images)
    scores = gan.load_classifier().scores(torch.from_numpy(features))
    np.testing.assert_array_equal(scores.argmax(1), gan.classify(images))
    assert np.mean(gan.classify(images) == labels) > 0.95
    for same in (images.astype(np.uint8), torch.tensor(images).float(), images.tolist()):
        np.testing.assert_array_equal(gan.features(same), features)
    np.testing.assert_allclose(gan.features(images[::-1])[::-1], features, atol=1e-12)


@pytest.mark.parametrize(
    ("function", "argument", "message"),
    [
        (gan.generate, [10], "0 to 9"),
        (gan.generate, [-1], "digits"),
        (gan.generate, [], "empty"),
        (gan.generate, [[1, 2]], "shape"),
        (gan.features, np.zeros((784, 3)), "transpose"),
        (gan.features, np.zeros((3, 28, 28)), "reshape"),
        (gan.features, np.ones((3, 784)), "multiply by 255"),
        (gan.classify, np.full((3, 784), -2), "outside"),
        (gan.classify, np.full((3, 784), np.nan), "NaN"),
    ],
)
def test_bad_input_is_refused(function, argument, message):
    with pytest.raises(ValueError, match=message):
        function(argument)


def test_missing_damaged_and_newer_weights_are_refused(tmp_path):
    path = tmp_path / "generator.safetensors"
    with pytest.raises(FileNotFoundError, match="retrain"):
        gan.load_generator(tmp_path)
    path.write_bytes((SHIPPED / path.name).read_bytes()[:5000])
    with pytest.raises(ValueError, match="damaged"):
        gan.load_generator(tmp_path)
    path.write_bytes((SHIPPED / "classifier.safetensors").read_bytes())
    with pytest.raises(ValueError, match="damaged"):
        gan.load_generator(tmp_path)
    save_file(gan.load_generator().state_dict(), path, {"format_version": "2"})
    with pytest.raises(ValueError, match="format version 2"):
        gan.load_generator(tmp_path)


def test_import_without_torch_names_the_extra():
    code = "import sys; import rmt_utils; sys.modules['torch'] = None; import rmt_utils.gan"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "needs torch" in result.stderr
    assert "[gan]" in result.stderr


def test_the_modules_take_the_shapes_that_their_manual_gives():
    latents = torch.zeros(1, gan.LATENT_SIZE, dtype=torch.float64)
    image = gan.load_generator()(latents, torch.tensor([3]))
    assert image.shape == (1, 784) and gan.load_classifier()(image).shape == (1, 10)
