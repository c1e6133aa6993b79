"""How often each pair of items shares a basket. Distances and trees need nothing else."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from basketlib.data.baskets import Baskets, check_baskets
from basketlib.data.errors import BasketError
from basketlib.data.labels import encode
from basketlib.data.partitions import Partitions
from basketlib.data.progress import THREADS, spans

if TYPE_CHECKING:
    from scipy.sparse import csr_array

GIANT = 1000  # A basket of more items than this is a stock transfer or a slip, not a shopping trip.


class PairCounts:
    """The counts of a log, which add up: `pair_counts(may) + pair_counts(june)`.

    Each pair has a count, and a *tie*. For the tie, a basket of s items counts as 1 / (s - 1), so
    that an item has one vote in each basket to share among its companions. Giants have no vote.
    """

    items: pd.Index
    counts: np.ndarray  # The baskets that hold each item.
    votes: np.ndarray  # Those of them in which it has a vote.
    sizes: np.ndarray  # How many baskets hold 0, 1, 2... items. The last place counts the giants.

    def __init__(
        self, items: pd.Index, votes: np.ndarray, sizes: np.ndarray, both: csr_array, ties: Any
    ) -> None:
        self.items, self.counts, self.votes, self.sizes = (
            items,
            both.diagonal().astype(int),
            votes,
            sizes,
        )
        self._squares = both, ties

    def __len__(self) -> int:
        """The number of baskets."""
        return int(self.sizes.sum())

    def __repr__(self) -> str:
        return f"Pair counts of {len(self):,} baskets of {len(self.items):,} items"

    def factors(self, ties: bool = False) -> tuple[csr_array, csr_array]:
        """Two sparse matrices whose product is the square of counts, or of ties."""
        from scipy.sparse import eye_array

        square = self._squares[ties]
        return eye_array(len(self.items), dtype=square.dtype, format="csr"), square

    def square(self) -> np.ndarray:
        """The count of every pair. The diagonal counts the baskets that hold each item."""
        left, right = self.factors()
        return (left @ right).toarray()

    def ties(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The pairs i < j that have a tie, in order and some at a time: i, j and the tie."""
        # A tree wants them twice. Up to some 50 MB, they are worth keeping.
        return iter(self._kept_ties) if len(self.items) <= 2500 else self._ties()

    @cached_property
    def _kept_ties(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        return list(self._ties())

    def _ties(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        left, right = self.factors(ties=True)

        def band(span: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            cells = (left[slice(*span)] @ right).tocoo()
            upper = np.flatnonzero(cells.row + span[0] < cells.col)
            return cells.row[upper] + span[0], cells.col[upper], cells.data[upper]

        bands = spans((left != 0) @ np.diff(right.indptr).astype(np.int64), 500_000)
        with ThreadPoolExecutor(THREADS) as pool:
            for start in range(0, len(bands), 2 * THREADS):
                yield from (pool.map if len(bands) > 1 else map)(
                    band, bands[start : start + 2 * THREADS]
                )

    @cached_property
    def own_ties(self) -> np.ndarray:
        """The diagonal of the product of `factors(ties=True)`, which is no tie at all."""
        left, right = self.factors(ties=True)
        return (left * right.T).sum(axis=1)

    @cached_property
    def totals(self) -> np.ndarray:
        """The sum of each item's ties."""
        left, right = self.factors(ties=True)
        totals = left @ right.sum(axis=1) - self.own_ties
        return totals * (totals > 0.5 / GIANT)

    def only(self, kept: np.ndarray) -> PairCounts:
        """Just the items at these positions. Their ties stay as they were."""
        both, ties = (square[kept][:, kept] for square in self._squares)
        return PairCounts(self.items[kept], self.votes[kept], self.sizes, both, ties)

    def summed(self) -> PairCounts:
        """The same counts, with no hold on the baskets that they came from."""
        return self

    def __add__(self, other: PairCounts) -> PairCounts:
        return self._plus(other, 1)

    def __sub__(self, part: PairCounts) -> PairCounts:
        """Take away baskets that were added before."""
        return self._plus(part, -1)

    def _plus(self, other: PairCounts, sign: int) -> PairCounts:
        items = self.items
        if not items.equals(other.items):
            items = encode(pd.Series([*items.tolist(), *other.items.tolist()], dtype=object))[1]
        ours, theirs = self.over(items), other.over(items)
        both, ties = (a + sign * b for a, b in zip(ours._squares, theirs._squares, strict=True))
        if sign < 0:
            if (both.data < 0).any() or (ours.sizes < theirs.sizes).any():
                raise BasketError("Only baskets that were added can be taken away.")
            ties = ties * (ties > 0.5 / GIANT)  # What is smaller than any vote is rounding.
        votes, sizes = ours.votes + sign * theirs.votes, ours.sizes + sign * theirs.sizes
        return PairCounts(items, votes, sizes, both, ties)

    def over(self, items: pd.Index) -> PairCounts:
        """The summed counts, on a list of items that includes all of these."""
        from scipy.sparse import eye_array

        summed = self.summed()
        if items.equals(self.items):
            return summed
        move = eye_array(len(items), dtype=np.int32, format="csr")[items.get_indexer(self.items)]
        both, ties = (move.T.tocsr() @ square @ move for square in summed._squares)
        return PairCounts(items, self.votes @ move, self.sizes, both, ties)


class BasketPairs(PairCounts):
    """Pair counts that are worked out from the baskets when wanted, and so take no memory.

    With a row of ones and zeros for each basket in X, they are X's transpose times X.
    """

    def __init__(self, baskets: Baskets, whole: Baskets) -> None:
        """`baskets` may have fewer items than `whole`, whose sizes set the votes."""
        self.baskets, self.whole = baskets, whole
        self.items, self.counts = baskets.items, baskets.code_counts

    def __len__(self) -> int:
        return len(self.baskets)

    @cached_property
    def sizes(self) -> np.ndarray:  # type: ignore[override]
        return np.bincount(np.minimum(self.whole.sizes, GIANT + 1), minlength=GIANT + 2)

    @cached_property
    def votes(self) -> np.ndarray:  # type: ignore[override]
        return (self._shares > 0).astype(np.int64) @ self.baskets.matrix

    @cached_property
    def _shares(self) -> np.ndarray:
        sizes = self.whole.sizes
        return ((sizes > 1) & (sizes <= GIANT)) / np.maximum(sizes - 1, 1)

    def factors(self, ties: bool = False) -> tuple[csr_array, csr_array]:
        from scipy.sparse import csr_array

        if ties:
            return self._tie_factors
        ones, sides = np.ones(len(self.baskets.codes), np.int32), self.baskets.by_item.T
        left, right = (
            csr_array((ones, side.indices, side.indptr), side.shape)
            for side in (sides, self.baskets.matrix)
        )
        return left, right

    @cached_property
    def _tie_factors(self) -> tuple[csr_array, csr_array]:
        left, right = self.factors()
        left = left.astype(float)
        left.data[:] = self._shares[left.indices]
        left.eliminate_zeros()
        return left, right

    def square(self) -> np.ndarray:
        baskets = self.baskets
        n_items, words = len(self.items), -(-len(baskets) // 64)
        if n_items * n_items * words > 200_000:
            return super().square()
        # A small shop is quicker with a bit for each basket: one AND then compares 64 baskets.
        ticks = np.zeros((n_items, 64 * words), bool)
        ticks.ravel()[baskets.codes * np.intp(64 * words) + baskets.rows] = True
        bits = np.packbits(ticks, axis=1).view(np.uint64)
        return np.bitwise_count(bits[:, None] & bits).sum(axis=2, dtype=np.int32)

    def only(self, kept: np.ndarray) -> PairCounts:
        return BasketPairs(self.baskets.only(self.items[kept]), self.whole)

    def summed(self) -> PairCounts:
        both, ties = (left @ right for left, right in map(self.factors, (False, True)))
        return PairCounts(self.items, self.votes, self.sizes, both, ties)


# Whatever can stand in for baskets where pair counts are enough.
Countable = Baskets | Partitions | PairCounts


def pair_counts(baskets: Countable) -> PairCounts:
    """The pair counts of a log. They stand in for it in `item_distances` and `build_tree`."""
    if isinstance(baskets, PairCounts):
        return baskets
    if isinstance(baskets, Partitions):
        return baskets.total(lambda part: pair_counts(part).summed())
    check_baskets(baskets)
    return BasketPairs(baskets, baskets)
