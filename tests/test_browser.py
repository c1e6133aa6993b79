"""The lessons' widgets, in headless Chromium against a real JupyterLab on this machine."""

import base64
import io
import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from lessons import LESSONS, ROOT, cells
from PIL import Image

import basketlib as bl

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """JupyterLab with Binder's settings, on a copy of the lessons."""
    home = tmp_path_factory.mktemp("lab")
    shutil.copytree(ROOT / "notebooks", home / "notebooks")
    shutil.copy(ROOT / "binder/jupyter_server_config.json", home)
    settings = home / "lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    theme = {"theme": os.environ.get("THEME", "JupyterLab Light")}
    (settings / "themes.jupyterlab-settings").write_text(json.dumps(theme))
    folders = ["CONFIG", "DATA", "RUNTIME"]
    environment = os.environ | {f"JUPYTER_{name}_DIR": str(home) for name in folders}
    environment["JUPYTER_TOKEN"] = token = secrets.token_hex()
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    call = [sys.executable, "-m", "jupyterlab", *options]
    with (home / "log").open("w") as log:
        process = subprocess.Popen(call, cwd=home, env=environment, stdout=log, stderr=log)
    try:
        for _ in range(600):
            if "is running at" in (home / "log").read_text():
                break
            time.sleep(0.1)
        yield json.loads(next(home.glob("jpserver-*.json")).read_text())["url"], token
    finally:
        process.terminate()
        process.wait(30)


@pytest.fixture
def browser():
    from playwright.sync_api import expect, sync_playwright

    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "Install Chromium, or set CHROMIUM to the path of Chrome or Chromium."
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def page(server, browser):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(90_000)
    yield page
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")


def run_lesson(page, server, path):
    """Open a lesson, run all its cells, and return its widgets."""
    url, token = server
    page.goto(
        f"{url}lab/workspaces/{secrets.token_hex(4)}/tree/notebooks/{path.name}?token={token}"
    )
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status === 'idle'")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    assert page.locator("[data-mime-type='application/vnd.jupyter.error']").count() == 0
    for index, cell in enumerate(cells(path)):
        if "bl.widgets." in cell.source and cell.cell_type == "code":
            page.evaluate(f"jupyterapp.shell.currentWidget.content.scrollToItem({index}, 'start')")
            panel = page.locator(f"[data-windowed-list-index='{index}'] .widget-vbox").first
            panel.locator(".mathjax_ignore").wait_for()
            panel.scroll_into_view_if_needed()
            yield panel


def drag(page, slider, share, steps=1):
    box, handle = slider.bounding_box(), slider.locator(".noUi-handle")
    handle.hover()
    page.mouse.down()
    page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=steps)
    page.mouse.up()


def film(page):
    """A list that fills with the frames that the browser paints from now on."""
    frames, session = [], page.context.new_cdp_session(page)

    def keep(frame):
        frames.append(frame["data"])
        session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    session.on("Page.screencastFrame", keep)
    session.send("Page.startScreencast", {"format": "jpeg"})
    return frames


def inkiness(frame, box):
    """How far from blank the frame is within the box: 0 is white and 255 is black."""
    corners = box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]
    picture = Image.open(io.BytesIO(base64.b64decode(frame))).crop(corners)
    return 255 - np.mean(picture.convert("L"))


def test_binders_settings_open_lesson_00(page, server):
    from playwright.sync_api import expect

    page.goto("{}?token={}".format(*server))
    expect(page.locator(".jp-Notebook h1").first).to_contain_text("Start here")
    expect(page.locator(".jp-Notebook img[alt^='A tree of 22 items']")).to_be_attached()


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_every_widget_answers(page, server, path):
    from playwright.sync_api import expect

    tried = 0
    for panel in run_lesson(page, server, path):
        readout = panel.locator(".mathjax_ignore")
        before = readout.text_content()
        assert panel.locator(".jupyter-widgets-error-widget").count() == 0
        pictures = [(image, image.get_attribute("src")) for image in panel.locator("img").all()]
        assert len(pictures) == panel.locator("[role=img]").count()
        if panel.locator(".noUi-target").count():
            drag(page, panel.locator(".noUi-target").first, 0.6)
        elif panel.locator("select").count():
            panel.locator("select").first.select_option(index=1)
        else:
            panel.locator("input[type=text]").first.fill("carrots")
        expect(readout).not_to_have_text(before)
        for image, source in pictures:
            expect(image).not_to_have_attribute("src", source)
        if folder := os.environ.get("SCREENSHOTS"):
            panel.evaluate("panel => panel.scrollIntoView()")
            page.wait_for_timeout(500)
            page.screenshot(path=f"{folder}/{path.name[:2]}-{tried}.png")
        tried += 1
    assert tried


