import pytest

torch = pytest.importorskip("torch")

from rmt_utils import gan  # noqa: E402
from rmt_utils.datasets import load_mnist  # noqa: E402
from rmt_utils.gan._networks import norm_bound  # noqa: E402
from tools.gan.__main__ import main  # noqa: E402
from tools.gan.training import GAINS, classifier_training, generator_training  # noqa: E402


@pytest.mark.parametrize("training", [classifier_training, generator_training])
def test_a_seed_fixes_the_weights(training):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    first, again, other = (
        torch.nn.utils.parameters_to_vector(list(training(seed, 2))[-1].parameters())
        for seed in (0, 0, 1)
    )
    assert torch.equal(first, again)
    assert not torch.equal(first, other)
    assert torch.equal(state, torch.get_rng_state())
    assert torch.get_num_threads() == threads


def test_a_short_run_of_the_command_learns(tmp_path, capsys):
    folder = tmp_path / "new"
    main(["--output", str(folder), "--classifier-steps", "60", "--generator-steps", "60"])
    printed = capsys.readouterr()
    assert "CNN test accuracy" in printed.out
    assert "60/60" in printed.err

    images, labels = map(torch.from_numpy, load_mnist("test", digits=(0, 1)))
    assert (gan.load_classifier(folder)(images / 255).argmax(1) == labels).double().mean() > 0.8
    generator = gan.load_generator(folder)
    zero, one = generator(torch.zeros(2, gan.LATENT_SIZE).double(), torch.arange(2))
    real_gap = images[labels == 0].mean(0) - images[labels == 1].mean(0)
    assert torch.cosine_similarity(zero - one, real_gap, dim=0) > 0.5
    for layer, gain in zip(generator.layers(), GAINS, strict=True):
        assert norm_bound(*layer) == pytest.approx(gain, rel=0.15)


@pytest.mark.parametrize("option", ["--generator-steps=0", "--seed=-1", "--output={file}"])
def test_bad_options_stop_before_training(option, tmp_path, capsys):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit, match="2"):
        main(["--output", str(tmp_path), option.format(file=tmp_path / "file")])
    assert option.split("=")[0] in capsys.readouterr().err.splitlines()[-1]
