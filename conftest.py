"""Skip what needs the EEG recordings when they are absent, unless skips are forbidden."""

import pytest

from rmt_utils.datasets._eeg import is_available

NO_EEG = "The Bonn EEG recordings are not on disk; see the appendix page on data."


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add ``--no-skips``."""
    parser.addoption("--no-skips", action="store_true", help="fail the run if any test is skipped")


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Mark the tests and the notebook that read the recordings."""
    if is_available():
        return
    for item in items:
        if item.get_closest_marker("eeg") or item.path.name == "table2-eeg.ipynb":
            item.add_marker(pytest.mark.skip(reason=NO_EEG))


def pytest_sessionfinish(session: pytest.Session) -> None:
    """Turn a skip into a failure under ``--no-skips``."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, and --no-skips forbids it.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
