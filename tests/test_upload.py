"""The file reader: what it does with uploads, and that its controls answer every question."""

import base64
import html
import inspect
import io
import json
import os
import re
import subprocess
import sys
from math import comb

import pandas as pd
import pytest
from lessons import ROOT, cells

import basketlib as bl
from basketlib.widgets import file_reader, sending, upload
from basketlib.widgets.answers import Menu, Ticks

CAFE = ROOT / "notebooks/data/corner_cafe.csv"
PLAIN = b"order,item\n1,tea\n1,jam\n2,tea\n"


@pytest.fixture(autouse=True)
def _errors_in_handlers_are_raised(monkeypatch):
    monkeypatch.setattr("ipywidgets.widgets.widget.get_ipython", lambda: None)


def post(reader, upload=1, **message):
    """One message, as the page's script sends it."""
    if "piece" in message:
        message["piece"] = base64.b64encode(message["piece"]).decode()
    receipt = os.urandom(4).hex()
    reader.upload.letterbox.value = json.dumps({"upload": upload, "receipt": receipt, **message})
    assert reader.upload.letterbox.placeholder == receipt


def send(reader, content, name="mine.csv"):
    post(reader, name=name, size=len(content))
    for start in range(0, len(content), 1000):
        post(reader, piece=content[start : start + 1000])
    return reader


def said(reader):
    return html.unescape(re.sub("<.*?>", "", reader.readout.value))


def shown(reader):
    return [name for name, each in reader.controls.items() if each.layout.display != "none"]


def bought(reader):
    return " | ".join(" ".join(sorted(basket)) for basket in reader.baskets.to_lists())


def workbook(**sheets):
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        for name, text in sheets.items():
            pd.read_csv(io.StringIO(text)).to_excel(book, sheet_name=name, index=False)
    return file.getvalue()


MONTHS = workbook(Jan="order,item\n1,tea\n1,jam\n2,tea", Feb="order,item\n3,bun\n3,tea\n4,jam")


def answer(reader, name, words):
    """Use a control as a student would. It must be in sight, and offer the answer."""
    control = reader.controls[name]
    assert name in shown(reader)
    if isinstance(control, Menu):
        control.label = words
    elif isinstance(control, Ticks):
        control.ticks[words].value = True
    else:
        control.value = words


def lines(text):
    return text.replace(" / ", "\n").encode()


TWO = "jam tea | tea"
# A file, the answers in the words of their controls, and the baskets.
QUESTIONS = {
    "two sheets": (MONTHS, [("sheet", "Jan"), ("sheet", "Feb")], f"{TWO} | bun tea | jam"),
    "two item columns": (
        lines("order,sku,product / 1,A,tea / 1,B,jam / 2,A,tea"),
        [("item", "product")],
        TWO,
    ),
    "foreign names": (
        lines("bon;ware / 1;tea / 1;jam / 2;tea"),
        [("basket", "bon"), ("item", "ware")],
        TWO,
    ),
    "no header": (
        lines("101,tea,2.5 / 101,jam,3.1 / 102,tea,2.5 / 102,bun,1.2"),
        [("basket", "column 1"), ("item", "column 2")],
        "jam tea | bun tea",
    ),
    "a visit": (
        lines("member,date,item / 7,2026-03-02,tea / 7,2026-03-02,jam / 7,2026-03-09,tea"),
        [("basket", "member"), ("basket 2", "date")],
        TWO,
    ),
    "a blank quantity": (
        lines("order,item,quantity / 1,tea,1 / 1,jam, / 2,tea,2"),
        [("quantity", "none")],
        TWO,
    ),
    "a negative column": (
        lines("order,item,netto / 1,tea,2 / 1,jam,3 / 2,tea,2 / 2,jam,3 / 2,jam,-3"),
        [("quantity", "netto")],
        TWO,
    ),
    "a negative column beside a quantity": (
        lines("order,item,qty,netto / 1,tea,1,2 / 1,jam,1,3 / 2,tea,1,2 / 3,jam,1,-3"),
        [("amount", "netto")],
        TWO,
    ),
    "a status": (
        lines("order,item,note / 1,tea,paid / 1,jam,paid / 2,tea,paid / 3,jam,refunded"),
        [("status", "note")],
        TWO,
    ),
    "the order of dates": (
        lines("order,item,date / 1,tea,02/03/2026 / 1,jam,02/03/2026 / 2,tea,03/04/2026"),
        [("dayfirst", "day first")],
        TWO,
    ),
    "a decimal mark": (
        lines("order;item;quantity / 1;tea;1,000 / 1;jam;1 / 2;tea;1 / 2;jam;1,000 / 2;jam;-1"),
        [("decimal", "comma")],
        TWO,
    ),
    "spaces between items": (
        lines("tea jam / tea bun / jam bun tea"),
        [("separator", "space")],
        "jam tea | bun tea | bun jam tea",
    ),
    "a column that is no item": (
        lines("tea,jam,note / 1,1,0 / 1,0,gift / 0,1,1"),
        [("exclude", "note")],
        f"{TWO} | jam",
    ),
    "a first row that may be a header": (
        lines("eins,zwei / tea,jam / tea,bun / jam,bun / tea,jam / bun,tea"),
        [("header", "yes")],
        "jam tea | bun tea | bun jam | jam tea | bun tea",
    ),
    "an encoding": (
        "order,item\n1,чай\n1,сок\n2,чай".encode("koi8_r"),
        [("encoding", "koi8_r")],
        "сок чай | чай",
    ),
}


