"""Running the miner's kernels: on several cores, within a limit, and open to an interrupt."""

from collections.abc import Callable
from functools import cached_property, singledispatch
from typing import Any, Protocol

import numpy as np

from basketlib._base.errors import BasketError
from basketlib._base.log import Log
from basketlib._base.progress import in_threads, spans
from basketlib.baskets import Baskets
from basketlib.mining.trie import Trie

KINDS = ["all", "closed", "maximal"]
BIT_BYTES = 32_000_000


class TooManyError(BasketError):
    """The result would pass its limit."""


class Miner(Protocol):
    """What itemsets and rules ask of a log. `Eclat` describes each answer."""

    baskets: Any
    codes: np.ndarray
    counts: np.ndarray

    def mine(self, min_count: int, max_len: int, kind: str, limit: int) -> Trie: ...
    def count(self, itemsets: np.ndarray) -> np.ndarray: ...
    def count_by_size(self, itemsets: np.ndarray) -> np.ndarray: ...
    def count_with(self, itemsets: np.ndarray, ranks: np.ndarray) -> np.ndarray: ...


class Eclat:
    """Baskets, indexed for counting sets of the given items, which are ranked as they are given."""

    def __init__(self, baskets: Baskets, codes: np.ndarray) -> None:
        from basketlib.mining._counting import make_index  # Numba is slow to import.

        self.baskets, self.codes, self.counts = baskets, codes, baskets.counts[codes]
        self.rank = np.full(len(baskets.items), -1, np.int32)
        self.rank[codes] = np.arange(len(codes))
        firsts = np.append(0, np.cumsum(self.counts))
        self._index = make_index(baskets.rows, baskets.codes, baskets.starts, self.rank, firsts)

    def mine(self, min_count: int, max_len: int, kind: str, limit: int) -> Trie:
        from basketlib.mining import _counting, _eclat

        longest = int(self.baskets.sizes.max(initial=0))
        numbers = KINDS.index(kind), min_count, min(max_len, longest), longest, limit
        wanted = _eclat.Wanted._make(map(int, numbers))
        counts = self.counts[self.counts >= min_count]
        roots = spans(counts, counts.sum() // 32)
        totals = np.zeros(len(roots) + 1, np.int64)

        def run(task: int) -> np.ndarray:
            return _eclat.mine(self._index, roots[task], wanted, totals, task)

        # In dense data the rarest roots take longest, so they go first.
        parts = in_threads(run, range(len(roots))[::-1], stop=lambda: totals.put(-1, limit + 1))
        if totals.sum() > limit:
            raise TooManyError(f"More than {limit:,} itemsets")

        sizes = np.zeros(longest + 2, np.int64)
        for part in parts:
            _counting.arrange(part, sizes, np.empty((0, 0), np.int32))
        sizes[0] = 1
        levels = np.append(0, np.cumsum(np.trim_zeros(sizes, "b")))
        table = np.empty((3, levels[-1]), np.int32)
        table[:, 0] = 0, -1, len(self.baskets)
        cursors = np.append(1, levels[1:])
        while parts:
            _counting.arrange(parts.pop(), cursors, table)
        return Trie(table, levels, self.codes, self.baskets.items)

    def tally(self, itemsets: np.ndarray, begins: Any, columns: Any, width: int) -> np.ndarray:
        """For each row of ranks (padded with -1), a sum over the baskets that hold them all.

        Basket b adds one to each of the columns `columns[begins[b]:begins[b + 1]]`.
        """
        from basketlib.mining import _counting

        padded = _padded(itemsets)
        # Many rules share a side, so each distinct row is counted once.
        as_bytes = padded.view(f"V{4 * padded.shape[1]}").ravel()
        _, firsts, repeats = np.unique(as_bytes, return_index=True, return_inverse=True)
        distinct = padded[firsts]
        features = np.array(begins, np.int32), np.array(columns, np.int32)
        out, bits = np.zeros((len(distinct), width), np.int32), self._bits

        def run(span: tuple[int, int]) -> None:
            _counting.tally(self._index, bits, distinct[slice(*span)], features, out[slice(*span)])

        in_threads(run, spans(np.append(self.counts, 0)[distinct[:, -1]], 1_000_000))
        out[distinct[:, -1] < 0] = np.bincount(columns, minlength=width)  # The empty set.
        return out[repeats]

    @cached_property
    def _bits(self) -> np.ndarray:
        """A bit for each basket, for as many of the commonest items as fit in BIT_BYTES."""
        from basketlib.mining import _counting

        width = 1 + len(self.baskets) // 8
        bits = np.zeros((min(len(self.codes), BIT_BYTES // width), width), np.uint8)
        _counting.mark(self._index, bits)
        return bits

    def count(self, itemsets: np.ndarray) -> np.ndarray:
        """How many baskets hold each row of ranks."""
        n = len(self.baskets)
        return self.tally(itemsets, np.arange(n + 1), np.zeros(n, np.int32), 1)[:, 0].astype(int)

    def count_by_size(self, itemsets: np.ndarray, sizes: np.ndarray | None = None) -> np.ndarray:
        """Those counts, in a column for each size of basket. Size s - 1 is just left of size s.

        `sizes` lists the sizes in the whole log, if this is only a part of it.
        """
        own = self.baskets.sizes
        sizes = np.flatnonzero(np.bincount(own)) if sizes is None else sizes
        columns = np.union1d(sizes, sizes - 1)
        column = np.searchsorted(columns, np.arange(columns[-1] + 1))[own]
        return self.tally(itemsets, np.arange(len(own) + 1), column, len(columns)).astype(int)

    def count_with(self, itemsets: np.ndarray, ranks: np.ndarray) -> np.ndarray:
        """Those counts, in a column for each of these ranks that the baskets also hold."""
        bought = self.baskets.matrix[:, self.codes[ranks]]
        return self.tally(itemsets, bought.indptr, bought.indices, len(ranks))

    def spread(self, left: np.ndarray, right: np.ndarray, negative: bool) -> np.ndarray:
        """For rules: how many customers hold each, and the sum of their counts' squares."""
        from basketlib.mining import _counting

        whole = _padded(np.hstack([left, right]))
        itemsets, larger = (_padded(left), whole) if negative else (whole, _padded(left[:, :0]))
        buyers, bits = self.baskets.customer_numbers, self._bits
        out = np.zeros((len(left), 2), np.int64)

        def run(span: tuple[int, int]) -> None:
            rows = slice(*span)
            _counting.spread(self._index, bits, (itemsets[rows], larger[rows]), buyers, out[rows])

        in_threads(run, spans(np.append(self.counts, 0)[itemsets[:, -1]], 4_000_000))
        return out.T


def _padded(itemsets: np.ndarray) -> np.ndarray:
    rows = np.sort(np.pad(itemsets, [(0, 0), (1, 0)], constant_values=-1), axis=1)
    return rows.astype(np.int32, order="C")


def frequent_codes(counts: np.ndarray, min_count: int, allowed: np.ndarray) -> np.ndarray:
    """The allowed items that are frequent: commonest first, with ties in label order."""
    codes = np.flatnonzero(allowed & (counts >= min_count))
    return codes[np.argsort(-counts[codes], kind="stable")]


# A log that is not in memory registers its own way to do these two things.


@singledispatch
def miner_for(baskets: Any, codes: np.ndarray) -> Miner:
    return Eclat(baskets, codes)


@singledispatch
def sifted(baskets: Any, is_kept: Callable[[Baskets], np.ndarray]) -> Log:
    return baskets[is_kept(baskets)]
