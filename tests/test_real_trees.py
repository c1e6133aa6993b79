"""The distances for real shops, the trees that need no square, and what a tree says of itself."""

import csv
import math
import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import basketlib as bl
from basketlib import BasketError, Baskets
from basketlib.catalogue import growing, profiles, similarities

METRICS = similarities.METRICS


@pytest.fixture
def no_square(monkeypatch):
    monkeypatch.setattr(growing, "LARGE", 2)
    monkeypatch.setattr(growing, "LARGE_PROFILES", 2)


def bonds_by_hand(lists, items):
    bonds = pd.DataFrame(0.0, items, items).to_numpy(copy=True)
    for basket in lists:
        for a, b in combinations(items.get_indexer(list(set(basket))), 2):
            bonds[a, b] = bonds[b, a] = bonds[a, b] + (len(set(basket)) - 1) ** -0.5
    return bonds


def test_distances_equal_their_definitions(lists):
    baskets = Baskets.from_lists(lists)
    found = {metric: bl.item_distances(baskets, metric) for metric in METRICS}
    assert np.allclose(squareform(found["cosine"]), pdist(baskets.to_onehot().T * 1.0, "cosine"))
    for a, b in combinations(baskets.items, 2):
        both = np.mean([a in each and b in each for each in lists])
        lift = (
            both / np.mean([a in each for each in lists]) / np.mean([b in each for each in lists])
        )
        npmi = math.log(lift) / -math.log(both) if both else -1
        assert found["lift"].loc[a, b] == pytest.approx(1 / (1 + lift))
        assert found["npmi"].loc[a, b] == pytest.approx((1 - npmi) / 2)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("words", [["ab"], ["ab", "ab", "c", ""], ["a", "b"], ["abc", "cd", "e"]])
def test_tiny_shops_have_sound_distances(metric, words):
    baskets = Baskets.from_lists(map(list, words))
    for some in (baskets, baskets[:1], baskets[:0]):
        square = bl.item_distances(some, metric).to_numpy()
        assert np.array_equal(square, square.T)
        assert ((square >= 0) & (square <= 1)).all()
        tree = bl.build_tree(some, metric)
        assert tree.cut().nunique() == len(tree.names()) == tree.best_k
        assert len(tree.to_frame()) == len(square)
    assert bl.item_distances(Baskets.from_lists([["a", "b"]]), "npmi").loc["a", "b"] == 0


def test_profile_distance_equals_its_definition():
    baskets, _ = bl.simulate(500, n_items=160, n_categories=20, long_tail=1, noise=2)
    bonds, sizes = bonds_by_hand(baskets, baskets.items), baskets.sizes
    cushion, codes = 4 * bonds.sum() / (sizes * (sizes - 1)).sum(), np.arange(len(bonds))
    chance = bl.pair_counts(baskets).chance.of(codes[:, None], codes).mean
    logs = np.log((bonds + cushion) / (chance + cushion))
    np.fill_diagonal(logs, 0)
    np.fill_diagonal(logs, logs.max(axis=1))
    strengths, patterns = np.linalg.eigh(logs)
    vectors = patterns[:, -40:] * (strengths[-40:] - strengths[-41]) ** 0.25
    mixed = 2 / 3 * pdist(vectors, "cosine") + 1 / 3 * pdist(logs.clip(0), "cosine")
    ours = squareform(bl.item_distances(baskets, "profile"))
    assert np.allclose(ours, mixed / 2, 0, 1e-9)


def distances_by_each_eigensolver(baskets, monkeypatch):
    dense = bl.item_distances(baskets, "profile")
    monkeypatch.setattr(profiles, "MOST_DENSE", 0)
    sparse = bl.item_distances(baskets, "profile")

    def outright(times, start, k):
        strengths, patterns = np.linalg.eigh(times(np.eye(len(start), dtype=start.dtype)))
        return strengths[-k:], patterns[:, -k:]

    monkeypatch.setattr(profiles.lanczos, "leading", outright)
    return dense, sparse, bl.item_distances(baskets, "profile")


