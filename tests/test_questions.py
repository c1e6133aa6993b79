"""`substitutes` and `compare` find what was planted, and nothing where nothing was."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from shops import FILLINGS, uneven

import basketlib as bl
from basketlib import BasketError, Baskets


def bought_by(baskets, customers):
    return replace(baskets, basket_facts={"customer": pd.Index(customers)})


def planted(seed):
    """Six items become two each: rivals, of which a basket takes one, or partners."""
    rng, (baskets, truth) = np.random.default_rng(seed), bl.simulate(n_baskets=6000, seed=seed)
    chosen = truth.drop_duplicates().index.tolist()
    rivals, partners = chosen[:3], chosen[3:]

    def instead(item):
        if item in rivals:
            return [rng.choice([item, f"other {item}"], p=[0.7, 0.3])]
        return [item, f"with {item}"] if item in partners and rng.random() < 0.7 else [item]

    lists = [[new for item in basket for new in instead(item)] for basket in baskets]
    return Baskets.from_lists(lists), {(f"other {item}", item) for item in rivals}


@pytest.mark.parametrize("has_customers", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_planted_rivals_are_found_and_partners_are_not(seed, has_customers):
    baskets, rivals = planted(seed)
    baskets = bought_by(baskets, np.arange(len(baskets)) % 300) if has_customers else baskets
    found = bl.substitutes(baskets)
    assert set(zip(found["item"], found["substitute"], strict=True)) == rivals
    assert found["together"].eq(0).all()
    weak, strong = min(rivals)
    assert bl.substitutes(baskets, strong)[["item", "substitute"]].to_numpy().tolist() == [
        [strong, weak]
    ]


def test_the_evidence_equals_a_count_by_hand():
    baskets, _ = planted(0)
    who = np.arange(len(baskets)) % 1500
    row = bl.substitutes(bought_by(baskets, who)).iloc[0]
    a, b = baskets.holding(row["item"]), baskets.holding(row["substitute"])
    assert (row["buyers"], row["switchers"]) == (len({*who[a]}), len({*who[a]} & {*who[b]}))
    room = baskets.sizes - 1
    trips = pd.DataFrame({"a": a, "b": b, "n": 1}).groupby(who).sum()
    rooms = (
        pd.DataFrame({"a": a * room, "b": b * room, "n": baskets.sizes * room}).groupby(who).sum()
    )
    both_ways = [(each["a"] * each["b"] / each["n"]).sum() for each in (trips, rooms)]
    assert row["expected"] == pytest.approx(min(both_ways))


@pytest.mark.parametrize("filling", FILLINGS)
def test_a_log_of_nothing_has_no_substitutes(filling):
    logs = [uneven(20_000, 40, filling, seed) for seed in range(3)]
    logs += [bought_by(log, np.arange(len(log)) % 500) for log in logs]
    assert all(bl.substitutes(log).empty for log in [*logs, bl.simulate()[0]])


def test_goods_of_different_seasons_are_no_rivals():
    baskets, rivals = planted(0)
    weak, _ = min(rivals)
    days = np.where(baskets.holding(weak), "2024-12-01", "2024-06-01")
    dated = replace(baskets, basket_facts={"time": pd.DatetimeIndex(days)})
    assert weak not in bl.substitutes(dated)["item"].tolist()


@pytest.mark.parametrize("lists", [[], [[]], [["a"]], [["a"], ["b"]], [["a", "b"]] * 3])
def test_tiny_logs_have_no_substitutes(lists):
    baskets = Baskets.from_lists(lists)
    for log in (baskets, bought_by(baskets, range(len(lists)))):
        assert bl.substitutes(log).empty


def coins(rng, n, chances):
    return Baskets.from_lists([*map(np.flatnonzero, rng.random((n, len(chances))) < chances)])


def test_a_planted_difference_is_found_with_its_size():
    rng, chances = np.random.default_rng(0), np.full(30, 0.1)
    first, second = coins(rng, 4000, chances), coins(rng, 3000, [0.2, 0.03, *chances[2:]])
    found = bl.compare(first, second)
    assert found["item"].tolist() == [0, 1]
    assert found["first_support"].tolist() == [first.support(0), first.support(1)]
    assert found["ratio"].tolist() == [first.support(i) / second.support(i) for i in (0, 1)]


def test_with_one_size_of_basket_it_is_the_chi_squared_test():
    counts = np.array([[300, 700], [400, 600]])
    first, second = (Baskets.from_lists([["a"]] * a + [["b"]] * b) for a, b in counts)
    right = 2 * chi2_contingency(counts, correction=False).pvalue  # There are two items.
    assert bl.compare(first, second)["p_value"].tolist() == pytest.approx([right] * 2, rel=0.02)


def test_an_item_that_only_one_set_knows():
    first = Baskets.from_lists([["tea"], ["soup"]] * 50)
    found = bl.compare(first, Baskets.from_lists([["tea"], ["tea"], ["ice"], ["ice"]] * 25))
    assert found.set_index("item")["ratio"].to_dict() == {"ice": 0, "soup": np.inf}


@pytest.mark.parametrize("filling", FILLINGS)
def test_larger_baskets_are_one_difference(filling):
    baskets, rng = uneven(30_000, 30, filling, 0), np.random.default_rng(0)
    is_large = rng.random(len(baskets)) < baskets.sizes / (baskets.sizes + 3)
    found = bl.compare(baskets[is_large], baskets[~is_large])
    assert found.empty
    assert found.attrs["sizes"]["differs"]
    assert found.attrs["sizes"]["first"] == baskets[is_large].sizes.mean()


@pytest.mark.parametrize("share", [0.5, 0.02])
def test_random_splits_seldom_differ(share):
    baskets, rng = uneven(5000, 200, FILLINGS[0], 0), np.random.default_rng(0)
    splits = (rng.random(len(baskets)) < share for _ in range(100))
    assert sum(len(bl.compare(baskets[each], baskets[~each])) > 0 for each in splits) <= 5


def test_a_few_households_tastes_are_no_difference():
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(80), rng.integers(5, 100, 80))
    chances = np.where(rng.random((80, 20)) < 0.2, 0.7, 0.03)[who]
    baskets = Baskets.from_lists([*map(np.flatnonzero, rng.random(chances.shape) < chances)])
    known, halves = bought_by(baskets, who), [(rng.random(80) < 0.5)[who] for _ in range(20)]
    assert all(len(bl.compare(baskets[half], baskets[~half])) for half in halves)
    assert sum(len(bl.compare(known[half], known[~half])) > 0 for half in halves) <= 1


def test_compare_needs_two_sets_of_baskets():
    baskets = bl.datasets.four_baskets()
    assert bl.compare(baskets, baskets).empty
    with pytest.raises(BasketError, match="no baskets"):
        bl.compare(baskets, baskets[:0])
    with pytest.raises(BasketError, match="compare takes Baskets"):
        bl.compare(baskets, [["tea"]])
