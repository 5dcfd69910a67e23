"""The search: what comes first, what it shows, and where it leads."""

import re

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize(
    ("words", "chapter"),
    [
        ("leave-one-out", "leave-one-out"),
        ("learning curve", "how-much-data"),
        ("Double Descent", "double-descent"),
        ("resolvent", "resolvents"),
        ("tangent kernel", "feature-learning"),
    ],
)
def test_the_chapter_on_the_query_comes_first_and_opens_at_the_passage(site, visit, words, chapter):
    page = visit(f"{site}search.html?q={words}")
    first = page.locator("#search-results li").first
    first.locator("p.context").wait_for()
    first.locator("> a").click()
    page.wait_for_url(f"**/{chapter}.html#*")
    page.settle()
    passage = page.locator(f"[id='{page.url.partition('#')[2]}']")
    expect(passage).to_be_in_viewport()
    # A term is defined without the hyphens that it has as an adjective.
    expect(passage).to_contain_text(words.replace("-", " "), ignore_case=True)


def test_excerpts_are_prose_and_the_query_can_be_read(site, visit):
    page = visit(f"{site}search.html?q=resolvent")
    page.locator("#search-results p.context").first.wait_for()
    page.settle()
    expect(page.locator("p.context .math:not(:has(mjx-container))")).to_have_count(0)
    assert page.locator("p.context mjx-container").count() > 0
    excerpts = page.locator("p.context").all_inner_texts()
    assert [text for text in excerpts if re.search(r"ipynb|\\|\$", text) or len(text) < 20] == []
    icon, field = (
        page.locator(f".bd-search-container form > {part}").bounding_box()
        for part in ("i", "input")
    )
    assert icon["x"] + icon["width"] <= field["x"]
    assert page.problems == []
