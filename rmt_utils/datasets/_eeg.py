"""The Bonn EEG recordings: find them on disk or download them, and check their values."""

import hashlib
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pooch

from .._base import Array, require_choice

_SOURCE = "https://www.ukbonn.de/site/assets/files"
_TIMEOUT_SECONDS = 30
_RETRIES = 2
_TERMS = (
    "The Bonn EEG data are for research and education only. Cite Andrzejak et al., "
    "Phys. Rev. E 64, 061907 (2001)."
)
RECORDINGS, LENGTH = 100, 4097


class BonnSet(NamedTuple):
    """A set's file prefix, its number on the host, and the digest of its values."""

    prefix: str
    asset: int
    sha256: str  # of the 100 × 4097 little-endian int16 array: hosts serve different zip files

    @property
    def archive(self) -> str:
        return f"{self.prefix.lower()}.zip"


SETS = {
    "A": BonnSet("Z", 21874, "a5c47c552848fa55911f102fad4fcb18c09d5bfd92a9823937224155855e3928"),
    "B": BonnSet("O", 21872, "2db43aad46c2049e621ec7dbb235034ede43b2de21479ce9526f80c429a0d660"),
    "C": BonnSet("N", 21871, "5e0c6f76c1f5301871f0870ecf468f4c2a37213cb7bdb76fa292542d39004722"),
    "D": BonnSet("F", 21870, "4a71eee1eb3256716d03e8ff8dbfcb5f6cbbe5e87e2e7a3ffa04ad3c511b1cd5"),
    "E": BonnSet("S", 21875, "60e026b43f7886f7551669b97382d8c1c7811f52decddc3486b323da87256437"),
}


def read_folder(folder: Path, wanted: BonnSet) -> Array | None:
    """Return the set from a folder, or None if it is absent; raise if it is only there damaged."""
    paths = sorted(path for depth in ("*", "*/*", "*/*/*") for path in folder.glob(depth))
    faults = []
    for path in paths:
        if path.parent == folder and path.name.lower() == wanted.archive:
            try:
                return read_archive(path, wanted)
            except (OSError, ValueError) as error:
                faults.append(f"{path.name}: {error}")
    if texts := [path for path in paths if _is_recording(path.name, wanted)]:
        try:
            return _assemble(((path.name, path.read_bytes()) for path in texts), wanted)
        except (OSError, ValueError) as error:
            faults.append(f"the unpacked files: {error}")
    if faults:
        raise ValueError(
            f"The EEG data in {folder} are damaged ({'; '.join(faults)}). Replace them with a "
            f"fresh {wanted.archive}, or remove them so that it is downloaded."
        )
    return None


def read_archive(file: Path | BinaryIO, wanted: BonnSet) -> Array:
    """Return the set held in a zip file; raise ``ValueError`` if it holds anything else."""
    try:
        with zipfile.ZipFile(file) as archive:
            names = {member: re.split(r"[/\\]", member)[-1] for member in archive.namelist()}
            members = (member for member, name in names.items() if _is_recording(name, wanted))
            return _assemble(((names[member], archive.read(member)) for member in members), wanted)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"it is not a complete, readable zip file ({error})") from error


def _is_recording(name: str, wanted: BonnSet) -> bool:
    return re.fullmatch(rf"{wanted.prefix}\d{{3}}\.txt", name, re.IGNORECASE) is not None


def _assemble(files: Iterable[tuple[str, bytes]], wanted: BonnSet) -> Array:
    rows = {int(name[1:4]): _parse(name, text) for name, text in files}
    numbers = range(1, RECORDINGS + 1)
    if missing := [number for number in numbers if number not in rows]:
        raise ValueError(
            f"{len(missing)} of {RECORDINGS} recordings are missing, "
            f"the first being {wanted.prefix}{missing[0]:03d}.txt"
        )
    recordings = np.array([rows[number] for number in numbers])
    if hashlib.sha256(recordings.tobytes()).hexdigest() != wanted.sha256:
        raise ValueError("the values differ from the published ones")
    return recordings


def _parse(name: str, text: bytes) -> Array:
    try:
        values = np.array(text.decode("utf-8-sig").split(), dtype="<i2")
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{name} is not UTF-8 text of 16-bit integers ({error})") from error
    if len(values) != LENGTH:
        raise ValueError(f"{name} has {len(values)} values, not {LENGTH}")
    return values


def load_bonn_eeg(sets: Iterable[str] = "BE") -> tuple[Array, Array]:
    """Load the EEG recordings of Andrzejak et al., Phys. Rev. E 64, 061907 (2001).

    They are for research and education only, and are :ref:`found on disk or downloaded <app-data>`.
    If that fails it raises ``FileNotFoundError``, and for a damaged copy ``ValueError``.

    Parameters
    ----------
    sets : str, default "BE"
        Letters from A to E. A and B are from healthy volunteers, the rest from epileptic patients.

    Returns
    -------
    x, labels : ndarray of shapes (100 * len(sets), 4097) and (100 * len(sets),)
        One recording of 23.6 s a row, by set and then by file number, and the letter of its set.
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
