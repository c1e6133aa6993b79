import csv
import html
import re
import shlex
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from lessons import ROOT
from scipy.cluster.hierarchy import dendrogram

import basketlib as bl
from basketlib._base.errors import Option
from basketlib.applications.pairings import families
from basketlib.applications.summary import outline
from basketlib.report.command import as_flag, main

CAFE = str(ROOT / "notebooks/data/corner_cafe.csv")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_summary_finds_the_shop_and_nothing_in_its_shuffle():
    baskets, truth = bl.simulate()
    summary = bl.summarise(baskets)
    assert bl.adjusted_rand(summary.items["cluster"], truth) == 1
    assert len(summary.rules) == 4 * 6 + 2 * 3  # Each pair within a category, once.
    for rule in summary.rules.itertuples():
        assert rule.confidence == baskets.confidence(rule.antecedents, rule.consequents)
        assert rule.confidence >= baskets.confidence(rule.consequents, rule.antecedents)
    assert "No rule stands out" in bl.report.page(bl.summarise(bl.shuffle(baskets)))


def picture_of(page):
    rows = re.search('<div class="tree">(.*?)</ol>', page, re.S)[1]
    return [html.unescape(name) for name in re.findall("<bdi>(.*?)</bdi>", rows, re.S)]


def test_a_log_with_no_structure_gets_no_groups_and_no_tree():
    rng = np.random.default_rng(0)
    even = bl.Baskets.from_lists(rng.choice(30, 3, replace=False) for _ in range(2000))
    for baskets in [even, bl.shuffle(bl.simulate()[0])]:
        summary = bl.summarise(baskets)
        page = bl.report.page(summary)
        assert str(summary).endswith("no groups")
        assert set(summary.items["cluster"]) == {""}
        assert "No groups were found" in page
        assert "<svg" not in page


def test_only_real_groups_are_named_and_drawn():
    rng, (shop, truth) = np.random.default_rng(0), bl.simulate()
    extras = ["bag", "card", "stamp"]
    baskets = bl.Baskets.from_lists(
        [*basket, *(item for item in extras if rng.random() < 0.1)] for basket in shop
    )
    summary = bl.summarise(baskets)
    groups = summary.clusters
    assert set(groups["items"].map(frozenset)) == {
        frozenset(items) for items in truth.index.groupby(truth).values()
    }
    for name, items in zip(groups["name"], groups["items"], strict=True):
        assert set(name.split(", ")) <= set(items)
    assert sorted(picture_of(bl.report.page(summary))) == sorted(truth.index)


def test_the_picture_has_the_lines_that_scipy_would_draw():
    summary = bl.summarise(bl.simulate()[0])
    page, tree = bl.report.page(summary), outline(summary.tree, summary.clusters)
    theirs = dendrogram(tree.linkage_matrix, labels=tree.items.tolist(), no_plot=True)
    assert picture_of(page) == theirs["ivl"]
    lines = np.array([each.split() for each in re.findall('points="(.*?)"', page)], float)
    order = np.argsort(np.array(theirs["dcoord"])[:, 1])
    heights, rows = (np.array(theirs[name])[order] for name in ("dcoord", "icoord"))
    assert lines[:, 1::2] == pytest.approx((rows - 5) / 10, abs=1e-3)
    assert np.corrcoef(lines[:, ::2][heights > 0], heights[heights > 0])[0, 1] > 0.99999
    assert (lines[:, ::2][heights == 0] == lines[:, ::2].min()).all()


def test_a_list_of_groups_that_is_cut_says_so():
    kits = [[f"printer {i}", f"ink {i}"] for i in range(40)]
    page = bl.report.page(bl.summarise(bl.Baskets.from_lists(kits * 40)))
    assert "40 groups" in page
    assert "the 24 that sell most" in page
    assert sorted(picture_of(page)) == sorted(re.findall("<div><h3>(.*?)</h3>", page))