@pytest.mark.parametrize("shop", ["real", "shuffled", "few items ever meet"])
def test_iterated_eigenvectors_agree_with_exact_ones(shop, journey, monkeypatch):
    baskets = journey[0].commonest(1200)
    if shop != "real":
        baskets = bl.shuffle(baskets[:20_000]) if shop == "shuffled" else baskets[:8]
    dense, sparse, exact = distances_by_each_eigensolver(baskets, monkeypatch)
    assert abs(dense - exact).max(axis=None) < 0.005
    assert abs(sparse - exact).max(axis=None) < 0.005


def test_a_large_shop_of_equal_parts_falls_into_those_parts():
    parts = np.arange(2700).reshape(-1, 3)
    clusters = bl.build_tree(Baskets.from_lists(parts.tolist() * 5)).cut(900).sort_index()
    assert (clusters.to_numpy()[parts] == clusters.to_numpy()[parts[:, :1]]).all()


def test_profile_puts_substitutes_together():
    rng = np.random.default_rng(0)
    trips = [
        (["cola", "pepsi"], ["chips", "dip", "nuts"]),
        (["rye", "white"], ["ham", "jam", "egg"]),
    ]
    lists = [
        [rng.choice(rivals), *rng.choice(others, 2)] for rivals, others in trips for _ in range(300)
    ]
    baskets = Baskets.from_lists(lists)
    assert bl.item_distances(baskets, "jaccard").loc["cola", "pepsi"] == 1
    clusters = bl.build_tree(baskets).cut(2)
    assert clusters["cola"] == clusters["pepsi"] != clusters["rye"] == clusters["white"]


def replay(tree, square):
    """Every merge must join a closest pair of clusters, at its mean distance."""
    members = {i: [i] for i in range(len(square))}
    for node, (a, b, height, size) in enumerate(tree.linkage_matrix, len(square)):
        means = np.array([np.bincount(m, minlength=len(square)) / len(m) for m in members.values()])
        gaps = means @ square @ means.T + 9 * np.eye(len(means))
        assert height == pytest.approx(square[np.ix_(members[a], members[b])].mean(), abs=1e-9)
        assert height <= gaps.min() + 1e-9
        members[node] = members.pop(a) + members.pop(b)
        assert size == len(members[node])


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("seed", range(12))
def test_without_a_square_each_merge_is_still_a_minimum(metric, seed, no_square):
    """Few baskets give many ties, twins, unsold items and parts that never meet."""
    baskets, _ = bl.simulate([8, 30, 200][seed % 3], seed % 2, seed, n_items=90, n_categories=20)
    tree = bl.build_tree(bl.pair_counts(baskets).summed() if seed % 4 == 0 else baskets, metric)
    square = bl.item_distances(baskets, metric).to_numpy()
    assert hierarchy.is_valid_linkage(tree.linkage_matrix.copy())
    assert (np.diff(tree.heights) >= 0).all()
    replay(tree, square)
    theirs = hierarchy.cophenet(tree.linkage_matrix, squareform(square))[0]
    assert tree.cophenetic_correlation == pytest.approx(theirs, abs=1e-9)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("words", [["a", "b", "c"], ["abcdefg"] * 3, ["ab", "bc", "ac"]])
def test_equal_distances_without_a_square(metric, words, no_square):
    baskets = Baskets.from_lists(map(list, words))
    tree = bl.build_tree(baskets, metric)
    replay(tree, bl.item_distances(baskets, metric).to_numpy())
    assert metric == "profile" or math.isnan(tree.cophenetic_correlation)


