"""Skip what needs torch or the EEG recordings when they are absent, unless skips are forbidden."""

from importlib.util import find_spec
from pathlib import Path

# Matplotlib now settles on a folder that it can write to, and builds its font cache. The
# notebooks' kernels inherit both, so none of them prints a warning that nbval would compare.
import matplotlib.font_manager  # noqa: F401
import pytest

from rmt_utils.datasets import _eeg
from tools.chapters import needs_torch

NO_EEG = "The Bonn EEG recordings are not on disk; see the appendix page on data."
NO_TORCH = 'torch is not installed; add it with pip install ".[gan]".'
HAS_TORCH = all(map(find_spec, ("torch", "torchvision", "safetensors")))


def eeg_is_on_disk() -> bool:
    """Return whether all five sets are there and intact, without downloading any."""
    try:
        return all(_eeg.read_from_disk(wanted) is not None for wanted in _eeg.SETS.values())
    except ValueError:
        return False


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add ``--no-skips``."""
    parser.addoption("--no-skips", action="store_true", help="fail the run if any test is skipped")


class _NeedsTorch(pytest.Directory):
    def collect(self) -> list[pytest.Item]:
        pytest.skip(NO_TORCH)


def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Leave out the folders whose modules cannot be imported without torch."""
    if path.name == "gan" and not HAS_TORCH:
        return _NeedsTorch.from_parent(parent, path=path)
    return None


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Mark the tests that run a chapter, or read data, which this machine cannot serve."""
    has_eeg = eeg_is_on_disk()
    for item in items:
        if not has_eeg and (item.get_closest_marker("eeg") or item.path.name == "table2-eeg.ipynb"):
            item.add_marker(pytest.mark.skip(reason=NO_EEG))
        if not HAS_TORCH and item.path.suffix == ".ipynb" and needs_torch(item.path):
            item.add_marker(pytest.mark.skip(reason=NO_TORCH))


def pytest_sessionfinish(session: pytest.Session) -> None:
    """Turn a skip into a failure under ``--no-skips``."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, and --no-skips forbids it.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
