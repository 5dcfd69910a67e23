"""What a reader does on the site: follow links, enlarge, search, print, and wait for a page."""

import gzip
import io
import re
import unicodedata
from urllib.parse import urldefrag, urlsplit

import pytest
import yaml
from playwright.sync_api import expect
from pypdf import PdfReader

from tools.chapters import ROOT, notebooks

CHAPTER = "book/dynamics/gradient-flow.html"
LEDGER = "book/appendix/claims.html"


def test_a_ledger_link_unfolds_the_solution_that_holds_its_check(site, visit):
    chapter = visit(site + CHAPTER)
    anchor = chapter.locator("details.solution .rmt-check").first.get_attribute("id")
    expect(chapter.locator(f"#{anchor}")).to_be_hidden()
    page = visit(site + LEDGER)
    page.locator(f"article a[href$='#{anchor}']").first.click()
    page.wait_for_url(f"**#{anchor}")
    page.evaluate("async () => await MathJax.startup.promise")
    expect(page.locator(f"#{anchor} p")).to_be_in_viewport()
    assert page.problems == []


def test_a_link_within_a_page_unfolds_its_target(site, visit):
    page = visit(site + CHAPTER)
    target = page.locator("details.solution .rmt-check").last
    page.evaluate("(id) => { location.hash = id; }", target.get_attribute("id"))
    expect(target.locator("p")).to_be_in_viewport()


def test_a_tap_anywhere_on_its_title_opens_a_solution(site, phone):
    page = phone(site + CHAPTER)
    solution = page.locator("details.solution").first
    title = solution.locator("summary").first
    expect(title).to_have_text(re.compile(r"^Solution to Exercise \d+\.1$"))
    for x in (30, 130, 180, 300):
        expect(solution.locator("> section")).to_be_hidden()
        title.tap(position={"x": x, "y": 10})
        expect(solution.locator("> section")).to_be_in_viewport()
        title.tap(position={"x": x, "y": 10})
    assert page.url == site + CHAPTER


@pytest.mark.parametrize("leaves", [False, True], ids=["same page", "other page"])
def test_back_returns_to_the_link_though_the_address_has_a_fragment(site, visit, leaves):
    page = visit(f"{site}{CHAPTER}#ch-gradient-flow")
    address = "a[href*='.html#']" if leaves else "a[href^='#equation']:not(.headerlink)"
    link = page.locator(f"article p {address}:visible").last
    link.click()
    page.wait_for_url(lambda url: not url.endswith("#ch-gradient-flow"))
    page.go_back()
    page.settle()
    expect(link).to_be_in_viewport()


def test_the_contents_close_after_a_tap_on_a_phone(site, phone):
    page = phone(site + CHAPTER)
    for _ in range(2):  # and they can be opened again
        page.locator("button.secondary-toggle:visible").tap()
        page.locator("dialog[open]").get_by_role("link", name="Summary").tap()
        expect(page.locator("dialog[open]")).to_have_count(0)
        expect(page.locator("#summary h2")).to_be_in_viewport()


def test_a_fold_has_one_triangle(site, visit):
    title = visit(site + CHAPTER).locator("details.hide p.collapsed").first
    expect(title).to_have_css("display", "list-item")
    assert title.evaluate("(e) => getComputedStyle(e, '::after').content") == "none"


def test_a_passed_check_is_one_line_until_it_is_opened(site, visit):
    check = visit(site + CHAPTER).locator(".rmt-check").first
    expect(check.locator("p")).to_be_hidden()
    check.locator("summary").click()
    expect(check.locator("p")).to_contain_text("measured", use_inner_text=True)


def test_a_tap_enlarges_a_figure_on_a_phone(site, phone):
    page = phone(site + CHAPTER, color_scheme="dark")
    page.locator("img.rmt-figure[width='740']").first.tap()
    enlarged = page.locator("dialog.rmt-enlarged")
    assert enlarged.locator("img").bounding_box()["width"] >= 740  # its text is then 14 px or more
    expect(enlarged.locator("img")).to_have_css("filter", "none")
    assert enlarged.evaluate("(e) => (e.scrollLeft = 1000, e.scrollLeft)") > 300
    enlarged.locator("button").tap()
    expect(enlarged).to_have_count(0)


@pytest.mark.parametrize("path", notebooks(), ids=lambda path: path.stem)
def test_a_first_visit_is_light(site, visit, path):
    page = visit(f"{site}{path.relative_to(ROOT).with_suffix('.html').as_posix()}")
    page.settle()
    files = [ROOT / "_build/html" / urlsplit(url.removeprefix(site)).path for url in page.loaded]
    has_mathematics = page.locator("article .math").count() > 0
    assert any(file.suffix == ".woff" for file in files) >= has_mathematics, "it has not loaded"
    assert sum(len(gzip.compress(file.read_bytes(), 6)) for file in files) <= 900_000


def test_the_icons_show_without_their_script(site, visit):
    page = visit(site + CHAPTER)
    assert page.locator("i.fa-download").bounding_box()["width"] > 8
    assert page.evaluate("""document.fonts.check('900 1em "Font Awesome 6 Free"')""")


def test_the_ledger_lists_each_statement_and_explains_each_correction(site, visit):
    items = yaml.safe_load((ROOT / "book/appendix/claims.yml").read_text("utf-8"))
    page = visit(site + LEDGER)
    expect(page.locator(".bd-sidebar-secondary .toc-h3:visible")).to_have_count(len(items))
    corrected = page.locator("section section section:has(.sd-badge:text-is('corrected'))")
    assert corrected.count() == sum(item["standing"] == "corrected" for item in items)
    for entry in corrected.all():
        expect(entry).to_contain_text("What is wrong:")
        link = entry.locator("a[href^='corrections.html']").first.get_attribute("href")
        assert urldefrag(link).fragment


def test_printing_in_the_dark_gives_dark_ink_and_every_fold(site, visit):
    page = visit(site + CHAPTER, color_scheme="dark")
    folds = page.locator("article details:is(.solution, .sd-dropdown) > :not(summary)")
    longest_phrases = [
        max(re.findall(r"[a-z]+(?: [a-z]+){2,4}", text), key=len)
        for text in folds.locator("> p:first-of-type").all_text_contents()
    ]
    assert len(longest_phrases) >= 3
    paper = PdfReader(io.BytesIO(page.pdf(format="A4")))
    text = unicodedata.normalize("NFKC", "".join(sheet.extract_text() for sheet in paper.pages))
    text = re.sub(r"\s", "", text)
    assert [phrase for phrase in longest_phrases if phrase.replace(" ", "") not in text] == []
    figures = sum(len(sheet.images) for sheet in paper.pages)
    assert figures >= page.locator("img.rmt-figure").count()
    expect(page.locator("article details[open]")).to_have_count(0)  # the screen is as it was

    page.emulate_media(media="print")
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    expect(page.locator("div.cell_input").last).to_have_css("break-inside", "avoid")
    ink = page.locator("article p").first.evaluate("(e) => getComputedStyle(e).color")
    assert max(map(int, re.findall(r"\d+", ink))) < 80
