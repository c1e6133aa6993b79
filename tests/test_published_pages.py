"""The whole site and the slides, in Chromium with no network. The lessons are run once for both."""

import io
import os
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from lessons import LESSONS, cells
from PIL import Image
from websites import dead_links

import basketlib as bl

pytestmark = pytest.mark.browser

CLIPPED = """selector => [...document.querySelectorAll(selector)]
  .filter(each => each.scrollWidth > each.clientWidth + 1)
  .map(each => each.innerText.slice(0, 80))"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    from publishing import running, site, slides

    folder = tmp_path_factory.mktemp("published")
    lessons = running.run_all(LESSONS, folder / "site/notebooks")
    shutil.copytree(folder / "site/notebooks", folder / "slides")
    site.write(folder / "site", lessons)
    slides.write(folder / "slides", {LESSONS[n]: lessons[LESSONS[n]] for n in slides.LESSONS})
    return folder


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 1280, "height": 720}, offline=True)
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        browser.close()
    assert errors == []


def address(built, number, folder="site/notebooks"):
    return (built / folder / f"{LESSONS[number].stem}.html").as_uri()


def choose(page, name, label):
    control = page.locator(f".panel [name={name}]")
    if control.get_attribute("type") == "range":
        position = control.evaluate("(e, x) => JSON.parse(e.dataset.labels).indexOf(x)", label)
        control.fill(str(position))
    else:
        control.select_option(label=label)


def expect_as_live(page, live):
    from playwright.sync_api import expect

    expect(page.locator(".readout")).to_have_text(re.sub("<.*?>", "", live.readout.value))
    file = Path(url2pathname(urlsplit(page.locator(".panel img").evaluate("e => e.src")).path))
    assert Image.open(file).tobytes() == Image.open(io.BytesIO(live.picture.image.value)).tobytes()


def test_the_site_is_small_and_whole(built):
    assert sum(path.stat().st_size for path in (built / "site").rglob("*")) < 60e6
    assert dead_links(built) == []


@pytest.mark.parametrize("width", [390, 1280])
def test_no_page_is_clipped_and_the_widgets_have_controls(built, page, width):
    page.set_viewport_size({"width": width, "height": 720})
    moving = {}
    for path in sorted((built / "site").rglob("*.html")):
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate(CLIPPED, "html, pre, .highlight, .controls") == [], path.name
        if forms := page.locator(".panel form").count():
            moving[int(path.name[:2])] = forms
    assert moving == {0: 1, 2: 3, 3: 1, 4: 2, 5: 1, 6: 1, 7: 1, 11: 1, 12: 1, 14: 1, 15: 1}


@pytest.mark.parametrize("width", [390, 1280])
def test_the_labs_show_what_the_live_labs_do(built, page, width):
    page.set_viewport_size({"width": width, "height": 720})
    live = bl.widgets.noise_lab()
    page.goto(address(built, 6))
    expect_as_live(page, live)
    for name, value, label in [
        ("noise", 8, "8"),
        ("n_baskets", 300, "300"),
        ("noise_from", "other_themes", "other themes only"),
        ("noise", 16, "16"),
    ]:
        live.controls[name].value = value
        choose(page, name, label)
        expect_as_live(page, live)
    live = bl.widgets.sparsity_lab()
    page.goto(address(built, 7))
    for name, value in [("n_baskets", 50), ("probability", 0.3)]:
        live.controls[name].value = value
        choose(page, name, str(value))
    for seed in range(1, 11):
        live.controls["seed"].value = seed
        page.get_by_role("button", name="Fresh draw").click()
        expect_as_live(page, live)


def test_search_and_players_work_from_files_and_from_a_server(built, page):
    from playwright.sync_api import expect

    handler = partial(SimpleHTTPRequestHandler, directory=built / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            for root in [(built / "site").as_uri(), f"http://127.0.0.1:{server.server_port}"]:
                page.context.set_offline(root.startswith("file"))
                page.goto(f"{root}/search.html?q=Apriori")
                page.locator(f"#search-results a[href*='{LESSONS[2].stem}']").first.click()
                player = page.locator(".panel").first
                player.get_by_role("button", name="Play").click()
                expect(player).to_contain_text("No candidates are left.", timeout=30_000)
                expect(player.locator("img")).to_be_visible()
        finally:
            server.shutdown()


@pytest.mark.parametrize("number", range(1, 8))
def test_every_slide_fits_and_can_be_read(built, page, number):
    page.goto(address(built, number, "slides"))
    page.locator("section").first.wait_for()
    assert page.locator("details").count() == 0
    code = "".join(cell.source for cell in cells(LESSONS[number]) if cell.cell_type == "code")
    assert page.locator("section .picture").count() == code.count("bl.plots.show(")
    assert page.locator("section .panel").count() == code.count("bl.widgets.")
    for n in range(1, page.locator("section").count() + 1):
        page.get_by_text(re.compile(f"^{n} / ")).and_(page.locator("#number")).wait_for()
        slide = page.locator("section:visible > div")
        page.wait_for_function(
            "[...document.querySelectorAll('section:not(.away) img')].every(e => e.naturalWidth)"
        )
        assert slide.evaluate("e => e.scrollHeight - e.clientHeight") <= 0, n
        assert slide.evaluate("e => e.scrollWidth - e.clientWidth") <= 0, n
        assert (
            slide.evaluate("e => Math.min(...[...e.children].map(e => e.currentCSSZoom))") > 0.7
        ), n
        page.keyboard.press("ArrowRight")
