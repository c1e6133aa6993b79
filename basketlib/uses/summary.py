"""The whole analysis in one call, with thresholds that come from the data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from basketlib.analysis.hierarchy.tree import THIN, Tree, build_tree
from basketlib.analysis.mining.itemsets import frequent_itemsets
from basketlib.analysis.mining.results import spell
from basketlib.analysis.mining.splitting import association_rules
from basketlib.data.baskets import Baskets, check_baskets
from basketlib.data.errors import BasketError
from basketlib.data.pairs import GIANT

MOST_ITEMSETS = 10_000
MOST_TREE_ITEMS = 2000
MIN_COUNT = 5
MIN_CONFIDENCE = 0.1


@dataclass(frozen=True, repr=False)
class Summary:
    """What `summarise` found."""

    baskets: Baskets
    min_count: int  # The baskets that a rule needed.
    n_tested: int
    n_significant: int
    rules: pd.DataFrame  # The significant ones, most useful first.
    tree: Tree | None
    clusters: pd.DataFrame
    items: pd.DataFrame

    def __repr__(self) -> str:
        return (
            f"{self.n_significant:,} significant rules of {self.n_tested:,} in at least "
            f"{self.min_count:,} baskets, and {len(self.clusters)} clusters"
        )


def summarise(baskets: Baskets) -> Summary:
    """Best sellers, the rules worth acting on, and named clusters.

    Rules have up to three items, and a confidence of at least 0.1. They need five baskets, or as
    many as the 10,000th commonest itemset has. The significant ones are ranked by `extra`: how
    many more baskets they hold in than chance explains. Each set of items gives just one rule,
    its most confident. The tree has up to 2,000 best sellers, each in at least ten baskets.
    """
    check_baskets(baskets)
    if not len(baskets.codes):
        raise BasketError("These baskets hold no purchases.")
    ordinary = baskets if baskets.sizes.max() <= GIANT else baskets[baskets.sizes <= GIANT]
    common = frequent_itemsets(
        ordinary, min_count=MIN_COUNT, top=MOST_ITEMSETS, min_len=2, max_len=3
    )
    min_count = int(common["count"].min()) if len(common) == MOST_ITEMSETS else MIN_COUNT
    found = association_rules(
        ordinary, min_count=min_count, min_confidence=MIN_CONFIDENCE, max_len=3
    )
    significant = found.significant()
    columns = ["antecedents", "consequents", "count", "confidence", "consequent support", "lift"]
    rules = significant.sort("confidence").to_frame([*columns, "adjusted_lift"])
    sets = pd.Series(
        list(map(frozenset, rules["antecedents"] + rules["consequents"])), dtype=object
    )
    rules = rules[~sets.duplicated()]
    rules = rules.assign(extra=rules["count"] - rules["count"] / rules["adjusted_lift"])
    rules = rules.sort_values("extra", ascending=False, kind="stable", ignore_index=True)

    counts = baskets.item_counts()
    items = pd.DataFrame({"count": counts, "support": counts / len(baskets), "cluster": ""})
    if (categories := getattr(baskets, "categories", None)) is not None:
        items["category"] = categories
    tree, clusters = None, pd.DataFrame(columns=["name", "size", "items"])
    if np.count_nonzero(ordinary.code_counts >= THIN) > 2:
        tree = build_tree(ordinary.commonest(MOST_TREE_ITEMS), min_count=THIN)
        placed = tree.cut()[~tree.thin].reindex(counts.index).dropna().astype(int)
        if tree.best_k > 1:
            items["cluster"] = placed.map(tree.names()).reindex(items.index, fill_value="")
            members = pd.Series(placed.index.groupby(placed.to_numpy()), dtype=object).map(tuple)
            clusters = pd.DataFrame(
                {"name": tree.names(), "size": members.map(len), "items": members}
            )
            clusters = clusters.dropna().astype({"size": int})
            clusters = clusters.sort_values("size", ascending=False, kind="stable")
    return Summary(baskets, min_count, len(found), len(significant), rules, tree, clusters, items)


def tables(summary: Summary) -> dict[str, pd.DataFrame]:
    """The summary's tables, with plain text in every cell."""
    sides = {side: summary.rules[side].map(spell) for side in ("antecedents", "consequents")}
    return {
        "items": summary.items.reset_index(),
        "rules": summary.rules.assign(**sides),
        "clusters": summary.clusters[["name", "size"]],
    }
