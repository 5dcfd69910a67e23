"""Keep a reader's copy of the plain edition up to date, and never lose an edit.

A folder of notebooks carries a record of the files as they were handed out. Only a file that
still matches its record is ever replaced or removed. ``python -m tools.working_copy`` clears the
built edition in that way; it needs no installed package, because ``make clean`` calls it.
"""

import hashlib
import json
import re
import shutil
import tempfile
from pathlib import Path

FOLDER = "notebooks"
INDEX = "00-index.ipynb"
RECORD = ".as-built.json"


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _digests(folder: Path) -> dict[str, str]:
    files = (path for path in sorted(folder.iterdir()) if path.is_file())
    return {path.name: _digest(path) for path in files if not path.name.startswith(".")}


def _write(path: Path, content: bytes) -> None:
    """Write all of a file or none of it."""
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(content)
    draft.replace(path)


def _recorded(folder: Path) -> dict[str, str]:
    """Return a folder's record. If it is lost or damaged, every file there counts as edited."""
    try:
        digests = json.loads((folder / RECORD).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return digests if isinstance(digests, dict) else {}


def _remove_untouched(folder: Path) -> None:
    recorded = _recorded(folder)
    for name, digest in _digests(folder).items():
        if recorded.get(name) == digest:
            (folder / name).unlink()


def _page(name: str) -> str:
    """Return a file's name without its number, which changes when chapters are added or moved."""
    return re.sub(r"^(\d\d[a-z]?|A\d+)-", "", name)


def _signpost(target: str) -> bytes:
    text = f"This page is now [{target}]({target})."
    cell = {"cell_type": "markdown", "metadata": {}, "source": text}
    return json.dumps(
        {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    ).encode()


def record(built: Path) -> None:
    """Note what a newly built edition holds."""
    _write(built / RECORD, json.dumps(_digests(built), indent=1).encode())


def update(built: Path, copy: Path) -> dict[str, str]:
    """Renew the untouched files of a copy.

    Return the edited files that the book has changed too, each with the book's name for it.
    """
    copy.mkdir(exist_ok=True)
    handed_out, current = _recorded(copy), _digests(built)
    _remove_untouched(copy)
    kept, today = _digests(copy), {_page(name): name for name in current}
    files = {name: (built / name).read_bytes() for name in current}
    # The links in an edited notebook still use the numbers of its own edition.
    for name in (name for name in kept if name.endswith(".ipynb")):
        for link in re.findall(rb"\]\(([\w-]+\.ipynb)", (copy / name).read_bytes()):
            if target := today.get(_page(link.decode())):
                files.setdefault(link.decode(), _signpost(target))
    for name, content in files.items():
        if not (copy / name).exists():
            _write(copy / name, content)
        if (copy / name).read_bytes() == content:
            handed_out[name] = _digest(copy / name)
    _write(copy / RECORD, json.dumps(handed_out, indent=1).encode())
    theirs = {name: today[_page(name)] for name in kept if _page(name) in today}
    return {name: ours for name, ours in theirs.items() if handed_out.get(name) != current[ours]}


def remove_build(built: Path, copy: Path) -> None:
    """Remove a built edition; what a reader changed or added there moves into the copy."""
    if not built.exists():
        return
    _remove_untouched(built)
    (built / RECORD).unlink(missing_ok=True)
    if any(path.is_file() for path in built.rglob("*")):
        copy.mkdir(exist_ok=True)
        refuge = tempfile.mkdtemp(prefix="rescued-", dir=copy)
        shutil.copytree(built, refuge, dirs_exist_ok=True)
        print(f"Your changes in {built} are now in {refuge}.")
    shutil.rmtree(built)


if __name__ == "__main__":
    remove_build(Path("_build", FOLDER), Path(FOLDER))
