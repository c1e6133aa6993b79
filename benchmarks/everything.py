"""Each public call on a small log, a large one, and ten times that. Seconds, from one warm run."""

import io
import time
import warnings
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from timing import header, row

import basketlib as bl

LARGE: dict[str, Any] = {"n_items": 4000, "n_categories": 250, "long_tail": 0.9, "noise": 1.5}
LOGS = {"4,000 baskets": {}, "50,000": LARGE | {"n_baskets": 50_000}}
LOGS["500,000"] = LARGE | {"n_baskets": 500_000}


def drawn(plot: Callable, *arguments: Any) -> None:
    plot(*arguments).figure.savefig(io.BytesIO())
    plt.close("all")


def calls(settings: dict[str, Any], folder: str) -> dict[str, Callable]:
    baskets, truth = bl.simulate(seed=5, **settings)
    lists, some, half = baskets.to_lists(), baskets.item_counts().index[:3], len(baskets) // 2
    lines = pd.DataFrame({"order": baskets.rows, "item": baskets.items[baskets.codes]})
    rows = [",".join(map(str, each)) for each in lists]
    long, wide = lines.to_csv(index=False).encode(), "\n".join(rows).encode()
    rules = bl.association_rules(baskets, 0.001, 0.1, 3)
    till = bl.Baskets.from_frame(lines.assign(took=2.5), "order", "item", amount="took")
    priced = bl.association_rules(till, 0.001, 0.1, 3)
    tree, helper, summary = bl.build_tree(baskets), bl.Recommender(baskets), bl.summarise(baskets)
    plan, tracker = bl.plan_shelves(tree, 100), bl.Tracker()
    tracker.add(baskets[:half])
    helper.suggest(some)
    return {
        "simulate": partial(bl.simulate, **settings),
        "from_lists": partial(bl.Baskets.from_lists, lists),
        "from_frame": partial(bl.Baskets.from_frame, lines, "order", "item"),
        "read_baskets, long": partial(bl.read_baskets, long),
        "read_baskets, lists": partial(bl.read_baskets, wide, layout="lists"),
        "count": partial(baskets.count, some),
        "commonest, roll_up": lambda: baskets.commonest(500).roll_up(truth),
        "shuffle": partial(bl.shuffle, baskets),
        "frequent_itemsets": partial(bl.frequent_itemsets, baskets, 0.001),
        "frequent_itemsets, top": partial(bl.frequent_itemsets, baskets, top=5000),
        "association_rules": partial(bl.association_rules, baskets, 0.001, 0.1, 3),
        "significant": rules.significant,
        "measured_on": partial(rules.measured_on, baskets),
        "item_distances": partial(bl.item_distances, baskets),
        "build_tree, jaccard": partial(bl.build_tree, baskets, "jaccard"),
        "build_tree": partial(bl.build_tree, baskets),
        "build_tree, use_names": partial(bl.build_tree, baskets, use_names=True),
        "find_groups": partial(bl.find_groups, baskets),
        "cut, to_frame": tree.to_frame,
        "audit_taxonomy": partial(bl.audit_taxonomy, baskets, truth),
        "occasions": partial(bl.occasions, tree, truth),
        "Recommender, first use": lambda: bl.Recommender(baskets).suggest(some),
        "explain": partial(helper.explain, some),
        "hit_rate, 1,000 baskets": partial(helper.hit_rate, baskets[:1000]),
        "plan_shelves": partial(bl.plan_shelves, tree, 100),
        "walks": partial(bl.walks, plan, baskets),
        "Tracker.add, half the log": partial(tracker.add, baskets[half:]),
        "unusual": partial(bl.unusual, baskets, baskets),
        "substitutes": partial(bl.substitutes, baskets),
        "compare": partial(bl.compare, baskets[:half], baskets[half:]),
        "worth": priced.worth,
        "summarise": partial(bl.summarise, baskets),
        "report.page": partial(bl.report.page, summary),
        "report.write, a workbook": partial(bl.report.write, summary, f"{folder}/report.xlsx"),
        "plots.dendrogram": partial(drawn, bl.plots.dendrogram, tree, 6, truth),
        "plots.branches": partial(drawn, bl.plots.branches, tree),
        "plots.rule_scatter": partial(drawn, bl.plots.rule_scatter, rules),
        "plots.basket_matrix": partial(drawn, bl.plots.basket_matrix, baskets),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    plt.switch_backend("agg")
    scratch = TemporaryDirectory()
    taken: dict[str, list[str]] = {}
    for settings in LOGS.values():
        for name, call in calls(settings, scratch.name).items():
            start = time.perf_counter()
            call()
            taken.setdefault(name, []).append(f"{time.perf_counter() - start:.2f}")
    header("Seconds", *LOGS)
    for name, cells in taken.items():
        row(f"`{name}`" if " " not in name else name, *cells)
