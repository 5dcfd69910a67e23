"""Refuse work that cannot fit in memory, and cut large work into blocks."""

import bisect
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

_CGROUP = Path("/sys/fs/cgroup/memory.max")
_UNCHECKED_BYTES = 2**24  # asking the system costs more than so small a job


def available_bytes() -> int:
    """Return the least of free memory, a container's limit and the room under ``ulimit -v``."""
    limits = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        address_space = process.rlimit(psutil.RLIMIT_AS)[0]
        if address_space != psutil.RLIM_INFINITY:
            limits.append(address_space - used.vms)
        if _CGROUP.exists() and (limit := _CGROUP.read_text().strip()).isdigit():
            limits.append(int(limit) - used.rss)
    return max(min(limits), 0)


def require_memory(floats: Callable[[int], float], size: int, task: str, name: str = "n") -> None:
    """Raise ``MemoryError`` unless ``floats(size)`` float64 values fit; ``floats`` must rise."""
    need = 8 * floats(size)
    if need <= _UNCHECKED_BYTES or need <= (free := available_bytes()):
        return
    largest = bisect.bisect_right(range(1, size), free / 8, key=floats)
    raise MemoryError(
        f"{task} with {name} = {size:,} needs {need / 2**30:.1f} GiB, but {free / 2**30:.1f} GiB "
        f"are available. The largest {name} that fits is {largest:,}."
    )


def blocks(rows: int, row_size: int, floats: int = 2**15) -> Iterator[slice]:
    """Yield slices of rows holding about ``floats`` values; the default stays in the cache."""
    step = max(floats // max(row_size, 1), 1)
    for start in range(0, rows, step):
        yield slice(start, min(start + step, rows))
