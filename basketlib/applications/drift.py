"""Following a shop over time: has the company that items keep changed, and whose?"""

from collections import deque
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from basketlib._base.checks import check_number, seeded
from basketlib._base.errors import BasketError
from basketlib.applications.compare import customer_numbers
from basketlib.baskets import Baskets, check_baskets
from basketlib.catalogue.pairs import BasketPairs, PairCounts, giants_in, pair_counts
from basketlib.mining.results import smallest
from basketlib.tree import Tree, build_tree

PARTS = 40
MOVED = ["change", "was_with", "now_with"]


def batches(baskets: Baskets, every: str | int = "W") -> Iterator[tuple[Hashable, Baskets]]:
    """The log in order of time, as (label, baskets): by "D", "W" or "M", or so many at a time."""
    check_baskets(baskets, "batches")
    if not isinstance(every, str):
        check_number("every", every, 1, whole=True)
        times = np.arange(len(baskets)) if baskets.times is None else baskets.times
        order, firsts = times.argsort(kind="stable"), range(0, len(baskets), every)
        return enumerate((baskets[order[first : first + every]] for first in firsts), 1)
    if baskets.times is None or baskets.times.hasnans:
        raise BasketError("Not every basket has a time. Read them with time=, or give a number.")
    try:
        periods = baskets.times.tz_localize(None).to_period(every)
    except ValueError:
        raise BasketError(
            f'every must be a period such as "D", "W" or "M", not {every!r}.'
        ) from None
    return (
        (period.start_time, baskets[periods == period]) for period in periods.unique().sort_values()
    )


class Change(NamedTuple):
    """How one window differs from the window before it."""

    label: Hashable
    p_value: float
    alarm: bool
    tree_change: float  # 1 - the correlation between the two trees' heights for each pair.
    moved: pd.DataFrame  # For each item that moved: how far, and its companion then and now.


