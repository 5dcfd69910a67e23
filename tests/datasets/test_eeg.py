"""The loader, on made-up recordings served from a loopback address."""

import hashlib
import io
import socket
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from conftest import eeg_is_on_disk
from rmt_utils.datasets import _eeg, load_bonn_eeg

VALUES = np.random.default_rng(0).integers(-2048, 2048, (100, 12)).astype("<i2")


def texts(values=VALUES, name="O/O{:03d}.txt", newline="\r\n", encoding="ascii"):
    order = np.random.default_rng(0).permutation(len(values))
    return {
        name.format(i + 1): "".join(f"{value}{newline}" for value in values[i]).encode(encoding)
        for i in order
    }


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


GOOD = zipped(texts())
MAC_LITTER = {"__MACOSX/O/._O001.txt": b"\x00\x05\x16\x07", "O/.DS_Store": b"\x00"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, body, missing_bytes = next(self.server.first_replies, self.server.reply)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body) + missing_bytes))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Stand in for the real host in every test of this file."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply = [], (200, GOOD, 0)
        server.first_replies = iter([])
        monkeypatch.setattr(_eeg, "_SOURCE", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.serve_forever, args=(0.005,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def cache(monkeypatch, tmp_path):
    """Give an empty cache, and make VALUES the published content of every set."""
    monkeypatch.delenv("RMT_DATA_DIR", raising=False)
    monkeypatch.setattr(_eeg.pooch, "os_cache", lambda name: tmp_path / "cache" / name)
    monkeypatch.setattr("pooch.core.time", Mock())  # no waiting between attempts
    monkeypatch.setattr(_eeg, "LENGTH", VALUES.shape[1])
    digest = hashlib.sha256(VALUES.tobytes()).hexdigest()
    for name, entry in list(_eeg.SETS.items()):
        monkeypatch.setitem(_eeg.SETS, name, entry._replace(sha256=digest))
    return tmp_path / "cache" / "rmt-utils" / "bonn-eeg"


@pytest.fixture
def folder(cache, monkeypatch, tmp_path):
    monkeypatch.setenv("RMT_DATA_DIR", str(tmp_path / "my [données]"))
    return tmp_path / "my [données]" / "bonn-eeg"


def test_download_shows_the_terms_and_happens_once(cache, server, capsys):
    for _ in range(2):
        x, labels = load_bonn_eeg("B")
        assert_array_equal(x, VALUES.astype(float), strict=True)
        assert labels.tolist() == ["B"] * 100
    assert server.requests == ["/21872/o.zip"]
    assert capsys.readouterr().err.count("research and education only") == 1
    assert {path.name: path.read_bytes() for path in cache.iterdir()} == {"o.zip": GOOD}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((403, b"", 0), "403"),
        ((200, GOOD[:500], 500), "Connection broken"),
        ((200, GOOD[:500], 0), "not a complete, readable zip"),
        ((200, b"<html>Sign in</html>", 0), "not a complete, readable zip"),
        ((200, zipped(texts(VALUES + 1)), 0), "differ from the published"),
        ((200, zipped(texts(VALUES[:99])), 0), "the first being O100.txt"),
    ],
    ids=["forbidden", "cut-off", "truncated", "web-page", "wrong-values", "incomplete"],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(cache, server, reply, cause):
    server.reply = reply
    with pytest.raises(FileNotFoundError, match=cause) as caught:
        load_bonn_eeg("BE")
    assert all(word in str(caught.value) for word in ("o.zip", "s.zip", str(cache), "RMT_DATA_DIR"))
    assert list(cache.iterdir()) == []
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "fault",
    [(503, b"", 0), (200, GOOD[:500], 500), (200, b"<html>Busy</html>", 0)],
    ids=["unavailable", "cut-off", "web-page"],
)
def test_a_passing_fault_is_retried(cache, server, fault):
    server.first_replies = iter([fault, fault])
    assert_array_equal(load_bonn_eeg("B")[0], VALUES)
    assert {path.name: path.read_bytes() for path in cache.iterdir()} == {"o.zip": GOOD}


DOWNLOAD = """
import pathlib, sys
from rmt_utils.datasets import _eeg
_eeg._SOURCE, _eeg._cache = sys.argv[1], lambda: pathlib.Path(sys.argv[2])
_eeg.load_bonn_eeg("B")
"""


def test_a_killed_download_leaves_nothing(cache):
    with socket.create_server(("127.0.0.1", 0)) as host:
        host.settimeout(120)
        source = f"http://127.0.0.1:{host.getsockname()[1]}"
        command = [sys.executable, "-c", DOWNLOAD, source, cache]
        root = Path(_eeg.__file__).parents[2]
        with subprocess.Popen(command, cwd=root) as process, host.accept()[0] as connection:
            connection.recv(4096)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n" + GOOD[:2000])
            process.kill()
    assert list(cache.iterdir()) == []


