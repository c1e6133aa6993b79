"""Files that invite a misreading. Each is read rightly, asked about, or refused with the reason.

Baskets are written as "a b | c". In the files, " / " stands for a new line.
"""

import io
import zipfile

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from asking import follow, read
from PIL import Image

from basketlib import BasketError


def file(text):
    return text.replace(" / ", "\n") + "\n" if isinstance(text, str) else text


def shown(baskets):
    return " | ".join(" ".join(sorted(map(str, basket))) for basket in baskets.to_lists())


def question(data, **options):
    with pytest.raises(BasketError) as caught:
        read(data, **options)
    return caught.value


def offers(error):
    return {option.name for option in error.options}


def cases(table):
    return pytest.mark.parametrize("case", table.values(), ids=table)


def workbook(**sheets):
    out = io.BytesIO()
    with pd.ExcelWriter(out, engine="openpyxl") as writer:
        for name, text in sheets.items():
            pd.read_csv(io.StringIO(file(text))).to_excel(writer, sheet_name=name, index=False)
    return out.getvalue()


def zipped(*names):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, file("invoice,product / 7,fig / 7,rye / 8,fig"))
    return out.getvalue()


def marked(column, good, bad):
    """Three orders, of which the second is marked as bad."""
    lines = f"7,fig,{good} / 7,rye,{good} / 8,cod,{bad} / 8,fig,{bad} / 9,fig,{good}"
    return f"invoice,product,{column} / {lines}"


def returned(header):
    """Cod is bought and brought back, and so is some of the fig."""
    return f"{header} / 7,fig,3 / 7,rye,1 / 7,cod,1 / 7,cod,-1 / 8,fig,2 / 8,fig,-1"


TWO = "fig rye | fig"
LISTS = {"invoice": [7, 8, 9], "items": [["fig", "rye"], ["fig"], ["cod", "rye", "fig"]]}
THREE = "fig rye | fig | cod fig rye"
SHOPIFY = (
    "Name,Financial Status,Lineitem quantity,Lineitem name / "
    "#7,paid,1,fig / #7,,2,rye / #8,{},1,cod / #8,,1,rye / #9,paid,1,fig"
)
PLAIN = {
    "refund with a positive quantity": (
        "invoice,item,type,qty,amount / 7,fig,sale,1,6 / 7,cod,sale,1,9 / 7,cod,refunded,1,-9 / "
        "7,rye,sale,1,0 / 8,ale,sale,2,4 / 8,ale,refunded,2,-4 / 9,fig,sale,3,18",
        TWO,
    ),
    **{
        f"status {word}": (marked("status", "paid", word), TWO)
        for word in ["refunded", "REFUNDED", "Failed", "Cancelled by customer", "canceled"]
    },
    **{f"shopify {word}": (SHOPIFY.format(word), TWO) for word in ["refunded", "expired"]},
    **{
        f"cancelled is {yes}": (marked("cancelled", no, yes), TWO)
        for no, yes in [("0.0", "1.0"), ("0", "1"), ("False", "True"), ("no", "yes"), ("", "1.0")]
    },
    "harmless statuses": (marked("status", "paid", "shipped"), "fig rye | cod fig | fig"),
    "items named like ids": (
        "receipt,fig,order,rye / 1,1,0,0 / 0,1,1,0 / 1,0,1,1 / 0,0,0,1",
        "fig receipt | fig order | order receipt rye | rye",
    ),
    **{
        f"one-hot with {name}": (f"fig,rye,cod,{name} / 1,1,0,2 / 1,0,0,1 / 1,1,1,3", THREE)
        for name in ["Grand Total", "TOTAL"]
    },
    "commas in listed names": (
        """invoice,items / 7,"['ale 0,5 l', 'fig']" / 8,"['fig', 'rye']" / 9,"['ale 0,5 l']\"""",
        "ale 0,5 l fig | fig rye | ale 0,5 l",
    ),
    "json in cells": (
        'invoice,items / 7,"[""fig"", ""rye, dark""]" / 8,"[""fig""]"',
        "fig rye, dark | fig",
    ),
    "apostrophes in cells": (
        '''invoice,items / 7,"[""cook's ale"", 'fig']" / 8,"['fig']"''',
        "cook's ale fig | fig",
    ),
    "parquet lists": (pd.DataFrame(LISTS).to_parquet(), THREE),
    "pandas lists": (pd.DataFrame(LISTS), THREE),
    "polars lists": (pl.DataFrame(LISTS), THREE),
    "arrow lists": (pa.table(LISTS), THREE),
    "zip": (zipped("march.csv"), TWO),
    "zip with a folder": (zipped("exports/march.csv"), TWO),
    "ids that differ in case": ("invoice,item / a0Xq,fig / a0Xq,rye / a0XQ,fig", TWO),
    "ids with a decimal point": ("invoice,item / 770412.0,fig / 770412,rye / 770413,fig", TWO),
    "gbk": (
        "invoice,item\n7,苹果\n7,鸡蛋\n8,苹果\n8,大米\n9,鸡蛋\n9,酱油\n".encode("gbk"),
        "苹果 鸡蛋 | 大米 苹果 | 酱油 鸡蛋",
    ),
    "shift jis": (
        "invoice,item\n7,牛乳\n7,おにぎり\n8,牛乳\n8,コーヒー\n9,食パン\n9,緑茶".encode("cp932"),
        "おにぎり 牛乳 | コーヒー 牛乳 | 緑茶 食パン",
    ),
}


