"""From a tree to a floor plan, and how far that plan makes shoppers walk."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from basketlib._base.checks import check_number, check_result
from basketlib._base.errors import BasketError, listing
from basketlib._base.labels import by_item, flat_list
from basketlib.baskets import Baskets, check_baskets
from basketlib.catalogue.branches import joins, sums
from basketlib.dendrogram import Dendrogram
from basketlib.tree import Tree

AISLE_LENGTH = 20  # Metres.
AISLE_SPACING = 3


def plan_shelves(order: Tree | Iterable[Hashable], capacity: int) -> pd.DataFrame:
    """Each item's aisle and its place in it, both counted from 1, in as few aisles as will do.

    Give a tree, so that close items are neighbours, or else the items in the order to shelve.
    """
    check_number("capacity", capacity, 1, whole=True)
    if isinstance(order, Tree):
        positions = _arranged(order)
        items = order.items[positions]
        gaps = order.heights[joins(order)(positions[:-1], positions[1:])]
    else:
        items = pd.Index(flat_list(order), name="item")
        if items.empty or not items.is_unique:
            raise BasketError("List each item to shelve, once.")
        gaps = np.zeros(len(items) - 1)
    # Where there is room to spare, an aisle ends at the widest gap that leaves room for the rest.
    starts, n = [0], len(items)
    for remaining in reversed(range(1, -(-n // capacity))):
        first, last = max(starts[-1] + 1, n - remaining * capacity), starts[-1] + capacity
        starts.append(last - int(gaps[first - 1 : last][::-1].argmax()))
    aisles = np.searchsorted(starts, np.arange(n), side="right")
    return pd.DataFrame(
        {"aisle": aisles, "place": np.arange(n) - np.take(starts, aisles - 1) + 1}, items
    )


def _arranged(tree: Tree) -> np.ndarray:
    """A leaf order. Each fork can be flipped, so turn each side towards its bonds."""
    left, right = tree.pairs.bonds
    own, totals = tree.pairs.own_bonds, tree.pairs.totals
    turned: Dendrogram = tree
    for _ in range(12):
        places = turned.firsts[: len(tree.items)]
        pulls = sums(tree, left @ (right @ places) - own * places) / (sums(tree, totals) + 1e-9)
        merges = tree.linkage_matrix.copy()
        flipped = np.subtract(*pulls.round(6)[tree.children.T]) > 0
        merges[flipped, :2] = merges[flipped, 1::-1]
        turned = Dendrogram(tree.items, merges)
    return turned.leaf_order


def walks(plan: pd.DataFrame, baskets: Baskets) -> pd.Series:
    """The metres walked for each basket.

    A shopper walks the whole of each aisle that has something wanted, 20 m each, and across from
    the first of those aisles to the last, 3 m for each one passed.
    """
    check_baskets(baskets, "walks")
    check_result("plan_shelves", plan, pd.DataFrame, "aisle")
    sold = baskets.items[baskets.counts > 0]
    if len(missing := sold.difference(plan.index)):
        raise BasketError(
            f"The plan has no place for {listing(missing)}. Use baskets.only(plan.index)."
        )
    visits = baskets.roll_up(by_item("plan", plan["aisle"].reindex(baskets.items, fill_value=0)))
    aisles, some = visits.items.to_numpy(int)[visits.codes], visits.sizes > 0
    across = np.zeros(len(baskets), int)
    across[some] = aisles[visits.starts[1:][some] - 1] - aisles[visits.starts[:-1][some]]
    return pd.Series(
        AISLE_LENGTH * visits.sizes + AISLE_SPACING * across, baskets.ids, name="metres"
    )
