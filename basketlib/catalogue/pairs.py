"""How often each pair of items shares a basket. Distances and trees need nothing else."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, singledispatch
from itertools import batched
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from basketlib._base.checks import check_result
from basketlib._base.errors import BasketError, listing
from basketlib._base.labels import encode
from basketlib._base.log import Log, not_baskets
from basketlib._base.progress import THREADS, spans
from basketlib.baskets import Baskets
from basketlib.catalogue.chance import Chance, weight

if TYPE_CHECKING:
    from scipy.sparse import csr_array

GIANT = 1000  # A basket of more items than this is a stock transfer or a slip, not a shopping trip.
MOST_GIANT_PAIRS = 25_000_000
Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]  # Items i, items j, and a value for each pair.


def giants_in(baskets: Baskets) -> np.ndarray:
    """Which baskets are giants, with a warning that the caller is setting them aside."""
    if (is_giant := baskets.sizes > GIANT).any():
        found = f"{is_giant.sum():,} basket(s) of over {GIANT:,} items"
        warnings.warn(f"Set aside {found}: {listing(baskets.ids[is_giant])}.", stacklevel=3)
    return is_giant


class Square(NamedTuple):
    """A table of items by items, kept as two sparse matrices whose product it is."""

    left: csr_array
    right: csr_array

    def rows(self, which: slice | np.ndarray | list[int] = slice(None)) -> csr_array:
        return self.left[which] @ self.right


class PairCounts(ABC):
    """The counts of a log, which add up: `pair_counts(may) + pair_counts(june)`.

    Each pair has a count, and a *bond*. For the bond, a basket of s items counts as 1 / √(s - 1),
    since a large basket says less about each of its pairs. Giants make no bonds.
    """

    items: pd.Index
    counts: np.ndarray  # The baskets that hold each item.
    company: np.ndarray  # Those of them in which it makes a bond.
    sizes: np.ndarray  # How many baskets hold 0, 1, 2... items. The last place counts the giants.
    both: Square  # Each pair's count.
    bonds: Square

    @abstractmethod
    def over(self, items: pd.Index) -> PairCounts:
        """On another list of items, which may add some and lack some. No bond changes."""

    def __len__(self) -> int:
        """The number of baskets."""
        return int(self.sizes.sum())

    def __repr__(self) -> str:
        return f"Pair counts of {len(self):,} baskets of {len(self.items):,} items"

    def square(self) -> np.ndarray:
        """The count of every pair. The diagonal counts the baskets that hold each item."""
        return self.both.rows().toarray()

    def bonded(self) -> Iterator[Pairs]:
        """The pairs i < j that have a bond, in order and some at a time."""
        # A tree wants them twice. Up to some 50 MB, they are worth keeping.
        return iter(self._kept_bands) if len(self.items) <= 2500 else self._bands()

    @cached_property
    def _kept_bands(self) -> list[Pairs]:
        return list(self._bands())

    def _bands(self) -> Iterator[Pairs]:
        def band(span: tuple[int, int]) -> Pairs:
            first, last = span
            cells = self.bonds.rows(slice(first, last)).tocoo()
            upper = np.flatnonzero(cells.row + first < cells.col)
            return cells.row[upper] + first, cells.col[upper], cells.data[upper]

        left, right = self.bonds
        bands = spans((left != 0) @ np.diff(right.indptr).astype(np.int64), 500_000)
        with ThreadPoolExecutor(THREADS) as pool:
            for some in batched(bands, 2 * THREADS, strict=False):
                yield from pool.map(band, some)

    @cached_property
    def own_bonds(self) -> np.ndarray:
        """The diagonal of `bonds`, which is no bond at all."""
        return (self.bonds.left * self.bonds.right.T).sum(axis=1)

    @cached_property
    def totals(self) -> np.ndarray:
        """The sum of each item's bonds."""
        totals = self.bonds.left @ self.bonds.right.sum(axis=1) - self.own_bonds
        return np.where(totals > 0.5 / GIANT, totals, 0)  # Less than any weight is rounding.

    @cached_property
    def chance(self) -> Chance:
        return Chance(self)

    def summed(self) -> SummedPairs:
        """The same counts, with no hold on the baskets that they came from."""
        widths = np.bincount(self.both.left.indices) if self.sizes[-1] else np.zeros(0)
        if (widths[widths > GIANT] ** 2).sum() > MOST_GIANT_PAIRS:
            raise BasketError(
                f"A basket of {widths.max():,} items has too many pairs to add up. Leave the "
                f"giants out first, as in baskets[baskets.sizes <= {GIANT}]."
            )
        return SummedPairs(
            self.items, self.company, self.sizes, self.both.rows(), self.bonds.rows()
        )

    def __add__(self, other: PairCounts) -> SummedPairs:
        return self._plus(other, 1)

    def __sub__(self, part: PairCounts) -> SummedPairs:
        """Take away baskets that were added before."""
        rest = self._plus(part, -1)
        if (rest.pair_counts.data < 0).any() or (rest.sizes < 0).any():
            raise BasketError("Only baskets that were added can be taken away.")
        rest.pair_bonds *= rest.pair_bonds > 0.5 / GIANT
        return rest

    def items_with(self, others: pd.Index) -> pd.Index:
        if self.items.equals(others):
            return self.items
        return encode(pd.Series([*self.items.tolist(), *others.tolist()], dtype=object))[1]

    def _plus(self, other: PairCounts, sign: int) -> SummedPairs:
        check_result("pair_counts", other, PairCounts)
        items = self.items_with(other.items)
        a, b = self.summed().over(items), other.summed().over(items)
        both, bonds = a.pair_counts + sign * b.pair_counts, a.pair_bonds + sign * b.pair_bonds
        return SummedPairs(
            items, a.company + sign * b.company, a.sizes + sign * b.sizes, both, bonds
        )


