"""Retrain the CNN and the GAN from a seed, save their weights and report their quality."""

import argparse
import os
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from safetensors.torch import save
from tqdm import tqdm

from rmt_utils.gan import load_classifier, load_generator
from rmt_utils.gan._networks import Classifier, Generator
from rmt_utils.gan._weights import FORMAT_VERSION, SHIPPED, weights_path

from .quality import measure_quality
from .training import CLASSIFIER_STEPS, GENERATOR_STEPS, classifier_training, generator_training


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tools.gan", description=__doc__)
    parser.add_argument(
        "--output",
        type=Path,
        default=SHIPPED,
        metavar="FOLDER",
        help="where to write (default: over the weights that ship in the package)",
    )
    for option, default in (
        ("--seed", 0),
        ("--classifier-steps", CLASSIFIER_STEPS),
        ("--generator-steps", GENERATOR_STEPS),
    ):
        parser.add_argument(
            option, type=int, default=default, metavar="N", help=f"default {default}"
        )
    options = parser.parse_args(arguments)
    if min(options.classifier_steps, options.generator_steps) < 1:
        parser.error("--classifier-steps and --generator-steps must be at least 1")
    if not 0 <= options.seed < 2**64:
        parser.error("--seed must be from 0 to 2**64 - 1")
    try:  # fail now, not after the training
        options.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot create --output ({error}); choose another folder")
    if not os.access(options.output, os.W_OK):
        parser.error(f"cannot write to {options.output}; choose another folder with --output")
    return options


def save_weights(network: Generator | Classifier, folder: Path) -> Path:
    """Write the weights into ``folder``; an interrupted write leaves the old file whole."""
    path = weights_path(type(network), folder)
    partial = path.with_suffix(".partial")
    partial.write_bytes(save(network.state_dict(), metadata={"format_version": FORMAT_VERSION}))
    return partial.replace(path)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command."""
    options = _parse(arguments)
    networks: list[Classifier | Generator] = []
    for name, training, steps in (
        ("CNN", classifier_training, options.classifier_steps),
        ("GAN", generator_training, options.generator_steps),
    ):
        networks += deque(tqdm(training(options.seed, steps), name, steps, unit="step"), maxlen=1)
    for network in networks:
        print(f"Wrote {save_weights(network, options.output)}")
    generator = load_generator(options.output)
    quality = measure_quality(generator, load_classifier(options.output))
    print(f"CNN test accuracy: {quality.accuracy:.2%}")
    print(f"Generated digits recognised: {quality.recognised.mean():.2%}")
    print(f"Pixel variance over the real one, worst digit: {quality.variance_ratio.min():.2f}")
    print(f"Lipschitz bound of the generator: {generator.lipschitz_bound():.1f}")


if __name__ == "__main__":
    main()
