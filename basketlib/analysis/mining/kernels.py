"""The miner's inner loops, compiled by Numba. `search.py` checks their input and runs them.

Items are numbered by rank here, 0 for the commonest. An itemset is found from its rarest item,
its root, by adding ever commoner ones. The search is Eclat: an item is a row of bits, one for
each basket, and AND finds the baskets that two share. The rows cover only the root's baskets,
and roots are rare, so the rows are short.
"""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from basketlib.analysis.compiling import kernel

ALL, CLOSED, MAXIMAL = range(3)


def _ctpop(_context: Any, word: Any) -> Any:
    return word(word), lambda _c, builder, _s, arguments: builder.ctpop(arguments[0])


# The number of bits set: a single instruction, which Numba does not offer by name.
_popcount: Any = intrinsic(_ctpop)


@kernel
def index(
    rows: np.ndarray, codes: np.ndarray, starts: np.ndarray, rank: np.ndarray, firsts: np.ndarray
) -> tuple:
    """The log in ranks, both ways round, without the items whose rank is -1.

    Rank r is in the baskets `holders[firsts[r]:firsts[r + 1]]`. Basket b holds the ranks
    `ranks[starts[b]:ends[b]]`, in rising order.
    """
    holders, ranks = np.empty(firsts[-1] + 1, np.int32), np.empty(len(codes), np.int32)
    cursors, ends = firsts.copy(), starts.copy()
    for line in range(len(codes)):
        r = rank[codes[line]]
        holders[cursors[r]] = rows[line]  # Rank -1 writes to a spare place at the end.
        cursors[r] += r >= 0
    for r in range(len(firsts) - 1):
        for basket in holders[firsts[r] : firsts[r + 1]]:
            ranks[ends[basket]] = r
            ends[basket] += 1
    return firsts, holders, starts, ends, ranks


@kernel
def _grown(array: np.ndarray, needed: int) -> np.ndarray:
    larger = np.empty(2 * needed, np.int64)
    for i in range(len(array)):
        larger[i] = array[i]
    return larger


