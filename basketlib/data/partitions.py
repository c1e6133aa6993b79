"""A log too large for memory: parts that each hold whole baskets, and whose counts add up."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from functools import cached_property, partial, reduce
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from basketlib.data.baskets import Baskets, check_baskets
from basketlib.data.errors import check_number
from basketlib.data.labels import Items, positions
from basketlib.data.measures import ratio


def compute(tasks: list) -> list:
    """Run Dask tasks, on the cluster that the user has connected to or else on this machine."""
    import dask
    from tqdm.dask import TqdmCallback

    with TqdmCallback(desc="partitions", leave=False, delay=2):
        return list(dask.compute(*tasks))


class Partitions:
    """Each part is a Dask task that gives `Baskets`, all on the same list of items."""

    def __init__(self, parts: list, items: pd.Index, keeper: Any = None) -> None:
        """`keeper` is whatever must stay alive for the parts to be read."""
        self.parts, self.items, self._keeper = parts, items, keeper

    def each(self, work: Callable, *arguments: Any) -> list:
        """A task for each part, which gives `work(part, *arguments)`."""
        from dask import delayed

        # Wrapped like this, the arguments travel once, and Dask does not look inside them.
        job = delayed(partial(_apply, work, arguments), traverse=False)
        return [delayed(_call)(job, part) for part in self.parts]

    def total(self, work: Callable, *arguments: Any) -> Any:
        """The sum of that over all parts, a few at a time, so that few results are held at once."""
        from dask import delayed

        tasks = self.each(work, *arguments)
        while len(tasks) > 1:
            tasks = [delayed(reduce)(add, tasks[i : i + 3]) for i in range(0, len(tasks), 3)]
        return compute(tasks)[0]

    def changed(
        self, change: Callable, *arguments: Any, items: pd.Index | None = None
    ) -> Partitions:
        """The log with `change(part, *arguments)` in place of each part."""
        return Partitions(
            self.each(change, *arguments), self.items if items is None else items, self
        )

    @cached_property
    def _tallies(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return compute(self.each(lambda part: (part.code_counts, np.bincount(part.sizes))))

    @cached_property
    def code_counts(self) -> np.ndarray:
        """How many baskets hold each item, in the order of `items`."""
        return np.sum([counts for counts, _ in self._tallies], axis=0)

    @property
    def part_sizes(self) -> tuple[np.ndarray, ...]:
        """The baskets in each part, and the purchases."""
        return tuple(np.array([tally[i].sum() for tally in self._tallies]) for i in (1, 0))

    @property
    def distinct_sizes(self) -> np.ndarray:
        return np.unique(np.concatenate([np.flatnonzero(sizes) for _, sizes in self._tallies]))

    def __len__(self) -> int:
        return int(self.part_sizes[0].sum())

    def __repr__(self) -> str:
        return f"{len(self):,} baskets of {len(self.items):,} items, in {len(self.parts):,} part(s)"

    item_counts: Any = Baskets.item_counts

    def count(self, items: Items) -> int:
        """How many baskets hold all these items."""
        return self.total(Baskets.count, self.items[positions(items, self.items)])

    def support(self, items: Items) -> float:
        """The share of baskets that hold all these items."""
        return float(ratio(self.count(items), len(self)))

    def only(self, items: Items) -> Partitions:
        """Just these items. Every basket stays."""
        kept = self.items[positions(items, self.items)]
        return self.changed(Baskets.over, kept, items=kept)

    def commonest(self, n: int) -> Partitions:
        """Just the n items that the most baskets hold."""
        check_number("n", n, 1, whole=True)
        return self.only(self.item_counts().index[:n])


def check_log(baskets: Any) -> None:
    if not isinstance(baskets, Partitions):
        check_baskets(baskets)


def _apply(work: Callable, arguments: tuple, part: Baskets) -> Any:
    return work(copy(part), *arguments)  # What is cached on a copy does not swell the stored part.


def _call(job: Callable, part: Baskets) -> Any:
    return job(part)
