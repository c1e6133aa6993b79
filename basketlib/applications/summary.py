"""The whole analysis in one call, with thresholds that come from the data."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from basketlib._base.checks import check_number
from basketlib._base.errors import BasketError
from basketlib.applications.bulk import standing_orders
from basketlib.applications.pairings import candidates, families, ranked
from basketlib.applications.parts import differences, division
from basketlib.applications.substitutes import substitutes
from basketlib.baskets import Baskets, check_baskets
from basketlib.catalogue.branches import joins
from basketlib.catalogue.clusters import THIN
from basketlib.catalogue.groups import groups_in
from basketlib.dendrogram import Dendrogram
from basketlib.mining.itemsets import threshold
from basketlib.mining.rules import association_rules
from basketlib.reading.suspects import outsize, suspect_items
from basketlib.tree import Tree, build_tree

MOST_TREE_ITEMS = 2000


@dataclass(frozen=True, repr=False)
class Summary:
    """What `summarise` found."""

    baskets: Baskets
    min_count: int  # The baskets that a rule needed.
    n_tested: int
    n_significant: int
    rules: pd.DataFrame  # The significant ones, most useful first.
    tree: Tree | None
    clusters: pd.DataFrame  # The groups that hold up, best-selling first. There may be none.
    items: pd.DataFrame
    set_aside: pd.Series  # By basket id: "outsize" or "standing order".
    suspects: pd.Index  # Placeholders and charges, commonest first.
    ordinary: Baskets  # What is left without those two. Every finding comes from it.
    substitutes: pd.DataFrame
    by: str | None  # What the baskets were divided by.
    parts: pd.DataFrame  # A row for each comparison, with the number and size of its baskets.
    differences: pd.DataFrame  # A row for each item that differs in a comparison.
    min_confidence: float
    max_len: int
    alpha: float

    def __repr__(self) -> str:
        return (
            f"{self.n_significant:,} significant rules of {self.n_tested:,} in at least "
            f"{self.min_count:,} baskets, and {len(self.clusters) or 'no'} "
            f"{'group' if len(self.clusters) == 1 else 'groups'}"
        )


def summarise(
    baskets: Baskets,
    *,
    by: str | None = None,
    min_count: int | None = None,
    min_support: float | None = None,
    min_confidence: float = 0.1,
    max_len: int = 3,
    alpha: float = 0.05,
) -> Summary:
    """Best sellers, the rules worth acting on, groups, substitutes, and what differs.

    by      "hour", "weekday", or a column that `read_baskets` was told to `keep`. The default is
            the first of those two that the baskets' times allow.
    min_count, min_support   The baskets that a rule needs. The default is five, or as many as the
            5,000th commonest itemset has.
    min_confidence, max_len   As in `association_rules`.
    alpha   The chance of even one false rule, and likewise of one false difference.

    Each set of items gives just one rule, its most confident. Rules are ranked by `worth` or,
    without money, by `extra`: how many more baskets they hold in than chance explains. The groups
    are those of `find_groups`, among up to 2,000 best sellers.

    Bulk orders, placeholders and charges count only towards `items`: see `set_aside`, `suspects`.
    """
    check_baskets(baskets, "summarise")
    check_number("min_confidence", min_confidence, 0, 1)
    check_number("max_len", max_len, 2, whole=True)
    check_number("alpha", alpha, 1e-100, 0.999)
    if not len(baskets.codes):
        raise BasketError("These baskets hold no purchases.")
    by = division(baskets, by)
    ordinary, set_aside, suspects = _sift(baskets)
    # The groups take a core of their own, so NumPy must not spread each product over them all.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as pool:
        grown = pool.submit(_groups, ordinary)
        if min_count is None and min_support is None:
            least, found = candidates(ordinary, min_confidence, max_len)
        else:
            least = threshold(len(ordinary), min_support, min_count)
            found = association_rules(ordinary, None, min_confidence, max_len, min_count=least)
        significant = found.significant(alpha)
        rules = ranked(significant, ordinary, alpha)
        rivals = substitutes(ordinary)
        parts, differing = differences(ordinary, by, alpha)
        tree, groups = grown.result()
    items = _items(baskets, groups)
    return Summary(
        baskets=baskets,
        min_count=least,
        n_tested=len(found),
        n_significant=len(significant),
        rules=rules.assign(family=families(rules, ordinary, groups)),
        tree=tree,
        clusters=_clusters(items[items.index.isin(groups.index)]),
        items=items,
        set_aside=set_aside,
        suspects=suspects,
        ordinary=ordinary,
        substitutes=rivals,
        by=by,
        parts=parts,
        differences=differing,
        min_confidence=min_confidence,
        max_len=max_len,
        alpha=alpha,
    )


def _sift(baskets: Baskets) -> tuple[Baskets, pd.Series, pd.Index]:
    """Ordinary shopping, the bulk orders that would drown it, and the items that are no goods."""
    is_outsize = baskets.sizes > outsize(baskets.sizes)
    is_bulk = is_outsize | standing_orders(baskets)
    reasons = np.where(is_outsize[is_bulk], "outsize", "standing order")
    set_aside = pd.Series(reasons, baskets.ids[is_bulk], name="reason")
    kinds = suspect_items(baskets.items, baskets.item_facts.get("sku", baskets.items))
    is_suspect = np.any([*kinds.values()], axis=0)
    if is_suspect.mean() > 0.5:  # Then this is how the shop names its goods.
        is_suspect[:] = False
    goods = baskets.only(baskets.items[~is_suspect]) if is_suspect.any() else baskets
    is_out = is_bulk | ((goods.sizes == 0) & (baskets.sizes > 0))
    suspects = baskets.items[is_suspect][np.argsort(-baskets.counts[is_suspect], kind="stable")]
    return goods[~is_out] if is_out.any() else goods, set_aside, suspects


def _items(baskets: Baskets, groups: pd.Series) -> pd.DataFrame:
    counts = baskets.item_counts()
    items = pd.DataFrame({"count": counts, "support": counts / len(baskets)})
    items["cluster"] = groups.reindex(items.index, fill_value="")
    if baskets.categories is not None:
        items["category"] = baskets.categories
    if baskets.prices is not None:
        items["takings"] = (baskets.prices * counts).fillna(0)
    return items


def _clusters(placed: pd.DataFrame) -> pd.DataFrame:
    groups = placed.groupby("cluster", sort=False)
    sales = groups["count"].sum().sort_values(ascending=False, kind="stable")
    members = {name: tuple(some.index) for name, some in groups}
    rows = [(name, len(members[name]), members[name]) for name in sales.index]
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1), ["name", "size", "items"])


def _groups(baskets: Baskets) -> tuple[Tree | None, pd.Series]:
    too_rare = np.sort(baskets.counts)[:-MOST_TREE_ITEMS]
    least = max(THIN, int(too_rare.max(initial=0)) + 1)
    if np.count_nonzero(baskets.counts >= least) < 2:
        return None, pd.Series(index=baskets.items[:0], dtype=object)
    tree = build_tree(baskets, min_count=least)
    return tree, groups_in(tree)


def outline(tree: Tree, groups: pd.DataFrame, most: int = 40) -> Dendrogram:
    """The tree of two or more groups. Its leaves are their items or, if too many, their names."""
    from scipy.cluster.hierarchy import linkage

    leaves = labels = [item for members in groups["items"] for item in members]
    if groups["size"].sum() > most:
        leaves, labels = [members[0] for members in groups["items"]], groups["name"].tolist()
    codes = tree.items.get_indexer(pd.Index(leaves, dtype=object, tupleize_cols=False))
    a, b = np.triu_indices(len(codes), 1)
    merges = linkage(tree.heights[joins(tree)(codes[a], codes[b])])
    return Dendrogram(pd.Index(list(map(str, labels))), merges)
