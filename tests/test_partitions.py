"""Partitioned logs give the in-memory answers, count for count."""

import gc
import inspect
import os
import re
import tempfile
import zipfile
from itertools import pairwise

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask import delayed
from distributed import Client, LocalCluster

import basketlib as bl
from basketlib import BasketError, PartitionedBaskets
from basketlib.partitions import baskets as partitioned
from basketlib.partitions import son, sources


def lines_of(baskets):
    return pd.DataFrame({"order": baskets.rows, "sku": baskets.items[baskets.codes]})


def cut_up(lines, rng, n):
    edges = [0, *np.sort(rng.integers(len(lines) + 1, size=n - 1)), len(lines)]
    return [lines[a:b] for a, b in pairwise(edges)]


def as_dask(pieces):
    return dd.from_delayed([delayed(piece) for piece in pieces], pieces[0][:0])


def counts(itemsets):
    return {row.itemsets: row.count for row in itemsets}


@pytest.fixture
def many_parts(monkeypatch):
    """No merging of parts for the miner."""
    monkeypatch.setattr(son, "MOST_LINES", 1)


@pytest.mark.parametrize("seed", range(12))
def test_any_partitioning_gives_the_same_answers(seed, many_parts):
    rng = np.random.default_rng(seed)
    baskets = bl.simulate(120, 1, seed, n_categories=3)[0]
    if whole := seed % 3 == 0:
        pieces = [lines_of(each) for each in cut_up(baskets, rng, 4)]  # Their ids start again.
    else:
        pieces = cut_up(
            lines_of(baskets).sample(frac=1, random_state=seed), rng, rng.integers(1, 7)
        )
    split = PartitionedBaskets(
        as_dask(pieces), "order", "sku", whole_baskets=whole, lines_per_part=150
    )
    assert (len(split), list(split.items)) == (len(baskets), list(baskets.items))
    least, kind = int(rng.integers(2, 12)), ["all", "closed", "maximal"][seed // 4]
    for options in [{}, {"max_len": 2}, {"require": baskets.items[0], "exclude": baskets.items[1]}]:
        ours, theirs = (
            bl.frequent_itemsets(b, None, kind=kind, min_count=least, **options)
            for b in (split, baskets)
        )
        assert counts(ours) == counts(theirs)
        assert kind != "all" or ours.to_frame().equals(theirs.to_frame())
    options = [
        {"max_consequents": 2},
        {"negative": True, "max_len": 3},
        {"consequents": baskets.items[2]},
    ][seed % 3]
    ours, theirs = (
        bl.association_rules(b, min_count=least, **options).to_frame() for b in (split, baskets)
    )
    assert ours.equals(theirs)
    assert bl.item_distances(split).equals(bl.item_distances(baskets))
    assert np.allclose(*(bl.item_distances(b, "profile") for b in (split, baskets)), 0, 1e-9)


def test_the_rest_of_the_library():
    baskets = bl.simulate(3000)[0]
    split = PartitionedBaskets(
        dd.from_pandas(lines_of(baskets), npartitions=5), "order", "sku", lines_per_part=4000
    )
    assert len(split.parts) == 3
    for call in [
        lambda b: bl.association_rules(b, min_count=60).significant().to_frame(),
        lambda b: bl.association_rules(b, 0.02).non_redundant().to_frame(),
        lambda b: bl.frequent_itemsets(b, top=30).to_frame(),
        lambda b: bl.frequent_itemsets(b, 0.9).to_frame(),
        lambda b: bl.build_tree(b.commonest(15), min_count=480).to_frame(),
        lambda b: bl.Recommender(b).suggest("jam"),
        lambda b: pd.Series([b.count(["jam", "oats"]), b.support("jam")]),
    ]:
        assert call(split).equals(call(baskets))
    for refused in [bl.shuffle, bl.summarise]:
        with pytest.raises(BasketError, match=f"{refused.__name__} needs the baskets themselves"):
            refused(split)
    fresh = split.only("jam")
    with pytest.raises(BasketError, match=r"Tracker\.add needs"):
        bl.Tracker().add(fresh)
    assert "tallies" not in vars(fresh)  # It was refused without a pass over the parts.


def test_a_set_that_is_closed_in_no_part(many_parts):
    pieces = [lines_of(bl.Baskets.from_lists([list(word)] * 3)) for word in ("ab", "ac")]
    split = PartitionedBaskets(as_dask(pieces), "order", "sku", whole_baskets=True)
    assert counts(bl.frequent_itemsets(split, min_count=4, kind="closed")) == {("a",): 6}


@pytest.mark.parametrize("copies", [1, 600])
def test_a_tiny_or_skewed_part_does_not_explode(copies):
    """Every one of 2 ** 40 itemsets is frequent in the odd part, and none of them overall."""
    alone = bl.Baskets.from_lists([[i] for i in range(40)] * 700)
    odd = bl.Baskets.from_lists([list(range(40))] * copies + [[0]] * 10 * (copies - 1))
    pieces = [lines_of(alone), lines_of(odd), lines_of(alone)]
    split = PartitionedBaskets(as_dask(pieces), "order", "sku", whole_baskets=True)
    assert len(bl.frequent_itemsets(split, min_count=1000)) == 40
    with pytest.raises(BasketError, match="more than 1,000"):
        bl.frequent_itemsets(split, min_count=1, limit=1000)


MESSY = [
    "Order;SKU;Qty;Status\nA1;Tea;1;\nA2;tea ;1;cancelled\nA3;Jam;2;\nA4;007;1;\nA4;;1;\n",
    "Title\n\nsku,status,qty,order\nJam,,1,A1 \nOats,,1,A2\nJAM,,-2,A3\nTea,,1,A3\n7,,1,A4\n",
    "Order,SKU,Qty,Status\n",
]


def test_files_are_cleaned_as_one(tmp_path, many_parts):
    for number, text in enumerate(MESSY):
        (tmp_path / f"{number}.csv").write_text(text)
    (tmp_path / "month=2").mkdir()
    (tmp_path / "_SUCCESS").touch()
    more = {"order": ["A5", "A4"], "sku": [7, 7], "qty": [1, 1], "status": [None, None]}
    pd.DataFrame(more).to_parquet(tmp_path / "month=2/part.parquet", row_group_size=1)
    split = PartitionedBaskets(tmp_path, "order", "sku", trust_basket=True)
    right = bl.Baskets.from_lists([["Jam", "Tea"], ["Tea"], ["007", "7"], ["7"]])
    assert (len(split), list(split.items)) == (4, list(right.items))
    assert counts(bl.frequent_itemsets(split, min_count=1)) == counts(
        bl.frequent_itemsets(right, min_count=1)
    )


def test_a_key_of_two_columns_and_of_mixed_types(tmp_path):
    pd.DataFrame({"shop": ["N", "S"], "order": [1, 1], "sku": [5, 6]}).to_parquet(
        tmp_path / "a.parquet"
    )
    (tmp_path / "b.csv").write_text("shop,order,sku\nn,1,6\n")
    split = PartitionedBaskets(tmp_path, ["shop", "order"], "sku")
    assert (len(split), split.count(["5", "6"])) == (2, 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bad.parquet", b"PAR1 cut short"),
        ("bad.csv", b"order,thing\n1,tea\n"),
        ("bad.csv", b"order,sku\n,tea\n"),
        ("bad.csv", b"order,sku,qty\n1,tea,1\n"),
        ("bad.csv.gz", b"\x1f\x8b cut short"),
        ("bad.docx", b""),
        ("bad.csv", b"order,sku,status\n1,tea,paid\n"),
        ("bad.csv", b"order,sku\nNULL,tea\n"),
        ("bad.csv", b"order,sku\n1E+15,tea\n"),
        ("bad.csv", b"order,sku\n2,5.01E+12\n"),
        ("bad.csv", b'order,sku\n2,"tea\n3,jam\n4,oats\n'),
        ("bad.csv", b"order,sku\n2,tea\n3,jam,large\n4,oats\n"),
        ("bad.csv", b"2,tea\n"),
        ("bad.jsonl", b'{"order": 2, "sku": ["tea", "jam"]}\n'),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, content):
    (tmp_path / "good.csv").write_text("order,sku\n1,tea\n")
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BasketError, match=re.escape(name)):
        PartitionedBaskets(tmp_path, "order", "sku")