@cases(PLAIN)
def test_read_with_no_question(case):
    data, right = case
    assert shown(read(file(data))) == right


def test_dropped_orders_are_in_the_account():
    account = read(file(marked("status", "paid", "Failed"))).account
    assert account.lines == {"header": 1, "kept": 3, "merged": 0, "dropped": 2}
    assert "failed" in repr(account).lower()


LONG = {"layout": "long", "header": True}
FOREIGN = LONG | {"basket": "kuitti", "item": "tuote"}
KINDS = (
    "kuitti,asiakas,rivi,tuote / K7,KANTA,myynti,fig / K7,KANTA,myynti,rye / K8,MUU,myynti,fig / "
    "K8,MUU,product,cod / K9,KANTA,product,rye / K9,KANTA,myynti,ale"
)
# The file, an option that the first question must offer, the truth, and the baskets.
ASKED = {
    "a data row like a header": (KINDS, "basket", FOREIGN, "fig rye | cod fig | ale rye"),
    "lines that look one-hot": (
        "kuitti,tuote,kpl,hinta,ale,lahja / 70,F4,2,350,0,0 / 70,R9,1,120,0,0 / 71,F4,1,350,0,1",
        "basket",
        FOREIGN | {"quantity": ("kpl", False)},
        "F4 R9 | F4",
    ),
    **{
        f"every barcode is {cell!r}": (
            f"invoice,meal,barcode / 7,fig,{cell} / 7,rye,{cell} / 8,fig,{cell} / 8,cod,{cell}",
            "item",
            LONG | {"basket": "invoice", "item": "meal"},
            "fig rye | cod fig",
        )
        for cell in ["NA", "", "0"]
    },
    "a basket column that never repeats": (
        "transaction,kuitti,item / 1,K7,fig / 2,K7,rye / 3,K8,fig / 4,K8,cod / 5,K9,rye / 6,K9,ale",
        "basket",
        LONG | {"basket": "kuitti", "item": "item"},
        "fig rye | cod fig | ale rye",
    ),
    "a visit is a day": (
        "user,item,timestamp / 5,fig,1650016800 / 5,rye,1650016845 / 6,cod,1650103200 / "
        "6,fig,1650103290 / 5,ale,1650276000",
        "basket",
        LONG | {"basket": ["user", "timestamp"], "item": "item"},
        "fig rye | cod fig | ale",
    ),
}


@cases(ASKED)
def test_asked_and_the_answer_works(case):
    text, option, truth, right = case
    assert option in offers(question(file(text)))
    assert shown(follow(file(text), truth)) == right


def test_a_question_shows_the_columns_and_their_values():
    assert all(word in str(question(file(KINDS))) for word in ["kuitti", "tuote", "K7", "fig"])


