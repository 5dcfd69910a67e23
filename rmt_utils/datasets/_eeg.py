"""The Bonn EEG recordings: find them on disk, or download them into the user's cache."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import numpy as np
import pooch

from .._base import Array
from .._base.inputs import require_choice
from ._eeg_files import RECORDINGS, SETS, BonnSet, read_archive, read_folder

_SOURCE = "https://www.ukbonn.de/site/assets/files"
_TIMEOUT_SECONDS = 30
_RETRIES = 2
_TERMS = (
    "The Bonn EEG data are for research and education only. Cite Andrzejak et al., "
    "Phys. Rev. E 64, 061907 (2001)."
)


def load_bonn_eeg(sets: Iterable[str] = "BE") -> tuple[Array, Array]:
    """Load the EEG recordings of Andrzejak et al., Phys. Rev. E 64, 061907 (2001).

    The data are for research and education only and do not ship with the
    package. Each set is looked for in ``$RMT_DATA_DIR/bonn-eeg/``, then in the
    user's cache, and is otherwise downloaded into the cache. It may be a zip
    file or unpacked, and its values are checked against a SHA-256 digest.

    Parameters
    ----------
    sets : str, default "BE"
        Letters from A to E, whose files are named Z, O, N, F and S. A and B
        come from healthy volunteers, C to E from patients with epilepsy.

    Returns
    -------
    x : ndarray of shape (100 * len(sets), 4097)
        One recording of 23.6 s a row, as float64: set after set in the order
        given, and by file number within a set.
    labels : ndarray of shape (100 * len(sets),)
        The letter of each recording's set.

    Raises
    ------
    FileNotFoundError
        If a set is not on disk and three attempts to download it fail.
    ValueError
        If the copy in ``$RMT_DATA_DIR`` is damaged.
    """
    names = [str(name).upper() for name in sets] if isinstance(sets, Iterable) else [str(sets)]
    for name in names:
        require_choice(name, "letter in sets", SETS)
    if not names or len(set(names)) < len(names):
        raise ValueError(f'sets is {sets!r}; name one set or more, once each, as in "BE".')
    parts = []
    for name in names:
        recordings = read_from_disk(SETS[name])
        parts.append(_download(SETS[name], names) if recordings is None else recordings)
    return np.vstack(parts).astype(np.float64), np.repeat(names, RECORDINGS)


def _cache() -> Path:
    return Path(pooch.os_cache("rmt-utils")) / "bonn-eeg"


def _own_folder() -> Path | None:
    root = os.environ.get("RMT_DATA_DIR")
    return Path(root).expanduser() / "bonn-eeg" if root else None


def read_from_disk(wanted: BonnSet) -> Array | None:
    """Return a set from the user's folder or the cache, or None if it is in neither."""
    folder = _own_folder()
    if folder is not None and (recordings := read_folder(folder, wanted)) is not None:
        return recordings
    with suppress(ValueError):  # a damaged cache is ours to replace; the user's folder is not
        return read_folder(_cache(), wanted)
    return None


def _download(wanted: BonnSet, names: list[str]) -> Array:
    cache = _cache()
    print(_TERMS, file=sys.stderr)

    def checked_download(url: str, scratch: str, store: pooch.Pooch) -> None:
        # Nothing is on disk until the values are checked, so even a killed process leaves nothing.
        Path(scratch).unlink()
        archive = BytesIO()
        pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)(url, archive, store)
        read_archive(archive, wanted)
        Path(scratch).write_bytes(archive.getvalue())

    store = pooch.create(
        cache,
        f"{_SOURCE}/{wanted.asset}/",
        registry={wanted.archive: None},
        retry_if_failed=_RETRIES,
    )
    try:
        (cache / wanted.archive).unlink(missing_ok=True)  # pooch would keep a damaged copy
        return read_archive(Path(store.fetch(wanted.archive, downloader=checked_download)), wanted)
    except (OSError, ValueError) as error:
        addresses = "".join(f"  {_SOURCE}/{SETS[n].asset}/{SETS[n].archive}\n" for n in names)
        raise FileNotFoundError(
            f"Could not download {wanted.archive}: {error}\n"
            f"Fetch these in a browser, or from the record doi:10.34810/data490:\n{addresses}"
            f"Put them in {_own_folder() or cache}, or in a folder bonn-eeg whose parent "
            "the environment variable RMT_DATA_DIR names."
        ) from error
