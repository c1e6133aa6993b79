"""`read_baskets`, on small files written here. Each case gives the right baskets by hand."""

import gzip
import io
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import basketlib as bl
from basketlib import BasketError
from basketlib.reading import sheets

LONG = """Order ID,Date,Product,Quantity,Price
1,2024-01-31,Café,1,2.50
1,2024-01-31,£5 card,1.5,5.00
2,2024-02-01,Café,1,2.50
2,2024-02-01,Jam,1,2.00
2,2024-02-01,Café,-1,2.50
3,2024-02-13,Jam,2,2.00
3,2024-02-13,Café,1,2.50
"""
RIGHT = [["Café", "£5 card"], ["Jam"], ["Café", "Jam"]]
DAYS = ["2024-01-31", "2024-02-01", "2024-02-13"]
TABLE = pd.read_csv(io.StringIO(LONG), parse_dates=["Date"])


def read(data, **options):
    return bl.read_baskets(io.BytesIO(data.encode() if isinstance(data, str) else data), **options)


def dated(pattern):
    return TABLE.to_csv(index=False, date_format=pattern)


def workbook(**tables):
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="openpyxl") as writer:
        for name, table in tables.items():
            table.to_excel(writer, sheet_name=name, index=False, startrow=2)
    return file.getvalue()


SAVED = {
    "clean": LONG,
    "semicolons": TABLE.to_csv(sep=";", decimal=",", index=False),
    "tabs": TABLE.to_csv(sep="\t", index=False),
    "sep line": "sep=|\n" + LONG.replace(",", "|"),
    "row numbers": TABLE.to_csv(),
    "quoted, spaced": TABLE.to_csv(index=False, quoting=1).replace(",", ", "),
    "windows": LONG.replace("\n", "\r\n").encode("cp1252"),
    "old mac": LONG.replace("\n", "\r"),
    "utf-16": LONG.encode("utf-16"),
    "marked utf-8": LONG.encode("utf-8-sig"),
    "true minus": LONG.replace(",-1", ",−1"),
    "brackets": LONG.replace(",-1", ",(1)"),
    "title": "Sales, March\nPrinted today\n\n" + LONG,
    "empty rows": LONG.replace("\n2", "\n\n,,,,\n2") + "\n\n",
    "total": LONG + "Total,,,6.5\n",
    "header again": LONG.replace("\n3", "\n" + LONG.split("\n")[0] + "\n3", 1),
    "case and spaces": LONG.replace("Café,-1", " CAFE\u0301\xa0,-1").replace("Product", " PRODUCT"),
    "day first": dated("%d/%m/%Y"),
    "month first": dated("%m/%d/%y %I:%M %p"),
    "dots": dated("%d.%m.%Y %H:%M"),
    "month names": dated("%d %b %Y"),
    "zones": dated("%Y-%m-%dT%H:%M:%S+09:00"),
    "gzip": gzip.compress(LONG.encode()),
    "parquet": TABLE.to_parquet(),
    "excel": workbook(Notes=pd.DataFrame({"Made by": ["a till"]}), Sales=TABLE),
}


@pytest.mark.parametrize("form", SAVED)
def test_however_it_is_saved(form):
    baskets = read(SAVED[form])
    assert baskets.to_lists() == RIGHT
    assert list(baskets.times) == list(pd.DatetimeIndex(DAYS))


def test_every_kind_of_source(tmp_path):
    (path := tmp_path / "sales").write_text(LONG, "utf-8")
    upload = ({"name": "a.csv", "content": memoryview(LONG.encode())},)
    for source in [path, str(path), io.StringIO(LONG), upload, TABLE, pl.from_pandas(TABLE)]:
        assert bl.read_baskets(source).to_lists() == RIGHT
    polars = pl.from_pandas(TABLE).with_columns(pl.col("Product").cast(pl.Categorical))
    for table in [polars, pa.table(TABLE)]:
        assert (
            bl.Baskets.from_frame(table, "Order ID", "Product", "Date", "Quantity").to_lists()
            == RIGHT
        )


@pytest.mark.parametrize("name", ["−1", "×2", "é", "£", "€€", "Ω", "茶", "🍵", "½ kg", "ÄÖÜ"])
def test_utf_8_is_never_taken_for_anything_else(name):
    assert read(f"order,item\n1,{name}\n").to_lists() == [[name]]


@pytest.mark.parametrize("seed", range(10))
def test_random_tills_against_a_dictionary(seed):
    rng, net, lines = np.random.default_rng(seed), Counter(), ["receipt;qty;item"]
    for _ in range(150):
        order, item, amount = (
            rng.integers(25),
            rng.choice(["tea", "jam", "na", "007", "7"]),
            rng.integers(-2, 4),
        )
        net[str(order), str(item)] += amount
        lines.append(f"{order};{amount};{rng.choice([item, item.upper(), f' {item} '])}")
    baskets = read("\n".join(lines))
    found = {
        (i, item.lower()) for i, each in zip(baskets.ids, baskets, strict=True) for item in each
    }
    assert found == {pair for pair, amount in net.items() if amount > 0}


