"""Every name on the rendered API page exists, and its example runs."""

import inspect
import pkgutil
import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.base import BaseEstimator
from sphinx.ext.autodoc.mock import mock, undecorate

import rmt_utils as rmt
from tools.chapters import ROOT

X = pd.DataFrame(np.random.default_rng(0).standard_normal((120, 20))).add_prefix("c") / 5
Y = (X["c0"] > 0).astype(int)


@pytest.fixture(scope="module")
def page():
    html = (ROOT / "_build/html/book/appendix/api.html").read_text("utf-8")
    return BeautifulSoup(html, "html.parser").article


def listed(page, heading):
    """Yield each documented object, with the names that the page sets in bold under a heading."""
    for signature in page.select("dt.sig[id]"):
        with mock(["torch", "torchvision", "safetensors"]):  # the site is tested without them
            item = undecorate(pkgutil.resolve_name(signature["id"]))
        for title in signature.find_next_sibling("dd").select(":scope > dl.field-list > dt"):
            if title.text.startswith(heading):
                entries = title.find_next_sibling("dd").select("p:has(> strong:first-child)")
                leads = [re.split(r" \(| –", entry.text)[0] for entry in entries]
                yield item, [name.strip("*") for lead in leads for name in lead.split(", ")]


def example(kind):
    if issubclass(kind, BaseEstimator):
        return kind().fit(X, Y)
    makers = {
        rmt.Tuning: lambda: rmt.tune(X, Y),
        rmt.LearningCurve: lambda: rmt.learning_curve(X, Y),
        rmt.Mixture: lambda: rmt.Mixture(np.eye(2), np.ones((2, 2)), [5, 5]),
    }
    return makers[kind]() if kind in makers else kind


def test_every_parameter_exists(page):
    documented = list(listed(page, "Parameters"))
    sources = (path.read_text("utf-8") for path in (ROOT / "rmt_utils").rglob("*.py"))
    assert len(documented) >= sum(text.count("    Parameters\n") for text in sources) > 0
    for item, names in documented:
        assert set(names) <= set(inspect.signature(item).parameters), item


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_attribute_exists(page):
    documented = dict(listed(page, "Attributes"))
    assert {"error_", "standard_error_", "baseline_"} <= set(documented[rmt.RandomFeatureRidgeCV])
    for kind, names in documented.items():
        known = {*dir(example(kind)), *getattr(kind, "__dataclass_fields__", ())}
        assert set(names) <= known, kind


def test_the_first_example_runs_on_a_table_with_text(page):
    namespace = {}
    exec(page.select_one("#from-a-table-to-a-model pre").text, namespace)
    table, price, model = (namespace[name] for name in ("table", "price", "model"))
    assert model.score(table, price) > 0.99
    with pytest.raises(ValueError, match=r"column 'town'.*TableEncoder"):
        rmt.RandomFeatureRidgeCV().fit(table, price)