CELLS = """kuitti,ostot,kpl / K-7-A,"['fig', 'rye']",2 / K-8-B,"['fig']",1 / """
CELLS += """K-9-C,"['cod', 'rye', 'fig']",3"""
IN_CELLS = {"basket": "kuitti", "item": "ostot", "header": True, "quantity": False}
# The file, the first call's options, the truth, and the baskets.
EITHER = {
    **{
        f"negative {name}": (
            returned(f"Ticket,Tuote,{name}"),
            {"item": "Tuote"},
            {"basket": "Ticket", "quantity": name},
            TWO,
        )
        for name in ["Kpl", "Net quantity", "Δ"]
    },
    "negative with the columns named": (
        returned("kuitti,tuote,kpl"),
        {"basket": "kuitti", "item": "tuote"},
        {"quantity": "kpl"},
        TWO,
    ),
    "only the money is negative": (
        "invoice,item,qty,summa / 7,fig,1,2.5 / 7,rye,1,4 / 7,cod,1,9 / 7,cod,1,-9 / 8,fig,2,5",
        {},
        {"amount": "summa", "quantity": "qty"},
        TWO,
    ),
    "a status by another name": (marked("tila", "paid", "refunded"), {}, {"status": "tila"}, TWO),
    "lists in foreign cells": (CELLS, {}, IN_CELLS, THREE),
    "lists in foreign cells, as lists": (CELLS, {"layout": "lists"}, IN_CELLS, THREE),
    "words and spaces": (
        "fig rye / fig / cod rye fig / rye cod",
        {},
        {"separator": " ", "layout": "lists", "header": False},
        THREE + " | cod rye",
    ),
}


@cases(EITHER)
def test_read_rightly_at_once_or_after_asking(case):
    text, options, truth, right = case
    assert shown(follow(file(text), truth, **options)) == right


PAID_BACK = "invoice,item,amount / 7,fig,2 / 7,rye,4 / 7,cod,9 / 7,cod,-9 / 8,fig,2"
TABLE = "fig,rye,cod,bag / 1,1,0,1 / 0,0,0,0 / 1,0,0,0 / 1,1,1,1"
TOLD = {
    "status": (marked("tila", "ok", "failed"), {"status": "tila"}, TWO),
    "no status": (marked("status", "ok", "failed"), {"status": False}, "fig rye | cod fig | fig"),
    "amount": (PAID_BACK, {"amount": "amount"}, TWO),
    "no amount": (PAID_BACK, {"amount": False, "quantity": False}, "cod fig rye | fig"),
    "an empty row stays": (TABLE, {"exclude": "bag"}, "fig rye |  | fig | cod fig rye"),
    "a column of a table": (
        "fig,rye,cod,kassa / 1,1,0,4 / 1,0,0,2 / 1,1,1,4",
        {"exclude": ["kassa"], "layout": "onehot"},
        THREE,
    ),
    "a column of lists": (
        "kassa,a,b,c / east,fig,rye, / west,fig,, / east,cod,rye,fig",
        {"exclude": ["kassa"], "layout": "lists", "header": True},
        THREE,
    ),
    "spaces": ("fig rye / fig / cod rye fig", {"separator": " ", "header": False}, THREE),
}


@cases(TOLD)
def test_options(case):
    text, options, right = case
    assert shown(read(file(text), **options)) == right


MANY = "".join(f" / {n},fig, / {n},rye," for n in range(10, 900))
ARFF = "% A shop / @RELATION till / @ATTRIBUTE fig {0} / @ATTRIBUTE rye {0} / @ATTRIBUTE cod {0}"
# The file, a word of the reason if it is refused, and the baskets if it is read.
RIGHT_OR_REFUSED = {
    "open quote": ('invoice,item,memo / 7,fig,"by noon / 7,rye, / 8,fig,', "quot", TWO),
    "open quote, long file": (
        'invoice,item,memo / 7,fig,"by noon' + MANY,
        "quot",
        "fig" + " | fig rye" * 890,
    ),
    "a second quote closes it": (
        'invoice,item,memo / 7,fig,"by noon / 7,rye, / 8,fig,cut to 6"',
        "quot",
        TWO,
    ),
    "arff": (ARFF.format("{t}") + " / @DATA / t,t,? / t,?,? / t,t,t", "arff", THREE),
    "sparse arff": (
        ARFF.format("{0,1}") + " / @DATA / {0 1,1 1} / {0 1} / {0 1,1 1,2 1}",
        "arff",
        THREE,
    ),
    "json arrays": ('["fig","rye"] / ["fig"] / ["cod","rye","fig"]', "json", THREE),
    "json records": (
        pd.DataFrame(LISTS).explode("items").to_json(orient="records", lines=True),
        "json",
        THREE,
    ),
    "utilities": ("4 7:19:9 10 / 4:9:9 / 4 7 8:24:9 10 5", "utilit|spmf", "4 7 | 4 | 4 7 8"),
}


