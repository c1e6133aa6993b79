"""The marker for each exercise. Spoilers: the worked solutions are in the lessons."""

from typing import Any

import pandas as pd

import basketlib as bl
from exercises.marking import Marker, NotTriedError, function, value


def independent_pair(lists: Any) -> str | None:
    baskets = bl.Baskets.from_lists(lists)
    for item in ["tea", "jam"]:
        if item not in baskets.items or baskets.support(item) == 1:
            return f"Some baskets must hold {item}, and some must not."
    interest = baskets.interest("tea", "jam")
    return None if interest == 0 else f"The interest of tea → jam is {interest:.3f}."


def shelf_height(height: float) -> str | None:
    baskets, _ = bl.simulate(n_items=18, n_categories=3, subcategories=2)
    k = 1 + (bl.build_tree(baskets, metric="jaccard").heights > float(height)).sum()
    return None if k == 6 else f"A cut at that height leaves {k} cluster(s)."


def gamed_purity(clusters: Any) -> str | None:
    truth = bl.simulate()[1]
    if len(clusters) != len(truth):
        return f"Give a cluster for each of the {len(truth)} items."
    purity, rand = bl.purity(clusters, truth), bl.adjusted_rand(clusters, truth)
    return None if purity == 1 and rand < 0.3 else f"Purity {purity:.2f}, adjusted Rand {rand:.2f}."


def two_shops(results: Any) -> str | None:
    if not isinstance(results, pd.DataFrame) or "purity" not in results:
        return "Pass the table that bl.sweep returns."
    for setting, wanted in {"noise": {8}, "n_baskets": {500}, "n_categories": {6, 12}}.items():
        if set(results.get(setting, [])) != wanted:
            return f"{setting} should be {' and '.join(map(str, sorted(wanted)))}."
    return None if len(results) == 30 else "Run 15 trials for each shop, and vary nothing else."


def shortlisted(shortlist: Any) -> str | None:
    baskets, _ = bl.simulate(8000, long_tail=1, n_categories=8)
    rules = bl.association_rules(baskets, min_count=20, min_confidence=0)
    if (answer := shortlist(rules)) is ...:
        raise NotTriedError
    tested = rules.significant().to_frame()
    right = len(tested[(tested["count"] >= 200) & (tested["adjusted_lift"] >= 3)])
    return None if len(answer) == right else f"In a test shop it keeps {len(answer)}, not {right}."


def believable(trusted: Any) -> str | None:
    tree = bl.build_tree(bl.simulate(150, noise=3)[0])
    if (answer := trusted(tree, 8)) is ...:
        raise NotTriedError
    right = tree.names(8)[tree.stability(8) >= 0.75].tolist()
    return None if list(answer) == right else f"In a test shop, it should give {right}."


def read_as(right: list[list[str]]) -> Marker:
    def mark(baskets: Any) -> str | None:
        if not isinstance(baskets, bl.Baskets):
            return "Pass what bl.read_baskets returns."
        return None if baskets.to_lists() == right else f"That gives {baskets.to_lists()}."

    return mark


ABD = bl.Baskets.from_lists([["a", "b"], ["a", "c"], ["d"]])
CLOSED = {("a", "b"): 4, ("a", "b", "c"): 3, ("c",): 6}
ABC = pd.DataFrame([[0, 0.9, 0.4], [0.9, 0, 0.2], [0.4, 0.2, 0]], list("abc"), list("abc"))
NOISY = pd.DataFrame({"noise": [2, 2, 4, 4, 6, 6], "purity": [1, 0.85, 0.9, 0.7, 0.5, 0.5]})
TRIALS = pd.DataFrame({"purity": [1, 0.95, 0.5, 0.9]})