def test_scratch_files_last_as_long_as_they_are_needed(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text("order,sku\n1,tea\n1,jam\n")
    (scratch := tmp_path / ".scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    fewer = PartitionedBaskets(tmp_path, "order", "sku").only("tea")
    gc.collect()
    assert fewer.count("tea") == 1
    assert len(list(scratch.glob("basketlib*/part-*"))) == 1
    del fewer
    gc.collect()
    assert not list(scratch.glob("basketlib*"))


def test_without_dask_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(partitioned, "find_spec", lambda _: None)
    with pytest.raises(BasketError, match="pip install"):
        PartitionedBaskets(".", "order", "sku")


def test_a_worker_is_killed_in_mid_run(tmp_path):
    baskets, fuse = bl.simulate()[0], tmp_path / ".fuse"
    for number, piece in enumerate(cut_up(lines_of(baskets), np.random.default_rng(0), 4)):
        piece.to_parquet(tmp_path / f"{number}.parquet")

    def die_once(part):
        try:
            fuse.unlink()
        except FileNotFoundError:
            return part
        os._exit(1)

    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, silence_logs=50, **local) as cluster, Client(cluster):
        split = PartitionedBaskets(tmp_path, "order", "sku", lines_per_part=3000).changed(
            die_once, baskets.items
        )
        assert len(split) == len(baskets)
        fuse.touch()
        found = bl.frequent_itemsets(split, min_count=100)
        assert not fuse.exists()
        assert bl.item_distances(split).equals(bl.item_distances(baskets))
    assert found.to_frame().equals(bl.frequent_itemsets(baskets, min_count=100).to_frame())


def test_a_customer_column_is_noted_by_name(tmp_path):
    lines = pd.DataFrame({"order": [1, 1, 2], "sku": list("aba"), "Customer ID": [7, 7, 8]})
    lines.to_csv(tmp_path / "sales.csv", index=False)
    for source in [tmp_path, as_dask([lines])]:
        log = PartitionedBaskets(source, "order", "sku")
        assert (len(log), log.count(["a", "b"])) == (2, 1)
        assert log.customer_column == log.commonest(1).customer_column == "Customer ID"
    assert PartitionedBaskets(tmp_path, "order", "sku", customer=False).customer_column is None
    assert PartitionedBaskets(tmp_path, "Customer ID", "sku").customer_column is None


def test_significance_refuses_customers_that_it_cannot_use():
    baskets = bl.simulate(500)[0]
    log = PartitionedBaskets(as_dask([lines_of(baskets).assign(member_id=7)]), "order", "sku")
    rules, right = (bl.association_rules(each, min_count=10, max_len=2) for each in (log, baskets))
    with pytest.raises(BasketError, match=r"(?s)member_id.*customer=False"):
        rules.significant()
    assert len(rules.significant(customer=False)) == len(right.significant()) > 0


def folder_of(root, files):
    for name, content in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            pd.DataFrame(content).to_parquet(path)
        else:
            path.write_text(content)
    return root


def contents(log):
    parts = [part.compute() for part in log.parts] if isinstance(log, PartitionedBaskets) else [log]
    return sorted(sorted(map(str, basket)) for part in parts for basket in part.to_lists())


def answers(source, **given):
    """The baskets after each piece of advice in the question that must be asked."""
    given = {"basket": "order", "item": "sku"} | given
    with pytest.raises(BasketError) as asked:
        PartitionedBaskets(source, **given)
    return [
        contents(PartitionedBaskets(source, **given | {option.name: value}))
        for option in asked.value.options
        for value in option.values
    ]


APART, MERGED = [["a", "b"], ["c", "d"]], [["a", "b", "c", "d"]]


@pytest.mark.parametrize("column", ["store", "date", "tienda"])
def test_an_order_that_recurs_in_another_folder(tmp_path, column):
    cells = ["2024-01-01", "2024-01-02"] if column == "date" else ["A/B =1%", "Süd"]
    lines = pd.DataFrame({column: np.repeat(cells, 2), "order": 1, "sku": list("abcd")})
    lines.to_parquet(tmp_path, partition_cols=[column])
    for source in [tmp_path, dd.read_parquet(tmp_path)]:
        assert contents(PartitionedBaskets(source, [column, "order"], "sku")) == APART
    assert answers(tmp_path) == [APART, MERGED]


def test_folders_hold_escaped_values_nulls_and_text_files(tmp_path):
    files = {
        "store=A%2FB/1.csv": "order,sku\n1,a\n\norder,sku\n",
        "more.csv": "store,order,sku\na/b,1,b\n7,1,c\n",
        "store=7/1.parquet": {"order": [1], "sku": ["d"]},
    }
    folder_of(tmp_path, files)
    log = PartitionedBaskets(tmp_path, ["store", "order"], "sku", trust_basket=True)
    assert contents(log) == APART
    folder_of(tmp_path, {"store=__HIVE_DEFAULT_PARTITION__/1.csv": "order,sku\n1,e\n"})
    with pytest.raises(BasketError, match="an item but no 'store'"):
        PartitionedBaskets(tmp_path, ["store", "order"], "sku")


@pytest.mark.parametrize("column", ["sku", "category"])
def test_folders_that_sort_items_need_no_answer(tmp_path, column):
    lines = pd.DataFrame({"order": [1, 1, 2, 2], "sku": list("abcd"), "category": list("xyxy")})
    lines.to_parquet(tmp_path, partition_cols=[column])
    assert contents(PartitionedBaskets(tmp_path, "order", "sku")) == APART


@pytest.mark.parametrize(
    "files",
    [
        {"2024-01-01.csv": "order,sku\n1,a\n1,b", "2024-01-02.csv": "order,sku\n1,c\n1,d"},
        {"monday.csv": "order,sku\n1,a\n1,b", "tuesday.csv": "order,sku\n1,c\n1,d"},
        {
            "x.csv": "order,sku,date\n1,a,01/02/2024\n1,b,01/02/2024",
            "y.csv": "order,sku,date\n1,c,02/02/2024\n1,d,02/02/2024",
        },
        {"x.csv": "order,sku,shop\n1,a,N\n1,b,n\n1,c,S\n1,d,S"},
    ],
)
def test_an_order_that_recurs_on_another_day_or_in_another_shop(tmp_path, files):
    assert answers(folder_of(tmp_path, files)) == [APART, MERGED]


def test_numbers_that_start_again_in_each_file(tmp_path):
    pieces = [pd.DataFrame({"order": [1, 1, 2], "sku": list(skus)}) for skus in ("abe", "cde")]
    folder_of(tmp_path, {f"{i}.csv": each.to_csv(index=False) for i, each in enumerate(pieces)})
    for source in [tmp_path, as_dask(pieces)]:
        assert answers(source) == [[*APART, ["e"], ["e"]], [*MERGED, ["e"]]]


def test_a_log_cut_in_mid_basket_needs_no_answer(tmp_path):
    files = {f"{i}.csv": f"order,sku\nA{i},b\nA{i + 1},a\n" for i in range(12)}
    assert len(PartitionedBaskets(folder_of(tmp_path, files), "order", "sku")) == 13


def test_a_rare_basket_past_midnight_is_warned_of(tmp_path):
    lines = pd.DataFrame({"order": np.arange(20) // 2, "sku": list("ab") * 10})
    lines["date"] = ["2024-01-01"] * 19 + ["2024-01-02"]
    with pytest.warns(UserWarning, match="In 1 basket.*'date' changes"):
        assert len(PartitionedBaskets(as_dask([lines]), "order", "sku")) == 10


@pytest.mark.parametrize("text", ["2024-02-13", "2024-02-13T18:00:00+01:00", "13/02/2024 18:00"])
def test_a_date_as_a_timestamp_and_as_text(tmp_path, text):
    typed = {"date": [pd.Timestamp("2024-02-13 09:30", tz="Asia/Tokyo")], "order": 1, "sku": "a"}
    folder_of(tmp_path, {"1.parquet": typed, "2.csv": f"date,order,sku\n{text},1,b\n"})
    assert contents(PartitionedBaskets(tmp_path, ["date", "order"], "sku")) == [["a", "b"]]


def test_dates_are_read_as_one_column(tmp_path):
    typed = {"date": pd.to_datetime(["2024-02-01 09:30", "2024-02-01 09:31"]), "sku": ["c", "a"]}
    folder_of(tmp_path, {"1.parquet": typed, "2.csv": "date,sku\n01/02/2024 09:31,b\n"})
    assert answers(tmp_path, basket="date") == [[["a", "b"], ["c"]], [["a"], ["b"], ["c"]]]
    folder_of(tmp_path, {"3.csv": "date,sku\n13/02/2024 10:00,d\n"})
    assert contents(PartitionedBaskets(tmp_path, "date", "sku")) == [["a", "b"], ["c"], ["d"]]


def test_ids_keep_their_case_and_lose_a_closing_zero(tmp_path):
    files = {
        "1.parquet": {"order": [536365.0], "sku": ["a"]},
        "2.csv": "order,sku\n536365.0,b\nx1,c\n",
        "3.csv": "order,sku\nX1,d\n",
    }
    log = PartitionedBaskets(folder_of(tmp_path, files), "order", "sku")
    assert contents(log) == [["a", "b"], ["c"], ["d"]]


def test_empty_files_are_skipped(tmp_path):
    files = {"0.csv": "", "1.csv": "order,sku,qty\n", "2.csv": "\n\n", "3.parquet": ""}
    folder_of(tmp_path, files | {"4.parquet": {"order": [], "other": []}})
    with pytest.raises(BasketError, match="no lines"):
        PartitionedBaskets(tmp_path, "order", "sku")
    with zipfile.ZipFile(tmp_path / "5.zip", "w") as archive:
        archive.writestr("sales.csv", "order,sku\n1,a\n")
    assert contents(PartitionedBaskets(tmp_path, "order", "sku")) == [["a"]]


def test_an_address_is_refused_with_the_way_out():
    with pytest.raises(BasketError, match=r"dask\.dataframe\.read_parquet"):
        PartitionedBaskets("s3://bucket.invalid/sales", "order", "sku")


@pytest.mark.parametrize(
    ("column", "sale", "refund"),
    [
        ("menge", 1, -1),
        ("betrag", "2 EUR", "-2 EUR"),
        ("price", 2.5, -2.5),
        ("kind", "sale", "refund"),
    ],
)
def test_a_file_of_nothing_but_refunds_is_asked_about(tmp_path, column, sale, refund):
    files = {
        "1.csv": f"order,sku,{column}\n1,a,{sale}\n1,b,{sale}\n",
        "2.csv": f"order,sku,{column}\n1,b,{refund}\n",
    }
    assert answers(folder_of(tmp_path, files)) == [[["a"]], [["a", "b"]]]


def test_a_status_is_read_in_the_light_of_the_other_files(tmp_path):
    rows = ["1,a,refunded\n1,b,\n", "2,c,paid\n"]
    folder_of(tmp_path, {f"{i}.csv": "order,sku,status\n" + each for i, each in enumerate(rows)})
    whole = bl.read_baskets(("order,sku,status\n" + "".join(rows)).encode())
    assert contents(PartitionedBaskets(tmp_path, "order", "sku")) == contents(whole) == [["c"]]


def test_every_answer_about_lines_can_be_given(tmp_path):
    theirs, ours = (inspect.signature(f).parameters for f in (bl.read_baskets, PartitionedBaskets))
    assert {*theirs} - {*ours} == {
        "layout",
        "price",
        "keep",
        "names",
        "categories",
        "exclude",
        "drop_suspects",
    }
    folder_of(tmp_path, {"store=N/1.txt": "1 a\n1 b\n", "store=S/1.txt": "1 c\n1 d\n"})
    key = ["store", "column 1"]
    log = PartitionedBaskets(tmp_path, key, "column 2", header=False, separator=" ")
    assert contents(log) == APART


def test_a_dask_frame_loads_only_the_columns_that_matter(monkeypatch):
    seen = []
    monkeypatch.setattr(sources, "read_piece", lambda _, sheet, *rest: seen.append(sheet.head[0]))
    lines = pd.DataFrame({"note": [f"a {i}" for i in range(20)], "order": 1, "sku": "a", "qty": 1})
    with pytest.raises(BasketError, match="no lines"):
        PartitionedBaskets(as_dask([lines[:0], lines]), "order", "sku")
    assert seen == [["order", "sku", "qty"]] * 2


def random_lines(rng, n=150):
    orders = np.sort(rng.integers(1, 30, n))
    lines = pd.DataFrame({"order": orders, "sku": rng.choice(["Tea", "tea ", *"abcde", ""], n)})
    if rng.random() < 0.4:
        lines["order"] = [f"{'aA'[order % 2]}{order // 2}" for order in orders]
    extras = {
        "qty": rng.choice([1, 1, 1, 2, 0, -1], n),
        "status": rng.choice(["", "", "", "", "paid", "cancelled", "refunded"], n),
        "voided": rng.choice(["no"] * 9 + ["yes"], n),
        "store": rng.choice(["North", "a/b"], n),
        "date": pd.Timestamp("2024-02-12") + pd.to_timedelta(rng.integers(48, size=n), "h"),
    }
    return lines.assign(**{name: cells for name, cells in extras.items() if rng.random() < 0.5})


def save_somehow(lines, root, name, rng):
    if "date" in lines and rng.random() < 0.6:
        form = rng.choice(["%Y-%m-%dT%H:%M", "%d/%m/%Y %H:%M", "%d %b %Y"])
        lines = lines.assign(date=lines["date"].dt.strftime(str(form)))
    lines = lines[rng.permutation(lines.columns)]
    form = rng.choice(["csv", "csv.gz", "jsonl", "parquet", "folders"])
    if form == "folders" and "store" in lines:
        lines.to_parquet(root, partition_cols=["store"])
    elif form == "jsonl":
        lines.to_json(root / f"{name}.jsonl", orient="records", lines=True, date_format="iso")
    elif form.startswith("csv"):
        lines.to_csv(root / f"{name}.{form}", sep=",;"[rng.integers(2)], index=False)
    else:
        lines.to_parquet(root / f"{name}.parquet", row_group_size=20)


@pytest.mark.filterwarnings("ignore:In .* basket")
@pytest.mark.parametrize("seed", range(30))
def test_files_give_the_baskets_of_read_baskets(tmp_path, seed):
    rng = np.random.default_rng(seed)
    lines = random_lines(rng)
    if rng.random() < 0.5:
        lines = lines.sample(frac=1, random_state=seed)
    for number, piece in enumerate(cut_up(lines, rng, rng.integers(1, 6))):
        save_somehow(piece, tmp_path, number, rng)
    key = [name for name in ["store", "order", "date"] if name in lines]
    right = contents(bl.read_baskets(lines, key, "sku"))
    given = {"lines_per_part": 40, "dayfirst": True, "trust_basket": seed % 4 == 0}
    try:
        log = PartitionedBaskets(tmp_path, key, "sku", **given)
    except BasketError as asked:  # Shops' folders hide the order in which the log was cut.
        if "several files" not in str(asked) or not list(tmp_path.glob("store=*")):
            raise
        log = PartitionedBaskets(tmp_path, key, "sku", **given | {"trust_basket": True})
    assert contents(log) == right
    if len(key) > 1:
        with pytest.raises(BasketError, match="changes from line to line"):
            bl.read_baskets(lines)
        with pytest.raises(BasketError, match="changes from line to line"):
            PartitionedBaskets(tmp_path, "order", "sku")


@pytest.mark.parametrize("orders", [[1, 2, 1, 2], [1, 2, 3]])
def test_numbers_that_start_again_unseen_need_whole_baskets(orders):
    """These could as well be baskets that are split between the files."""
    pieces = [pd.DataFrame({"order": orders, "sku": sku}) for sku in "ab"]
    n = max(orders)
    assert contents(PartitionedBaskets(as_dask(pieces), "order", "sku")) == [["a", "b"]] * n
    apart = PartitionedBaskets(as_dask(pieces), "order", "sku", whole_baskets=True)
    assert contents(apart) == [["a"]] * n + [["b"]] * n