class Tracker:
    """Feed it batches. It compares the last `window` of them with the `window` before.

    The test is on the `n_items` best sellers of those two windows. It deals their baskets out
    between the two at random, again and again, to learn how large a change chance alone gives.
    Where customers are known, all that one of them bought in a window is dealt together. The
    alarm sounds by chance in at most a share `alpha` of windows. Giant baskets are set aside,
    with a warning.
    """

    def __init__(
        self, window: int = 1, alpha: float = 0.01, n_items: int = 200, seed: int | None = 0
    ) -> None:
        check_number("window", window, 1, whole=True)
        check_number("alpha", alpha, 0.0005, 0.5)
        check_number("n_items", n_items, 3, 1000, whole=True)
        self.window, self.alpha, self.n_items = window, alpha, n_items
        self.changes: list[Change] = []
        self._rng, self._seen = seeded(seed), 0
        self._batches: deque[Baskets] = deque()
        self._now = self._before = pair_counts(Baskets.from_lists([])).summed()

    @property
    def counts(self) -> PairCounts:
        """The pair counts of the current window. `build_tree` takes them."""
        return self._now

    def add(self, batch: Baskets, label: Hashable = None) -> Change | None:
        """Take in a batch, and let the oldest go. Until both windows are full, it gives None."""
        check_baskets(batch, "Tracker.add")
        if (is_giant := giants_in(batch)).any():
            batch = batch[~is_giant]
        self._seen += 1
        self._batches.append(batch)
        self._now += pair_counts(batch)
        if len(self._batches) > self.window:
            leaving = pair_counts(self._batches[-self.window - 1]).summed()
            self._now, self._before = self._now - leaving, self._before + leaving
        if len(self._batches) > 2 * self.window:
            self._before -= pair_counts(self._batches.popleft())
        if len(self._batches) < 2 * self.window:
            return None
        self.changes.append(self._compare(self._seen if label is None else label))
        return self.changes[-1]

    def history(self) -> pd.DataFrame:
        """A row for each comparison so far."""
        rows = [(*change[:-1], tuple(change.moved.index)) for change in self.changes]
        return pd.DataFrame(rows, columns=Change._fields).set_index("label")

    def _compare(self, label: Hashable) -> Change:
        before = self._before.over(self._now.items)
        sales = self._now.counts + before.counts
        kept = np.sort(smallest(-sales, self.n_items))
        items = before.items[kept[sales[kept] > 0]]
        sides = [before.over(items), self._now.over(items)]
        if len(items) < 3 or not all(side.totals.any() for side in sides):
            return Change(label, 1.0, False, np.nan, pd.DataFrame(index=items[:0], columns=MOVED))

        bonds, is_new = self._parts(items, *map(len, sides))
        deals = [is_new, *(self._rng.permutation(is_new) for _ in range(int(2 / self.alpha) - 1))]
        blocks = np.array_split(deals, 1 + len(deals) * len(items) ** 2 // 500_000)
        turns = np.vstack([_turns(*_surprises(bonds, block)) for block in blocks])
        # Taking the largest over all items, in every deal too, allows for the number of items.
        excess = turns - turns.mean(axis=0)
        scores = excess / (turns.std(axis=0) + 1e-6)
        p_values = (scores.max(axis=1)[:, None] >= scores[0] - 1e-6).mean(axis=0)
        flagged = p_values <= self.alpha
        old, new = _surprises(bonds, is_new[None])
        moved = _movers(items, old[0], new[0], excess[0] * flagged)
        change = _tree_change(*map(build_tree, sides))
        return Change(label, float(p_values.min()), bool(flagged.any()), change, moved)

    def _parts(self, items: pd.Index, n_before: int, n_now: int) -> tuple[np.ndarray, np.ndarray]:
        """The bonds of random parts of nearly equal size, and which parts are of the new window."""
        from scipy.sparse import vstack

        n_new = int(np.clip(round(PARTS * n_now / (n_before + n_now)), 1, PARTS - 1))
        squares = []
        for some, n_parts in [
            (list(self._batches)[: self.window], PARTS - n_new),
            (list(self._batches)[self.window :], n_new),
        ]:
            bonds = [BasketPairs(batch, items).bonds for batch in some]
            votes = vstack([each.left.T for each in bonds], "csr")
            ticks = vstack([each.right for each in bonds], "csr")
            customers = customer_numbers(some)
            for part in np.array_split(self._rng.permutation(customers.max() + 1), n_parts):
                rows = np.flatnonzero(np.isin(customers, part))
                squares.append((votes[rows].T @ ticks[rows]).toarray().astype(np.float32))
                np.fill_diagonal(squares[-1], 0)
        return np.array(squares), np.arange(PARTS) >= PARTS - n_new


def _surprises(bonds: np.ndarray, deals: np.ndarray) -> Iterator[np.ndarray]:
    """For the old side of each deal, then the new: ln(each bond / the bond expected)."""
    for side in (~deals, deals):
        squares = np.tensordot(side.astype(bonds.dtype), bonds, 1)
        totals = squares.sum(axis=2, keepdims=True)
        shares = totals / (totals.sum(axis=1, keepdims=True) + 1e-9)
        expected = totals * shares.transpose(0, 2, 1)
        expected += 0.5  # In place, since fresh arrays of this size take most of the time.
        squares += 0.5
        squares /= expected
        np.einsum("kii->ki", squares)[:] = 1
        yield np.log(squares, out=squares)


def _turns(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """How far each row of surprises turns, from 0 to 2: one less their cosine."""
    both, left, right = (np.einsum("...j,...j", *p) for p in [(old, new), (old, old), (new, new)])
    return 1 - both / (np.sqrt(left * right) + 1e-9)


def _movers(items: pd.Index, old: np.ndarray, new: np.ndarray, excess: np.ndarray) -> pd.DataFrame:
    """An item that loses or gains a companion turns too: but less, and only on its account."""
    stayed, rows = np.ones(len(items), bool), {}
    for i in np.argsort(-excess, kind="stable")[: np.count_nonzero(excess > excess.max() / 2)]:
        explained = _turns(old[i], new[i]) - _turns(old[i, stayed], new[i, stayed])
        if explained < excess[i] / 2:
            stayed[i] = False
            closest = (items[row.argmax()] if row.max() > 0 else None for row in (old[i], new[i]))
            rows[i] = (float(excess[i]), *closest)
    return pd.DataFrame(rows.values(), items[list(rows)], MOVED)


def _tree_change(before: Tree, after: Tree) -> float:
    heights = [tree.pair_distances()[1] for tree in (before, after)]
    return float(1 - np.corrcoef(heights)[0, 1]) if all(np.ptp(heights, axis=1) > 1e-12) else np.nan
