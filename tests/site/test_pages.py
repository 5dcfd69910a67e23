"""Every page of the built site, as a reader's browser shows it."""

import io
import json
import re
from functools import cache
from urllib.parse import unquote, urldefrag
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tools.chapters import ROOT, notebooks, pages

EXPLORER_PAGE = "book/foundations/resolvents.html"

UNFOLD = """async () => {
  for (const e of document.querySelectorAll("article details")) e.open = true;
  for (const e of document.images) e.loading = "eager";
  await Promise.all([...document.images].map((e) => e.decode()));
}"""
# Boxes that hide some of their content, each with whether the page says so.
SCROLLING = """() => [...document.querySelectorAll(
  "article :is(div.math mjx-container, .pst-scrollable-table-container, pre)"
)].filter((e) => e.checkVisibility() && e.scrollWidth > e.clientWidth + 2).map((e) => ({
  isMath: e.matches("mjx-container"),
  text: e.textContent.slice(0, 60),
  isMarked: e.matches(".rmt-goes-on") && e.hint.checkVisibility(),
}))"""
PROSE = """() => {
  const copy = document.querySelector("article").cloneNode(true);
  for (const e of copy.querySelectorAll("pre, code, mjx-container, script")) e.remove();
  return copy.textContent;
}"""
# Formulas that fade out as if they went on, though all that can be seen of them fits.
FADED_NEEDLESSLY = """() => [...document.querySelectorAll("mjx-container.rmt-goes-on")].filter(
  (e) => e.checkVisibility() && e.querySelector("mjx-math").scrollWidth <= e.clientWidth - 2
).map((e) => e.textContent.slice(0, 60))"""
# Whatever passes the right edge without a scrolling box of its own is lost to the reader.
OVERFLOWING = """() => [...document.querySelectorAll("article *")].filter((e) => {
  if (e.getBoundingClientRect().right <= innerWidth + 1 || e.closest("mjx-assistive-mml")) {
    return false;
  }
  for (let box = e.parentElement; !box.matches("article"); box = box.parentElement) {
    if (["auto", "scroll"].includes(getComputedStyle(box).overflowX)) return false;
  }
  return true;
}).slice(0, 3).map((e) => e.tagName + " " + e.textContent.slice(0, 60))"""


@cache
def download(url):
    return build_opener(ProxyHandler({})).open(url).read()


def values(page, selector, expression):
    return page.eval_on_selector_all(selector, f"(all) => all.map((e) => {expression})")


def pixels(locator):
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("L"))


def assert_mathematics_is_typeset(page):
    assert values(page, "mjx-merror, mjx-assistive-mml [mathcolor=red]", "e.textContent") == []
    assert values(page, "article .math:not(:has(mjx-container))", "e.textContent") == []
    raw = r".{0,30}(?:\\[a-zA-Z(\[]+|\$|\{[a-z:]+\}`|```).{0,30}"
    assert re.findall(raw, page.evaluate(PROSE)) == []


def assert_links_and_images_work(page, site):
    for link in set(values(page, "a[href]", "e.href")):
        if link.startswith("http://127.0.0.1"):
            assert link.startswith(site), f"{link} leaves the site's sub-path"
            url, anchor = urldefrag(link)
            content = download(url)
            assert not anchor or f'id="{unquote(anchor)}"'.encode() in content, link
    assert all(values(page, "img", "e.naturalWidth > 0"))
    assert all(len(alt) > 20 for alt in values(page, "article img", "e.alt"))


def assert_sliders_work(page):
    for explorer in page.locator(".rmt-explorer").all():
        picture = explorer.locator("img")
        for slider in explorer.locator("input").all():
            start, height = slider.input_value(), picture.bounding_box()["height"]
            slider.press("End")  # so that both views are frames, wherever the slider began
            views = []
            for key in ("Home", "End"):
                slider.press(key)
                picture.evaluate("(e) => e.decode()")
                assert picture.bounding_box()["height"] == pytest.approx(height, abs=0.1)
                views.append(pixels(picture))
            rows = min(map(len, views))  # a screenshot rounds its box outwards
            assert not np.array_equal(views[0][:rows], views[1][:rows])
            slider.fill(start)


