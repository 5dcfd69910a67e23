import re
import subprocess
import sys

import rmt_utils as rmt
from tools.chapters import ROOT
from tools.run import HOME, first_figure


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, rmt_utils; print(*{'torch', 'matplotlib', 'ipywidgets'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_the_api_page_lists_every_export():
    page = (ROOT / "book/appendix/api.md").read_text("utf-8")
    assert [name for name in rmt.__all__ if not re.search(rf"rmt_utils\.{name}\b", page)] == []


def test_the_readme_example_trains_a_network_as_good_as_predicted():
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    names = {}
    exec(example, names)
    assert len(example.strip().splitlines()) <= 7
    model, x, y = names["model"], names["x"], names["y"]
    measured = 1 - model.score(x[1::2], y[1::2])
    # Each half has about this much sampling noise.
    assert abs(measured - model.error_) <= 3 * 2**0.5 * model.standard_error_ < model.baseline_ / 4


def test_the_readme_figure_is_the_home_page_figure():
    assert (ROOT / "book/start/prediction.png").read_bytes() == first_figure(HOME)