@cases(RIGHT_OR_REFUSED)
def test_read_rightly_or_refused_with_the_reason(case):
    text, reason, right = case
    try:
        assert shown(read(file(text))) == right
    except BasketError:
        with pytest.raises(BasketError, match=f"(?i){reason}"):
            read(file(text))


def picture(kind):
    out = io.BytesIO()
    Image.radial_gradient("L").save(out, kind)
    return out.getvalue()


LETTER = (
    "Dear Ms Okafor, /  / Thank you for your note of last week, which reached us on Friday. / "
    "We are sorry that the shelves came late, and we will not charge for them. /  / "
    "Yours sincerely, / The manager"
)
TRAITS = "age,owner,pets,town / old,yes,no,Ayr / young,no,no,Ely / old,no,yes,Ely / old,yes,yes,Ayr"
PRICED = "invoice,item,price,memo / 7,fig,2.5, / 7,rye,1.5, / 8,fig,2.5,"
REFUSED = {
    "a comma in a name": ("invoice,item,price,memo / 7,Pan, deep,8.5,", {}, "price|cells"),
    "a comma, and no cell too many": (PRICED + " / 8,Pan, deep,8.5", {}, "price"),
    "attributes and values": (TRAITS, {"header": True}, None),
    **{
        f"id {cell}": (f"invoice,item / 7,fig / 7,rye / {cell},cod / {cell},ale", {}, "invoice")
        for cell in ["NULL", "null", "#N/A", "4E+17", "7.7E+11"]
    },
    "a letter": (LETTER, {}, "sales"),
    "a zip of two files": (zipped("march.csv", "april.csv"), {}, "zip|april"),
}


@cases(REFUSED)
def test_refused(case):
    text, options, word = case
    with pytest.raises(BasketError, match=word and f"(?i){word}"):
        read(file(text), **options)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "PDF"])
def test_a_picture_is_not_sales(kind):
    error = question(picture(kind))
    assert "sales" in str(error)
    assert "encoding" not in offers(error)


@pytest.mark.parametrize(
    ("data", "encoding", "right"),
    [
        ("invoice;item\n7;Чай\n7;Мёд\n8;Чай\n".encode("cp1251"), "cp1251", "Мёд Чай | Чай"),
        ("invoice;item\n7;Μέλι\n7;Ρύζι\n8;Μέλι\n".encode("cp1253"), "cp1253", "Μέλι Ρύζι | Μέλι"),
        ("invoice,item,memo\n7,pâté,\n7,rye,\n8,pâté,".encode() + b"\xa3", None, "pâté rye | pâté"),
    ],
    ids=["cyrillic", "greek", "a stray byte"],
)
def test_text_is_never_garbled_without_a_word(data, encoding, right):
    if encoding:
        assert shown(read(data, encoding=encoding)) == right
    try:
        baskets = read(data)
    except BasketError:
        assert "encoding" in offers(question(data))
        return
    if shown(baskets) != right:
        account = repr(baskets.account)
        assert "encoding=" in account
        assert any(item in account for item in baskets.items if not item.isascii())


@pytest.mark.parametrize("encoding", ["gbk", "cp1251"])
def test_the_encoding_reaches_the_second_file(encoding, tmp_path):
    (path := tmp_path / "kinds.csv").write_text("item,category\nЧай,Питьё\nРис,Крупа\n", encoding)
    data = "invoice,item\n7,Чай\n7,Рис\n8,Чай\n".encode(encoding)
    baskets = read(data, encoding=encoding, categories=path)
    assert baskets.categories.to_dict() == {"Рис": "Крупа", "Чай": "Питьё"}


def test_names_from_a_workbook_of_two_sheets(tmp_path):
    path = tmp_path / "names.xlsx"
    path.write_bytes(workbook(goods="koodi,nimi / F4,fig / R9,rye", about="memo / from the till"))
    text = file("invoice,item / 7,F4 / 7,R9 / 8,F4")
    assert shown(follow(text, {"sheet": "goods"}, names=path)) == TWO