@pytest.mark.parametrize("name", pages())
def test_page(site, phone, name):
    page = phone(f"{site}{name}.html", color_scheme="dark")
    page.evaluate(UNFOLD)
    assert_mathematics_is_typeset(page)
    assert_links_and_images_work(page, site)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(OVERFLOWING) == []
    page.wait_for_function(f"({SCROLLING})().every((box) => box.isMarked)", timeout=20_000)
    assert page.evaluate(FADED_NEEDLESSLY) == []
    assert_sliders_work(page)

    page.set_viewport_size({"width": 1280, "height": 800})
    assert [box["text"] for box in page.evaluate(SCROLLING) if box["isMath"]] == []

    page.set_viewport_size({"width": 718, "height": 1000})  # A4, within margins of 1 cm
    page.emulate_media(media="print")
    assert page.evaluate(SCROLLING) == []
    assert page.evaluate(OVERFLOWING) == []
    assert page.problems == []


def test_figures_keep_dark_ink_on_white_in_dark_mode(site, visit):
    page = visit(site + EXPLORER_PAGE, color_scheme="dark")
    page.evaluate(UNFOLD)
    assert np.median(pixels(page.locator("article h1"))) < 60
    for picture in page.locator("img.rmt-figure:visible").all():
        shades = pixels(picture)
        assert np.median(shades) > 240
        assert shades.min() < 60


@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_a_slider_follows_the_pointer(site, visit, phone, device):
    page = (phone if device == "touch" else visit)(site + EXPLORER_PAGE)
    page.evaluate(UNFOLD)
    explorer = page.locator(".rmt-explorer").first
    slider, before = explorer.locator("input"), pixels(explorer.locator("img"))
    (slider.tap if device == "touch" else slider.click)(position={"x": 3, "y": 20})
    lowest = json.loads(explorer.locator("label").get_attribute("data-values"))[0]
    expect(explorer.locator("output")).to_have_text(lowest)
    explorer.locator("img").evaluate("(e) => e.decode()")
    assert not np.array_equal(pixels(explorer.locator("img")), before)


def test_thumb_label_and_picture_agree_after_back(site, visit):
    page = visit(site + EXPLORER_PAGE)
    explorer = page.locator(".rmt-explorer").first
    explorer.locator("input").press("End")
    page.locator("a.right-next").click()
    page.wait_for_url(lambda url: EXPLORER_PAGE not in url)
    page.go_back()
    page.settle()
    place, label = int(explorer.locator("input").input_value()), explorer.locator("label")
    expect(label.locator("output")).to_have_text(
        json.loads(label.get_attribute("data-values"))[place]
    )
    is_frame = explorer.locator("img").get_attribute("src") in explorer.get_attribute("data-frames")
    assert is_frame or place == int(label.get_attribute("data-start"))


def test_a_late_or_lost_frame_does_not_leave_the_old_picture_unmarked(site, visit):
    page, waiting = visit(site + EXPLORER_PAGE), {}
    explorer = page.locator(".rmt-explorer").first
    picture, status = explorer.locator("img"), explorer.locator("[role=status]")
    frames = [frame.rpartition("/")[2] for frame in explorer.get_attribute("data-frames").split()]
    for frame in (frames[0], frames[-1]):
        page.route(f"**/{frame}", lambda route: waiting.update({route.request.url: route}))
    for key, answer, text in [("End", "continue_", ""), ("Home", "abort", "This picture could")]:
        explorer.locator("input").press(key)
        expect(status).to_have_text("Loading…")
        expect(picture).not_to_have_css("opacity", "1")
        page.settle()
        getattr(waiting[picture.evaluate("(e) => e.src")], answer)()
        expect(status).to_have_text(re.compile(f"^{text or '$'}"))
        expect(picture).to_have_css("opacity", "0.1" if text else "1")


@pytest.mark.parametrize("medium", ["no scripts", "print"])
def test_a_frame_stands_alone(site, visit, medium):
    page = visit(site + EXPLORER_PAGE, java_script_enabled=medium == "print")
    page.emulate_media(media="print" if medium == "print" else "screen")
    explorer = page.locator(".rmt-explorer").first
    expect(explorer.locator("img")).to_be_visible()
    expect(explorer.locator("output")).to_have_text(re.compile(r"\d"))
    expect(explorer.locator("input")).to_be_hidden()


def test_the_front_door_leads_home(site, visit):
    visit(site, java_script_enabled=False).wait_for_url(f"{site}{pages()[0]}.html")


@pytest.mark.parametrize("path", notebooks(), ids=lambda path: path.stem)
def test_the_source_keeps_its_address(site, path):
    assert download(f"{site}_sources/{path.relative_to(ROOT).as_posix()}") == path.read_bytes()
