import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text
from scipy.cluster import hierarchy

import basketlib as bl
from basketlib import plots

ODD = ["$5 or $9", "<b>", "=1+1", r"$\nosuch{$", "_under", "NA"]


@pytest.fixture(scope="module")
def shop():
    baskets, truth = bl.simulate()
    return baskets, truth, bl.build_tree(baskets, "jaccard")


def rows(ax):
    """The row labels, from the top."""
    labels = [text for text in ax.texts if text.get_text().strip()]
    return [text.get_text() for text in sorted(labels, key=lambda text: text.get_position()[1])]


def test_the_dendrogram_has_scipys_shape_and_the_cut_in_the_gap(shop):
    _, truth, tree = shop
    ax = plots.dendrogram(tree, 6, truth)
    theirs = hierarchy.dendrogram(tree.linkage_matrix, labels=list(tree.items), no_plot=True)
    cut, branches = ax.lines
    ours = branches.get_xydata().reshape(-1, 5, 2)[:, :4]
    expected = np.dstack([theirs["dcoord"], (np.array(theirs["icoord"]) - 5) / 10])
    assert np.allclose(sorted(ours.tolist()), sorted(expected.tolist()))
    assert rows(ax) == theirs["ivl"]
    assert tree.heights[-6] < cut.get_xdata()[0] < tree.heights[-5]


def test_a_category_keeps_its_colour(shop):
    baskets, truth, _ = shop

    def colours(some):
        ax = plots.dendrogram(bl.build_tree(some, "jaccard"), truth=truth)
        return dict(zip(rows(ax), map(to_hex, ax.collections[-1].get_facecolor()), strict=True))

    everything, few = colours(baskets), colours(baskets.only(["milk", "chips", "popcorn"]))
    assert few.items() <= everything.items()
    assert bl.adjusted_rand(everything, truth) == 1


def test_cells_match_their_row_labels(shop):
    baskets, truth, tree = shop
    ax = plots.distance_map(tree)
    expected = tree.distances().loc[rows(ax), rows(ax)].to_numpy()
    assert np.array_equal(np.triu(ax.collections[0].get_array(), 1), np.triu(expected, 1))
    ax = plots.basket_matrix(baskets, truth, n=9)
    assert np.array_equal(ax.collections[0].get_array(), baskets.to_onehot()[rows(ax)][:9].T)


def test_the_band_is_one_standard_deviation():
    results = pd.DataFrame({"noise": [1, 1, 1, 2, 2, 2], "purity": [0.7, 0.8, 0.9, 0.2, 0.4, 0.6]})
    ax = plots.sweep_curves(results, "noise", "purity")
    assert np.allclose(ax.lines[0].get_ydata(), [0.8, 0.4])
    corners = {tuple(point) for point in ax.collections[0].get_paths()[0].vertices.round(9)}
    assert corners == {(1, 0.7), (1, 0.9), (2, 0.2), (2, 0.6)}


def test_curves_refuse_to_average_over_a_second_setting():
    results = bl.sweep(noise=[0, 1], linkage=["single", "ward"], trials=1)
    with pytest.raises(bl.BasketError, match="linkage"):
        plots.sweep_curves(results, "noise")
    assert len(plots.sweep_curves(results, "linkage", by="noise").lines) == 4
    assert len(plots.sweep_map(results, "linkage", "noise").texts) == 4


@pytest.mark.parametrize(
    "draw",
    [
        lambda b, truth, ax: plots.basket_matrix(b, truth, ax=ax),
        lambda b, truth, ax: plots.dendrogram(bl.build_tree(b), 2, truth, ax=ax),
        lambda b, truth, ax: plots.distance_map(bl.item_distances(b), truth, ax=ax),
        lambda b, _, ax: plots.interest(b, [(item, "NA") for item in ODD], ax=ax),
        lambda b, _, ax: plots.item_frequencies(b, ax=ax),
        lambda b, _, ax: plots.rule_matrix(bl.association_rules(b, max_len=2), 30, ax=ax),
        lambda b, _, ax: plots.rule_network(bl.association_rules(b, max_len=2), 30, ax=ax),
        lambda b, _, ax: plots.lattice(bl.apriori_steps(b.only(ODD[:4]), 1), ax=ax),
        lambda b, _, ax: plots.fp_tree(list(bl.fp_tree_steps(b, 1))[-1][1], ax=ax),
        lambda b, _, ax: plots.overlap(b, ODD[0], ODD[3], ax=ax),
    ],
)
def test_names_stay_text(draw):
    ax = plots.panels(1)
    baskets = bl.Baskets.from_lists([ODD, ODD[:2], ODD[3:]])
    assert draw(baskets, {item: item for item in ODD}, ax) is ax
    ax.figure.canvas.draw()
    dollars = [text for text in ax.figure.findobj(Text) if "$" in text.get_text()]
    assert any(ODD[0] in text.get_text() for text in dollars)
    assert not any(text.get_parse_math() for text in dollars)


