"""Baskets: which items each basket holds."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from basketlib.data import layouts
from basketlib.data.errors import BasketError, check_number, listing
from basketlib.data.labels import Items, as_list, by_item, encode, positions
from basketlib.data.layouts import Purchases
from basketlib.data.measures import Counts, ratio

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

MAX_PURCHASES = 2_000_000_000


class Baskets:
    """A log of baskets, each a set of items. It never changes once made.

    Make one with `from_lists`, `from_frame` or `from_onehot`. Only purchases are stored:
    basket number `rows[i]` holds `items[codes[i]]`, sorted by basket and then by item.
    """

    rows: np.ndarray
    codes: np.ndarray
    items: pd.Index  # Sorted.
    ids: pd.Index
    times: pd.DatetimeIndex | None

    def __init__(self, purchases: Purchases) -> None:
        if not isinstance(purchases, Purchases):
            raise BasketError("Use Baskets.from_lists, Baskets.from_frame or Baskets.from_onehot.")
        rows, columns, ids, items, times = purchases
        if max(len(rows), len(ids)) > MAX_PURCHASES:
            raise BasketError(f"Baskets hold at most {MAX_PURCHASES:,} lines. Take a shorter log.")
        # With basket and item packed into one number, one sort orders both and exposes repeats.
        bits = len(items).bit_length()
        kind: Any = np.uint32 if len(ids) << bits <= 2**32 else np.uint64
        keys = rows.astype(kind)
        keys <<= bits
        np.bitwise_or(keys, columns, out=keys, dtype=kind, casting="unsafe")
        keys.sort()
        if (repeats := keys[1:] == keys[:-1]).any():
            keys = keys[np.append(True, ~repeats)]
        rows, codes = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
        np.right_shift(keys, bits, out=rows, casting="unsafe")
        np.bitwise_and(keys, 2**bits - 1, out=codes, casting="unsafe")
        rows.flags.writeable = codes.flags.writeable = False
        vars(self).update(rows=rows, codes=codes, items=items, ids=ids, times=times)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("Baskets never change. Make new ones instead.")

    @classmethod
    def from_lists(cls, lists: Iterable[Iterable[Hashable]]) -> Baskets:
        """From a list of items for each basket. Repeats and blanks are ignored."""
        return cls(layouts.from_lists(lists))

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        basket: Hashable | list[Hashable],
        item: Hashable,
        time: Hashable | None = None,
        quantity: Hashable | None = None,
    ) -> Baskets:
        """From a pandas, Polars or Arrow table with a line for each item, and its columns' names.

        `basket` may list several columns. With `quantity`, an item counts when its lines in
        the basket sum to more than zero. A basket in which nothing was bought is left out.
        """
        return cls(layouts.from_frame(frame, basket, item, quantity, time))

    @classmethod
    def from_onehot(cls, frame: pd.DataFrame) -> Baskets:
        """From a row for each basket and a column for each item.

        A positive amount, True, "t" or "yes" means bought. A column such as `id` or `order_id`
        whose values all differ names the baskets, and is not an item.
        """
        return cls(layouts.from_onehot(frame))

    # Counting

    def holding(self, items: Items) -> np.ndarray:
        """For each basket, whether it holds all these items."""
        wanted = positions(items, self.items)
        found = np.zeros(len(self), np.int32)
        starts, rows = self.by_item.indptr, self.by_item.indices
        for code in wanted:
            found[rows[starts[code] : starts[code + 1]]] += 1
        return found == len(wanted)

    def count(self, items: Items) -> int:
        """How many baskets hold all these items."""
        return int(np.count_nonzero(self.holding(items)))

    def support(self, items: Items) -> float:
        """The share of baskets that hold all these items."""
        return float(ratio(self.count(items), len(self)))

    def rule_counts(self, antecedent: Items, consequent: Items) -> Counts:
        """The four counts behind every measure of a rule: both, left, right and total."""
        left, right = as_list(antecedent), as_list(consequent)
        return Counts(self.count(left + right), self.count(left), self.count(right), len(self))

    def confidence(self, antecedent: Items, consequent: Items) -> float:
        """Of the baskets that hold the antecedent, the share that also hold the consequent."""
        return float(self.rule_counts(antecedent, consequent).confidence())

    def interest(self, antecedent: Items, consequent: Items) -> float:
        """Confidence minus the consequent's support. It is 0 when the two are independent."""
        return float(self.rule_counts(antecedent, consequent).interest())

    def lift(self, antecedent: Items, consequent: Items) -> float:
        """Confidence divided by the consequent's support. It is 1 when they are independent."""
        return float(self.rule_counts(antecedent, consequent).lift())

    def item_counts(self) -> pd.Series:
        """How many baskets hold each item, commonest first, with ties in label order."""
        counts = pd.Series(self.code_counts, self.items, name="count")
        return counts.sort_values(ascending=False, kind="stable")

    @cached_property
    def code_counts(self) -> np.ndarray:
        """The same counts as an array, in the order of `items`."""
        return _frozen(_tally(self.codes, len(self.items)), np.int64)

    @property
    def sizes(self) -> np.ndarray:
        """How many items each basket holds."""
        return np.diff(self.starts)

    @cached_property
    def starts(self) -> np.ndarray:
        """Basket b's purchases are `codes[starts[b]:starts[b + 1]]`."""
        return _frozen(np.append(0, _tally(self.rows, len(self)).cumsum()), np.int32)

    # Smaller logs

    def only(self, items: Items) -> Baskets:
        """Just these items. Every basket stays, even if emptied, so supports do not change."""
        wanted = positions(items, self.items)
        rows, columns = self.matrix[:, wanted].tocoo().coords
        return Baskets(Purchases(rows, columns, self.ids, self.items[wanted], self.times))

    def over(self, items: pd.Index) -> Baskets:
        """The same baskets on another sorted list of items, which may add some and lack some."""
        codes = items.get_indexer(self.items)[self.codes]
        return Baskets(
            Purchases(self.rows[codes >= 0], codes[codes >= 0], self.ids, items, self.times)
        )

    def commonest(self, n: int) -> Baskets:
        """Just the n items that the most baskets hold."""
        check_number("n", n, 1, whole=True)
        return self.only(self.item_counts().index[:n])

    def roll_up(self, parents: pd.Series | Mapping) -> Baskets:
        """The same baskets with each item replaced by its parent, such as its category."""
        codes, items = encode(by_item("parents", parents, self.items))
        if (codes < 0).any():
            raise BasketError(f"parents is blank for {listing(self.items[codes < 0])}.")
        return Baskets(Purchases(self.rows, codes[self.codes], self.ids, items, self.times))

    def changed(self, change: Callable[..., Baskets], *arguments: Any) -> Baskets:
        """`change(self, *arguments)`. A partitioned log does the same to each of its parts."""
        return change(self, *arguments)

    def __getitem__(self, which: slice | np.ndarray | list[int]) -> Baskets:
        """Some of the baskets: `baskets[:100]`, or `baskets[baskets.holding("tea")]`."""
        if isinstance(which, slice) and which.step is None:
            first, last, _ = which.indices(len(self))
            lines = slice(self.starts[first], self.starts[last])
            rows, columns = self.rows[lines] - first, self.codes[lines]
        elif isinstance(which, slice) or np.ndim(which) == 1:
            which = np.arange(len(self))[which]
            rows, columns = self.matrix[which].tocoo().coords
        else:
            raise BasketError(
                "Pick baskets by a slice, a list of positions or a mask, such as baskets[:5] or "
                "baskets[baskets.holding(item)]."
            )
        times = None if self.times is None else self.times[which]
        return Baskets(Purchases(rows, columns, self.ids[which], self.items, times))

    # Other forms

    @cached_property
    def matrix(self) -> csr_array:
        """A sparse matrix of True and False: a row for each basket, a column for each item."""
        from scipy.sparse import csr_array

        ticks = _frozen(np.ones(len(self.codes), bool), bool)
        return csr_array((ticks, self.codes, self.starts), shape=(len(self), len(self.items)))

    @cached_property
    def by_item(self) -> csc_array:
        """The same matrix, stored item by item."""
        return self.matrix.tocsc()

    def to_lists(self) -> list[list[Hashable]]:
        """A sorted list of items for each basket."""
        labels = self.items.to_numpy(object)[self.codes].tolist()
        return [labels[start:end] for start, end in pairwise(self.starts.tolist())]

    def to_onehot(self) -> pd.DataFrame:
        """A row for each basket and a column for each item, True where it was bought."""
        if (cells := len(self) * len(self.items)) > 2_000_000_000:
            raise BasketError(
                f"That table would have {cells:,} cells, and the limit is 2,000,000,000. "
                "Take baskets.commonest(n) first, or use the sparse baskets.matrix."
            )
        return pd.DataFrame(self.matrix.toarray(), self.ids, self.items)

    def __iter__(self) -> Any:
        return iter(self.to_lists())

    def __len__(self) -> int:
        return len(self.ids)

    def __sizeof__(self) -> int:
        return self.rows.nbytes + self.codes.nbytes  # Dask goes by this to decide what to spill.

    def __repr__(self) -> str:
        lines = [f"{len(self):,} baskets of {len(self.items):,} items"]
        for start, end in pairwise(self.starts[:6]):
            names = ", ".join(map(str, self.items[self.codes[start:end][:50]])) or "(empty)"
            lines.append(f"  {names[:87]}..." if len(names) > 90 else f"  {names}")
        return "\n".join(lines + ["  ..."] * (len(self) > 5))


def _tally(numbers: np.ndarray, n: int) -> np.ndarray:
    counts = np.zeros(n, np.int64)
    np.add.at(counts, numbers, 1)  # Unlike bincount, this makes no 64-bit copy of the numbers.
    return counts


def _frozen(values: np.ndarray, kind: type) -> np.ndarray:
    values = values.astype(kind, copy=False)
    values.flags.writeable = False
    return values


def check_baskets(baskets: Any) -> None:
    if hasattr(baskets, "part_sizes"):
        raise BasketError(
            f"{sys._getframe(1).f_code.co_name} needs the baskets themselves, and cannot work on "
            "PartitionedBaskets. Read a sample of the files with read_baskets."
        )
    if not isinstance(baskets, Baskets):
        raise BasketError(
            f"Expected Baskets, not a {type(baskets).__name__}. Make them with Baskets.from_lists, "
            "from_frame or from_onehot. From simulate or complete_journey, take the first of the "
            "two results: baskets, truth = simulate()."
        )
