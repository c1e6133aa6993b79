"""Association rules, and what can be asked of them."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from basketlib._base.checks import check_choice, check_number
from basketlib._base.errors import BasketError, Option
from basketlib._base.labels import Items, positions
from basketlib._base.log import Log, check_log
from basketlib._base.progress import progress_bar
from basketlib.baskets import Baskets, check_baskets
from basketlib.measures import Counts
from basketlib.mining import itemsets
from basketlib.mining.measures import MEASURES
from basketlib.mining.miner import Eclat, Miner, TooManyError, frequent_codes, miner_for, sifted
from basketlib.mining.results import Result, spell
from basketlib.mining.significance import Block, beats_simpler_rules, judge
from basketlib.mining.splitting import absences, splits
from basketlib.mining.takings import takings_of
from basketlib.mining.trie import Trie

SIDES = ["antecedents", "consequents"]
ADJUSTED = ["adjusted_lift", "adjusted_p_value"]


def association_rules(
    baskets: Log,
    min_support: float | None = None,
    min_confidence: float = 0.5,
    max_len: int | None = None,
    *,
    min_count: int | None = None,
    min_lift: float = 0,
    min_interest: float = -1,
    max_consequents: int = 1,
    antecedents: Items | None = None,
    consequents: Items | None = None,
    exclude: Items = (),
    negative: bool = False,
    limit: int = itemsets.LIMIT,
) -> "Rules":
    """The rules that hold in enough baskets. Every threshold includes its boundary.

    min_support      The share of baskets that must hold both sides. The default is 0.01.
    min_count        Or that number of baskets.
    min_confidence, min_lift, min_interest   Lower bounds on those measures.
    max_len          The most items in a rule, on both sides together.
    max_consequents  The most items on the right.
    antecedents      The only items allowed on the left.
    consequents      The only items allowed on the right.
    exclude          Items allowed on neither side.
    negative         Find "left, and so not right" instead: a frequent item that is rarer than
                     usual with the left side. Thresholds and measures then refer to its absence.
    limit            Refuse to go on past this many itemsets or rules.
    """
    check_log(baskets, "association_rules")
    least = itemsets.threshold(len(baskets), min_support, min_count)
    longest = itemsets.check_sizes(max_len, 2, limit)
    check_number("min_confidence", min_confidence, 0, 1)
    check_number("min_lift", min_lift, 0)
    check_number("min_interest", min_interest, -1, 1)
    check_number("max_consequents", max_consequents, 1, whole=True)
    if negative and max_consequents > 1:
        raise BasketError(
            "A negative rule has one consequent. Leave out ", Option("max_consequents")
        )

    allowed = itemsets.all_but(exclude, baskets)
    left_ok, right_ok = (
        allowed if side is None else allowed & ~itemsets.all_but(side, baskets)
        for side in (antecedents, consequents)
    )
    allowed = left_ok | right_ok
    for side, ok in [(antecedents, left_ok), (consequents, right_ok)]:
        if side is not None and not negative:  # Only what is often bought with this side matters.
            allowed = allowed & (sifted(baskets, partial(_holding_any, ok)).counts >= least)
    miner = miner_for(baskets, frequent_codes(baskets.counts, least, allowed))
    try:
        trie = miner.mine(least, longest - 1 if negative else longest, "all", limit)
    except TooManyError:
        raise itemsets.too_many(limit, least, max_len, []) from None

    left_ok = trie.how_many(np.flatnonzero(~left_ok)) == 0
    right_ok = right_ok[trie.codes]
    if negative:
        candidates = absences(trie, miner, left_ok, right_ok)
    else:
        candidates = splits(trie, right_ok, min_confidence, max_consequents)
    tables, n_rules = [np.empty((3, 0), np.int32)], 0
    for left, right, both in candidates:
        sides = trie.count[[left, right]].astype(np.int64)
        counts = Counts(both.astype(np.int64), sides[0], sides[1], len(baskets))
        counts = counts.negated() if negative else counts
        kept = left_ok[left] & (counts.both >= least) & (counts.confidence() >= min_confidence)
        if min_lift > 0 or min_interest > -1:
            kept &= (counts.lift() >= min_lift) & (counts.interest() >= min_interest)
        tables.append(np.array([left, right, counts.both], np.int32).compress(kept, axis=1))
        if (n_rules := n_rules + tables[-1].shape[1]) > limit:
            found = f"More than {limit:,} rules pass these thresholds. Raise "
            raise TooManyError(
                found, Option("min_confidence"), ", ", itemsets.THRESHOLD, itemsets.MORE_MEMORY
            )
    return Rules(trie, miner, np.hstack(tables), max_consequents, bool(negative))


def _holding_any(is_wanted: np.ndarray, baskets: Baskets) -> np.ndarray:
    return np.unique(baskets.rows[is_wanted[baskets.codes]])


def _knows_customers(baskets: Log) -> bool:
    return isinstance(baskets, Baskets) and baskets.customers is not None


@dataclass(frozen=True, repr=False, eq=False)
class Rules(Result):
    """Rules with their counts. Make them with `association_rules`."""

    _trie: Trie
    _miner: Miner
    _table: np.ndarray  # Three rows: the left node, the right node, and the rule's count.
    _max_consequents: int
    negative: bool  # Whether the rules read "left, and so not right".
    _adjusted: np.ndarray | None = None  # What `significant` found, as the rows of ADJUSTED.

    noun, best_by = "rules", "lift"

    @property
    def columns(self) -> list[str]:  # type: ignore[override]
        customers = ["customers"] if _knows_customers(self._miner.baskets) else []
        return [*self._labels, *MEASURES, *customers, *(ADJUSTED if self._is_tested else [])]

    @property
    def _labels(self) -> list[str]:
        return [*SIDES, "negative"] if self.negative else SIDES

    @property
    def hint(self) -> str:  # type: ignore[override]
        if self._is_tested:
            return "None stands out from chance in this many baskets."
        return "Try a lower min_support or min_confidence."

    @property
    def _is_tested(self) -> bool:
        return self._adjusted is not None

    @property
    def items(self) -> pd.Index:
        """The items of the baskets that the rules came from."""
        return self._trie.items

    def __len__(self) -> int:
        return self._table.shape[1]

    def _take(self, rows: np.ndarray | slice) -> Self:
        adjusted = None if self._adjusted is None else self._adjusted[:, rows]
        return replace(self, _table=self._table[:, rows], _adjusted=adjusted)

    def _counts(self) -> Counts:
        left, right = self._trie.count[self._table[:2]].astype(np.int64)
        total = len(self._miner.baskets)
        right = total - right if self.negative else right
        return Counts(self._table[2].astype(np.int64), left, right, total)

    def _column(self, name: str) -> np.ndarray:
        if name in SIDES:
            return self._trie.tuples(self._table[SIDES.index(name)])
        if name == "length":
            return self._trie.lengths(self._table[:2]).sum(axis=0)
        if name == "negative":
            return np.ones(len(self), bool)
        if name == "customers":
            miner = self._passing_miner()
            assert isinstance(miner, Eclat)
            left, right = (self._trie.members(nodes) for nodes in self._table[:2])
            return miner.spread(left, right, self.negative)[0]
        if self._adjusted is not None and name in ADJUSTED:
            return self._adjusted[ADJUSTED.index(name)].copy()
        return MEASURES[name](self._counts())

    def readable(self) -> pd.DataFrame:
        left, right = ([spell(items, 8) for items in self[side]] for side in SIDES)
        table = {"if": left, "then not" if self.negative else "then": right, "count": self["count"]}
        if "customers" in self.columns:
            table["customers"] = self["customers"]
        for name in ["confidence", "interest", "lift", "adjusted_lift"]:
            if name in self.columns:
                table[name] = [f"{value:,.2f}" for value in self[name]]
        return pd.DataFrame(table)

    def holding(self, items: Items, side: str = "either") -> Self:
        """Those with any of these items among their "antecedents", "consequents" or "either"."""
        return self._take(self.holds(items, side))

    def holds(self, items: Items, side: str = "either") -> np.ndarray:
        """The mask that `holding` picks by. `rules[~rules.holds(items)]` gives the others."""
        check_choice("side", side, [*SIDES, "either"])
        held = self._trie.how_many(positions(items, self.items)) > 0
        nodes = self._table[:2] if side == "either" else self._table[[SIDES.index(side)]]
        return held[nodes].any(axis=0)

    def non_redundant(self) -> Self:
        """Drop each rule whose confidence is matched by one with part of its antecedent."""
        kept = np.zeros(len(self), bool)
        for rows, block in self._trials("pruning", 50_000):
            kept[rows] = beats_simpler_rules(block)
        return self._take(kept)

    def significant(self, alpha: float = 0.05, *, customer: bool = True) -> Self:
        """The rules that chance and basket size cannot explain, and that beat their sub-rules.

        The chance that even one false rule gets through is at most `alpha`, counting every rule
        that these items could have formed, whatever thresholds and filters came first.
        Its items must also be shown to meet over 1.1 times as often as expected (for a negative
        rule, as seldom). Where customers are known they are the unit, unless `customer` is False.

        Two columns are added. `adjusted_lift` is the rule's count over the count expected from
        basket sizes alone or, for a longer rule, from sizes and its strongest sub-rule.
        `adjusted_p_value` is the smallest alpha that the rule would pass.
        """
        check_number("alpha", alpha, 1e-300, 0.999)
        baskets = self._miner.baskets
        if customer and (column := baskets.customer_column):
            raise BasketError(
                f"Partitions cannot follow the customers of {column!r}, so one customer's habit "
                "could pass for a rule. Use read_baskets, or test basket by basket with ",
                Option("customer", False),
                ".",
            )
        by_customer = customer and _knows_customers(baskets)
        adjusted = np.ones((2, len(self)))
        for rows, block in self._trials("testing", 2000):
            adjusted[:, rows] = judge(block, alpha, self._max_consequents, by_customer)
        return replace(self, _adjusted=adjusted)._take(adjusted[1] <= alpha)

    def _passing_miner(self) -> Miner:
        """A copy for one job, so that the rules do not keep the large table that it builds."""
        return copy(self._miner)

    def _trials(self, what: str, most: int) -> Iterator[tuple[np.ndarray, Block]]:
        miner = self._passing_miner()
        with progress_bar(what, len(self)) as bar:
            for rows in self._trie.by_length(self._table[0], most):
                left, right = (self._trie.members(nodes) for nodes in self._table[:2, rows])
                counts = self._take(rows)._counts()
                block = Block(left, right, counts, self.negative, self._trie, miner)
                yield rows, block
                bar.update(len(rows))

    def worth(self) -> pd.DataFrame:
        """For each rule: the baskets `expected`, the `extra` ones, and what those are `worth`.

        `takings` is what the rule's items took in its baskets, and `worth` the extra baskets' share
        of that. It sizes a habit that shoppers have already. It does not forecast a promotion.
        What is expected goes by `adjusted_lift` if the rules were tested, and otherwise by `lift`.
        """
        baskets = self._miner.baskets
        check_baskets(baskets, "worth")
        assert isinstance(baskets, Baskets)
        if self.negative:
            raise BasketError("A negative rule's baskets lack its consequent, so it has no worth.")
        count, sets = self["count"], self["antecedents"] + self["consequents"]
        expected = count / self["adjusted_lift" if self._is_tested else "lift"]
        table = pd.DataFrame({"expected": expected, "extra": count - expected})
        table["takings"] = takings_of(baskets, sets)
        return table.assign(worth=table["takings"] * table["extra"] / count)

    def measured_on(self, baskets: Baskets) -> pd.DataFrame:
        """The table of `to_frame`, for these same rules in other baskets, such as later ones."""
        check_baskets(baskets, "measured_on")
        codes = baskets.items.get_indexer(self.items[self._trie.codes])
        miner = Eclat(baskets, codes[codes >= 0])
        renumbered = np.append(np.cumsum(codes >= 0) - 1, -1)
        absent = np.append(codes < 0, False)

        def count(rows: np.ndarray) -> np.ndarray:
            return np.where(absent[rows].any(axis=1), 0, miner.count(renumbered[rows]))

        left, right = (self._trie.members(nodes) for nodes in self._table[:2])
        counts = Counts(count(np.hstack([left, right])), count(left), count(right), len(baskets))
        counts = counts.negated() if self.negative else counts
        measured = {name: measure(counts) for name, measure in MEASURES.items()}
        if _knows_customers(baskets):
            customers, _ = miner.spread(renumbered[left], renumbered[right], self.negative)
            if self.negative:  # A missing consequent is lacking from every basket.
                alone, _ = miner.spread(renumbered[left], right[:, :0], False)
                customers = np.where(absent[right].any(axis=1), alone, customers)
            measured["customers"] = np.where(counts.both > 0, customers, 0)
        return self.to_frame(self._labels).assign(**measured)