THREE = [["jam", "tea"], ["tea"], ["jam", "oats", "tea"], ["jam", "oats"]]
ROWS = ["tea,jam", "tea", "jam,oats,tea", "oats,jam"]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(ROWS),
        "tea;jam;\ntea;;\n;;\njam;oats;tea\noats;jam;",
        "Item 1,Item 2,Item 3\n" + "\n".join(ROWS),
        "Sales in March\n\n" + "\n".join(ROWS),
        "items\n" + "\n".join(f'"{row}"' for row in ROWS),
        "order,items\n" + "\n".join(f'{i},"{row}"' for i, row in enumerate(ROWS)),
        "\n".join(f"{i},{row}" for i, row in enumerate(ROWS, 1)),
        "\n".join(f"1/{i}/2020,{row}" for i, row in enumerate(ROWS, 20)),
        "Item(s),Item 1,Item 2,Item 3\n" + "\n".join(f"{row.count(',') + 1},{row}" for row in ROWS),
        pd.Series(ROWS).str.split(",", expand=True).to_csv(),
        pd.Series(ROWS).str.split(",", expand=True).to_csv(index=False),
        "tea,jam,oats\n1,1,0\n1,0,0\n1,1,1\n0,1,1",
        "Title\n\nid;tea;jam;oats\n7;2;1;\n8;0,5;-1;0\n9;1;1;3\n10;;1;1",
        ",tea,jam,oats\n0,True,True,False\n1,True,False,False\n2,True,True,True\n3,False,True,True",
        "Name,tea,jam,oats\nA,t,t,?\nB,t,?,?\nC,t,t,t\nD,?,t,t",
    ],
)
def test_a_row_for_each_basket(text):
    assert read(text).to_lists() == THREE


def test_a_line_that_counts_up_is_no_header():
    assert read("order,item\n1,2\n1,tea").to_lists() == [["2", "tea"]]


def test_a_table_with_short_rows_is_not_taken_for_lists():
    with pytest.raises(BasketError, match="layout is not clear"):
        read("who,what,note\nann,tea\nann,jam,gift\nbob,tea")


def test_cells_are_split_only_if_they_are_lists():
    rows = '\n1,"tea, jam"\n2,"tea, oats"'
    assert read("order,items" + rows).to_lists() == [["jam", "tea"], ["oats", "tea"]]
    assert read("order,item" + rows).to_lists() == [["tea, jam"], ["tea, oats"]]


def test_fimi(tmp_path):
    (tmp_path / "a.dat.gz").write_bytes(gzip.compress(b"1 2 \n1 3 \n007 7 \n"))
    assert bl.read_baskets(tmp_path / "a.dat.gz").to_lists() == [
        ["1", "2"],
        ["1", "3"],
        ["007", "7"],
    ]


def test_an_order_marked_on_its_first_line_is_cancelled_whole():
    shopify = """Name,Id,Financial Status,Lineitem quantity,Lineitem name,Lineitem sku,Cancelled at
#1,11,paid,1,Tee,T,
#1,,,1,Mug,M,
#2,12,refunded,1,Cap,C,2026-03-02
#2,,,1,Tee,T,
#3,13,voided,1,Cap,C,
#3,,,1,Tee,T,"""
    assert read(shopify).to_lists() == [["Mug", "Tee"]]
    by_line = "order,item,status\n1,tea,cancelled\n1,jam,shipped\n2,tea,Canceled\n2,jam,cancelled"
    assert read(by_line).to_lists() == [["jam"]]


def test_square():
    baskets = read("""Date,Time,Category,Item,Qty,Price Point Name,SKU,Transaction ID
2026-03-01,2:05:00 PM,Drinks,Tea,1,Small,,a
2026-03-01,2:05:00 PM,Food,Scone,1,,,a
2026-03-02,09:00:00,Food,Scone,-1,,,b""")
    assert baskets.to_lists() == [["Scone", "Tea"]]
    assert baskets.times[0] == pd.Timestamp("2026-03-01 14:05")
    assert baskets.categories.to_dict() == {"Scone": "Food", "Tea": "Drinks"}


VISITS = "order,date,item\n1,1/2/2024,tea\n1,1/2/2024,jam\n1,3/2/2024,tea\n"


