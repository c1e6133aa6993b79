"""A log of baskets: which items each one holds, and how many hold a given set."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from basketlib._base import tables
from basketlib._base.account import Account
from basketlib._base.checks import check_number
from basketlib._base.errors import BasketError, Option, listing
from basketlib._base.labels import Items, as_list, by_item, encode, positions
from basketlib._base.log import Log, not_baskets
from basketlib.measures import Counts, ratio

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

MAX_CELLS = 2_000_000_000


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Baskets(Log):
    """A list of baskets, each a set of items. It never changes once made.

    >>> baskets = Baskets.from_lists([["tea", "jam"], ["tea"], ["oats"], ["jam", "tea"]])
    >>> baskets.count("tea"), baskets.support(["tea", "jam"]), baskets.confidence("jam", "tea")
    (3, 0.5, 1.0)

    Only the purchases are stored: basket number `rows[i]` holds `items[codes[i]]`.

    >>> print(baskets.items.tolist(), baskets.rows, baskets.codes)
    ['jam', 'oats', 'tea'] [0 0 1 2 3 3] [0 2 2 1 0 2]
    """

    rows: np.ndarray
    codes: np.ndarray
    ids: pd.Index  # A label for each basket.
    items: pd.Index
    amounts: np.ndarray | None = None  # What each purchase took, if money is known.
    # What else is known: for each name, a value for each basket, or for each item.
    basket_facts: Mapping[str, pd.Index] = field(default_factory=dict)
    item_facts: Mapping[str, pd.Index] = field(default_factory=dict)
    account: Account | None = None  # How they were read, if they came from `read_baskets`.

    def __new__(cls, *mistaken: Any, **_fields: Any) -> Self:
        if mistaken:
            raise BasketError("Use Baskets.from_lists, Baskets.from_frame or Baskets.from_onehot.")
        return super().__new__(cls)

    def __post_init__(self) -> None:
        """Sort the purchases by basket and then by item, and merge any repeats."""
        if max(len(self.rows), len(self)) > MAX_CELLS:
            raise BasketError(f"Baskets hold at most {MAX_CELLS:,} lines. Take a shorter log.")
        bits = len(self.items).bit_length()  # Each purchase becomes one number: basket, then item.
        keys: Any = self.rows.astype(np.uint32 if len(self) << bits <= 2**32 else np.uint64)
        keys <<= bits
        keys |= self.codes.astype(np.uint32)
        amounts = None if self.amounts is None else self.amounts[keys.argsort(kind="stable")]
        if (keys[1:] <= keys[:-1]).any():
            keys.sort()
        if (repeats := keys[1:] == keys[:-1]).any():
            firsts = np.flatnonzero(np.append(True, ~repeats))
            keys = keys[firsts]
            amounts = None if amounts is None else np.add.reduceat(amounts, firsts)
        object.__setattr__(self, "amounts", None if amounts is None else _frozen(amounts, float))
        object.__setattr__(self, "rows", _frozen(keys >> bits, np.int32))
        object.__setattr__(self, "codes", _frozen(keys & (2**bits - 1), np.int32))

    @classmethod
    def from_lists(cls, lists: Iterable[Iterable[Hashable]]) -> Baskets:
        """From a list of items for each basket. Repeats and blanks are ignored."""
        return cls(**tables.from_lists(lists))

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        basket: Hashable | list[Hashable],
        item: Hashable,
        time: Hashable | None = None,
        quantity: Hashable | None = None,
        *,
        customer: Hashable | None = None,
        amount: Hashable | None = None,
        dayfirst: bool | None = None,
        decimal: str | None = None,
    ) -> Baskets:
        """From a pandas, Polars or Arrow table with a line for each item, and its columns' names.

        `basket` may list several columns. With `quantity`, an item counts when its lines in the
        basket sum to more than zero. A basket in which nothing was bought is left out.
        `amount` is what the whole line took. `dayfirst` and `decimal` settle text such as
        01/02/2024 and 1,000.
        """
        columns = basket, item, time, quantity, customer, amount
        return cls(**tables.from_frame(frame, *columns, dayfirst, decimal))

    @classmethod
    def from_onehot(cls, frame: pd.DataFrame) -> Baskets:
        """From a row for each basket and a column for each item.

        A positive amount, True, "t", "yes", "x" or a tick means bought. A column such as `id` or
        `order_id` whose values all differ names the baskets, and is not an item.
        """
        return cls(**tables.from_onehot(frame))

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
        """The four counts behind every measure of a rule."""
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
        counts = pd.Series(self.counts, self.items, name="count")
        return counts.sort_values(ascending=False, kind="stable")

    @cached_property
    def counts(self) -> np.ndarray:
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

    # What else is known. Each is None if it is not.

    @property
    def times(self) -> pd.DatetimeIndex | None:
        """When each basket was bought."""
        return self.basket_facts.get("time")

    @property
    def customers(self) -> pd.Index | None:
        """Who bought each basket. It is missing for one whose buyer is not known."""
        return self.basket_facts.get("customer")

    @cached_property
    def customer_numbers(self) -> np.ndarray:
        """The same as numbers from 0, where each unknown buyer is a customer of their own."""
        known = self.customers
        numbers = np.arange(len(self)) if known is None else tables.buyer_numbers(known)
        return _frozen(numbers, np.int32)

    @property
    def skus(self) -> pd.Series | None:
        """The shop's own code for each item, where a name has taken its place."""
        return self._item_fact("sku")

    @property
    def categories(self) -> pd.Series | None:
        """Each item's category."""
        return self._item_fact("category")

    @property
    def prices(self) -> pd.Series | None:
        """What each item takes, on average, in a basket that holds it."""
        if self.amounts is None:
            return None
        takings = np.bincount(self.codes, self.amounts, len(self.items))
        return pd.Series(ratio(takings, self.counts), self.items, name="price")

    def takings(self, items: Items = ()) -> float:
        """What these items took in the baskets that hold them all. With none, what all took."""
        if self.amounts is None:
            raise BasketError("These baskets carry no money. Give ", Option("amount", ...), ".")
        wanted = np.isin(self.codes, positions(items, self.items)) if as_list(items) else True
        return float(self.amounts[self.holding(items)[self.rows] & wanted].sum())

    def _item_fact(self, name: str) -> pd.Series | None:
        values = self.item_facts.get(name)
        return None if values is None else pd.Series(values, self.items, name=name, copy=True)

    # Smaller logs

    def __getitem__(self, which: slice | np.ndarray | list[int]) -> Self:
        """Some of the baskets: `baskets[:100]`, or `baskets[baskets.holding("tea")]`."""
        if not isinstance(which, slice) and np.ndim(which) != 1:
            raise BasketError(
                "Pick baskets by a slice, a list of positions or a mask: baskets[:5]."
            )
        if isinstance(which, slice) and which.step is None:
            first, last, _ = which.indices(len(self))
            lines = slice(self.starts[first], self.starts[last])
            amounts = None if self.amounts is None else self.amounts[lines]
            rows, codes = self.rows[lines] - first, self.codes[lines]
        else:
            which = np.arange(len(self))[which]
            rows, codes, amounts = self._cells(which)
        facts = {name: values[which] for name, values in self.basket_facts.items()}
        purchases: dict = {"rows": rows, "codes": codes, "amounts": amounts}
        return replace(self, **purchases, ids=self.ids[which], basket_facts=facts)

    def only(self, items: Items) -> Self:
        """Just these items. Every basket stays, even if emptied, so supports do not change."""
        kept = positions(items, self.items)
        rows, codes, amounts = self._cells(np.s_[:, kept])
        facts = {name: values[kept] for name, values in self.item_facts.items()}
        purchases: dict = {"rows": rows, "codes": codes, "amounts": amounts}
        return replace(self, **purchases, items=self.items[kept], item_facts=facts)

    def _cells(self, part: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """The rows, codes and amounts in a part of the matrix."""
        cells = (self.matrix if self.amounts is None else self.sparse(self.amounts))[part].tocoo()
        return cells.row, cells.col, None if self.amounts is None else cells.data

    def commonest(self, n: int) -> Self:
        """Just the n items that the most baskets hold."""
        check_number("n", n, 1, whole=True)
        return self.only(self.item_counts().index[:n])

    def roll_up(self, parents: pd.Series | Mapping) -> Self:
        """The same baskets with each item replaced by its parent, such as its category."""
        codes, items = encode(by_item("parents", parents, self.items))
        if (codes < 0).any():
            raise BasketError(f"parents is blank for {listing(self.items[codes < 0])}.")
        return replace(self, codes=codes[self.codes], items=items, item_facts={})

    # Other forms

    @cached_property
    def matrix(self) -> csr_array:
        """A sparse matrix of True and False: a row for each basket, a column for each item."""
        return self.sparse(_frozen(np.ones(len(self.codes), bool), bool))

    def sparse(self, cells: Any) -> csr_array:
        """The matrix with another value for each purchase, such as its amount."""
        from scipy.sparse import csr_array

        return csr_array((cells, self.codes, self.starts), shape=(len(self), len(self.items)))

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
        if (cells := len(self) * len(self.items)) > MAX_CELLS:
            raise BasketError(
                f"That table would have {cells:,} cells, and the limit is {MAX_CELLS:,}. "
                "Take baskets.commonest(n) first, or use the sparse baskets.matrix."
            )
        return pd.DataFrame(self.matrix.toarray(), self.ids, self.items)

    def __iter__(self) -> Iterator[list[Hashable]]:
        return iter(self.to_lists())

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        lines = [f"{len(self):,} baskets of {len(self.items):,} items"]
        for basket in self[:5]:
            names = ", ".join(map(str, basket)) or "(empty)"
            lines.append(f"  {names[:87]}..." if len(names) > 90 else f"  {names}")
        return "\n".join([*lines, "  ..."] if len(self) > 5 else lines)


def check_baskets(given: Any, caller: str) -> None:
    if not isinstance(given, Baskets):
        raise not_baskets(given, caller)


def _tally(numbers: np.ndarray, n: int) -> np.ndarray:
    counts = np.zeros(n, np.int64)
    np.add.at(counts, numbers, 1)  # Unlike bincount, this makes no 64-bit copy of the numbers.
    return counts


def _frozen(values: np.ndarray, kind: type) -> np.ndarray:
    values = values.astype(kind, copy=False)
    values.flags.writeable = False
    return values