def test_several_sheets_are_one_log():
    may, both = "invoice,item / 7,fig / 7,rye", ["May", "June"]
    data = workbook(May=may, June="item,invoice / fig,8 / cod,8")
    assert "sheet" in offers(question(data))
    assert shown(follow(data, {"sheet": both})) == "fig rye | cod fig"
    assert shown(read(data, sheet="June")) == "cod fig"
    again, key = workbook(May=may, June="invoice,item / 7,fig / 7,cod"), ["sheet", "invoice"]
    assert shown(read(again, sheet=both, basket=key)) == "fig rye | cod fig"
    assert shown(follow(again, {"basket": (key, key[::-1])}, sheet=both)) == "fig rye | cod fig"


def dated(cell):
    return file(f"invoice,date,item / 7,{cell},fig / 7,{cell},rye")


@pytest.mark.parametrize(
    ("cell", "right"),
    [
        ("3/28/2023 10:45 PM -07:00", "2023-03-28 22:45"),
        ("28/03/2023 00:15 +0900", "2023-03-28 00:15"),
        ("2023-12-31T23:50:00-08:00", "2023-12-31 23:50"),
        ("2023-12-31T23:50:00Z", "2023-12-31 23:50"),
    ],
)
def test_times_are_the_shops_own_clock(cell, right):
    assert list(read(dated(cell)).times) == [pd.Timestamp(right)]


@pytest.mark.parametrize("cell", ["Mar 28 09:15", "28 March", "Tuesday", "09:15", "23-03-08"])
def test_dates_are_never_invented(cell):
    baskets = read(dated(cell))
    assert (shown(baskets), baskets.times) == ("fig rye", None)
    assert "date" in repr(baskets.account)
    question(dated(cell), time="date")


def test_a_short_year_that_may_come_first_is_asked_about():
    text = dated("23-03-08")
    assert "dayfirst" in offers(question(text, time="date"))
    assert read(text, time="date", dayfirst=False).times[0] == pd.Timestamp("2023-03-08")
    assert read(text, time="date", dayfirst=True).times[0] == pd.Timestamp("2008-03-23")


SALES = "7,fig,{0} / 7,rye,{0} / 8,cod,{1} / 9,fig,{0}"


@pytest.mark.parametrize(
    ("name", "usual", "odd", "is_sale"),
    [
        ("status", "paid", "Return rejected", True),
        ("status", "paid", "not_refunded", True),
        ("status", "paid", "partially_refunded", True),
        ("status", "paid", "Cancelled by partner", False),
        ("status", "paid", "No show - cancelled", False),
        ("Return Flag", "N", "Y", False),
        ("Qty Returned", "0", "1", False),
        ("Cancelled At", "", "Jan 5 2024", False),
        ("Returned", "Not Returned", "Returned", False),
        ("Billing Phone", "5551234567", "(555) 123-4567", True),
        ("Stock on hand", "4", "-2", True),
        ("price", "$ 2", "$ -", True),
    ],
)
def test_what_a_third_column_says_of_a_sale(name, usual, odd, is_sale):
    baskets = read(file(f"invoice,item,{name} / " + SALES.format(usual, odd)))
    assert shown(baskets) == ("fig rye | cod | fig" if is_sale else "fig rye | fig")


@pytest.mark.parametrize(
    ("name", "usual", "odd"),
    [
        ("Total incl VAT", "3", "-3"),
        ("Discounted Price", "3", "–3"),
        ("Amount", "3", "3 CR"),
        ("Betrag", "3 EUR", "-3 EUR"),
        ("Valor", "R$3.00", "-R$3.00"),
        ("Change Type", "Sale", "POS_REFUND"),
        ("State", "Done", "Order Cancelled"),
    ],
)
def test_a_doubtful_refund_is_asked_about_and_either_answer_works(name, usual, odd):
    text = file(f"invoice,item,{name} / " + SALES.format(usual, odd))
    answers = [shown(read(text, **{o.name: o.values[0]})) for o in question(text).options]
    assert answers == ["fig rye | fig", "fig rye | cod | fig"]