def test_a_file_can_be_uploaded(page, server, tmp_path):
    from playwright.sync_api import expect

    (tmp_path / "mine.csv").write_text("order,item\n1,tea\n1,jam\n2,tea\n")
    panel = next(run_lesson(page, server, next(p for p in LESSONS if "own_data" in p.name)))
    with page.expect_file_chooser() as chooser:
        panel.get_by_role("button", name="Upload").click()
    chooser.value.set_files(tmp_path / "mine.csv")
    expect(panel).to_contain_text("2 baskets of 2 items, from mine.csv")


@pytest.mark.parametrize("width", [360, 1280])
def test_the_report_is_quiet_and_sorts_and_searches(browser, tmp_path, width):
    baskets, _ = bl.simulate()
    odd = {"milk": "<img src=x onerror=alert(1)>", "jam": "</script>$x^2$", "oats": "W" * 90}
    summary = bl.summarise(baskets.roll_up({item: odd.get(item, item) for item in baskets.items}))
    bl.report.write(summary, tmp_path / "report.html")
    page, heard = browser.new_page(viewport={"width": width, "height": 720}), []
    for event in ["console", "pageerror", "dialog"]:
        page.on(event, lambda message: heard.append(message))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or heard.append(r.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("img").evaluate("image => image.naturalWidth")
    items = page.locator(".sortable").last
    items.get_by_role("button", name="Baskets").click()
    items.get_by_role("button", name="Baskets").click()
    assert items.locator("td").nth(2).inner_text() == f"{baskets.item_counts().min():,}"
    items.locator("input").fill("ONERROR")
    assert odd["milk"] in items.locator("td:first-child").all_inner_texts()
    assert items.locator("tbody tr").count() == 4
    assert heard == []


def test_a_fast_drag_has_no_flicker_no_pile_and_no_backlog(page, server):
    from playwright.sync_api import expect

    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    panel = next(run_lesson(page, server, next(p for p in LESSONS if "noise" in p.name)))
    image, slider = panel.locator("img"), panel.locator(".noUi-target").first
    page.wait_for_function("image => image.naturalWidth", arg=image.element_handle())
    panel.evaluate("panel => panel.scrollIntoView()")
    page.wait_for_timeout(500)
    box, frames = image.bounding_box(), film(page)
    for share in [1.05, 0, 1.05]:
        drag(page, slider, share, steps=32)
    # Then a burst faster than any hand: 301 new values within one turn of the event loop.
    sent.clear()
    slider.evaluate("""slider => {
        const handle = slider.querySelector(".noUi-handle");
        for (let i = 0; i < 301; i++) {
            const key = i % 20 < 10 ? "ArrowLeft" : "ArrowRight";
            handle.dispatchEvent(new KeyboardEvent("keydown", {key}));
        }
    }""")
    last = bl.build_tree(bl.simulate(noise=15.5)[0], "jaccard").cophenetic_correlation
    page.wait_for_timeout(1000)
    expect(panel.locator(".mathjax_ignore")).to_contain_text(f"correlation {last:.3f}")
    assert 1 <= sum(b'"update"' in frame for frame in sent if isinstance(frame, bytes)) <= 4

    inks = [inkiness(frame, box) for frame in frames]
    assert len({round(ink) for ink in inks}) > 5
    assert min(inks) > 15
    assert image.bounding_box() == box
    assert panel.locator("xpath=ancestor::*[contains(@class, 'jp-Cell ')]//img").count() == 1
    # A blank frame would have been seen.
    image.evaluate("image => image.style.opacity = 0")
    page.wait_for_timeout(1000)
    assert inkiness(frames[-1], box) < 15