@dataclass(repr=False, eq=False)
class SummedPairs(PairCounts):
    """Pair counts that are written out."""

    items: pd.Index
    company: np.ndarray
    sizes: np.ndarray
    pair_counts: csr_array
    pair_bonds: csr_array

    def __post_init__(self) -> None:
        self.counts = self.pair_counts.diagonal().astype(int)
        same = _moves(self.items, self.items)
        self.both, self.bonds = Square(same, self.pair_counts), Square(same, self.pair_bonds)

    def summed(self) -> SummedPairs:
        return self

    def over(self, items: pd.Index) -> SummedPairs:
        if items.equals(self.items):
            return self
        move = _moves(self.items, items)
        both, bonds = (move.T.tocsr() @ each @ move for each in (self.pair_counts, self.pair_bonds))
        return SummedPairs(items, self.company @ move, self.sizes, both, bonds)


class BasketPairs(PairCounts):
    """Pair counts that are worked out when wanted, as X.T @ X, and so take no memory."""

    def __init__(self, baskets: Baskets, items: pd.Index) -> None:
        self.baskets, self.items = baskets, items
        X = baskets.matrix.astype(np.int32)
        if not items.equals(baskets.items):
            X = (X @ _moves(baskets.items, items)).sorted_indices()
        self.both = Square(X.T.tocsr(), X)
        self.counts = np.diff(self.both.left.indptr).astype(int)
        self.sizes = np.bincount(np.minimum(baskets.sizes, GIANT + 1), minlength=GIANT + 2)

    @cached_property
    def bonds(self) -> Square:  # type: ignore[override]
        sizes, left = self.baskets.sizes, self.both.left.astype(float)
        shares = np.where((sizes > 1) & (sizes <= GIANT), weight(sizes), 0)
        left.data[:] = shares[left.indices]
        left.eliminate_zeros()
        return Square(left, self.both.right)

    @cached_property
    def company(self) -> np.ndarray:  # type: ignore[override]
        return np.diff(self.bonds.left.indptr).astype(int)

    def over(self, items: pd.Index) -> BasketPairs:
        return self if items.equals(self.items) else BasketPairs(self.baskets, items)


def _moves(old: pd.Index, new: pd.Index) -> csr_array:
    """A matrix with a 1 where an item of the old list stands in the new."""
    from scipy.sparse import csr_array

    places = new.get_indexer(old).astype(np.int32)
    rows = np.flatnonzero(places >= 0).astype(np.int32)
    return csr_array((np.ones(len(rows), np.int32), (rows, places[rows])), (len(old), len(new)))


Countable = Log | PairCounts  # Whatever will do where pair counts are enough.


@singledispatch
def pair_counts(baskets: Countable, caller: str = "pair_counts") -> PairCounts:
    """The pair counts of a log. They stand in for it in `item_distances` and `build_tree`."""
    if isinstance(baskets, PairCounts):
        return baskets
    if not isinstance(baskets, Baskets):
        raise not_baskets(baskets, caller)
    return BasketPairs(baskets, baskets.items)
