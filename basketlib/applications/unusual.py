"""How unusual a basket is, given what ordinary baskets hold."""

import warnings

import numpy as np
import pandas as pd

from basketlib._base.errors import BasketError
from basketlib._base.labels import by_item
from basketlib._base.log import Log
from basketlib._base.progress import spans
from basketlib.baskets import Baskets, check_baskets
from basketlib.catalogue.pairs import (
    GIANT,
    BasketPairs,
    Countable,
    PairCounts,
    giants_in,
    pair_counts,
)
from basketlib.mining.miner import sifted

CUSHION = 5  # An item's rules start out as this many ordinary baskets.


def unusual(baskets: Baskets, ordinary: Countable) -> pd.DataFrame:
    """A row for each basket: its score, and the rule of the ordinary baskets that it breaks most.

    Something with a chance of 1 in 1,000 has a surprise of 3. An item's chance is the best
    confidence that any other item in the basket gives it or, if it is alone, its support. An item
    is also a surprise if its usual companion is missing. `score` adds up the surprises, and
    `rarity`, for comparison, adds up those of the items' supports alone.

    Giant baskets are set aside, with a warning: they teach nothing, and get no scores.
    """
    check_baskets(baskets, "unusual")
    pairs = _without_giants(ordinary)
    if not pairs.counts.any():
        raise BasketError("The ordinary baskets hold no purchases to learn from.")
    is_giant = giants_in(baskets)
    table = _scored(baskets[~is_giant], pairs).set_axis(np.flatnonzero(~is_giant))
    table = table.reindex(range(len(baskets))).set_axis(baskets.ids)
    table.loc[is_giant, "rule"] = f"set aside: it holds over {GIANT:,} items"
    return table


def _without_giants(ordinary: Countable) -> PairCounts:
    """Counts that are already written out stay as they are: they have no more memory to take."""
    pairs = pair_counts(ordinary, "unusual")
    log = pairs.baskets if isinstance(pairs, BasketPairs) else ordinary
    if not pairs.sizes[-1] or not isinstance(log, Log):
        return pairs
    found = f"{pairs.sizes[-1]:,} of the ordinary baskets, for holding over {GIANT:,} items"
    warnings.warn(f"Set aside {found}.", stacklevel=3)
    return pair_counts(sifted(log, lambda part: part.sizes <= GIANT)).over(pairs.items)


def _scored(baskets: Baskets, pairs: PairCounts) -> pd.DataFrame:
    pairs = pairs.over(pairs.items_with(baskets.items))
    both, counts, items = pairs.both.rows(), pairs.counts, pairs.items
    both.sort_indices()
    support = (counts + 0.5) / (len(pairs) + 1)

    # SciPy looks cells up quickly only when it is asked for a good share of them at once.
    cells, at_once = both.toarray() if len(items) <= 5000 else both, max(1_000_000, both.nnz // 8)

    def confidence(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        seen = cells[left, right] if len(left) else 0
        return (seen + CUSHION * support[right]) / (counts[left] + CUSHION)

    codes, rows = items.get_indexer(baskets.items)[baskets.codes], baskets.rows
    sizes = baskets.sizes[rows].astype(np.int64)
    others = both.astype(float)
    others.setdiag(0)
    others.eliminate_zeros()
    # An item that has never met another is its own companion, and so never misses it.
    companion = np.where(np.diff(others.indptr), others.argmax(axis=1), np.arange(len(items)))
    chance, has_companion, source = support[codes], companion[codes] == codes, codes.copy()
    for first, last in spans(sizes, at_once):  # Each line is set against every line of its basket.
        n, starts = sizes[first:last], np.cumsum(sizes[first:last]) - sizes[first:last]
        line = np.repeat(np.arange(first, last), n)
        left = codes[baskets.starts[rows[line]] + np.arange(len(line)) - np.repeat(starts, n)]
        given = np.where(left != codes[line], confidence(left, codes[line]), 0)
        best = np.maximum.reduceat(given, starts)
        chance[first:last] = np.where(n > 1, best, chance[first:last])
        is_best = given == np.repeat(best, n)
        source[line[is_best]] = left[is_best]
        has_companion[first:last] |= np.logical_or.reduceat(left == companion[codes[line]], starts)
    without = np.where(has_companion, 1, 1 - confidence(codes, companion[codes]))

    worst = np.lexsort([np.minimum(chance, without), rows])[baskets.starts[:-1][baskets.sizes > 0]]
    rules, labels = np.full(len(baskets), "", object), items.to_numpy(object)
    for line in worst.tolist():
        code, other = codes[line], source[line]
        if without[line] < chance[line]:
            rule = f"comes with {labels[companion[code]]} {1 - without[line]:.0%} of the time"
        else:
            rule = f"is in {chance[line]:.2%} of baskets"
            if other != code:
                rule += f" with {labels[other]}"
        rules[rows[line]] = f"{labels[code]} {rule}"
    score, rarity = (
        np.bincount(rows, -np.log10(p), len(baskets)) for p in (chance * without, support[codes])
    )
    return pd.DataFrame({"score": score, "rarity": rarity, "rule": rules}, baskets.ids)


def precision_recall(scores: pd.Series, truth: pd.Series) -> pd.DataFrame:
    """For each threshold, from the highest: how many are flagged, and the precision and recall."""
    if not isinstance(scores, pd.Series) or scores.dtype.kind not in "biuf":
        raise BasketError('scores must be one column of numbers, such as unusual(...)["score"].')
    truth = by_item("truth", truth, scores.index)
    if not truth.isin([0, 1]).all():
        raise BasketError('truth must hold True and False, such as kinds != "honest".')
    found = truth.astype(int).groupby(scores.round(9).to_numpy()).agg(["size", "sum"])
    flagged, caught = found[::-1].cumsum().to_numpy().T
    table = {
        "flagged": flagged,
        "precision": caught / flagged,
        "recall": caught / max(truth.sum(), 1),
    }
    return pd.DataFrame(table, found.index[::-1].rename("threshold"))
