"""Read one set of Bonn EEG recordings, zipped or unpacked, and check its values."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from .._base import Array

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
