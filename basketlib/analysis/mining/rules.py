"""Association rules, and what can be asked of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from basketlib.analysis.mining import trust
from basketlib.analysis.mining.lattice import Lattice
from basketlib.analysis.mining.results import Result, spell
from basketlib.analysis.mining.search import Log
from basketlib.analysis.mining.son import SplitLog
from basketlib.data.baskets import Baskets, check_baskets
from basketlib.data.errors import check_choice, check_number
from basketlib.data.labels import Items, positions
from basketlib.data.measures import Counts, ratio
from basketlib.data.progress import progress_bar

SIDES = ["antecedents", "consequents"]
MEASURES = [
    "count",
    "support",
    "confidence",
    "interest",
    "lift",
    "leverage",
    "conviction",
    "jaccard",
    "kulczynski",
    "zhangs_metric",
    "confidence_low",
    "confidence_high",
    "p_value",
    "antecedent support",
    "consequent support",
]
ADJUSTED = ["adjusted_lift", "adjusted_p_value"]


def measure(counts: Counts, name: str) -> np.ndarray:
    if name == "count":
        return counts.both
    if name.endswith(" support"):
        return ratio(counts.left if name == "antecedent support" else counts.right, counts.total)
    return getattr(counts, name)()


@dataclass(frozen=True, repr=False, eq=False)
class Rules(Result):
    """Rules with their counts. Make them with `association_rules`."""

    _lattice: Lattice
    _log: Log | SplitLog
    _table: np.ndarray  # Three rows: the left node, the right node, and the rule's count.
    _max_consequents: int
    negative: bool  # Whether the rules read "left, and so not right".
    _adjusted: np.ndarray | None = None  # What `significant` found, as the rows of ADJUSTED.

    noun, best_by = "rules", "lift"

    @property
    def columns(self) -> list[str]:  # type: ignore[override]
        return SIDES + ["negative"] * self.negative + MEASURES + ADJUSTED * self._is_tested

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
        return self._lattice.items

    def __len__(self) -> int:
        return self._table.shape[1]

    def _take(self, rows: np.ndarray | slice) -> Self:
        adjusted = None if self._adjusted is None else self._adjusted[:, rows]
        return replace(self, _table=self._table[:, rows], _adjusted=adjusted)

    def _counts(self) -> Counts:
        left, right = self._lattice.count[self._table[:2]].astype(np.int64)
        total = len(self._log.baskets)
        return Counts(
            self._table[2].astype(np.int64), left, total - right if self.negative else right, total
        )

    def _column(self, name: str) -> np.ndarray:
        if name in SIDES:
            return self._lattice.tuples(self._table[SIDES.index(name)])
        if name == "length":
            return self._lattice.lengths(self._table[:2]).sum(axis=0)
        if name == "negative":
            return np.ones(len(self), bool)
        if self._adjusted is not None and name in ADJUSTED:
            return self._adjusted[ADJUSTED.index(name)].copy()
        return measure(self._counts(), name)

    def readable(self) -> pd.DataFrame:
        names = ["confidence", "interest", "lift"] + ADJUSTED[:1] * self._is_tested
        table = {
            "if": [spell(items, 8) for items in self["antecedents"]],
            "then not" if self.negative else "then": [
                spell(each, 8) for each in self["consequents"]
            ],
            "count": self["count"],
        } | {name: [f"{value:,.2f}" for value in self[name]] for name in names}
        return pd.DataFrame(table)

    def holding(self, items: Items, side: str = "either") -> Self:
        """Those with any of these items among their "antecedents", "consequents" or "either"."""
        return self._take(self.holds(items, side))

    def holds(self, items: Items, side: str = "either") -> np.ndarray:
        """The mask that `holding` picks by. `rules[~rules.holds(items)]` gives the others."""
        check_choice("side", side, [*SIDES, "either"])
        held = self._lattice.how_many(positions(items, self.items)) > 0
        nodes = self._table[:2] if side == "either" else self._table[[SIDES.index(side)]]
        return held[nodes].any(axis=0)

    def non_redundant(self) -> Self:
        """Drop each rule whose confidence is matched by one with part of its antecedent."""
        kept = np.zeros(len(self), bool)
        for rows, block in self._trials("pruning", 50_000):
            kept[rows] = trust.beats_simpler_rules(block)
        return self._take(kept)

    def significant(self, alpha: float = 0.05) -> Self:
        """The rules that chance and basket size cannot explain, and that beat their sub-rules.

        The chance that even one false rule gets through is at most `alpha`, counting every rule
        that these items could have formed, whatever thresholds and filters came first.

        Two columns are added. `adjusted_lift` is the rule's count over the count expected from
        basket sizes alone or, for a longer rule, from sizes and its strongest sub-rule.
        `adjusted_p_value` is the smallest alpha that the rule would pass.
        """
        check_number("alpha", alpha, 1e-300, 0.999)
        adjusted = np.ones((2, len(self)))
        for rows, block in self._trials("testing", 2000):
            adjusted[:, rows] = trust.judge(block, alpha, self._max_consequents)
        return replace(self, _adjusted=adjusted)._take(adjusted[1] <= alpha)

    def _trials(self, what: str, most: int) -> Iterator[tuple[np.ndarray, trust.Block]]:
        with progress_bar(what, len(self)) as bar:
            for rows in self._lattice.by_length(self._table[0], most):
                left, right = (self._lattice.members(nodes) for nodes in self._table[:2, rows])
                counts = self._take(rows)._counts()
                yield (
                    rows,
                    trust.Block(left, right, counts, self.negative, self._lattice, self._log),
                )
                bar.update(len(rows))

    def measured_on(self, baskets: Baskets) -> pd.DataFrame:
        """The table of `to_frame`, for these same rules in other baskets, such as later ones."""
        check_baskets(baskets)
        codes = baskets.items.get_indexer(self.items[self._lattice.codes])
        log = Log(baskets, codes[codes >= 0])
        renumbered = np.append(np.cumsum(codes >= 0) - 1, -1)
        absent = np.append(codes < 0, False)

        def count(rows: np.ndarray) -> np.ndarray:
            return np.where(absent[rows].any(axis=1), 0, log.count(renumbered[rows]))

        left, right = (self._lattice.members(nodes) for nodes in self._table[:2])
        counts = Counts(count(np.hstack([left, right])), count(left), count(right), len(baskets))
        counts = counts.negated() if self.negative else counts
        labels = self.to_frame(SIDES + ["negative"] * self.negative)
        return labels.assign(**{name: measure(counts, name) for name in MEASURES})
