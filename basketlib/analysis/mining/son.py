"""Itemsets over partitions, in two passes (the SON algorithm).

An itemset that is rare in every part is rare overall. So mine each part at a threshold scaled to
its size, and then count everything that any part found, in all of them.
"""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from basketlib.analysis.mining.lattice import Lattice
from basketlib.analysis.mining.search import Log, TooManyError, frequent_codes
from basketlib.data.baskets import Baskets
from basketlib.data.errors import BasketError
from basketlib.data.layouts import Purchases
from basketlib.data.partitions import Partitions, compute

MOST_LINES = 12_000_000  # In parts that are mined as one.
LOW_COUNT = 20  # Below such a threshold, a part finds mostly flukes.
PATIENCE = 200_000


def index(baskets: Baskets | Partitions, min_count: int, allowed: np.ndarray) -> "Log | SplitLog":
    """The log, ready for counting sets of the allowed items that are frequent."""
    codes = frequent_codes(baskets.code_counts, min_count, allowed)
    return Log(baskets, codes) if isinstance(baskets, Baskets) else SplitLog(baskets, codes)


class SplitLog:
    """What `Log` does, as sums over partitions."""

    def __init__(self, baskets: Partitions, codes: np.ndarray) -> None:
        self.baskets, self.codes, self.counts = baskets, codes, baskets.code_counts[codes]

    def _total(self, method: str, *arguments: Any) -> np.ndarray:
        return self.baskets.total(_ask, self.codes, method, arguments)

    def count(self, itemsets: np.ndarray) -> np.ndarray:
        return self._total("count", itemsets)

    def count_by_size(self, itemsets: np.ndarray) -> np.ndarray:
        return self._total("count_by_size", itemsets, self.baskets.distinct_sizes)

    def count_with(self, itemsets: np.ndarray, ranks: np.ndarray) -> np.ndarray:
        return self._total("count_with", itemsets, ranks)

    def mine(self, min_count: int, max_len: int, kind: str, limit: int) -> Lattice:
        # A set can be closed overall and in no part, so the parts must find all itemsets.
        levels = self._candidates(min_count, max_len + (kind != "all"), limit)
        counts = self.baskets.total(_count_levels, self.codes, levels) if levels else np.empty(0)
        edges = np.cumsum([0, *map(len, levels)])
        found = [
            (rows[counts[a:b] >= min_count], counts[a:b][counts[a:b] >= min_count])
            for rows, (a, b) in zip(levels, pairwise(edges), strict=True)
        ]
        found = [level for level in found if len(level[0])]
        if sum(len(rows) for rows, _ in found) > limit:
            raise TooManyError(f"More than {limit:,} itemsets")
        lattice = Lattice.of_levels(found, len(self.baskets), self.codes, self.baskets.items)
        if kind != "all":
            _strike_out(lattice, kind, max_len)
        return lattice

    def _candidates(self, min_count: int, max_len: int, limit: int) -> list[np.ndarray]:
        """For each length, the itemsets that are frequent in some group of parts."""
        from dask import delayed

        if not len(self.codes) or max_len < 1:
            return []
        n_baskets, n_lines = self.baskets.part_sizes
        fewest = min(len(n_lines), -(-int(n_lines.sum()) // MOST_LINES))
        most = int(np.clip(min_count // LOW_COUNT, fewest, len(n_lines)))
        while (
            most > fewest
            and min(n_baskets[g].sum() for g in _groups(n_lines, most)) * min_count
            < LOW_COUNT * n_baskets.sum()
        ):
            most -= 1
        # If a part floods, it is unlike the others. Mixed in with as many as fit, it is diluted.
        attempts = [(most, min(limit, PATIENCE))] if most > fewest else []
        for n_groups, patience in [*attempts, (fewest, limit)]:
            tasks = []
            for group in _groups(n_lines, n_groups):
                least = max(1, -(-min_count * int(n_baskets[group].sum()) // int(n_baskets.sum())))
                parts = [self.baskets.parts[i] for i in group]
                tasks.append(delayed(_mine_group)(parts, self.codes, least, max_len, patience))
            while len(tasks) > 1:
                tasks = [delayed(_union)(tasks[i : i + 4], limit) for i in range(0, len(tasks), 4)]
            if (levels := compute(tasks)[0]) is not None:
                return levels
        raise BasketError(
            f"The partitions offer more than {limit:,} candidate itemsets, and all must be listed, "
            "even for closed or maximal ones. Raise min_count or min_support, or set max_len. If "
            "you gave whole_baskets=True, try without: a shuffle evens the partitions out."
        )


def _groups(sizes: np.ndarray, n: int) -> list[list[int]]:
    """The parts in n groups of nearly equal size: each, largest first, joins the smallest."""
    groups: list[list[int]] = [[] for _ in range(n)]
    totals = np.zeros(n)
    for part in np.argsort(-sizes, kind="stable").tolist():
        groups[smallest := totals.argmin()].append(part)
        totals[smallest] += sizes[part] + 0.5
    return groups


def _mine_group(
    parts: list[Baskets], codes: np.ndarray, least: int, max_len: int, limit: int
) -> list[np.ndarray] | None:
    """Rows of ranks for each length, or None if there are too many."""
    firsts = np.cumsum([0, *map(len, parts)])
    rows = np.concatenate(
        [part.rows + np.int32(first) for part, first in zip(parts, firsts, strict=False)]
    )
    columns = np.concatenate([part.codes for part in parts])
    baskets = Baskets(Purchases(rows, columns, pd.RangeIndex(firsts[-1]), parts[0].items))
    del rows, columns
    rank = np.full(len(baskets.items), -1, np.int32)
    rank[codes] = np.arange(len(codes))
    try:
        lattice = index(baskets, least, rank >= 0).mine(least, max_len, "all", limit)
    except TooManyError:
        return None
    nodes = (np.arange(*ends) for ends in pairwise(lattice.levels[1:]))
    return [
        _distinct(np.sort(rank[lattice.codes[lattice.members(each)]], axis=1)) for each in nodes
    ]


def _union(found: list, limit: int) -> list[np.ndarray] | None:
    if any(levels is None for levels in found):
        return None
    lengths = range(max(map(len, found)))
    levels = [_distinct(np.vstack([each[n] for each in found if len(each) > n])) for n in lengths]
    return levels if sum(map(len, levels)) <= 5 * limit else None


def _distinct(rows: np.ndarray) -> np.ndarray:
    """Without repeats, and in the lattice's order: by the last column, then the one before."""
    rows = rows[np.lexsort(rows.T)]
    return rows[np.append(True, (rows[1:] != rows[:-1]).any(axis=1))]


def _ask(part: Baskets, codes: np.ndarray, method: str, arguments: tuple) -> np.ndarray:
    return getattr(Log(part, codes), method)(*arguments).astype(np.int64)


def _count_levels(part: Baskets, codes: np.ndarray, levels: list[np.ndarray]) -> np.ndarray:
    log = Log(part, codes)
    return np.concatenate([log.count(rows) for rows in levels])


def _strike_out(lattice: Lattice, kind: str, max_len: int) -> None:
    """Zero the count of each itemset that one more item shows to be not closed, or not maximal."""
    struck = np.zeros(len(lattice.count), bool)
    for length, ends in enumerate(pairwise(lattice.levels[2:]), 2):
        nodes = np.arange(*ends)
        members = lattice.members(nodes)
        for column in range(length):
            subsets = lattice.find(np.delete(members, column, axis=1))
            struck[
                subsets[(lattice.count[subsets] == lattice.count[nodes]) | (kind == "maximal")]
            ] = True
    struck[lattice.lengths(np.arange(len(struck))) > max_len] = True
    lattice.count[struck] = 0