@pytest.mark.parametrize(
    ("text", "question", "answer", "right"),
    [
        (
            "order,sku,name of it,description\n1,A,,tea",
            "item='sku' or 'description'",
            {"item": "sku"},
            [["A"]],
        ),
        (
            VISITS,
            r"basket=\['order', 'date'\]",
            {"basket": ["order", "date"]},
            [["jam", "tea"], ["tea"]],
        ),
        ("member,item\n1,tea", "'member'", {"basket": "MEMBER"}, [["tea"]]),
        (
            "receipt,store,item\n1,A,tea\n1,B,jam",
            "'store'",
            {"basket": ["receipt", "store"]},
            [["tea"], ["jam"]],
        ),
        (
            "1,tea\n1,jam\n2,tea\n2,oats",
            "column 1",
            {"basket": "column 1", "item": "column 2"},
            [["jam", "tea"], ["oats", "tea"]],
        ),
        (
            "bon,ware\n1,101\n1,102\n2,101",
            "layout",
            {"basket": "bon", "item": "ware"},
            [["101", "102"], ["101"]],
        ),
        (
            "order,item,amount\n1,tea,2\n2,tea,-2",
            "quantity='amount'",
            {"quantity": "amount"},
            [["tea"]],
        ),
        (
            'order,item,qty\n1,tea,"1,000"\n1,tea,-2\n1,jam,1',
            "decimal=",
            {"decimal": "."},
            [["jam", "tea"]],
        ),
        (
            "one,two\ntea,jam\njam,tea\ntea\njam",
            "header=",
            {"header": True},
            [["jam", "tea"]] * 2 + [["tea"], ["jam"]],
        ),
        (
            "order,item\n1,茶\n".encode("utf-32-le"),
            "encoding=",
            {"encoding": "utf-32-le"},
            [["茶"]],
        ),
        (workbook(A=TABLE[:2], B=TABLE), "sheet=", {"sheet": "B"}, RIGHT),
    ],
    ids=range(11),
)
def test_what_is_ambiguous_is_asked(text, question, answer, right):
    with pytest.raises(BasketError, match=question):
        read(text)
    assert read(text, **answer).to_lists() == right


def test_ambiguous_dates_are_asked_about_only_when_needed():
    text = "order,date,item\n1,1/2/2024,tea\n2,3/2/2024,tea\n"
    assert read(text).times is None
    assert "dayfirst" in repr(read(text).account)
    with pytest.raises(BasketError, match="row 2 has 1/2/2024"):
        read(text, time="date")
    assert [read(text, dayfirst=first).times[1].month for first in (True, False)] == [2, 3]
    for bad in ["09:00", "soon", "2024-13-01", "31/31/2024"]:
        with pytest.raises(BasketError, match="dates"):
            read(f"order,date,item\n1,{bad},tea", time="date")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "nothing in"),
        ("order,item\n", "no purchases"),
        ("order,item\n1,tea\n2,Mug, large\n", "Row 3 has 3 cells"),
        ('order,item,qty\n1,"tea,1\n2,jam,1\n3,oats",1\n', "quote"),
        ("order,item\n1,tea\n,jam\n", "row 3 has jam"),
        ("order,item,qty\n1,tea,1\n\n2,jam,some\n", "row 4 has some"),
        ("order,item\n5.36E+11,tea\n", "rounded"),
        ("id,tea,jam,oats\n1,1,0,0\n2,0,1,1\n3,1,maybe,0\n", "row 4 has maybe"),
        ("nr,tea,jam\n1,1,0\n2,0,1\n3,1,0\n4,0,0\n", "basket='nr'"),
        ('[{"order": 1}]', "JSON"),
        (gzip.compress(LONG.encode())[:-20], "Cannot read"),
        (b"PK\x03\x04 not really", "workbook"),
        (b"PAR1 not really", "Parquet"),
        ("order,item\n1," + "x" * 1_100_000, "longer than"),
    ],
    ids=range(14),
)
def test_bad_files_name_the_cause(text, cause):
    with pytest.raises(BasketError, match=cause):
        read(text)