@pytest.mark.parametrize("silent", [False, True], ids=["refused", "silent"])
def test_no_network(cache, folder, monkeypatch, silent):
    monkeypatch.setattr(_eeg, "_TIMEOUT_SECONDS", 0.1)
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        if silent:
            dead_end.listen()
        monkeypatch.setattr(_eeg, "_SOURCE", f"http://127.0.0.1:{dead_end.getsockname()[1]}")
        with pytest.raises(FileNotFoundError, match=r"Could not download o\.zip") as caught:
            load_bonn_eeg("B")
    assert f"Put them in {folder}" in str(caught.value)
    assert list(cache.iterdir()) == []


def test_a_cache_that_cannot_be_created(cache, server):
    write(cache.parent, {cache.name: b"a file in the way"})
    with pytest.raises(FileNotFoundError, match="RMT_DATA_DIR"):
        load_bonn_eeg("B")
    assert server.requests == []


def test_a_damaged_cache_is_replaced(cache):
    write(cache, {"o.zip": GOOD[:500]})
    assert_array_equal(load_bonn_eeg("B")[0], VALUES)
    assert (cache / "o.zip").read_bytes() == GOOD


LAYOUTS = {
    "zip": {"o.zip": GOOD},
    "upper-case": {"O.ZIP": zipped(texts(name="O/O{:03d}.TXT"))},
    "mac": {"o.zip": zipped(texts() | MAC_LITTER)},
    "flat-lf": {"o.zip": zipped(texts(name="O{:03d}.txt", newline="\n"))},
    "backslashes": {"o.zip": zipped(texts(name="O\\O{:03d}.txt"))},
    "unpacked": texts() | MAC_LITTER,
    "unpacked-nested": texts(name="o/O/o{:03d}.TXT", newline="\n"),
    "unpacked-flat-bom": texts(name="O{:03d}.txt", encoding="utf-8-sig"),
    "unpacked-beside-bad-zip": texts() | {"o.zip": b""},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_loads_the_same(folder, server, layout):
    write(folder, LAYOUTS[layout])
    assert_array_equal(load_bonn_eeg("B")[0], VALUES)
    assert server.requests == []


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"o.zip": GOOD[:60] + bytes(20) + GOOD[80:]}, "o.zip: it is not a complete"),
        (texts() | {"O/O007.txt": b"1\n2\n"}, "O007.txt has 2 values"),
        (texts() | {"O/O007.txt": b"voltage\n"}, "O007.txt is not UTF-8 text of 16-bit"),
        (texts() | {"O/O007.txt": b"70000\n"}, "O007.txt is not UTF-8 text of 16-bit"),
        (texts(VALUES[::-1]), "differ from the published"),
    ],
)
def test_a_damaged_copy_of_the_users_is_reported_and_kept(folder, server, files, cause):
    write(folder, files)
    with pytest.raises(ValueError, match=cause):
        load_bonn_eeg("B")
    assert all((folder / name).read_bytes() == content for name, content in files.items())
    assert not eeg_is_on_disk()
    assert server.requests == []


def test_sets_come_in_the_order_asked_from_either_place(folder, cache, server):
    write(folder, {"s.zip": zipped(texts(name="S{:03d}.txt"))})
    write(cache, {"o.zip": GOOD})
    assert load_bonn_eeg(["e", "B"])[1].tolist() == ["E"] * 100 + ["B"] * 100
    assert server.requests == []


def test_availability_needs_all_five_sets_and_never_downloads(folder, server):
    for prefix in "ZONFS":
        assert not eeg_is_on_disk()
        write(folder, {f"{prefix}.zip": zipped(texts(name=prefix + "{:03d}.txt"))})
    assert eeg_is_on_disk()
    assert server.requests == []


@pytest.mark.parametrize("sets", ["", "BB", "OS", ["BE"], 2, None])
def test_bad_sets_are_refused(cache, server, sets):
    with pytest.raises(ValueError, match="sets"):
        load_bonn_eeg(sets)
    assert server.requests == []


@pytest.mark.eeg
def test_the_real_recordings(server):
    x, labels = load_bonn_eeg("ABCDE")
    assert x.shape == (500, 4097)
    spread = {name: x[labels == name].std() for name in "ABCDE"}
    assert spread.pop("E") > 3 * max(spread.values())  # only set E records seizures
    assert server.requests == []