@pytest.mark.filterwarnings("ignore:1 of the")
def test_a_deep_tree_draws_without_recursion():
    n = 1500
    chain = bl.Baskets.from_lists([range(1, n), *([0, i] for i in range(1, n))])
    tree = bl.build_tree(chain, "jaccard", "single")
    assert len(plots.dendrogram(tree, 1).lines[-1].get_xdata()) == 5 * (n - 1)
    assert len(plots.cophenetic(tree).collections[0].get_offsets()) <= 20_000


def test_rule_plots_put_each_rule_in_its_place(shop):
    rules = bl.association_rules(shop[0], 0.02, 0.3)
    dots = plots.rule_scatter(rules).collections[0].get_offsets()
    assert sorted(dots.tolist()) == sorted(
        rules.to_frame(["support", "confidence"]).values.tolist()
    )
    ax = plots.rule_matrix(rules.holding(["bread", "bagels", "muffins"], "consequents"), 12)
    assert len(ax.texts) == 12
    for text in ax.texts:
        column, row = text.get_position()
        left, right = ax.get_yticklabels()[row].get_text(), ax.get_xticklabels()[column].get_text()
        assert text.get_text() == f"{shop[0].lift(left.split(' + '), right):.1f}"
    with pytest.raises(bl.BasketError, match="no rules"):
        plots.rule_network(rules[:0])


def kit_rules():
    """Rules with long names, no two of which share an item."""
    kits = [
        [f"SET OF {n} WHITE HANGING HEART T-LIGHT HOLDERS", f"BOX OF {n} VANILLA SCENTED T-LIGHTS"]
        for n in range(10)
    ]
    lists = [kit for n, kit in enumerate(kits) for _ in range(30 + 5 * n)]
    return bl.association_rules(bl.Baskets.from_lists(lists)).significant()


@pytest.mark.parametrize("n", [3, 20])
@pytest.mark.parametrize("plot", [plots.rule_matrix, plots.rule_network])
def test_rule_plots_show_whole_names_inside_the_figure(plot, n):
    rules = kit_rules()
    ax = plot(rules, n)
    ax.figure.canvas.draw()
    labels = [each for each in [*ax.texts, *ax.get_yticklabels()] if "T-" in each.get_text()]
    drawn = "".join("".join(label.get_text().split()) for label in labels)
    assert all(name.replace(" ", "") in drawn for (name,) in rules.top(n)["antecedents"])
    boxes = [label.get_window_extent() for label in labels]
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


@pytest.mark.parametrize("by", ["adjusted_lift", "count", "interest", "conviction", "p_value"])
def test_rule_plots_show_the_measure_in_their_title(by):
    rules = kit_rules()
    for plot in [plots.rule_matrix, plots.rule_network]:
        ax, bar = plot(rules, 3, by).figure.axes
        ax.figure.canvas.draw()
        assert ax.get_title("left") == f"The top 3 rules by {bar.get_ylabel()}"
    low, high = bar.get_ylim()
    assert all(low <= value <= high for value in rules.top(3, by)[by] if np.isfinite(value))


def test_rules_that_would_be_a_bare_diagonal_are_drawn_as_bars():
    rules = kit_rules()
    ax = plots.rule_matrix(rules, 15)
    assert [bar.get_width() for bar in ax.patches] == list(rules.top(15)["lift"])


@pytest.mark.skipif(len(plt.rcParams["font.family"]) < 2, reason="no such font is installed")
@pytest.mark.filterwarnings("error:Glyph")
def test_chinese_and_japanese_names_are_drawn():
    ax = plots.item_frequencies(bl.Baskets.from_lists([["牛奶", "おにぎり"]]))
    ax.figure.canvas.draw()
    assert {label.get_text() for label in ax.get_yticklabels()} == {"牛奶", "おにぎり"}


def test_gaps_joins_each_rows_two_numbers():
    table = pd.DataFrame({"_seen": range(6), "$due$": 3.0}, ODD)
    ax = plots.gaps(table)
    ax.figure.canvas.draw()
    assert rows(ax) == ODD
    assert [line.get_xdata().tolist() for line in ax.lines] == table.T.to_numpy().tolist()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_seen", "$due$"]
    assert rows(plots.gaps(table.set_index([ODD, ODD])))[1] == "<b>\n<b>"
    for wrong in (table[:0], pd.concat(4 * [table]), table["_seen"], table.astype(str)):
        with pytest.raises(bl.BasketError, match="gaps"):
            plots.gaps(wrong)
