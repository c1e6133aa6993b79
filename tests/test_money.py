"""Takings, prices and a rule's worth, against sums done by hand and by pandas."""

import numpy as np
import pandas as pd
import pytest
from asking import read

import basketlib as bl
from basketlib import BasketError, Baskets

SHOP = pd.DataFrame(
    [
        *[(1, "tea", 2), (1, "jam", 3), (2, "tea", 4), (2, "jam", 3), (3, "tea", 2), (3, "jam", 6)],
        *[(4, "tea", 2), (5, "bun", 1), (6, "bun", 1), (7, "bun", 1), (7, "bun", 1), (8, "jam", 3)],
    ],
    columns=["order", "item", "amount"],
)


def test_worth_by_hand():
    baskets = Baskets.from_frame(SHOP, "order", "item", amount="amount")
    assert baskets.prices.to_dict() == {"bun": 4 / 3, "jam": 15 / 4, "tea": 10 / 4}
    assert (baskets.takings(), baskets.takings("bun"), baskets.takings(["tea", "jam"])) == (
        29,
        4,
        20,
    )
    # Tea and jam are each in half of 8 baskets, so 2 are expected. The third is a third of 20.
    worth = bl.association_rules(baskets, min_count=2).worth()
    assert worth.to_numpy() == pytest.approx(np.array([[2, 1, 20, 20 / 3]] * 2))


def test_worth_needs_money_and_a_rule_that_sells():
    with pytest.raises(BasketError, match="amount="):
        bl.association_rules(Baskets.from_frame(SHOP, "order", "item"), min_count=2).worth()
    baskets = Baskets.from_frame(SHOP, "order", "item", amount="amount")
    with pytest.raises(BasketError, match="negative"):
        bl.association_rules(baskets, min_count=1, negative=True).worth()
    assert bl.association_rules(baskets, min_count=8).worth().empty
    assert bl.shuffle(baskets).prices is None


@pytest.mark.parametrize("seed", range(8))
def test_takings_equal_pandas_sums_in_any_part(seed):
    rng, n = np.random.default_rng(seed), 400
    lines = pd.DataFrame({"order": rng.integers(60, size=n), "item": rng.choice([*"abcdefg"], n)})
    lines["qty"] = rng.choice([-1, 1, 1, 2, 3], n)
    lines["price"] = lines["item"].map(
        dict(zip("abcdefg", [0, 1.5, 2, 3.25, 4, 5, 9], strict=True))
    )
    baskets = read(lines.to_csv(index=False))
    net = lines.assign(took=lines["qty"] * lines["price"]).groupby(["order", "item"]).sum()
    took = net.loc[net["qty"] > 0, "took"].unstack().loc[baskets.ids.astype(int)]

    some = rng.random(len(baskets)) < 0.5
    for part, right in [
        (baskets, took),
        (baskets[some], took[some]),
        (baskets[5:30], took[5:30]),
        (baskets[[3, 3, 1]], took.iloc[[3, 3, 1]]),
        (baskets.only(["a", "c"]), took[["a", "c"]]),
    ]:
        assert part.takings() == pytest.approx(right.sum().sum())
        assert part.prices.to_numpy() == pytest.approx(right.mean().to_numpy(), nan_ok=True)
    assert baskets.roll_up(dict.fromkeys("abcdefg", 1)).prices[1] == pytest.approx(
        took.sum(axis=1).mean()
    )
    rules = bl.association_rules(baskets, min_count=3, min_confidence=0, max_len=3)
    sets = [
        [*left, *right]
        for left, right in zip(rules["antecedents"], rules["consequents"], strict=True)
    ]
    assert rules.worth()["takings"].tolist() == pytest.approx(
        [took[s].dropna().sum().sum() for s in sets]
    )


LINES = [(1, "tea", 1), (1, "jam", 2), (2, "tea", 3), (2, "jam", 1), (3, "tea", 2), (3, "jam", 4)]
PRICES = {"tea": 2, "jam": 5}  # So the takings are 6 * 2 + 7 * 5 = 47.
CELLS = {
    "unit": lambda order, item, n: PRICES[item],
    "line": lambda order, item, n: n * PRICES[item],
    "order": lambda order, item, n: sum(k * PRICES[each] for o, each, k in LINES if o == order),
    "euros": lambda order, item, n: f'"{n * PRICES[item]},00 €"',
    "mixed": lambda order, item, n: f"{'$£'[order % 2]}{n * PRICES[item]}",
    "code": lambda order, item, n: ["USD", "EUR"][order % 2],
    "gap": lambda order, item, n: "" if order == 2 else n * PRICES[item],
}