@pytest.mark.parametrize("metric", ["jaccard", "profile"])
def test_a_real_catalogue_agrees_with_scipy(journey, metric):
    tree = bl.build_tree(journey[0], metric)
    assert len(tree.items) > growing.LARGE
    pairs = squareform(bl.item_distances(journey[0], metric))
    theirs = hierarchy.cophenet(tree.linkage_matrix, pairs)[0]
    assert tree.cophenetic_correlation == pytest.approx(theirs, abs=1e-9)
    # Where distances tie, either order of merging is right. A hair's difference settles ours.
    ours = hierarchy.cophenet(tree.linkage_matrix)
    merges = hierarchy.linkage(pairs + 1e-11 * ours, "average")
    assert np.allclose(hierarchy.cophenet(merges), ours, 0, 1e-9)


def test_what_needs_too_large_a_square_is_refused():
    baskets, _ = bl.simulate(100, n_items=20_000, n_categories=5000)
    with pytest.raises(BasketError, match="linkage='average'"):
        bl.build_tree(baskets, linkage="ward")
    with pytest.raises(BasketError, match="commonest"):
        bl.build_tree(baskets, "jaccard").distances()


def test_the_default_finds_real_categories(journey):
    baskets, truth = journey[0].commonest(500), journey[1]["category"]
    k = truth[baskets.items].nunique()
    ours, papers = (bl.build_tree(baskets, m).cut(k) for m in ("profile", "jaccard"))
    assert bl.adjusted_rand(ours, truth) > 3 * bl.adjusted_rand(papers, truth)
    assert bl.build_tree(baskets).cut(14).value_counts().max() < 0.4 * 500


@pytest.mark.parametrize("part", [slice(0, 20_000), slice(70_000, 110_000)])
def test_the_default_leads_jaccard_on_tasks_that_it_was_not_tuned_on(journey, part):
    baskets, truth = journey[0][part], journey[1]["category"]
    baskets = baskets.only(baskets.item_counts().index[30:330])
    k = truth[baskets.items].nunique()
    ours, papers = (bl.build_tree(baskets, m).cut(k) for m in ("profile", "jaccard"))
    assert bl.adjusted_rand(ours, truth) > 1.3 * bl.adjusted_rand(papers, truth)


@pytest.mark.parametrize("linkage", ["single", "average", "ward"])
def test_rounding_makes_no_distance_negative(linkage):
    tree = bl.build_tree(bl.datasets.four_baskets(), "npmi", linkage)
    assert tree.heights[0] == 0 < tree.cophenetic_correlation


@pytest.mark.parametrize("metric", ["profile", "jaccard"])
@pytest.mark.parametrize("settings", [{}, {"noise": 4}, {"long_tail": 1}])
def test_the_cut_finds_the_true_number(metric, settings):
    right = []
    for seed, k in enumerate([*range(3, 13)] * 3, 100):
        baskets, truth = bl.simulate(
            seed=seed, n_categories=k, n_items=k * (3 + seed % 4), **settings
        )
        right.append(bl.adjusted_rand(bl.build_tree(baskets, metric).cut(), truth) == 1)
    assert np.mean(right) >= 0.9


def test_modularity_equals_its_definition(lists):
    baskets = Baskets.from_lists(lists)
    tree, bonds = bl.build_tree(baskets), bonds_by_hand(lists, baskets.items)
    chance = np.outer(bonds.sum(axis=0), bonds.sum(axis=0)) * (1 - np.eye(len(bonds)))
    for k in range(1, len(bonds) + 1):
        inside = np.equal.outer(tree.cluster_numbers(k), tree.cluster_numbers(k))
        expected = bonds[inside].sum() / bonds.sum() - chance[inside].sum() / chance.sum()
        assert tree.modularity(k) == pytest.approx(expected, abs=1e-12)


def test_names_come_from_typical_items_and_not_from_best_sellers():
    lists = [["pasta", "sauce"]] * 30 + [["pasta", "sauce", "basil"], ["tea", "jam", "oats"]] * 12
    baskets = Baskets.from_lists([[*each, "bag"] for each in lists + [["tea", "jam"]] * 25])
    assert set(bl.build_tree(baskets).names(2)) == {"pasta, sauce, basil", "jam, tea, oats"}