ANSWERS: dict[str, Marker] = {
    "0.1": lambda n: value(len(bl.simulate()[0]), {4000: "Some shoppers bought nothing."})(n),
    "0.2": value(22, {6: "That is the number of categories."}),
    "0.3": value("Breakfast"),
    "1.1": value(2 / 3, {1 / 2: "That is the support. Count only the baskets with carrots."}),
    "1.2": value(
        -0.1,
        {
            0.8: "That is the confidence. How common is coffee anyway?",
            0.6: "Take away the support of the consequent, not of the antecedent.",
            0.1: "Check the sign.",
        },
    ),
    "1.3": independent_pair,
    "2.1": value({"abc", "acd"}),
    "2.2": value(4, {2: "Milk has two nodes, with tea under each.", 6: "That is all the tea."}),
    "2.3": function(
        ("a, with closed sets ab: 4, abc: 3 and c: 6", (CLOSED, ("a",)), 4),
        ("a and c, with the same closed sets", (CLOSED, ("a", "c")), 3),
    ),
    "3.1": value(
        0.75, {0.25: "That is the overlap. Take it from 1.", 0.8: "Ten were counted twice."}
    ),
    "3.2": value(0.99, {0: "Most bread is bought without it.", 0.01: "Take that from 1."}),
    "3.3": function(
        ("a, which is 0.9 from b and 0.4 from c", (ABC, "a"), "c"),
        ("c, which is 0.4 from a and 0.2 from b", (ABC, "c"), "b"),
    ),
    "4.1": value((0.5, 1, 0.75), {(1, 0.5, 0.75): "Single and complete are the wrong way round."}),
    "4.2": shelf_height,
    "4.3": function(
        ("heights 0.2, 0.5, 0.9 and level 0.6", ([0.2, 0.5, 0.9], 0.6), 2),
        ("heights 0.2, 0.5, 0.9 and level 0.5", ([0.2, 0.5, 0.9], 0.5), 2),
        ("heights 0.2, 0.5, 0.9 and level 0.1", ([0.2, 0.5, 0.9], 0.1), 4),
    ),
    "5.1": value(0.7, {2 / 3: "Count items. A mean of the two clusters ignores their sizes."}),
    "5.2": gamed_purity,
    "5.3": function(
        ("clusters 1, 2, 2, 2", (pd.Series([1, 2, 2, 2]),), 0.75),
        ("clusters 1, 1, 2, 3, 4", (pd.Series([1, 1, 2, 3, 4]),), 0.4),
    ),
    "6.1": value(4.95, {6.6: "Off-theme picks are shared among 16.5 items, not 22."}, within=0.06),
    "6.2": function(
        ("mean purities of 0.925, 0.8 and 0.5 at noise 2, 4 and 6", (NOISY,), 4),
        ("mean purities of 0.925 and 0.5 at noise 2 and 6", (NOISY[NOISY["noise"] != 4],), 6),
    ),
    "6.3": two_shops,
    "7.1": value(1322, {727: "Both items must be bought: 0.55 comes in twice."}, within=25),
    "7.2": function(
        ("purities 1, 0.95, 0.5 and 0.9", (TRIALS,), 0.25),
        ("purities 1 and 0.95", (TRIALS[:2],), 0.5),
    ),
    "7.3": value(4, {2: "That would do for one item. A pair needs both."}),
    "8.1": value(1990, {995: "Each pair makes two rules.", 10: "Count rules, not items."}, 15),
    "8.2": value(13 / 9, {1: "That is the lift within each half."}, within=0.006),
    "8.3": shortlisted,
    "9.1": value(1 / 9, {0.04: "That is the overlap. Divide by the baskets with either."}, 0.002),
    "9.2": value(
        1.35, {3: "That is the count.", 1 / 2 + 1 / 5 + 1 / 11: "Divide by the size less one."}
    ),
    "9.3": believable,
    "10.1": value(0.005, {0.1: "That is with 100 items."}, within=0.0002),
    "10.2": value(
        75, {95: "An aisle is walked once, however much is in it.", 60: "Add the way across."}
    ),
    "10.3": function(
        (
            "hidden items a and b, with suggestions (a, c) and (a, c)",
            (["a", "b"], [["a", "c"]] * 2),
            0.5,
        ),
        ("hidden item c, with suggestions (a, c)", (["c"], [["a", "c"]]), 1),
    ),
    "11.1": value(
        0.407, {0.52: "That is the expected number of alarms.", 0.593: "That is no alarm."}
    ),
    "11.2": value(37, {42: "The oldest week has left the window."}),
    "11.3": function(
        ("alarms in weeks 3 and 4", (pd.DataFrame({"alarm": [False, True, True]}, [2, 3, 4]),), 3),
        ("an alarm in week 9", (pd.DataFrame({"alarm": [False, False, True]}, [7, 8, 9]),), 9),
    ),
    "12.1": value((0.25, 0.5), {(0.5, 0.25): "Those are the wrong way round."}),
    "12.2": value(0.09, {0.99: "That is the recall. How many honest days are flagged too?"}),
    "12.3": function(
        ("baskets ab, ac and d, with a share of 0.5", (ABD, 0.5), ["a"]),
        ("the same, with a share of 0.3", (ABD, 0.3), ["a", "b", "c", "d"]),
    ),
    "13.1": value(
        3, {4: "One basket's jam was refunded.", 2: "A refund stays in its own basket."}, 0
    ),
    "13.2": read_as([["jam", "tea"], ["jam"], ["oats", "tea"]]),
    "13.3": read_as([["Jam", "Tea"], ["Tea"]]),
    "14.1": value(8, {7.5: "A count is a whole number.", 7: "That is below the share."}, within=0),
    "14.2": value({"a"}),
    "14.3": function(
        ("both sides in 1 and 9 baskets, of 2 and 48", ([1, 9], [2, 48]), 0.2),
        ("both sides in 0 and 3 baskets, of 0 and 4", ([0, 3], [0, 4]), 0.75),
    ),
}
