"""Counting given itemsets, and finding them in a trie. These loops are compiled by Numba."""

from typing import NamedTuple

import numpy as np

from basketlib._base.compiling import kernel


class Index(NamedTuple):
    """A log in ranks, both ways round.

    Rank r is in the baskets `holders[firsts[r]:firsts[r + 1]]`. Basket b holds the ranks
    `ranks[starts[b]:ends[b]]`, in rising order.
    """

    firsts: np.ndarray
    holders: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    ranks: np.ndarray


@kernel
def make_index(
    rows: np.ndarray, codes: np.ndarray, starts: np.ndarray, rank: np.ndarray, firsts: np.ndarray
) -> Index:
    """The index of these purchases, without the items whose rank is -1."""
    holders, ranks = np.empty(firsts[-1], np.int32), np.empty(len(codes), np.int32)
    cursors, ends = firsts.copy(), starts.copy()
    # List the wanted lines, file them by rank, and then by basket. Positions are unsigned, which
    # is quicker, as they cannot count from the end.
    lines, n = np.empty(firsts[-1] + 1, np.uint32), np.uint64(0)
    for line in range(len(codes)):
        lines[n] = line
        n += np.uint64(rank[np.uint32(codes[line])] >= 0)
    for line in lines[:n]:
        own = np.uint32(rank[np.uint32(codes[line])])
        holders[np.uint64(cursors[own])] = rows[line]
        cursors[own] += 1
    for r in range(len(firsts) - 1):
        for basket in holders[firsts[r] : firsts[r + 1]].view(np.uint32):
            ranks[np.uint32(ends[basket])] = r
            ends[basket] += 1
    return Index(firsts, holders, starts, ends, ranks)


@kernel
def arrange(nodes: np.ndarray, cursors: np.ndarray, table: np.ndarray) -> None:
    """File depth-first nodes level by level, as the parent, rank and count rows of the table.

    `cursors[d]` is the next free place for depth d. With an empty table, this only counts.
    """
    for i in range(0, len(nodes), 2):
        depth = nodes[i] >> 32
        place = cursors[depth]
        cursors[depth] += 1
        if table.size:
            table[0, place] = cursors[depth - 1] - 1
            table[1, place] = nodes[i] & 0xFFFFFFFF
            table[2, place] = nodes[i + 1]


@kernel
def descend(children: np.ndarray, rank: np.ndarray, nodes: np.ndarray, ranks: np.ndarray) -> None:
    """Move each node of a trie to its child with that rank, which must exist. -1 stays put.

    Node i's children are numbered from `children[i]` to `children[i + 1]`, in rank order.
    """
    for i in range(len(nodes)):
        if ranks[i] >= 0:
            low, n = children[nodes[i]], children[nodes[i] + 1] - children[nodes[i]]
            while n > 1:
                low += (rank[low + (n >> 1)] <= ranks[i]) * (n >> 1)
                n -= n >> 1
            nodes[i] = low


@kernel
def mark(index: Index, bits: np.ndarray) -> None:
    """In the row of each rank, set the bit of each basket that holds it."""
    for r in range(len(bits)):
        for basket in index.holders[index.firsts[r] : index.firsts[r + 1]]:
            bits[r, basket >> 3] |= 1 << (basket & 7)


@kernel
def _holding(index: Index, bits: np.ndarray, itemset: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The baskets that hold an itemset, or none if it is empty. `kept` is room to work in.

    An itemset is a row of rising ranks, padded in front with -1. `bits[r]` marks the baskets of
    the commonest ranks.
    """
    firsts, holders, starts, _, ranks = index
    root = itemset[-1]
    if root < 0:
        return kept[:0]
    baskets = holders[firsts[root] : firsts[root + 1]]
    for column in range(len(itemset) - 2, -1, -1):
        r, n = itemset[column], np.uint64(0)
        if r < 0:
            break
        if r < len(bits):
            marks = bits[r]
            for basket in baskets:
                kept[n] = basket
                n += np.uint64(marks[np.uint32(basket) >> 3] >> (basket & 7) & 1)
        else:
            for basket in baskets:
                line = starts[basket]
                while ranks[line] < r:  # The basket holds the root, so this must stop.
                    line += 1
                kept[n] = basket
                n += np.uint64(ranks[line] == r)
        baskets = kept[:n]
    return baskets


@kernel
def tally(
    index: Index, bits: np.ndarray, itemsets: np.ndarray, features: tuple, out: np.ndarray
) -> None:
    """For each itemset, add up the features of the baskets that hold it.

    Basket b adds one to each column in `columns[begins[b]:begins[b + 1]]`.
    """
    begins, columns = features
    kept = np.empty(len(index.starts), np.int32)
    for i in range(len(itemsets)):
        for basket in _holding(index, bits, itemsets[i], kept):
            for feature in range(begins[basket], begins[basket + 1]):
                out[i, columns[feature]] += 1


@kernel
def spread(
    index: Index, bits: np.ndarray, sets: tuple, buyers: np.ndarray, out: np.ndarray
) -> None:
    """Take the baskets that hold each itemset, less those that hold the larger set beside it.

    Count their customers, and add up the square of each one's number of such baskets.
    """
    itemsets, larger = sets
    kept, spare = np.empty_like(buyers), np.empty_like(buyers)
    trips = np.zeros(len(buyers), np.int64)
    for i in range(len(itemsets)):
        baskets = _holding(index, bits, itemsets[i], kept)
        for basket in baskets:
            trips[buyers[basket]] += 1
        for basket in _holding(index, bits, larger[i], spare):
            trips[buyers[basket]] -= 1
        for basket in baskets:
            out[i, 0] += trips[buyers[basket]] > 0
            out[i, 1] += trips[buyers[basket]] ** 2
            trips[buyers[basket]] = 0