def test_real_branches_are_stable_and_chance_ones_are_not():
    baskets, _ = bl.simulate(1000, n_items=60)
    assert (bl.build_tree(baskets).stability(6) == 1).all()
    assert bl.build_tree(bl.shuffle(baskets)).stability(6).mean() < 0.65
    with pytest.raises(BasketError, match="Baskets"):
        bl.build_tree(bl.pair_counts(baskets).summed()).stability()


def test_rare_items_are_marked_or_left_out_and_reported():
    lists = [*bl.simulate()[0], ["caviar", "milk"], *[["petrol"]] * 50]
    tree = bl.build_tree(Baskets.from_lists(lists))
    assert list(tree.items[tree.thin]) == ["caviar", "petrol"]
    assert "2 item(s) have too little evidence" in repr(tree)
    tree = bl.build_tree(Baskets.from_lists(lists), min_count=50)
    assert (list(tree.left_out), len(tree.items)) == (["caviar"], 23)
    assert "1 item(s) are below min_count" in repr(pickle.loads(pickle.dumps(tree)))
    with pytest.raises(BasketError, match="Lower min_count"):
        bl.build_tree(Baskets.from_lists(lists), min_count=10**6)


@pytest.mark.parametrize("n_new", [5000, 1200])
def test_a_giant_basket_is_pointed_out_and_decides_nothing(n_new):
    baskets, truth = bl.simulate()
    giant = [*baskets.items[::2], *(f"stock {i}" for i in range(n_new))]
    with pytest.warns(UserWarning, match="1 of the 3,9.. baskets hold"):
        tree = bl.build_tree(Baskets.from_lists([*baskets, giant]))
    assert bl.adjusted_rand(tree.cut(6)[truth.index], truth) == 1
    assert bl.adjusted_rand(tree.cut()[truth.index], truth) == 1
    assert tree.thin.sum() == n_new
    with pytest.raises(BasketError, match="cosine"):
        bl.build_tree(Baskets.from_lists([giant]))


def test_the_table_and_the_folded_tree_agree_with_the_cuts(tmp_path):
    baskets, truth = bl.simulate(n_items=48, subcategories=2)
    baskets = baskets.roll_up({item: f"={item}" for item in baskets.items})
    tree = bl.build_tree(baskets)
    table = tree.to_frame([6, 12])
    assert bl.adjusted_rand(table["6 clusters"], truth.add_prefix("=")) == 1
    assert bl.adjusted_rand(table["12 clusters"], tree.cut(12)) == 1
    folded = tree.folded(12)
    assert list(folded.items.get_level_values("size")) == list(np.bincount(tree.cut(12))[1:])
    assert np.array_equal(folded.heights, tree.heights[-11:])
    tree.to_csv(tmp_path / "tree.csv")
    rows = list(csv.reader((tmp_path / "tree.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 49
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_pair_counts_add_up_and_come_apart(lists):
    parts = [
        bl.pair_counts(Baskets.from_lists(each)) for each in (lists[:3], lists[3:-2], lists[-2:])
    ]
    whole, summed = Baskets.from_lists(lists), parts[0] + parts[1] + parts[2]
    table = whole.to_onehot().to_numpy(int)
    assert np.array_equal(summed.square(), table.T @ table)
    assert (len(summed), list(summed.items)) == (len(lists), list(whole.items))
    for pairs, baskets in [(summed, whole), (summed - parts[0], whole[3:])]:
        assert np.allclose(pairs.totals, bonds_by_hand(baskets, whole.items).sum(axis=0))
        for metric in METRICS:
            ours, theirs = (bl.item_distances(each, metric) for each in (pairs, baskets))
            assert np.allclose(ours, theirs, 0, 1e-9)