def test_no_answer_about_one_column_turns_the_status_off():
    text = file("invoice,item,status,card / 7,fig,paid,ok / 7,rye,paid,expired / 8,cod,void,ok")
    answers = [shown(read(text, **{o.name: o.values[0]})) for o in question(text).options]
    assert answers == ["fig", "fig rye"]


@pytest.mark.parametrize(
    ("text", "options", "right"),
    [
        (',items / 0,"fig, rye" / 1,rye / 2,"rye, fig"', {}, "fig rye | rye | fig rye"),
        ("fig / rye / " * 101 + "fig,rye", {}, "fig | rye | " * 101 + "fig rye"),
        ("Bon,Tee,Ei / 1,ja,nein / 2,nein,ja / 3,ja,ja", {"exclude": "Bon"}, "Tee | Ei | Ei Tee"),
        ("fig,rye,cod / 1,0,0 / 0,1,NA / 1,0,1", {}, "fig | rye | cod fig"),
        (
            "invoice,item / 7,[NEW] Fig [1kg] / 8,[NEW] Rye [2kg]",
            {},
            "[NEW] Fig [1kg] | [NEW] Rye [2kg]",
        ),
        ("id,status,item 1,item 2 / 7,paid,fig,rye / 8,cancelled,cod,", {}, "fig rye"),
        ("id,fig,rye,cancelled / 7,1,1,0 / 8,1,0,1 / 9,0,1,0", {}, "fig rye | rye"),
        ("invoice,item,qty,price / 7,fig,1,3 / 7,fig,1,-0.5", {"amount": "price"}, "fig"),
        ("invoice,item,best before / 7,fig,2024-01-30 / 7,rye,2024-02-15", {}, "fig rye"),
        ("invoice,item,Quantity (- Refund) / 7,fig,1 / 7,rye,0 / 8,rye,2", {}, "fig | rye"),
        ("InvoiceNo,fig,rye / 7,6.0,0.0 / 8,0.0,32.0 / 9,24.0,12.0", {}, "fig | rye | fig rye"),
        ("id,item 1,qty 1,item 2,qty 2 / 7,fig,1,rye,2 / 8,cod,1,,", {}, "fig rye | cod"),
        (
            "member,time,item / a,9:00,fig / a,9:00,rye / a,17:30,cod",
            {"basket": ["member", "time"]},
            "fig rye | cod",
        ),
        ("% / " * 40 + "invoice,item / 7,fig", {}, "fig"),
    ],
    ids=range(14),
)
def test_files_that_look_like_something_else(text, options, right):
    assert shown(read(file(text), **options)) == right


TICKS = "1,1,1,0 / 2,1,0,0 / 3,1,1,1"
SLOTS = "1,fig,rye, / 2,fig,, / 3,fig,rye,cod"
NO_BASKETS = {
    "units over ids": f"id,fig,rye,cod / units,,, / {TICKS}",
    "units over ticks": f"id,fig,rye,cod / ,kg,loaf,kg / {TICKS}",
    "units over lists": f"order,item 1,item 2,item 3 / (no.),,, / {SLOTS}",
    "a total under lists": f"order,item 1,item 2,item 3 / {SLOTS} / Total,3,2,1",
}


@cases(NO_BASKETS)
def test_units_and_totals_are_no_baskets(case):
    baskets = read(file(case))
    assert shown(baskets) == THREE
    assert list(baskets.ids) == ["1", "2", "3"]
    assert baskets.account.lines == {"header": 1, "kept": 3, "merged": 0, "dropped": 1}


@pytest.mark.parametrize("remark", ["```", "(3 rows)", "Exported by Till 3,,,", "End of report,,,"])
@pytest.mark.parametrize("place", [2, 4])
@pytest.mark.parametrize(
    "rows",
    [
        ["id,fig,rye,cod", "1,1,1,0", "2,0,1,0", "3,1,0,1"],
        ["order,item 1,item 2,item 3", "1,fig,rye,", "2,rye,,", "3,fig,cod,"],
    ],
)
def test_a_remark_among_the_ids_is_no_empty_basket(rows, place, remark):
    baskets = read(file(" / ".join([*rows[:place], remark, *rows[place:]])))
    assert shown(baskets) == "fig rye | rye | cod fig"
    assert baskets.account.lines == {"header": 1, "kept": 3, "merged": 0, "dropped": 1}
    assert len(read(file(" / ".join([*rows, "4,,,"])))) == 4