@kernel
def _project(log: tuple, root: int, last: int, min_count: int, scratch: tuple) -> tuple:
    """The ranks up to `last` that are frequent in the root's baskets, with a row of bits for each.

    A row holds the rank, the count, and then the bits. Returns the rows and how many there are.
    """
    firsts, holders, starts, ends, ranks = log
    tally, place, flags, lines = scratch
    baskets = holders[firsts[root] : firsts[root + 1]]
    # Copy the lines out first, as (basket, rank): the loops over them then have no inner loop.
    n_lines = np.uint64(0)
    for i in range(len(baskets)):
        for line in range(np.uint64(starts[baskets[i]]), np.uint64(ends[baskets[i]])):
            if ranks[line] > last:
                break
            lines[n_lines] = i << 32 | ranks[line]
            n_lines += np.uint64(1)
    n = 0
    for line in range(n_lines):
        r = np.uint32(lines[line])
        tally[r] += 1
        if tally[r] == min_count:
            flags[r >> 6] |= 1 << (r & 63)
            n += 1
    width = 2 + (len(baskets) + 63) // 64
    rows = np.zeros((n + 1) * width, np.int64)
    spare = n * width  # The bits of infrequent items go here, which spares a test for each.
    at = 0
    for word in range(last // 64 + 1):
        while flags[word]:
            rank = 64 * word + _popcount((flags[word] & -flags[word]) - 1)
            flags[word] &= flags[word] - 1
            rows[at], rows[at + 1], place[rank] = rank, tally[rank], at - spare
            at += width
    for line in range(n_lines):
        i, r = lines[line] >> 32, np.uint32(lines[line])
        rows[np.uint64(spare + 2 + (i >> 6) + place[r])] |= 1 << (i & 63)
        tally[r] = 0
    for at in range(0, spare, width):
        place[rows[at]] = 0
    return rows, n, width


@kernel
def _intersect(rows: np.ndarray, a: int, b: int, out: int, width: int) -> int:
    """Write the AND of the rows at a and b to the row at `out`, and count its baskets."""
    count = 0
    # Unsigned positions cannot count from the end, which lets the compiler use vector registers.
    first, second, target = np.uint64(a), np.uint64(b), np.uint64(out)
    for word in range(np.uint64(2), np.uint64(width)):
        both = rows[first + word] & rows[second + word]
        rows[target + word] = both
        count += _popcount(both)
    return count


@kernel
def _is_covered(rows: np.ndarray, at: int, high: int, width: int) -> bool:
    """Whether any later row has all the baskets of the row at `at`."""
    for other in range(at + width, high, width):
        word = 2
        while word < width and not rows[at + word] & ~rows[other + word]:
            word += 1
        if word == width:
            return True
    return False


@kernel
def _narrow(rows: np.ndarray, at: int, low: int, high: int, width: int, bits: np.ndarray) -> int:
    """Pack the rows from low to high down to the baskets of the row at `at`. Returns the width."""
    n = 0
    for word in range(width - 2):
        rest = rows[at + 2 + word]
        while rest:
            bits[n] = 64 * word + _popcount((rest & -rest) - 1)
            rest &= rest - 1
            n += 1
    out = low
    for row in range(low, high, width):
        rows[out], rows[out + 1] = rows[row], rows[row + 1]
        out += 2
        for first in range(0, n, 64):
            packed = 0
            for i in range(first, min(first + 64, n)):
                packed |= (rows[np.uint64(row + 2 + (bits[i] >> 6))] >> (bits[i] & 63) & 1) << (
                    i & 63
                )
            rows[out] = packed
            out += 1
    return 2 + (n + 63) // 64


@kernel
def _look_ahead(rows: np.ndarray, low: int, split: int, high: int, width: int, least: int) -> int:
    """The count with all candidates added: 0 if infrequent, -1 if a barred item could join too."""
    count, so_far = rows[low + 1], low
    for at in range(low + width, split, width):
        count, so_far = _intersect(rows, so_far, at, high, width), high
        if count < least:
            return 0
    for at in range(split, high, width):
        if _intersect(rows, so_far, at, high + width, width) >= least:
            return -1
    return count


@kernel
def mine(log: tuple, roots: tuple, wanted: tuple, found: np.ndarray, task: int) -> np.ndarray:
    """The itemsets of a range of roots, depth first, as two numbers for each node of their tree.

    The first packs the node's depth and rank. The second is its count, or 0 for a node that only
    leads to an itemset. Tasks post their totals in `found`, and give up when those pass the limit.
    Such nodes take memory too, so beyond a million they count towards it.

    Each level of the search has a run of rows: the candidates that may still be added, and then
    the barred items, which other branches add. A barred item that is in all the same baskets
    shows that nothing in this branch is closed. `kind=ALL` has no use for barred items.
    """
    kind, min_count, max_len, longest, limit = wanted
    n_ranks = len(log[0]) - 1
    zeros = np.zeros((3, n_ranks), np.int64)
    scratch = zeros[0], zeros[1], zeros[2], np.empty(log[0][-1], np.int64)
    levels, path = np.zeros((longest + 2, 6), np.int64), np.zeros(longest + 1, np.int64)
    out = np.empty(1024, np.int64)
    used = n_found = work = 0
    for root in range(roots[0], roots[1]):
        rows, n, width = _project(
            log, root, root if kind == ALL else n_ranks - 1, min_count, scratch
        )
        at = 0
        while rows[at] != root:
            at += width
        # This level's rows run from low to high, and its candidates end at split.
        low, split, high = 0, at + width, n * width
        level = depth = written = 0
        while level or at < split:
            if at == split:
                level -= 1
                low, at, split = levels[level, 0], levels[level, 1], levels[level, 2]
                high, depth, width = levels[level, 3], levels[level, 4], levels[level, 5]
                continue
            work += high - low
            if work > 1_000_000:
                work, found[task] = 0, max(n_found, used // 2 - 1_000_000)
                total = 0
                for each in found:
                    total += each
                if total > limit:
                    return out[:0]
            if kind != ALL and _is_covered(rows, at, high, width):
                at += width
                continue
            if len(rows) < 2 * high - low + 2 * width:
                rows = _grown(rows, 2 * high - low + 2 * width)

            # Add the item at `at`, and keep the rows that are still frequent as the next level.
            path[depth], count, length = rows[at], rows[at + 1], depth + 1
            written, top, next_split = min(written, depth), high, high
            end = high if kind != ALL else at if length < max_len else low
            for other in range(low, end, width):
                if other == at:
                    continue
                shared = _intersect(rows, at, other, top, width)
                if shared == count and kind != ALL:
                    path[length] = rows[other]
                    length += 1
                elif shared >= min_count:
                    rows[top], rows[top + 1] = rows[other], shared
                    top += width
                    if other < at:
                        next_split = top
            at += width

            if kind == MAXIMAL and top > high:
                count = -1
                if next_split > high:
                    count = _look_ahead(rows, high, next_split, top, width, min_count)
                if count:
                    for other in range(high, next_split, width):
                        path[length] = rows[other]
                        length += 1
                    next_split = high
            if length > max_len:
                continue
            if count > 0:
                if len(out) < used + 2 * length:
                    out = _grown(out, used + 2 * length)
                for step in range(written, length):
                    out[used], out[used + 1] = (step + 1) << 32 | path[step], 0
                    used += 2
                out[used - 1], written = count, length
                n_found += 1
            if next_split > high and length < max_len:
                levels[level, 0], levels[level, 1], levels[level, 2] = low, at, split
                levels[level, 3], levels[level, 4], levels[level, 5] = high, depth, width
                level, depth = level + 1, length
                if 6 * rows[at - width + 1] < next_split - high and width > 4:
                    # Few baskets are left for many candidates, so shorter rows will repay the work.
                    n_open, n = (next_split - high) // width, (top - high) // width
                    width = _narrow(rows, at - width, high, top, width, scratch[3])
                    next_split, top = high + n_open * width, high + n * width
                low, at, split, high = high, high, next_split, top
    found[task] = max(n_found, used // 2 - 1_000_000)
    return out[:used]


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
    """Move each node of a lattice to its child with that rank, which must exist. -1 stays put.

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
def tally(
    log: tuple, bits: np.ndarray, itemsets: np.ndarray, features: tuple, out: np.ndarray
) -> None:
    """For each itemset, add up the features of the baskets that hold it.

    An itemset is a row of rising ranks, padded in front with -1. `bits[r]` marks the baskets of
    the commonest ranks. Basket b adds one to each column in `columns[begins[b]:begins[b + 1]]`.
    """
    firsts, holders, starts, _, ranks = log
    begins, columns = features
    kept = np.empty(len(starts), np.int32)
    for i in range(len(itemsets)):
        root = itemsets[i, -1]
        if root < 0:
            continue
        baskets = holders[firsts[root] : firsts[root + 1]]
        for column in range(itemsets.shape[1] - 2, -1, -1):
            r, n = itemsets[i, column], np.uint64(0)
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
        for basket in baskets:
            for feature in range(begins[basket], begins[basket + 1]):
                out[i, columns[feature]] += 1
