"""How checks and explorers look to a reader, on the site and in a notebook alike."""

from types import SimpleNamespace

#: Set by `rmt_utils.checks.reader_mode`.
MODE = SimpleNamespace(enabled=False, sentences=(), numbers={})
