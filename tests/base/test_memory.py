import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import rmt_utils as rmt
from rmt_utils._base import memory

pytestmark = pytest.mark.filterwarnings("ignore:The rows of x:UserWarning")
linux = pytest.mark.skipif(sys.platform != "linux", reason="these limits are read on Linux only")

WORK = {
    "kernel": lambda x, y: rmt.kernel("relu", x),
    "theory": lambda x, y: rmt.RandomFeatureTheory(x, y, x[:50], y[:50]).errors(99, 1),
    "tune": lambda x, y: rmt.tune(x, y, x[:50], y[:50], ["relu", "erf"], 99, 1, progress=False),
    "network": lambda x, y: rmt.RandomFeatureRidge(width=len(x)).fit(x, y),
}

UNDER_A_LIMIT = """
import resource, psutil, rmt_utils as rmt
x, y = rmt.datasets.load_mnist()
rmt.RandomFeatureTheory(x[:300], y[:300], x[:9], y[:9])  # BLAS maps its buffers on first use
limit = psutil.Process().memory_info().vms + 2**28
resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))
for work in rmt.RandomFeatureTheory, rmt.tune:
    try:
        work(x, y, x[:9], y[:9])
    except MemoryError as error:
        print(error)
rmt.RandomFeatureTheory(x[:300], y[:300], x[:9], y[:9])
"""


@pytest.fixture(scope="module")
def mnist():
    return rmt.datasets.load_mnist()


@pytest.fixture
def peak_bytes():
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()


def largest_sizes(message):
    return [
        int(n.replace(",", "")) for n in re.findall(r"largest n that fits is ([\d,]+)", message)
    ]


@pytest.mark.parametrize("work", WORK)
def test_all_of_mnist_is_refused_before_anything_large_is_made(
    work, mnist, peak_bytes, monkeypatch
):
    monkeypatch.setattr(memory, "available_bytes", lambda: 16 * 2**30)
    with pytest.raises(MemoryError, match=r"(n|width) = 60,000 needs [\d.]+ GiB.* largest \1 that"):
        WORK[work](*mnist)
    assert peak_bytes() < mnist[0].nbytes


@pytest.mark.parametrize("work", ["kernel", "theory", "tune"])
def test_the_largest_size_named_does_fit(work, mnist, peak_bytes, monkeypatch):
    room = 20 * 2**20 if work == "kernel" else 90 * 2**20
    monkeypatch.setattr(memory, "available_bytes", lambda: room)
    x, y = np.ascontiguousarray(mnist[0][:9000, 400:420]), mnist[1]
    with pytest.raises(MemoryError) as refusal:
        WORK[work](x, y[:9000])
    (n,) = largest_sizes(str(refusal.value))
    with pytest.raises(MemoryError):
        WORK[work](x[: n + 1], y[: n + 1])
    WORK[work](x[:n], y[:n])
    assert peak_bytes() < room + 2**22  # the samples and the cache-sized blocks are not counted


@linux
def test_all_of_mnist_is_refused_under_an_address_space_limit():
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_LIMIT],
        capture_output=True,
        text=True,
        cwd=Path(rmt.__file__).parents[1],
    )
    assert done.returncode == 0, done.stderr
    sizes = largest_sizes(done.stdout)
    assert len(sizes) == 2
    assert all(300 < n < np.sqrt(2**28 / 8) for n in sizes)


V1 = "5:cpu,cpuacct:/other\n4:memory:/slurm/job_1\n0::/\n"
V2 = "0::/slurm/job_1\n"
UNLIMITED_V1 = 2**63 - 4096