@pytest.mark.parametrize(("content", "answers", "baskets"), QUESTIONS.values(), ids=QUESTIONS)
def test_the_controls_alone_answer_the_question(content, answers, baskets):
    reader = send(file_reader(), content)
    first = reader.controls[answers[0][0]]
    assert f"{first.description} " in said(reader)
    for name, words in answers:
        assert not re.search(r"\w=", said(reader))
        answer(reader, name, words)
    assert bought(reader) == baskets


def test_an_upload_replaces_the_sample_and_the_answers_about_it():
    reader = file_reader(CAFE, item="Product", encoding="cp1252", exclude="Postage")
    send(reader, b"order,item\n1,<i>\n1,tea\n2,tea\n", "<b>.csv")
    assert bought(reader) == "<i> tea | tea"
    assert "&lt;b&gt;.csv" in reader.readout.value
    assert "<td>&lt;i&gt;</td>" in reader.rows.value
    assert [label for label, _ in reader.controls["item"].options][1:] == ["order", "item"]
    assert not reader.controls["exclude"].ticks
    assert "nothing in" in said(send(reader, b""))


@pytest.mark.parametrize(
    ("messages", "words"),
    [
        ([{"name": "new.csv", "size": 9}, {"piece": b"order"}], "new.csv is on its way."),
        ([{"name": "new.csv", "size": 9}, {"problem": "It has gone."}], "sent. It has gone."),
        ([{"name": "new.csv", "size": 300_000_000}], "it has 300.0 MB, and the limit here is"),
    ],
)
def test_nothing_of_the_old_file_outlasts_the_new_ones_name(messages, words):
    reader = file_reader(CAFE, item="Product")
    for message in messages:
        post(reader, **message)
    reader.controls["drop_suspects"].value = True
    assert words in said(reader)
    assert reader.rows.value == ""
    with pytest.raises(bl.BasketError, match=words):
        reader.baskets  # noqa: B018
    assert bought(send(reader, PLAIN)) == "jam tea | tea"


def test_a_reading_that_is_interrupted_leaves_no_old_baskets(monkeypatch):
    def interrupted(*_, **__):
        assert said(reader) == "mine.csv is being read."
        raise KeyboardInterrupt

    reader = file_reader(CAFE, item="Product")
    with monkeypatch.context() as patch:
        patch.setattr(upload, "read_baskets", interrupted)
        with pytest.raises(KeyboardInterrupt):
            send(reader, PLAIN)
    with pytest.raises(bl.BasketError, match="cut short"):
        reader.baskets  # noqa: B018
    reader.controls["item"].label = "item"
    assert bought(reader) == "jam tea | tea"


def test_a_piece_of_an_overtaken_upload_is_ignored():
    reader = file_reader()
    post(reader, 1, name="old.csv", size=100)
    post(reader, 2, name="new.csv", size=len(PLAIN))
    post(reader, 1, piece=b"9,bun\n")
    post(reader, 2, piece=PLAIN)
    assert bought(reader) == "jam tea | tea"


@pytest.mark.parametrize(
    ("memory", "megabytes"), [("", 200), ("0", 200), ("2147483648", 53), (str(2**36), 200)]
)
def test_the_limit_follows_the_memory_that_a_hub_gives(monkeypatch, memory, megabytes):
    monkeypatch.setenv("MEM_LIMIT", memory)
    assert sending.upload_limit() == megabytes * 1_000_000


def test_a_file_is_read_once_for_each_change_and_opened_only_when_its_rows_may_differ(monkeypatch):
    def counted(function):
        return lambda *args, **options: calls.append(function) or function(*args, **options)

    reader, calls = file_reader(CAFE, item="Product", drop_suspects=True), []
    opening, reading = upload.first_rows, upload.read_baskets
    monkeypatch.setattr(upload, "first_rows", counted(opening))
    monkeypatch.setattr(upload, "read_baskets", counted(reading))
    send(reader, PLAIN)
    reader.controls["item"].label = "item"
    reader.show_all.value = True
    reader.controls["header"].label = "yes"
    assert calls == [opening, reading, reading, opening, reading]


