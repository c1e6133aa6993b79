"""A log too large for memory: parts that each hold whole baskets, and whose counts add up."""

from collections.abc import Callable, Hashable
from copy import copy
from functools import cached_property, partial
from importlib.util import find_spec
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from basketlib._base.checks import check_number
from basketlib._base.errors import BasketError, Option
from basketlib._base.labels import Items, positions
from basketlib._base.log import Log
from basketlib.baskets import Baskets
from basketlib.catalogue.pairs import GIANT, PairCounts, pair_counts
from basketlib.mining.miner import miner_for, sifted
from basketlib.partitions.giants import WithGiants
from basketlib.partitions.numbering import Numbering
from basketlib.partitions.regrouping import regrouped
from basketlib.partitions.son import SplitMiner
from basketlib.partitions.sources import pieces
from basketlib.partitions.surveys import survey
from basketlib.partitions.tasks import combined, compute, each
from basketlib.reading.options import Options

MOST_PARTS = 10_000


class Tally(NamedTuple):
    counts: np.ndarray  # The baskets of a part that hold each item,
    sizes: np.ndarray  # and those that hold 0, 1, 2... items.


class PartitionedBaskets(Log):
    """Baskets that stay on disk or on a cluster. It needs Dask: pip install "dask[dataframe]".

    It stands in for `Baskets` in `frequent_itemsets`, `association_rules`, `item_distances`,
    `build_tree` and wherever else pair counts are enough, with the same results.

    source         A folder of Parquet or CSV files, one such file, or a Dask DataFrame. A folder
                   inside it called store=North adds the column "store".
    basket, item, quantity, amount, status, time   Columns, as in `read_baskets`.
    dayfirst, decimal, header, separator, encoding, sheet   Answers, as in `read_baskets`.
    customer       Found as in `read_baskets`, but not read: `significant()` refuses a log that has
                   such a column, rather than take its baskets as independent. False ignores it.
    whole_baskets  True promises that no basket spans two files or partitions, and saves regrouping.
                   Give it if numbers start again in each file, since that cannot always be seen.
    trust_basket   True takes lines with one key for one basket, whatever their shop, day or file.
    lines_per_part  About how many lines to hold at once. Each core works on one part at a time.
    """

    def __init__(
        self,
        source: Any,
        basket: Hashable | list[Hashable],
        item: Hashable,
        quantity: Hashable | None = None,
        *,
        amount: str | bool | None = None,
        status: str | bool | None = None,
        time: str | bool | None = None,
        customer: str | bool | None = None,
        whole_baskets: bool = False,
        trust_basket: bool = False,
        lines_per_part: int = 2_000_000,
        dayfirst: bool | None = None,
        decimal: str | None = None,
        header: bool | None = None,
        separator: str | None = None,
        encoding: str | None = None,
        sheet: str | list[str] | None = None,
    ) -> None:
        if find_spec("dask") is None or find_spec("partd") is None:
            raise BasketError('PartitionedBaskets needs Dask. Run: pip install "dask[dataframe]"')
        options = Options.among(locals())
        if options.basket is None or item is None:
            raise BasketError("Give ", Option("basket", ...), " and ", Option("item", ...), ".")
        check_number("lines_per_part", lines_per_part, 1, whole=True)
        at_once = 2**62 if whole_baskets else lines_per_part
        tasks = pieces(source, options, at_once, with_spans=not trust_basket)
        surveys = compute(each(partial(survey, options), tasks))
        tasks = [task for task, found in zip(tasks, surveys, strict=True) if found]
        surveys = [found for found in surveys if found]
        if not tasks:
            raise BasketError("There are no lines to read.")
        numbering = Numbering(surveys, options, whole_baskets, trust_basket)
        n_parts = min(-(-numbering.n_lines // lines_per_part), MOST_PARTS)
        is_grouped = whole_baskets or n_parts == len(tasks) == 1
        tables = each(numbering.lines, tasks)
        # Each part is a task that gives `Baskets`, all on one list of items.
        self.parts, self._folder = regrouped(tables, numbering, None if is_grouped else n_parts)
        self.items = numbering.items
        self.customer_column = next((found.customer for found in surveys if found.customer), None)
        if numbering.spans.names:
            numbering.spans.check(combined(each(attrgetter("spanning"), self.parts)))
        if not self.counts.any():
            raise BasketError("There are no purchases in these lines.")
        if not self.counts.all():
            self.__dict__ = vars(self.only(self.items[self.counts > 0]))

    def each(self, work: Callable[[Baskets], Any]) -> list:
        """A task for each part. What `work` caches on its copy does not swell the stored part."""
        return each(lambda part: work(copy(part)), self.parts)

    def changed(self, change: Callable[[Baskets], Baskets], items: pd.Index) -> Self:
        """The log with each part changed, after which they have these items."""
        log = copy(self)
        log.__dict__ = {"parts": self.each(change), "items": items, "_folder": self._folder}
        log.customer_column = self.customer_column
        return log

    @cached_property
    def tallies(self) -> list[Tally]:
        return compute(self.each(lambda part: Tally(part.counts, np.bincount(part.sizes))))

    @cached_property
    def counts(self) -> np.ndarray:
        return np.sum([tally.counts for tally in self.tallies], axis=0)

    def __len__(self) -> int:
        return sum(int(tally.sizes.sum()) for tally in self.tallies)

    def __repr__(self) -> str:
        return f"{len(self):,} baskets of {len(self.items):,} items, in {len(self.parts):,} part(s)"

    def count(self, items: Items) -> int:
        """How many baskets hold all these items."""
        wanted = self.items[positions(items, self.items)]
        return combined(self.each(partial(Baskets.count, items=wanted)))

    def only(self, items: Items) -> Self:
        """Just these items. Every basket stays."""
        kept = self.items[positions(items, self.items)]
        return self.changed(partial(Baskets.only, items=kept), kept)

    # These need nothing but the methods above.
    support: Any = Baskets.support
    item_counts: Any = Baskets.item_counts
    commonest: Any = Baskets.commonest


@pair_counts.register
def _pair_counts(log: PartitionedBaskets, caller: str = "") -> PairCounts:
    if all(len(tally.sizes) <= GIANT + 1 for tally in log.tallies):
        return combined(log.each(lambda part: pair_counts(part).summed()))
    ordinary = combined(log.each(lambda part: pair_counts(part[part.sizes <= GIANT]).summed()))
    giants = compute(log.each(lambda part: part[part.sizes > GIANT].to_lists()))
    return WithGiants(ordinary, pair_counts(Baskets.from_lists(chain(*giants))).over(log.items))


@sifted.register
def _sifted(log: PartitionedBaskets, is_kept: Callable) -> PartitionedBaskets:
    return log.changed(lambda part: part[is_kept(part)], log.items)


miner_for.register(PartitionedBaskets, SplitMiner)