def till(columns):
    rows = [[*line, *(CELLS[kind](*line) for kind in columns.values())] for line in LINES]
    return "\n".join(",".join(map(str, row)) for row in [["order,item,qty", *columns], *rows])


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"Unit Price": "unit"}, {}),
        ({"Amount": "line"}, {}),
        ({"Total Price": "line"}, {}),
        ({"Net Sales": "euros"}, {}),
        ({"Price": "unit", "Total": "order"}, {}),
        ({"Price": "unit", "Shipping amount": "line", "Line total": "line"}, {}),
        ({"Unit Price": "unit"}, {"amount": "Unit Price"}),
        ({"Preis": "unit"}, {"price": "Preis"}),
        ({"Betrag": "line"}, {"amount": "Betrag"}),
    ],
)
def test_money_is_found_where_it_is_clear(columns, options):
    assert read(till(columns), **options).takings() == 47


@pytest.mark.parametrize(
    ("columns", "note", "answer"),
    [
        (
            {"Gross Sales": "line", "Net Sales": "line"},
            "amount='Gross Sales' or",
            {"amount": "Net Sales"},
        ),
        ({"Price": "line"}, "amount='Price'", {"amount": "Price"}),
        ({"Amount": "unit"}, "price='Amount'", {"price": "Amount"}),
        ({"Amount": "mixed"}, "mixes currencies", None),
        ({"Amount": "line", "Currency": "code"}, "mixes currencies", None),
        ({"Amount": "gap"}, "row 4 has nothing", None),
    ],
)
def test_doubtful_money_is_left_out_with_a_note(columns, note, answer):
    baskets = read(till(columns))
    assert baskets.prices is None
    assert note in " ".join(baskets.account.suspect)
    if answer:
        assert read(till(columns), **answer).takings() == 47
    else:
        with pytest.raises(BasketError, match=note):
            read(till(columns), amount="Amount")


def test_an_orders_total_and_a_count_are_no_takings():
    assert read(till({"Total": "order"})).prices is None
    assert "an order's total" in repr(read(till({"Total": "order"})).account)
    assert read(till({"Price": "unit"}), price=False).prices is None
    assert "may be a count" in repr(read("order,item,amount\n1,tea,2\n1,jam,1").account)


def test_a_refund_takes_money_back_however_it_is_signed():
    for refund in ["-1,-2,", "-1,2,", "1,2,refunded", "1,-2,refunded"]:
        text = f"order,item,qty,amount,status\n1,tea,3,6,paid\n1,jam,1,5,paid\n1,tea,{refund}"
        assert read(text).takings() == 9
    assert read("order,item,qty,qty returned,price\n1,tea,3,1,2\n1,jam,1,0,5").takings() == 9


def test_a_price_is_not_multiplied_by_a_quantity_that_reads_in_two_ways():
    text = "order;item;qty;price\n1;tea;1,250;4\n1;jam;1;2"
    assert read(text).prices is None
    assert "decimal=" in repr(read(text).account)
    assert [read(text, decimal=mark).takings() for mark in ",."] == [7, 5002]


def test_a_price_that_nets_out_refunds_is_not_squared():
    text = "order,item,price\n1,tea,1.5\n1,tea,-1.5\n1,jam,2.5"
    assert read(text, quantity="price", price="price").takings() == 2.5


@pytest.mark.parametrize("cell", ["2 for 5", "3€50", "2×3"])
def test_two_numbers_in_a_cell_are_not_run_together(cell):
    baskets = read(f"order,item,price\n1,tea,{cell}\n1,jam,2.5")
    assert baskets.prices is None
    assert f"row 2 has {cell}" in repr(baskets.account)


def test_a_kept_column_follows_its_baskets():
    text = "order,item,Store,note\n1,tea,North,a\n1,jam,,b\n2,tea,south,\n3,tea,NORTH,\n4,jam,,"
    shops = read(text, keep="store")[1:].basket_facts["store"]
    assert shops.fillna("").tolist() == ["south", "North", ""]
    with pytest.raises(BasketError, match="changes within"):
        read(text, keep="note")
    with pytest.raises(BasketError, match="time='time'"):
        read("order,item,time\n1,tea,soon", keep="time")
    assert read("shop,tea,jam\nA,1,0\nB,1,1", keep="shop").basket_facts["shop"].tolist() == [
        "A",
        "B",
    ]