def test_the_size_limit_counts_unpacked_bytes(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_BYTES", 1000)
    for data in [LONG * 10, gzip.compress(LONG.encode() * 10)]:
        with pytest.raises(BasketError, match="limit is 1,000"):
            read(data)


def test_odd_names_are_ordinary_items():
    names = ["$5 off $20", "<b>", "=1+1", "NA", "NAN", "null"]
    assert read("order,item\n" + "".join(f"1,{name}\n" for name in names)).to_lists() == [names]


def test_suspects_are_pointed_out_and_easy_to_drop():
    lines = ["1,tea", "1,POSTAGE", "2,NONE", "3,carriage clock", *(f"4,x{i}" for i in range(101))]
    text = "order,item\n" + "\n".join(lines)
    account = repr(read(text).account)
    assert all(word in account for word in ["'POSTAGE'", "'NONE'", "largest has 101"])
    assert read(text, drop_suspects=True).to_lists() == [["tea"], ["carriage clock"]]
    assert len(read(text, exclude=["none", "Postage"])) == 3
    with pytest.raises(BasketError, match="Did you mean 'tea'"):
        read(text, exclude="tee")


def test_names_and_categories(tmp_path):
    text = "order,sku,label\n1,a,Tea\n1,b,Jam\n2,A,Tea\n2,c,Jam\n3,a,damaged\n3,d,"
    assert list(read(text, names="label").items) == ["Jam (b)", "Jam (c)", "Tea", "d"]
    (tmp_path / "items.csv").write_text("Category;SKU;Name\nHot;A;Tea\nSweet;b;Jam\nHot;z;Other")
    baskets = read(text, names=tmp_path / "items.csv", categories=str(tmp_path / "items.csv"))
    assert baskets.categories.to_dict() == {
        "Jam": "Sweet",
        "Tea": "Hot",
        "c": "(none)",
        "d": "(none)",
    }
    with pytest.raises(BasketError, match="disagrees"):
        read(text, names={"a": "Tea", "A": "Coffee"})


def buyers_of(baskets):
    return None if baskets.customers is None else baskets.customers.fillna("").tolist()


@pytest.mark.parametrize(
    "name",
    [
        "CustomerID",
        "Customer ID",
        "customer",
        "household_id",
        "Member_number",
        "client id",
        "Loyalty card",
        "user_id",
    ],
)
def test_the_customer_column_is_found_by_name(name):
    text = f"order,item,{name}\n1,tea,17850\n1,jam,\n2,tea,17850.0\n3,jam,NULL\n4,tea,007\n5,tea,"
    baskets = read(text)
    assert buyers_of(baskets) == ["17850", "17850", "", "007", ""]
    assert f"2 customer(s), from {name!r}. 2 basket(s) have none." in baskets.account.read
    assert read(text, customer=False).customers is None


@pytest.mark.parametrize("name", ["Customer Type", "Customer Country", "User", "Who"])
def test_other_columns_are_customers_only_when_named(name):
    text = f"order,item,{name}\n1,tea,Ann\n2,tea,ANN\n3,jam,Bo"
    assert read(text).customers is None
    assert buyers_of(read(text, customer=name)) == ["Ann", "Ann", "Bo"]


@pytest.mark.parametrize(
    ("text", "options", "right"),
    [
        ("order,item,customer,customer id\n1,tea,Ann,a\n2,jam,Ann,b", {}, ["a", "b"]),
        ("order,item,qty,customer\n1,tea,-1,a\n2,tea,1,b\n3,jam,1,c", {}, ["b", "c"]),
        ("order,item,customer\n1,bag,a\n2,tea,b\n3,jam,c", {"exclude": "bag"}, ["b", "c"]),
        ("member,item\na,tea\na,jam\nb,tea", {"basket": "member"}, ["a", "b"]),
        ('order,items,customer\n1,"tea, jam",a\n2,"jam, tea",b', {}, ["a", "b"]),
        ("customer,item 1,item 2\na,tea,jam\nb,jam,\na,tea,", {}, ["a", "b", "a"]),
        ("customer id,tea,jam\n7,1,0\n8,1,1\n7,0,1", {}, ["7", "8", "7"]),
        ("who,tea,jam\n7,1,0\n8,0,1", {"customer": "who", "layout": "onehot"}, ["7", "8"]),
    ],
)
def test_customers_stay_with_their_baskets(text, options, right):
    assert buyers_of(read(text, **options)) == right


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("order,item,customer\n1,tea,a\n1,jam,b\n2,tea,a", "'customer' changes within a basket"),
        ("order,item,member\n1,tea,yes\n1,jam,yes\n2,tea,no", "'member' holds no ids"),
        ("order,item,client\n1,tea,1.2E+11\n1,jam,\n2,tea,1.2E+11", "has rounded the ids"),
        ("order,item,user id,client id\n1,tea,a,b\n1,jam,a,b\n2,tea,a,c", "customer='user id'"),
    ],
)
def test_a_doubtful_customer_column_is_left_out_with_a_note(text, note):
    baskets = read(text)
    assert (baskets.to_lists(), baskets.customers) == ([["jam", "tea"], ["tea"]], None)
    assert note in repr(baskets.account)


def test_a_customer_column_that_was_named_must_be_sound():
    with pytest.raises(BasketError, match="changes within a basket"):
        read("order,item,customer\n1,tea,a\n1,jam,b", customer="customer")
    with pytest.raises(BasketError, match="The columns are"):
        read("order,item\n1,tea", customer="who")


def test_the_account_names_a_walk_in_code():
    table = pd.DataFrame({"order": range(300), "item": "tea", "customer": [9999] * 300})
    table.loc[:99, "customer"] = np.arange(100) // 2
    baskets = bl.read_baskets(table, "order", "item")
    assert "50 customer(s), from 'customer'. 200 basket(s) have none." in baskets.account.read
    assert "no one customer: 9999." in repr(baskets.account)
