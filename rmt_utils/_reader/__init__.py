"""How checks and explorers look to a reader, on the site and in a notebook alike."""

from dataclasses import dataclass, field


@dataclass
class _Mode:
    enabled: bool = False
    sentences: tuple[str, ...] = ()
    numbers: dict[str, str] = field(default_factory=dict)


#: Set by `rmt_utils.checks.reader_mode`.
MODE = _Mode()
