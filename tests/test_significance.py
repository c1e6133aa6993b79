import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from brute import as_dict
from scipy import stats

import basketlib as bl
from basketlib import Baskets, association_rules
from basketlib.measures import Counts
from basketlib.mining import significance


def independent(seed, n=3000, spread=0.0):
    """A table of 12 independent items or, with `spread`, of items linked only by trip size."""
    rng = np.random.default_rng(seed)
    odds = rng.uniform(0.05, 0.5, 12) * np.exp(spread * rng.normal(size=(n, 1)))
    return pd.DataFrame(rng.random((n, 12)) < odds / (1 + odds), columns=list("abcdefghijkl")), rng


def rules_of(baskets, **options):
    return association_rules(baskets, None, 0, 3, min_count=3, **options)


@pytest.mark.parametrize("negative", [False, True])
@pytest.mark.parametrize("spread", [0, 1.5])
def test_nothing_is_found_where_there_is_nothing(spread, negative):
    logs = [Baskets.from_onehot(independent(seed, spread=spread)[0]) for seed in range(60)]
    assert sum(len(rules_of(log, negative=negative).significant()) > 0 for log in logs) <= 3


def test_shuffled_real_baskets_fool_fisher_but_not_us(journey):
    real = journey[0][:15_000].commonest(60)
    alarms = 0
    for seed in range(20):
        rules = rules_of(bl.shuffle(real, seed))
        assert (rules["p_value"] < 0.05 / len(rules)).sum() > 100
        alarms += len(rules.significant()) > 0
    assert alarms <= 1


def test_pasta_goes_with_pasta_sauce(journey):
    baskets = journey[0].roll_up(journey[1]["category"])
    rules = association_rules(baskets, 0.005, 0.2, 2).significant()
    assert (("DRY NOODLES/PASTA",), ("PASTA SAUCE",)) in as_dict(rules)
    assert (rules["adjusted_lift"] < rules["lift"]).mean() > 0.9


@pytest.mark.parametrize("seed", range(5))
def test_planted_rules_are_found_and_their_padded_copies_are_not(seed):
    table, rng = independent(seed, 20_000, spread=1)
    table["x"] = rng.random(len(table)) < np.where(table["a"], 0.3, 0.05)
    table["y"] = rng.random(len(table)) < np.where(table["b"] & table["c"], 0.5, 0.05)
    table["z"] = rng.random(len(table)) < np.where(table["d"], 0.02, 0.3)
    baskets = Baskets.from_onehot(table)
    found = set(as_dict(rules_of(baskets, consequents=["x", "y"]).significant()))
    assert {(("a",), ("x",)), (("b", "c"), ("y",))} <= found
    assert not any("a" in left and len(left) > 1 for left, right in found if right == ("x",))
    assert (("d",), ("z",)) in as_dict(rules_of(baskets, negative=True).significant())


@pytest.mark.parametrize("other", [["c"], ["c", "d"]])
def test_an_obvious_rule_is_found_whatever_the_sizes(other):
    rules = rules_of(Baskets.from_lists([["a", "b"], other] * 50)).significant()
    assert rules.holding("a", "antecedents")["adjusted_lift"].tolist() == [2]


def test_filters_and_thresholds_do_not_loosen_the_correction():
    baskets, _ = bl.simulate(400)
    rules = rules_of(baskets)
    everything = rules.significant()
    passed = dict(zip(as_dict(everything), everything["adjusted_p_value"], strict=True))
    assert 0 < len(passed) < len(rules.where(max_p_value=0.001))
    for some in [
        rules.sort("count")[:150],
        rules.holding("milk"),
        association_rules(baskets, 0.05, 0.4, 2, consequents="milk"),
    ]:
        tested = some.significant()
        assert len(tested)
        expected = {rule: passed[rule] for rule in as_dict(some) if rule in passed}
        assert dict(zip(as_dict(tested), tested["adjusted_p_value"], strict=True)) == expected


def test_the_penalty_by_hand():
    assert math.exp(significance.ln_penalty(10, 2, 1)) == pytest.approx(2 * 90)
    assert math.exp(significance.ln_penalty(10, 3, 1)) == pytest.approx(4 * 360)
    assert math.exp(significance.ln_penalty(10, 3, 5)) == pytest.approx(4 * 720)
    assert significance.ln_penalty(68_000, 200, 1) > 1000


@pytest.mark.parametrize("seed", range(20))
def test_the_stratified_p_value_is_never_below_the_exact_one(seed):
    rng = np.random.default_rng(seed)
    total = rng.integers(1, 40, 4)
    left, right = rng.integers(0, total + 1, (2, 4))
    exact = np.ones(1)
    for margins in zip(total, left, right, strict=True):
        exact = np.convolve(exact, stats.hypergeom.pmf(np.arange(41), *margins))
    for observed in np.flatnonzero(exact):
        both = np.array([[observed, 0, 0, 0]])
        _, ln_p = significance._stratified(Counts(both, left[None], right[None], total[None]), 1)
        assert np.exp(ln_p[0]) >= exact[observed:].sum() * (1 - 1e-9)


def test_a_shuffle_keeps_sizes_and_counts(lists):
    baskets = Baskets.from_lists(lists)
    shuffled = bl.shuffle(baskets, seed=1)
    assert np.array_equal(shuffled.sizes, baskets.sizes)
    assert shuffled.item_counts().equals(baskets.item_counts())
    assert shuffled.to_lists() == bl.shuffle(baskets, seed=1).to_lists() != lists


@pytest.mark.parametrize("lists", [[], [[]], [["a", "b"]], [[], []], [["a", "b"], ["a", "b"], []]])
def test_a_log_that_can_be_dealt_in_one_way_stays_as_it_is(lists):
    assert bl.shuffle(Baskets.from_lists(lists)).to_lists() == lists


def test_a_shuffle_makes_every_log_equally_likely():
    baskets = Baskets.from_lists([["a", "b"], ["a"], ["c"]])
    seen = Counter(str(bl.shuffle(baskets, seed).to_lists()) for seed in range(300))
    assert len(seen) == 5
    assert stats.chisquare(list(seen.values())).pvalue > 0.001