@linux
@pytest.mark.parametrize(
    ("groups", "files", "limited"),
    [
        ("0::/\n", {"memory.max": 1000}, True),
        (V2, {"slurm/job_1/memory.max": 1000}, True),
        (V2, {"slurm/job_1/memory.max": "max", "slurm/memory.max": 1000}, True),
        (V2, {"slurm/job_1/memory.max": "max", "slurm/job_2/memory.max": 1000}, False),
        (V1, {"memory/slurm/job_1/memory.limit_in_bytes": 1000}, True),
        (V1, {"memory/memory.limit_in_bytes": 1000}, True),
        (V1, {"memory/memory.limit_in_bytes": UNLIMITED_V1}, False),
        (V1, {"memory/other/memory.limit_in_bytes": 1000}, False),
        (None, {}, False),
    ],
    ids=[
        "v2-container", "v2-nested", "v2-parent", "v2-another-job",
        "v1-nested", "v1-container", "v1-unlimited", "v1-another-controller", "no-cgroups",
    ],
)  # fmt: skip
def test_a_control_groups_limit_counts(groups, files, limited, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_CGROUP_ROOT", tmp_path)
    for name, content in (files | {"cgroup": groups} if groups else files).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert (memory.available_bytes() == 0) == limited


@pytest.mark.parametrize(
    "predict",
    [
        lambda *data: rmt.RandomFeatureTheory(*data).errors([50, 900], 0.1),
        lambda *data: rmt.RandomFeatureTheory(*data).error_rate([50, 900], 0.1),
        lambda *data: rmt.RandomFeatureTheory(*data).flow_errors(50, [0.1, 1]),
    ],
    ids=["errors", "error_rate", "flow_errors"],
)
def test_100000_test_points_need_little_more_than_their_kernel_vectors(predict, rng, peak_bytes):
    n = 250
    x = rng.standard_normal((n + 100, 5)) / np.sqrt(5)
    y = np.sign(x[:, 0])
    many = predict(x[:n], y[:n], np.tile(x[n:], (1000, 1)), np.tile(y[n:], 1000))
    assert peak_bytes() < 1.5 * 8 * n * 100_000  # a matrix over the test points would be 400 times
    assert_allclose(many, predict(x[:n], y[:n], x[n:], y[n:]), rtol=1e-8)


def test_a_networks_memory_does_not_grow_with_the_samples(rng, peak_bytes):
    x = rng.standard_normal((400_000, 3))
    rmt.RandomFeatureRidge(width=256, fit_intercept=True).fit(x, x[:, 0])
    assert peak_bytes() < 8 * len(x) * 256 / 2  # half of the features


@pytest.mark.filterwarnings("ignore:The best predicted error")
def test_a_hundred_classes_are_rated_in_blocks(rng, peak_bytes):
    x, labels = rng.standard_normal((3200, 20)) / np.sqrt(20), np.arange(3200) % 100
    parts = x[:200], labels[:200], x[200:], labels[200:]
    result = rmt.tune(*parts, "relu", 256, 0.1, task="classification")
    assert peak_bytes() < 8 * 3000 * 99**2  # one matrix for each validation sample
    assert result.best.error == pytest.approx(0.99, abs=4 * np.sqrt(0.01 / 3000))  # pure noise


@pytest.mark.parametrize(("rows", "row_size"), [(0, 5), (10, 3), (10, 100), (3, 0)])
def test_blocks_cover_each_row_once(rows, row_size):
    parts = list(memory.blocks(rows, row_size, floats=10))
    assert [i for part in parts for i in range(part.start, part.stop)] == list(range(rows))
    assert all((part.stop - part.start) * row_size <= max(10, row_size) for part in parts)


@pytest.mark.parametrize("width", [np.inf, 100])
def test_a_pool_is_solved_within_the_six_matrices_checked_for(width, rng, peak_bytes):
    x = rng.standard_normal((600, 12))
    theory = rmt.SampleTheory(x, np.sin(x[:, 0]), "relu")
    built, _ = tracemalloc.get_traced_memory()
    tracemalloc.reset_peak()
    theory.errors(200, 1e-3, width)
    assert peak_bytes() - built < 6 * 8 * len(x) ** 2