def test_every_option_of_read_baskets_has_a_control_and_is_passed_on(monkeypatch):
    options = {name: name.upper() for name in inspect.signature(bl.read_baskets).parameters}
    del options["source"]
    options |= {"basket": ["a", "b", "c"], "sheet": ["x", "y"], "exclude": ["Mug, large", 7]}
    options |= {"drop_suspects": True, "header": False, "status": False, "separator": " "}
    heard = []
    monkeypatch.setattr(
        upload, "read_baskets", lambda _, **given: heard.append(given) or bl.read_baskets(PLAIN)
    )
    reader = file_reader(PLAIN, **options)
    assert heard == [options]
    assert shown(reader) == list(reader.controls)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"shet": "Jan"}, "no option 'shet'. Did you mean 'sheet'"),
        ({"names": {"A1": "Tea"}}, "names takes one name or value, not a dict"),
        ({"basket": list("abcd")}, "basket takes up to 3 columns"),
    ],
)
def test_an_option_that_no_control_can_hold_is_refused_by_name(options, words):
    with pytest.raises(bl.BasketError, match=words):
        file_reader(PLAIN, **options)


def test_a_column_that_is_not_there_is_not_ignored():
    assert "'Prodct'" in said(file_reader(CAFE, item="Prodct"))


def test_options_serve_the_sample_or_else_the_first_upload():
    assert bought(file_reader(io.BytesIO(MONTHS), sheet="Feb")) == "bun tea | jam"
    reader = send(file_reader(sheet="Feb"), MONTHS)
    assert bought(reader) == "bun tea | jam"
    assert bought(send(reader, PLAIN)) == "jam tea | tea"


def test_rare_controls_wait_until_they_are_asked_for():
    reader = file_reader(PLAIN)
    assert shown(reader) == upload.EVERYDAY
    reader.controls["basket"].label = "order"
    assert "basket 2" in shown(reader)
    assert "basket 3" not in shown(reader)
    reader.show_all.value = True
    assert shown(reader) == list(reader.controls)


def test_the_first_rows_are_cut_to_size_and_never_saved():
    frame = pd.DataFrame({"order": [1, 1], "item": ["tea", "jam"], "note": ["private" * 99] * 2})
    reader = file_reader(frame.assign(**{f"note {i}": "x" for i in range(40)}))
    assert "in 30 of its 43 columns" in reader.rows.value
    assert reader.rows.value.count("private") == 10
    assert "private" not in reader._still()["text/html"]


def test_the_reader_asks_in_the_words_of_its_controls():
    reader = file_reader(CAFE)
    assert re.search("Give Item the value .*“Product”", said(reader))
    reader.controls["item"].label = "Product"
    assert "give Drop suspects a tick" in said(reader)
    reader.controls["drop_suspects"].value = True
    assert len(reader.baskets.items) == 14


def test_the_reader_picks_or_ignores_the_customer():
    reader = file_reader(b"order,item,customer,card\n1,tea,a,p\n1,jam,a,p\n2,tea,a,q")
    assert reader.baskets.customers.tolist() == ["a", "a"]
    reader.controls["customer"].label = "card"
    assert reader.baskets.customers.tolist() == ["p", "q"]
    reader.controls["customer"].label = "none"
    assert reader.baskets.customers is None


def test_a_message_that_only_mentions_options_names_their_controls():
    reader = file_reader(CAFE, item="Product", basket="Product")
    assert "Basket and Item must name different columns." in reader.readout.value


@pytest.mark.parametrize("hash_seed", range(8))
def test_no_menu_starts_blank_whatever_the_order_of_sets(hash_seed):
    code = """
import basketlib as bl
controls = bl.widgets.file_reader().controls.values()
assert all(getattr(each, "index", 0) == 0 for each in controls)
"""
    environment = dict(os.environ, PYTHONHASHSEED=str(hash_seed))
    subprocess.run([sys.executable, "-c", code], check=True, env=environment)


@pytest.mark.parametrize(
    ("lists", "words", "n_leads"),
    [
        ([["tea", "jam"]] * 3 + [["jam"], ["bun"], ["oats"]], "4 items can form 6 pairs", 1),
        ([["tea", "jam"], ["bun"]], "none is likely", 0),
        ([["tea"]], "none is likely", 0),
    ],
)
def test_the_lesson_explains_a_file_with_no_significant_rule(capsys, lists, words, n_leads):
    tables = []
    names = {"bl": bl, "comb": comb, "baskets": bl.Baskets.from_lists(lists)}
    names["display"] = tables.append
    for cell in cells(ROOT / "notebooks/13_your_own_data.ipynb"):
        if cell.cell_type == "code" and "likeliest(" in cell.source:
            exec(cell.source, names)
    assert words in capsys.readouterr().out
    assert [table["antecedents"].tolist() for table in tables] == [[("tea",)]] * n_leads
