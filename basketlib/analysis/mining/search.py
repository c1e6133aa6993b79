"""Running the miner's kernels: on several cores, within a limit, and open to an interrupt."""

from functools import cached_property
from typing import Any

import numpy as np

from basketlib.analysis.mining.lattice import Lattice
from basketlib.data.baskets import Baskets
from basketlib.data.errors import BasketError
from basketlib.data.progress import in_threads, spans

KINDS = ["all", "closed", "maximal"]
BIT_BYTES = 32_000_000


class TooManyError(BasketError):
    """The result would pass its limit."""


class Log:
    """Baskets, indexed for counting sets of the given items, which are ranked as they are given."""

    def __init__(self, baskets: Baskets, codes: np.ndarray) -> None:
        from basketlib.analysis.mining import kernels  # Numba is slow to import.

        self.baskets, self.codes = baskets, codes
        self.counts = baskets.code_counts[codes]
        self.rank = np.full(len(baskets.items), -1, np.int32)
        self.rank[codes] = np.arange(len(codes))
        firsts = np.append(0, np.cumsum(self.counts))
        self._arrays = kernels.index(baskets.rows, baskets.codes, baskets.starts, self.rank, firsts)

    def mine(self, min_count: int, max_len: int, kind: str, limit: int) -> Lattice:
        from basketlib.analysis.mining import kernels

        longest = int(self.baskets.sizes.max(initial=0))
        wanted = (
            KINDS.index(kind),
            int(min_count),
            int(min(max_len, longest)),
            longest,
            int(limit),
        )
        counts = self.counts[self.counts >= min_count]
        roots = spans(counts, counts.sum() // 32)
        found = np.zeros(len(roots) + 1, np.int64)

        def run(task: int) -> np.ndarray:
            return kernels.mine(self._arrays, roots[task], wanted, found, task)

        # In dense data the rarest roots take longest, so they go first.
        parts = in_threads(run, range(len(roots))[::-1], stop=lambda: found.put(-1, limit + 1))
        if found.sum() > limit:
            raise TooManyError(f"More than {limit:,} itemsets")

        sizes = np.zeros(longest + 2, np.int64)
        for part in parts:
            kernels.arrange(part, sizes, np.empty((0, 0), np.int32))
        sizes[0] = 1
        levels = np.append(0, np.cumsum(np.trim_zeros(sizes, "b")))
        table = np.empty((3, levels[-1]), np.int32)
        table[:, 0] = 0, -1, len(self.baskets)
        cursors = np.append(1, levels[1:])
        while parts:
            kernels.arrange(parts.pop(), cursors, table)
        return Lattice(table, levels, self.codes, self.baskets.items)

    def tally(self, itemsets: np.ndarray, begins: Any, columns: Any, width: int) -> np.ndarray:
        """For each row of ranks (padded with -1), a sum over the baskets that hold them all.

        Basket b adds one to each of the columns `columns[begins[b]:begins[b + 1]]`.
        """
        from basketlib.analysis.mining import kernels

        padded = np.sort(np.pad(itemsets, [(0, 0), (1, 0)], constant_values=-1), axis=1)
        padded = padded.astype(np.int32, order="C")
        # Many rules share a side, so each distinct row is counted once.
        as_bytes = padded.view(f"V{4 * padded.shape[1]}").ravel()
        _, firsts, repeats = np.unique(as_bytes, return_index=True, return_inverse=True)
        distinct = padded[firsts]
        features = np.array(begins, np.int32), np.array(columns, np.int32)
        out, bits = np.zeros((len(distinct), width), np.int32), self._bits

        def run(span: tuple[int, int]) -> None:
            kernels.tally(self._arrays, bits, distinct[slice(*span)], features, out[slice(*span)])

        in_threads(run, spans(np.append(self.counts, 0)[distinct[:, -1]], 1_000_000))
        out[distinct[:, -1] < 0] = np.bincount(columns, minlength=width)  # The empty set.
        return out[repeats]

    @cached_property
    def _bits(self) -> np.ndarray:
        """A bit for each basket, for as many of the commonest items as fit in BIT_BYTES."""
        (firsts, holders, *_), n = self._arrays, len(self.baskets)
        bits = np.empty((min(len(self.codes), BIT_BYTES // (1 + n // 8)), (n + 7) // 8), np.uint8)
        for r, row in enumerate(bits):
            held = np.zeros(n, bool)
            held[holders[firsts[r] : firsts[r + 1]]] = True
            row[:] = np.packbits(held, bitorder="little")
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
        features = (
            np.arange(len(own) + 1),
            np.searchsorted(columns, np.arange(columns[-1] + 1))[own],
        )
        return self.tally(itemsets, *features, len(columns)).astype(int)

    def count_with(self, itemsets: np.ndarray, ranks: np.ndarray) -> np.ndarray:
        """Those counts, in a column for each of these ranks that the baskets also hold."""
        bought = self.baskets.matrix[:, self.codes[ranks]]
        return self.tally(itemsets, bought.indptr, bought.indices, len(ranks))


def frequent_codes(counts: np.ndarray, min_count: int, allowed: np.ndarray) -> np.ndarray:
    """The allowed items that are frequent: commonest first, with ties in label order."""
    codes = np.flatnonzero(allowed & (counts >= min_count))
    return codes[np.argsort(-counts[codes], kind="stable")]
