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
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from lessons import LESSONS, ROOT, cells
from PIL import Image

import basketlib as bl

pytestmark = pytest.mark.browser


@contextmanager
def jupyterlab(home):
    """JupyterLab with Binder's settings, on a copy of the lessons that is made on first use."""
    if not (home / "notebooks").exists():
        shutil.copytree(ROOT / "notebooks", home / "notebooks")
    shutil.copy(ROOT / "binder/jupyter_server_config.json", home)
    settings = home / "lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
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


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("lab")) as running:
        yield running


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


def lesson(word):
    return next(path for path in LESSONS if word in path.name)


def open_lesson(page, server, path):
    url, token = server
    page.goto(
        f"{url}lab/workspaces/{secrets.token_hex(4)}/tree/notebooks/{path.name}?token={token}"
    )
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status === 'idle'")


def run_lesson(page, server, path):
    """Open a lesson, run all its cells, and return its widgets."""
    open_lesson(page, server, path)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").all_inner_texts() == []
    assert page.locator("[data-mime-type='application/vnd.jupyter.error']").count() == 0
    for index, cell in enumerate(cells(path)):
        if "bl.widgets." in cell.source and cell.cell_type == "code":
            page.evaluate(f"jupyterapp.shell.currentWidget.content.scrollToItem({index}, 'start')")
            panel = page.locator(f"[data-windowed-list-index='{index}'] .basketlib-live").first
            panel.locator(".mathjax_ignore").wait_for()
            panel.scroll_into_view_if_needed()
            yield panel


def drag(page, slider, share, steps=1):
    box, handle = slider.bounding_box(), slider.locator(".noUi-handle")
    handle.hover()
    page.mouse.down()
    page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=steps)
    page.mouse.up()


def cell_of(panel):
    return panel.locator("xpath=ancestor::*[contains(@class, 'jp-Cell ')]")