@pytest.mark.parametrize(
    "rows",
    [
        "id,fig,rye,cod / R-1,1,1,0 / R-2,0,1,0 / R-3,1,0,1",
        "order,item 1,item 2,item 3 / R-1,fig,rye, / R-2,rye,, / R-3,fig,cod,",
    ],
)
def test_a_file_that_ends_within_an_id_is_damaged(rows):
    assert "Row 5 has 1 cells" in str(question(file(f"{rows} / R-")))


@pytest.mark.parametrize("n_broken", [1, 3])
def test_a_line_break_with_no_quotes_round_it_is_damage(n_broken):
    sound = [f"{item},,{order},East" for order in range(1, 5) for item in ["fig", "rye"]]
    rows = ["item,note,order,shop", *sound, *["cod,leave it", "outside,5,East"] * n_broken]
    assert "Row 10 seems to break off" in str(question(file(" / ".join(rows))))


def test_short_rows_that_make_no_whole_one_have_only_lost_their_empty_cells():
    text = "order,item,note,shop / 1,fig,a,b / 1,rye / 2,fig / 2,cod,a,b / 3,fig,a,b / 3,rye,a,b"
    assert shown(read(file(text))) == "fig rye | cod fig | fig rye"


def test_a_first_basket_with_no_id_is_no_header():
    rows = ["NULL,fig,rye,cod", "5002,cod,fig", "5003,rye", "5004,ale,fig", "5005,rye,cod"]
    assert shown(read(file(" / ".join(rows)))) == "cod fig rye | cod fig | rye | ale fig | cod rye"


def test_where_names_are_the_ids_a_lone_name_is_an_empty_basket():
    assert len(read(file("id,fig,rye,cod / Ann,1,1,0 / Bo,0,1,0 / Cy,1,0,1 / Di Lee,,,"))) == 4


@pytest.mark.parametrize("first", ["0,0,0,0", "0,,,", "none,0,0,0", "a,no,no,no"])
def test_a_first_basket_that_is_empty_is_no_row_of_units(first):
    assert shown(read(file(f"id,fig,rye,cod / {first} / {TICKS}"))) == f" | {THREE}"


@pytest.mark.parametrize(
    "text",
    [
        "order,type,fig,rye / 1,sale,1,1 / 2,refund,0,1 / 3,sale,1,0",
        "order,type,item 1,item 2 / 1,sale,fig,rye / 2,refund,rye, / 3,sale,fig,",
    ],
)
def test_a_refund_is_asked_about_where_each_row_is_a_basket(text):
    assert "status='type'" in str(question(file(text)))
    assert shown(read(file(text), status="type")) == TWO
    assert shown(read(file(text), status=False)) == "fig rye | rye | fig"


def test_a_row_with_a_negative_total_is_pointed_out():
    baskets = read(file("order,fig,rye,total / 1,1,1,5.5 / 2,0,1,-2.5 / 3,1,0,3"))
    assert "'total' suggests refunds: row 3 has -2.5" in baskets.account.suspect[0]


def test_a_column_of_returns_may_hold_words():
    text = "order,item,qty,returns / 1,fig,2,no / 1,rye,1, / 2,fig,1,0 / 2,cod,3,{}"
    assert shown(read(file(text.format("yes")))) == shown(read(file(text.format("3 pcs")))) == TWO
    assert "row 5 has 1 of 3" in str(question(file(text.format("1 of 3"))))


@pytest.mark.parametrize(
    ("cell", "right"),
    [
        ("1:05:00.0 p.m.", "13:05"),
        ("1:05PM", "13:05"),
        ("12:05 am", "00:05"),
        ("01:05 PST", "01:05"),
        ("1899-12-30 13:05:00", "13:05"),
        ("99:99", "00:00"),
    ],
)
def test_a_time_of_day_joins_its_date(cell, right):
    baskets = read(file(f"order,item,date,time / 1,fig,2024-01-05,{cell}"))
    assert baskets.times[0] == pd.Timestamp(f"2024-01-05 {right}")


def test_xml_needs_no_declaration_to_be_refused():
    assert "XML" in str(question(file("<orders> / <item>fig</item> / </orders>")))