def test_the_report_counts_customers_or_says_that_it_cannot(tmp_path):
    lines = [(b, item, b // 2) for b, basket in enumerate(bl.simulate()[0]) for item in basket]
    lines += [(9000 + b, item, 9000) for b in range(35) for item in ["figs", "gin"]]
    frame = pd.DataFrame(lines, columns=["order", "item", "customer"])
    frame.to_csv("a.csv", index=False)
    frame.rename(columns={"customer": "who"}).to_csv("b.csv", index=False)

    assert main(["report", "b.csv", "--customer", "who", "--csv"]) == 0
    page, rules = (tmp_path / "report.html").read_text("utf-8"), pd.read_csv("report-rules.csv")
    left, right, customers = rules.loc[0, ["antecedents", "consequents", "customers"]]
    both = frame[frame["item"].isin([left, right])].groupby(["customer", "order"]).size() == 2
    assert customers == both.groupby("customer").any().sum()
    assert f"from {customers} customers" in page
    assert "figs" not in {*rules["antecedents"], *rules["consequents"]}
    assert "does not know who bought" not in page

    assert main(["report", "a.csv", "--no-customer", "--csv"]) == 0
    page, rules = (tmp_path / "report.html").read_text("utf-8"), pd.read_csv("report-rules.csv")
    assert "figs" in {*rules["antecedents"], *rules["consequents"]}
    assert "does not know who bought" in page


@pytest.mark.parametrize(
    ("orders", "items", "kept", "said"),
    [
        (52, 300, 1, "52 baskets hold over 100 items"),
        (520, 3000, 0.9, "520 baskets hold over"),
        (52, 80, 1, "52 long baskets repeat"),
        (520, 90, 0.8, "520 long baskets repeat"),
        (1, 20_000, 1, "1 basket holds over 100 items"),
    ],
)
def test_bulk_orders_leave_the_rules_and_groups_as_they_were(orders, items, kept, said):
    rng, shop = np.random.default_rng(0), bl.simulate()[0]
    order = np.array([*shop.items[::2], *(f"part {i}" for i in range(items - 11))], object)
    bulk = [order[rng.random(items) < kept] for _ in range(orders)]
    plain, summary = bl.summarise(shop), bl.summarise(bl.Baskets.from_lists([*shop, *bulk]))
    pd.testing.assert_frame_equal(summary.rules, plain.rules)
    assert set(summary.clusters["name"]) == set(plain.clusters["name"])
    assert list(summary.set_aside.index) == list(range(len(shop), len(shop) + orders))
    assert summary.items["count"].sum() == shop.sizes.sum() + sum(map(len, bulk))
    assert said in bl.report.page(summary)


def test_long_baskets_that_differ_are_ordinary_shopping():
    rng = np.random.default_rng(0)
    sizes = [3] * 600 + [50] * 100
    baskets = bl.Baskets.from_lists(rng.choice(300, size, replace=False) for size in sizes)
    assert bl.summarise(baskets).set_aside.empty


def test_a_log_of_little_but_standing_orders_still_gets_a_report():
    baskets = bl.Baskets.from_lists([range(300)] * 52 + [[1, 2]] * 5)
    summary = bl.summarise(baskets)
    assert summary.min_count > 52
    assert "57 baskets" in bl.report.page(summary)


@pytest.mark.parametrize(
    "lists",
    [
        [["a"]],
        [["a"], ["b"], ["c"]] * 20,
        [[1, 2, 3]] * 20,
        [list(range(1500))],
        [[1, "a"], [2, "b"]] * 30,
        [["NONE"]] * 3,
        [["NONE", "a"], ["b"], []] * 30,
    ],
)
def test_odd_shops_still_get_a_report(lists):
    assert f"{len(lists)} baskets" in bl.report.page(bl.summarise(bl.Baskets.from_lists(lists)))


def test_names_stay_text_in_the_page_the_picture_and_the_tables(tmp_path):
    baskets, _ = bl.simulate()
    odd = {"milk": "<script>x</script>", "jam": "=1+1", "oats": r"$\no$", "chips": "茶 {{7*7}}\x01"}
    summary = bl.summarise(baskets.roll_up({item: odd.get(item, item) for item in baskets.items}))
    bl.report.write(summary, "r.html", csv=True)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert page.count("<script") == 1
    assert all(name in page for name in ["&lt;script&gt;x", "=1+1", r"$\no$", "茶 {{7*7}}"])
    assert {odd["milk"], odd["oats"]} <= set(picture_of(page))
    for name in ["items", "rules"]:
        rows = csv.reader((tmp_path / f"r-{name}.csv").read_text("utf-8-sig").splitlines())
        cells = {cell for row in rows for cell in row}
        assert "'=1+1" in cells
        assert not any(cell.startswith("=") for cell in cells)


def test_the_command(tmp_path):
    def run(*arguments):
        call = [sys.executable, "-m", "basketlib", *arguments]
        return subprocess.run(call, capture_output=True, text=True, check=False)

    assert bl.__version__ in run("--version").stdout
    assert "--drop-suspects" in run("report", "--help").stdout
    failed = run("report", CAFE)
    assert (failed.returncode, "Traceback" in failed.stderr) == (1, False)
    assert "--item SKU or --item Product" in failed.stderr
    assert run("report", "--demo").returncode == 0
    assert "simulated shop" in (tmp_path / "report.html").read_text("utf-8")


def test_options_reach_the_reader(tmp_path):
    assert main(["report", CAFE, "--item", "sku", "--names", "product", "--drop-suspects"]) == 0
    assert "of 14 items" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "arguments",
    [
        ["in.html", "-o", "./in.html"],
        ["r-items.csv", "-o", "r.html", "--csv"],
        ["--demo", "-o", "r-items.csv"],
        ["missing.csv", "-o", "in.html"],
        ["--demo", "-o", "no/r.html"],
        ["--demo", "-o", "r.pdf"],
        ["--demo", "-o", "r"],
        ["--demo", "-o", "r.xlsx", "--alpha", "2"],
        ["--demo", "--min-count", "5", "--min-support", "0.1"],
        ["--demo", "--by", "hour"],
        ["r-items.csv", "--by", "shop"],
        [".", "-o", "in.html"],
    ],
)
def test_a_refusal_changes_no_file(tmp_path, arguments, capsys):
    for name in ["in.html", "r-items.csv"]:
        (tmp_path / name).write_text("order,item\n1,tea\n")
    assert main(["report", *arguments]) == 1
    assert "basketlib: " in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["order,item\n1,tea\n"] * 2


@pytest.mark.parametrize("name", ["report.html", "report.xlsx"])
def test_a_failure_while_writing_leaves_the_old_report(tmp_path, name):
    (tmp_path / name).write_text("old")
    (tmp_path / "report-rules.csv").mkdir()
    assert main(["report", "--demo", "--csv", "-o", name]) == 1
    assert (tmp_path / name).read_text() == "old"
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize(
    ("option", "flag"),
    [
        (Option("basket", ["x", "y z"]), "--basket x --basket 'y z'"),
        (Option("item", "a=b", "$HOME"), "--item a=b or --item '$HOME'"),
        (Option("quantity", False), "--no-quantity"),
        (Option("drop_suspects", True), "--drop-suspects"),
        (Option("item", ...), "--item ..."),
        (Option("max_len", 3), "--max-len 3"),
        (Option("keep", "shop"), "--by shop"),
        (Option("limit", 3), "limit=3 (in Python)"),
    ],
)
def test_options_are_worded_as_flags(option, flag):
    assert as_flag(option) == flag


def test_the_commands_advice_can_be_pasted_and_leaves_names_alone(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("order,item,Bob's net=total\n1,tea,2\n2,tea,-2\n3,NONE,1")
    assert main(["report", "a.csv"]) == 1
    question = capsys.readouterr().err
    assert '"Bob\'s net=total" suggests refunds' in question
    assert main(["report", "a.csv", *shlex.split(re.search("Give (.*) to net", question)[1])]) == 0
    assert "give --drop-suspects." in (tmp_path / "report.html").read_text("utf-8")


def till(n=6000):
    """A café's lines, with planted pairings, rivals, and a soup that sells after noon."""
    rng, lines = np.random.default_rng(0), []
    prices = {"Wine": 20.0, "Olives": 7.35}
    for order in range(n):
        hour = rng.integers(8, 17)
        items = [f"Odd {i}" for i in range(30) if rng.random() < 0.04] or ["Water"]
        for share, together in [
            (0.15, ["Bun", "Butter"]),
            (0.05, ["Wine", "Olives"]),
            (0.08, ["Jumbo Bag Pink", "Jumbo Bag Red"]),
            (0.25, ["Curry", "Naan", rng.choice(["Basmati", "Pilau"])]),
            (0.2 if hour >= 12 else 0.02, ["Soup"]),
        ]:
            items += together if rng.random() < share else []
        when = pd.Timestamp(2024, 1, 1 + order % 28, hour)
        facts = order, when, rng.integers(1500), ["Bath", "Leeds", "York"][order % 3]
        lines += [(*facts, item, prices.get(item, len(item) * 0.21)) for item in items]
    frame = pd.DataFrame(lines, columns=["order", "date", "customer", "shop", "name", "amount"])
    return frame.assign(sku=[f"{code:03}" for code in pd.factorize(frame["name"])[0]])


def read(frame, **options):
    return bl.read_baskets(frame, item="sku", names="name", **options)


@pytest.fixture(scope="module")
def sales():
    return till()


@pytest.fixture(scope="module")
def cafe(sales):
    return bl.summarise(read(sales))


def texts(page, pattern):
    """The plain text of each match."""
    found = re.findall(pattern, page, re.S)
    return [" ".join(html.unescape(re.sub("<.*?>", " ", each)).split()) for each in found]


def cards(page, kind):
    return texts(page, f'<article class="{kind}">(.*?)</article>')


def numbers(text):
    return [
        float(n.replace(",", "")) for n in re.findall(r"(?<![\d:])\d[\d,.]*(?<=\d)(?![\d:])", text)
    ]


def test_every_finding_adds_up_from_its_own_figures_and_from_the_file(cafe, sales):
    page = bl.report.page(cafe)
    orders = sales.groupby("name")["order"].agg(set)
    assert len(cards(page, "pairing")) == 4
    for card in cards(page, "pairing"):
        names = card.split(" Baskets")[0].split(" with ")
        both, expected, extra, took, again, worth, first, share, customers = numbers(card)
        assert (extra, again) == (both - expected, both)
        assert worth == pytest.approx(took * extra / both, abs=0.5)
        assert share == pytest.approx(100 * both / first, abs=0.5)
        lines = sales[sales["order"].isin(orders[names[0]] & orders[names[1]])]
        assert (both, first) == (lines["order"].nunique(), len(orders[names[0]]))
        assert took == round(lines.loc[lines["name"].isin(names), "amount"].sum())
        assert customers == lines["customer"].nunique()
    for row in texts(page.split('id="pairings"')[1].split("</table>")[0], "<tr><td>(.*?)</tr>"):
        *_, both, expected, extra, took, worth = numbers(row)
        assert extra == both - expected
        assert worth == pytest.approx(took * extra / both, abs=0.5)

    (card,) = cards(page, "substitute")
    together, expected, first, second, buyers, switchers, share = numbers(card)
    assert {first, second} == {len(orders["Basmati"]), len(orders["Pilau"])}
    assert together == 0 < expected
    assert share == pytest.approx(100 * switchers / buyers, abs=0.5)

    (card,) = cards(page, "difference")
    assert card.startswith("Soup is more popular from 12:00")
    early, mornings, early_share, late, afternoons, late_share = numbers(card)
    assert (early + late, mornings + afternoons) == (len(orders["Soup"]), 6000)
    assert early_share == pytest.approx(100 * early / mornings, abs=0.05)
    assert late_share == pytest.approx(100 * late / afternoons, abs=0.5)


def test_findings_come_first_by_worth_and_by_family(cafe):
    page = bl.report.page(cafe)
    across, within = page.split("Best pairings within")
    assert cards(across, "pairing")[0].split()[0] in ("Wine", "Olives")
    assert [card[:9] for card in cards(within, "pairing")] == ["Jumbo Bag"]
    assert page.index("What differs") < page.index("What was read")
    assert "does not forecast" in page
    assert not re.search("[£$€]", page.split("<script")[0])
    assert 'id="gaps"' not in page


def test_a_category_settles_the_family(sales):
    aisles = {sku: name[0] for sku, name in zip(sales["sku"], sales["name"], strict=True)}
    rules = bl.summarise(read(sales, categories=aisles), max_len=2).rules
    for rule in rules.itertuples():
        assert (rule.family == "within") == (rule.antecedents[0][0] == rule.consequents[0][0])


@pytest.mark.parametrize(("others", "family"), [(0, "within"), (9, "across")])
def test_one_word_makes_a_family_only_if_it_is_rare(others, family):
    names = [f"{'Regency' if i < others else 'Odd'} {i}" for i in range(300)]
    lists = [["Regency Teapot Roses", "Regency Cake Stand"]] * 9 + [[name] for name in names]
    rules = pd.DataFrame({"antecedents": [(lists[0][0],)], "consequents": [(lists[0][1],)]})
    assert families(rules, bl.Baskets.from_lists(lists), pd.Series()) == [family]


def test_a_share_under_a_tenth_is_not_shown_as_a_tenth():
    page = bl.report.page(bl.summarise(bl.Baskets.from_lists([["a"]] * 96 + [["b"]] * 904)))
    assert "96 baskets, 9.6%" in page


def test_a_group_names_each_item_once_and_is_drawn_with_whole_names():
    baskets, _ = bl.simulate(n_items=48, n_categories=6)
    long = {item: f"Large, boxed item number {i:02}" for i, item in enumerate(baskets.items)}
    page = bl.report.page(bl.summarise(baskets.roll_up(long), max_len=2))
    groups = texts(page, "<div><h3>(.*?)</div>")
    assert len(groups) == 6
    for group in groups:
        shown = re.findall(r"number (\d+)", group)
        assert len(shown) == len(set(shown)) == 6
        assert group.endswith("and 2 more")
    assert sorted(picture_of(page)) == sorted(re.findall("<div><h3>(.*?)</h3>", page))


def test_what_a_file_cannot_support_is_left_off_with_the_column_that_it_needs(sales):
    page = bl.report.page(bl.summarise(bl.read_baskets(sales[["order", "sku"]])))
    (gaps,) = texts(page, 'id="gaps">(.*?)</section>')
    for column in ["amount or price", "loyalty card", "names or categories", "dates and times"]:
        assert column in gaps
    for absent in ["Worth", "took", "What differs", "within a family"]:
        assert absent not in page


def test_one_freak_order_cannot_lead(sales):
    frame = sales.copy()
    frame.loc[frame.index[frame["name"] == "Bun"][0], "amount"] = 1e6
    summary = bl.summarise(read(frame))
    freak = summary.rules.loc[summary.rules["worth"].idxmax()]
    assert freak["caution"] == "a few large orders"
    assert freak.name > 0
    assert not any("Bun" in card for card in cards(bl.report.page(summary), "pairing"))


def test_a_rule_that_barely_passes_does_not_lead():
    lists = [["a", "b"]] * 22 + [["c", "d"], ["c", "e"], ["d", "e"]] * 20
    baskets = bl.Baskets.from_lists(lists)
    (p_value,) = bl.summarise(baskets).rules["adjusted_p_value"]
    page = bl.report.page(bl.summarise(baskets, alpha=2 * p_value))
    assert not cards(page, "pairing")
    assert "No pairing is firm enough" in page
    assert bl.summarise(baskets, alpha=p_value / 2).rules.empty


def test_findings_are_the_same_with_suspects_or_without(sales):
    postage = sales[sales["name"] == "Curry"].assign(name="POSTAGE", sku="P", amount=50)
    alone = sales[:7].assign(order=range(7000, 7007), name="NONE", sku="N")
    frame = pd.concat([sales, postage, alone], ignore_index=True)
    kept, dropped = (bl.summarise(read(frame, drop_suspects=drop)) for drop in (False, True))
    for name in ["rules", "clusters", "substitutes", "differences"]:
        pd.testing.assert_frame_equal(getattr(kept, name), getattr(dropped, name))
    page = bl.report.page(kept)
    (aside,) = texts(page, 'id="aside">(.*?)</div>')
    assert "POSTAGE, NONE" in aside
    assert numbers(aside) == [7, 6000]
    assert page.index("Set aside") < page.index("Best pairings")
    assert "They are kept." not in page
    assert "Check first" not in page


def test_a_doubt_about_the_reading_comes_before_the_findings(sales):
    page = bl.report.page(bl.summarise(read(sales.assign(total=sales["amount"] * 2))))
    assert page.index("takings were not used") < page.index("Best pairings")


def test_baskets_are_divided_by_hour_weekday_or_column(sales):
    def parts(frame, by=None):
        summary = bl.summarise(read(frame, keep=["shop"]), by=by)
        return summary.parts, summary.differences

    evening = sales.assign(date=sales["date"] + pd.Timedelta(hours=6))
    assert parts(evening)[0]["first"][0] in ("before 18:00", "before 19:00")
    days, differences = parts(sales.assign(date=sales["date"].dt.normalize()))
    assert (len(days), days["first_baskets"].sum(), len(differences)) == (7, 6000, 0)
    local = sales[(sales["name"] != "Water") | (sales["shop"] == "York")]
    first = parts(local, "shop")[1].iloc[0]
    assert (first["item"], first["first"], first["second"]) == ("Water", "York", "the rest")
    unknown = sales.assign(shop=sales["shop"].replace("York", ""))
    assert parts(unknown, "shop")[0].iloc[0].tolist()[:4] == ["Bath", "Leeds", 2000, 2000]
    assert parts(sales.assign(shop="York"), "shop")[0].empty
    with pytest.raises(bl.BasketError, match="keep='town'"):
        parts(sales, "town")
    with pytest.raises(bl.BasketError, match="no hours"):
        bl.summarise(bl.simulate()[0], by="hour")


def test_the_command_takes_thresholds_and_a_column(sales, tmp_path):
    sales.drop(columns="sku").rename(columns={"amount": "each"}).to_csv("a.csv", index=False)
    options = "--item name --price each --by shop --min-support 0.1 --min-confidence 0.9"
    options += " --max-len 2 --alpha 0.01 --csv"
    assert main(["report", "a.csv", *options.split()]) == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    for said in ["up to 2 items", "least 600 baskets", "least 90%", "a 1% chance", "by shop"]:
        assert said in page
    rules = pd.read_csv("report-rules.csv")
    assert rules["count"].min() >= 600
    assert rules["worth"].min() > 0


def test_the_workbook_and_the_csv_files_have_numbers_and_codes(cafe, sales):
    bl.report.write(cafe, "r.xlsx", csv=True)
    book, name_of = openpyxl.load_workbook("r.xlsx"), sales.groupby("sku")["name"].first()
    for name in ["items", "rules", "clusters", "substitutes", "differences"]:
        header, *rows = book[name].values
        codes = [column for column in header if column.endswith("_code")]
        in_csv = pd.read_csv(f"r-{name}.csv", dtype=dict.fromkeys(codes, str))
        sheet, table = pd.DataFrame(rows, columns=header), getattr(cafe, name)
        assert codes
        assert list(in_csv) == list(header)
        for column in table.select_dtypes("number"):
            assert sheet[column].tolist() == pytest.approx(table[column].tolist())
        for column in codes:
            names = [" + ".join(name_of[cell.split(" + ")]) for cell in sheet[column]]
            assert names == sheet[header[header.index(column) - 1]].tolist()
            assert in_csv[column].tolist() == sheet[column].tolist()
    assert any("does not forecast" in note for (note,) in book["notes"].values)


def test_names_stay_text_in_the_workbook():
    odd = ["=1+1", "#N/A", "007", "@A1", "a\x01b", "_x0041_", "1E5", "TRUE", "茶"]
    bl.report.write(bl.summarise(bl.Baskets.from_lists([odd[:4], odd[4:]] * 30)), "r.xlsx")
    book = openpyxl.load_workbook("r.xlsx")
    assert not {cell.data_type for sheet in book for row in sheet for cell in row} & {"f", "e"}
    items = pd.read_excel("r.xlsx", engine="calamine", dtype=object, na_filter=False)
    assert sorted(items["item"]) == sorted(odd)


def test_an_unknown_extension_is_refused_before_the_file_is_read(cafe, capsys):
    assert main(["report", "missing.csv", "-o", "report.pdf"]) == 1
    assert "print the page" in capsys.readouterr().err
    with pytest.raises(bl.BasketError, match="xlsx"):
        bl.report.write(cafe, "report.xls")