def keep_picture(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.wait_for_timeout(500)
        page.screenshot(path=f"{folder}/{name}.png")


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
        expect(cell_of(panel).locator(".basketlib-still")).to_be_hidden()
        panel.evaluate("panel => panel.scrollIntoView()")
        keep_picture(page, f"{path.name[:2]}-{tried}")
        tried += 1
    assert tried


def test_the_difference_viewer_gives_its_lessons_answers_and_fits_the_screen(page, server):
    from playwright.sync_api import expect

    page.set_viewport_size({"width": 1280, "height": 600})
    panel = next(run_lesson(page, server, lesson("managers")))
    expect(panel).to_contain_text("items that differ 79")
    for menu, label in [("Rank by", "ratio"), ("Show", "rarer here"), ("Set", "larger baskets")]:
        before = panel.locator("img").get_attribute("src")
        panel.get_by_label(menu, exact=True).select_option(label=label)
        expect(panel.locator("img")).not_to_have_attribute("src", before)
        panel.evaluate("panel => panel.scrollIntoView()")
        keep_picture(page, f"differences-{label}")
    expect(panel).to_contain_text("items that differ 0")
    expect(panel).to_contain_text("9.5 against 4.6")
    assert panel.bounding_box()["height"] <= page.locator(".jp-Notebook").bounding_box()["height"]


def correlation(**settings):
    tree = bl.build_tree(bl.simulate(**settings)[0], "jaccard")
    return f"correlation {tree.cophenetic_correlation:.3f}"


@pytest.mark.parametrize("end", ["restartKernel", "shutdown"])
def test_a_lab_takes_typed_values_fits_the_screen_and_says_when_it_is_dead(page, server, end):
    from playwright.sync_api import expect

    page.set_viewport_size({"width": 1280, "height": 600})  # 720, less a browser's toolbars.
    panel = next(run_lesson(page, server, lesson("sparsity")))
    boxes = panel.locator("input[type=number]")
    for box, typed, meant in [(0, "50", "50"), (1, "0.33", "0.33"), (2, "99", "4")]:
        boxes.nth(box).fill(typed)
        boxes.nth(box).press("Enter")
        expect(boxes.nth(box)).to_have_value(meant)
    expect(panel).to_contain_text(correlation(n_baskets=50, probability=0.33, noise=4))
    notebook = page.locator(".jp-Notebook").bounding_box()
    assert panel.bounding_box()["height"] <= notebook["height"]
    panel.evaluate("panel => panel.scrollIntoView()")
    keep_picture(page, "typed")

    expect(panel.get_by_text("lost its kernel")).to_be_hidden()
    page.evaluate(f"jupyterapp.shell.currentWidget.sessionContext.{end}()")
    expect(panel.get_by_text("lost its kernel")).to_be_visible()
    expect(boxes.first).to_be_hidden()
    expect(panel.locator("img")).to_be_visible()
    keep_picture(page, "dead")


@pytest.mark.parametrize("is_trusted", [True, False])
def test_a_saved_lesson_reopens_on_its_last_picture(browser, tmp_path, is_trusted):
    from playwright.sync_api import expect

    page, path = browser.new_page(viewport={"width": 1280, "height": 720}), lesson("start")
    with jupyterlab(tmp_path) as server:
        panel = next(run_lesson(page, server, path))
        drag(page, panel.locator(".noUi-target").first, 1.05)
        expect(cell_of(panel).locator(".basketlib-still")).to_contain_text(correlation(noise=16))
        page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        page.goto("about:blank")
    if not is_trusted:  # As on somebody else's computer.
        (tmp_path / "nbsignatures.db").unlink()
    with jupyterlab(tmp_path) as server:
        open_lesson(page, server, path)
        at = next(i for i, cell in enumerate(cells(path)) if "noise_lab()" in cell.source)
        page.evaluate(f"jupyterapp.shell.currentWidget.content.scrollToItem({at}, 'start')")
        cell = page.locator(f"[data-windowed-list-index='{at}']")
        expect(cell.locator("img")).to_be_visible()
        page.wait_for_timeout(6000)  # JupyterLab looks for the widget for a while, and gives up.
        keep_picture(page, f"reopened-{is_trusted}")
        shown = cell.inner_text()
        assert all(words in shown for words in ["Noise: 16", correlation(noise=16), "Run All"])
        assert "rror" not in shown
        assert "Loading" not in shown
        panel = next(run_lesson(page, server, path))
        expect(panel).to_contain_text(correlation())


def test_letters_typed_in_a_drop_down_choose_an_item(page, server):
    from playwright.sync_api import expect

    panel = next(run_lesson(page, server, lesson("jaccard_distance")))
    panel.locator("select").last.focus()
    page.keyboard.press("m")
    expect(panel).to_contain_text("= 0.000")  # Milk, against milk.


def test_a_named_button_plays_the_merges(page, server):
    from playwright.sync_api import expect

    panel = next(run_lesson(page, server, lesson("growing")))
    panel.get_by_role("button", name="Play").click()
    expect(panel).to_contain_text("clusters left 19")


def test_a_progress_bar_leaves_nothing_behind(page, server):
    from playwright.sync_api import expect

    open_lesson(page, server, lesson("start"))
    page.evaluate("""() => {
        const notebook = jupyterapp.shell.currentWidget.content;
        notebook.activeCellIndex = notebook.widgets.findIndex(cell => cell.model.type == "code");
        notebook.activeCell.model.sharedModel.setSource(`import time
from basketlib._base.progress import progress_bar
for _ in progress_bar("waiting", 40, range(40)): time.sleep(0.1)`);
        jupyterapp.commands.execute("notebook:run-cell");
    }""")
    outputs = page.locator(".jp-CodeCell .jp-OutputArea").first
    expect(outputs).to_contain_text("waiting:")
    expect(outputs).to_have_text("")
    expect(outputs).to_be_hidden()


def upload(panel, path):
    with panel.page.expect_file_chooser() as chooser:
        panel.locator(".basketlib-upload button").click()
    chooser.value.set_files(path)


def control(panel, label):
    return panel.get_by_label(label, exact=True)


@pytest.fixture
def reader(page, server):
    panel = next(run_lesson(page, server, lesson("own_data")))
    panel.evaluate("panel => panel.scrollIntoView()")
    return panel


def test_an_oversized_upload_is_refused_and_the_next_ones_are_read(page, reader, tmp_path):
    from playwright.sync_api import expect

    keep_picture(page, "upload-sample")
    assert reader.bounding_box()["height"] <= page.locator(".jp-Notebook").bounding_box()["height"]
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(300_000_000)
    upload(reader, tmp_path / "huge.csv")
    expect(reader).to_contain_text("huge.csv is too large to upload: it has 300.0 MB")
    expect(cell_of(reader)).not_to_contain_text("corner_cafe")
    expect(reader).not_to_contain_text("Receipt No")
    keep_picture(page, "upload-oversized")

    # This is more than the server takes in one message.
    lines = (f"{i // 2},{['tea', 'jam', 'bun'][i % 3]}\n" for i in range(1_200_000))
    (tmp_path / "mine.csv").write_text("order,item\n" + "".join(lines))
    assert (tmp_path / "mine.csv").stat().st_size > 12_000_000
    upload(reader, tmp_path / "mine.csv")
    expect(reader).to_contain_text("600,000 baskets of 3 items, from mine.csv")

    (tmp_path / "mine.csv").write_text("order,item\n1,tea\n1,<img src=x>\n2,tea\n2,$x^2$\n")
    upload(reader, tmp_path / "mine.csv")
    expect(reader).to_contain_text("2 baskets of 3 items, from mine.csv")
    expect(reader.locator("td:last-child")).to_have_text(["tea", "<img src=x>", "tea", "$x^2$"])


def test_an_upload_overtakes_one_that_is_on_its_way(reader, tmp_path):
    from playwright.sync_api import expect

    with (tmp_path / "slow.csv").open("wb") as file:
        file.truncate(190_000_000)
    (tmp_path / "quick.csv").write_text("order,item\n1,tea\n1,jam\n2,tea\n")
    upload(reader, tmp_path / "slow.csv")
    expect(reader.locator(".mathjax_ignore")).to_have_text("slow.csv is on its way.")
    upload(reader, tmp_path / "quick.csv")
    expect(reader).to_contain_text("2 baskets of 2 items, from quick.csv")
    expect(reader.get_by_role("button", name="Upload")).to_be_visible()


def test_an_uploaded_workbook_asks_for_its_sheets(page, reader, tmp_path):
    from playwright.sync_api import expect

    sheets = {"$5 to $9": ([1, 1, 2], ["tea", "jam", "tea"]), "<b>": ([3, 3], ["tea", "bun"])}
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        for name, (orders, items) in sheets.items():
            frame = pd.DataFrame({"order": orders, "item": items})
            frame.to_excel(book, sheet_name=name, index=False)
    upload(reader, tmp_path / "two.xlsx")
    expect(reader.get_by_role("alert")).to_contain_text("Sheets")
    keep_picture(page, "upload-sheets-asked")
    control(reader, "$5 to $9").check()
    expect(reader).to_contain_text("2 baskets of 2 items")
    control(reader, "<b>").check()
    expect(reader).to_contain_text("3 baskets of 3 items")
    control(reader, "All controls").check()
    control(reader, "Leave out").fill("jam")
    control(reader, "Leave out").press("Enter")
    expect(reader).to_contain_text("3 baskets of 2 items")
    expect(control(reader, "Leave out")).to_have_value("")
    keep_picture(page, "upload-sheets-answered")


def test_an_upload_with_no_header_is_read_by_its_columns_numbers(page, reader, tmp_path):
    from playwright.sync_api import expect

    (tmp_path / "bare.csv").write_text("101,tea,2.5\n101,jam,3.1\n102,tea,2.5\n102,bun,1.2\n")
    upload(reader, tmp_path / "bare.csv")
    expect(reader.locator(".basketlib-rows")).to_contain_text("jam")
    keep_picture(page, "upload-bare-asked")
    control(reader, "Basket").select_option("column 1")
    control(reader, "Item").select_option("column 2")
    expect(reader).to_contain_text("2 baskets of 3 items, from bare.csv")
    expect(control(reader, "Item")).to_have_value("column 2")
    keep_picture(page, "upload-bare-answered")


def test_the_customer_menu_changes_who_bought(reader, tmp_path):
    from playwright.sync_api import expect

    lines = ["order,item,customer,card", "1,tea,a,p", "1,jam,a,p", "2,tea,a,q", "3,jam,b,r"]
    (tmp_path / "mine.csv").write_text("\n".join(lines))
    upload(reader, tmp_path / "mine.csv")
    expect(reader).to_contain_text("2 customer")
    control(reader, "Customer").select_option("card")
    expect(reader).to_contain_text("3 customer")
    control(reader, "Customer").select_option("none")
    expect(reader.locator(".mathjax_ignore")).not_to_contain_text("3 customer")
    expect(control(reader, "Customer")).to_have_value("none")


@pytest.mark.parametrize("width", [360, 1280])
def test_the_report_is_quiet_and_sorts_and_searches(browser, tmp_path, width):
    baskets, _ = bl.simulate()
    odd = {"milk": "<img src=x onerror=alert(1)>", "jam": "</script>$x^2$", "oats": "W" * 90}
    odd |= {"coffee": "Café Crème", "bread": "WHOLEMEAL SOURDOUGH"}
    summary = bl.summarise(baskets.roll_up({item: odd.get(item, item) for item in baskets.items}))
    bl.report.write(summary, tmp_path / "report.html")
    page, heard = browser.new_page(viewport={"width": width, "height": 720}), []
    for event in ["console", "pageerror", "dialog"]:
        page.on(event, lambda message: heard.append(message))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or heard.append(r.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    names = [name.bounding_box() for name in page.locator(".tree li").all()]
    lines = [line.bounding_box() for line in page.locator(".tree polyline").all()]
    assert len(lines) == len(names) - 1 == 21
    top, bottom = (name["y"] + name["height"] / 2 for name in (names[0], names[-1]))
    assert min(line["y"] for line in lines) == pytest.approx(top, abs=4)
    assert max(line["y"] + line["height"] for line in lines) == pytest.approx(bottom, abs=4)
    items = page.locator(".sortable").last
    items.get_by_role("button", name="Baskets").click()
    items.get_by_role("button", name="Baskets").click()
    assert items.locator("td").nth(2).inner_text() == f"{baskets.item_counts().min():,}"
    items.locator("input").fill("ONERROR")
    assert odd["milk"] in items.locator("td:first-child").all_inner_texts()
    assert items.locator("tbody tr").count() == 1  # Not the others in a group of that name.
    items.locator("input").fill("creme")
    assert items.locator("td:first-child").all_inner_texts() == ["Café Crème"]
    for name in page.locator("bdi:visible", has_text="WHOLEMEAL").all():
        assert name.bounding_box()["height"] < 50  # Two words take two lines at most.

    page.emulate_media(media="print")
    assert "1 of 1 found by searching for “creme”" in items.inner_text()
    pairings = page.locator("#pairings")
    assert pairings.locator("tbody tr:visible").count() == 30
    assert f"Showing 30 of {len(summary.rules)}." in pairings.inner_text()
    assert heard == []


def test_a_fast_drag_has_no_flicker_no_pile_and_no_backlog(page, server):
    from playwright.sync_api import expect

    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    panel = next(run_lesson(page, server, lesson("noise")))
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
    page.wait_for_timeout(1000)
    expect(panel.locator(".mathjax_ignore")).to_contain_text(correlation(noise=15.5))
    assert 1 <= sum(b'"update"' in frame for frame in sent if isinstance(frame, bytes)) <= 4

    inks = [inkiness(frame, box) for frame in frames]
    assert len({round(ink) for ink in inks}) > 5
    assert min(inks) > 15
    assert image.bounding_box() == box
    assert cell_of(panel).locator("img:visible").count() == 1
    # A blank frame would have been seen.
    image.evaluate("image => image.style.opacity = 0")
    page.wait_for_timeout(1000)
    assert inkiness(frames[-1], box) < 15
