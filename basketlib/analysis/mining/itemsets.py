"""Frequent itemsets: all of them, the closed or the maximal ones, or the commonest."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from basketlib.analysis.mining.lattice import Lattice
from basketlib.analysis.mining.results import Result, spell
from basketlib.analysis.mining.search import KINDS, TooManyError
from basketlib.analysis.mining.son import index
from basketlib.data.baskets import Baskets
from basketlib.data.errors import BasketError, check_choice, check_number
from basketlib.data.labels import Items, positions
from basketlib.data.partitions import Partitions, check_log

LIMIT = 10_000_000
HIGHEST_LIMIT = 500_000_000
NO_MAX_LEN = 2**31


@dataclass(frozen=True, repr=False, eq=False)
class Itemsets(Result):
    """Itemsets with their counts. Make them with `frequent_itemsets`."""

    _lattice: Lattice
    _nodes: np.ndarray
    _required: np.ndarray  # Items that are in every one, and so are left out of the lattice.
    n_baskets: int

    noun, best_by, hint = "itemsets", "count", "Try a lower min_support or min_count."
    columns = ["itemsets", "count", "support"]  # noqa: RUF012

    def __len__(self) -> int:
        return len(self._nodes)

    def _take(self, rows: np.ndarray | slice) -> Self:
        return replace(self, _nodes=self._nodes[rows])

    def _column(self, name: str) -> np.ndarray:
        if name == "itemsets":
            return self._lattice.tuples(self._nodes, self._required)
        if name == "length":
            return self._lattice.lengths(self._nodes) + len(self._required)
        counts = self._lattice.count[self._nodes].astype(np.int64)
        return counts if name == "count" else counts / self.n_baskets

    def readable(self) -> pd.DataFrame:
        table = self.to_frame().assign(itemsets=[spell(each, 8) for each in self["itemsets"]])
        return table.assign(support=table["support"].map("{:.3g}".format))


def frequent_itemsets(
    baskets: Baskets | Partitions,
    min_support: float | None = None,
    max_len: int | None = None,
    kind: str = "all",
    *,
    min_count: int | None = None,
    top: int | None = None,
    min_len: int = 1,
    require: Items = (),
    exclude: Items = (),
    limit: int = LIMIT,
) -> Itemsets:
    """The sets of items that are in enough baskets, shortest first.

    min_support  The share of baskets that is enough, boundary included. The default is 0.01.
    min_count    Or that number of baskets.
    top          Or no threshold: just this many of the commonest. Ties go to the shortest.
    kind         "all"; "closed", which no item can join without losing a basket; or "maximal",
                 which no item can join without their becoming infrequent.
    min_len, max_len   Keep only these lengths. This does not change what is closed or maximal.
    require      Items that every set must hold.
    exclude      Items to ignore, as if the shop did not sell them.
    limit        Refuse to go on past this many itemsets.
    """
    check_log(baskets)
    check_choice("kind", kind, KINDS)
    check_number("min_len", min_len, 1, whole=True)
    longest = check_sizes(max_len, min_len, limit)
    has_threshold = min_support is not None or min_count is not None
    if top is not None:
        check_number("top", top, 1, limit, whole=True)
        if kind == "maximal" and not has_threshold:
            raise BasketError("What is maximal depends on the threshold: give min_count too.")
    least = threshold(len(baskets), min_support, min_count) if has_threshold or not top else 1

    required, allowed = positions(require, baskets.items), all_but(exclude, baskets)
    if not allowed[required].all():
        raise BasketError("An item cannot be both required and excluded.")
    allowed[required] = False
    held = baskets.changed(_holding, baskets.items[required]) if len(required) else baskets

    def mine(least: int, longest: int, limit: int) -> Itemsets:
        log = index(held, least, allowed)
        lattice = log.mine(least, longest - len(required), kind, limit)
        # The empty set, node 0, stands for the required items alone.
        rivals = {"all": False, "closed": len(held) in log.counts, "maximal": len(log.counts)}
        if len(held) < least or len(required) > longest or rivals[kind]:
            lattice.count[0] = 0
        first = lattice.levels[np.clip(min_len - len(required), 0, len(lattice.levels) - 1)]
        nodes = np.arange(first, len(lattice.count), dtype=np.int32)
        return Itemsets(lattice, nodes[lattice.count[first:] > 0], required, len(baskets))

    try:
        if top is None:
            return mine(least, longest, limit)
        if kind == "maximal":
            return mine(least, longest, limit).top(top)
        return _commonest(mine, top, range(least, len(held) + 1), longest, limit, kind).top(top)
    except TooManyError:
        other = {"all": ', or ask for kind="closed"', "closed": ', or ask for kind="maximal"'}
        raise too_many(limit, least, max_len, other.get(kind, "")) from None


def _holding(baskets: Baskets, items: pd.Index) -> Baskets:
    return baskets[baskets.holding(items)]


def _commonest(
    mine: Callable[..., Itemsets], top: int, counts: range, longest: int, limit: int, kind: str
) -> Itemsets:
    """Bisect for a threshold that gives enough itemsets, but not a flood of them."""
    few = counts.stop  # The lowest threshold known to give too few.
    found = mine(max(few, counts.start), longest, limit)
    for patience in (min(limit, 100_000 + 20 * top), limit):
        flood = counts.start - 1
        while few - flood > 1:
            middle = max(flood + 1, math.isqrt(few * max(flood, few // 8)))
            try:
                found = mine(middle, longest, patience)
            except TooManyError:
                flood = middle
                continue
            if len(found) >= top:
                return found
            few = middle
    if few <= counts.start:
        return found
    # A flood ties at the next count down. The shortest win, so let in one length at a time.
    length = max(1, found["length"].max(initial=0)) if kind == "all" else longest
    while len(found := mine(few - 1, length, limit)) < top:
        length += 1
    return found


def threshold(n_baskets: int, min_support: float | None, min_count: int | None) -> int:
    """The smallest count that is enough."""
    if min_count is not None:
        if min_support is not None:
            raise BasketError("Give min_support or min_count, not both.")
        check_number("min_count", min_count, 1, whole=True, hint="For a share, use min_support.")
        return min(min_count, 2**31)
    share = 0.01 if min_support is None else min_support
    check_number("min_support", share, 0, 1, hint="For a number of baskets, use min_count.")
    # 0.07 * 100 is 7.000000000000001, but 7 / 100 is the very same float as 0.07. So divide.
    near = int(share * n_baskets)
    return max(1, near if near and near / n_baskets >= share else near + 1)


def check_sizes(max_len: int | None, shortest: int, limit: int) -> int:
    """Check these arguments, and return the greatest length allowed."""
    check_number("limit", limit, 1, HIGHEST_LIMIT, whole=True)
    if max_len is None:
        return NO_MAX_LEN
    check_number("max_len", max_len, shortest, whole=True)
    return max_len


def all_but(items: Items, baskets: Baskets | Partitions) -> np.ndarray:
    allowed = np.ones(len(baskets.items), bool)
    allowed[positions(items, baskets.items)] = False
    return allowed


def too_many(limit: int, min_count: int, max_len: int | None, other: str = "") -> TooManyError:
    shorter = "lower max_len" if max_len else "set max_len=3"
    return TooManyError(
        f"The itemsets in at least {min_count:,} basket(s) pass the limit of {limit:,}. Raise "
        f"min_count or min_support, {shorter}{other}. If you have the memory, raise limit."
    )
