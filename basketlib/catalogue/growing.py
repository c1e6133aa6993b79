"""Three ways to the same merges: SciPy's on a square of distances, and two that need no square."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from basketlib._base.errors import BasketError, Message, Option
from basketlib._base.progress import in_threads
from basketlib.catalogue.pairs import PairCounts
from basketlib.catalogue.profiles import MOST_DENSE, profiles
from basketlib.catalogue.similarities import SIMILARITIES, distance_square
from basketlib.linkage import link

LARGE = 2000  # From this many items, average linkage does without the square.
LARGE_PROFILES = MOST_DENSE + 1  # Profiles need no compiled code below this.
MAX_ITEMS = 300_000


class Grown(NamedTuple):
    merges: np.ndarray  # SciPy's linkage matrix.
    distances: np.ndarray | None  # Every pair's, if they were worked out,
    correlation: float | None = None  # or else the cophenetic correlation.


def common_enough(pairs: PairCounts, min_count: int) -> tuple[PairCounts, pd.Index]:
    """The counts of the items to grow a tree from, and the items left out."""
    kept = pairs.counts >= min_count
    if (n := np.count_nonzero(kept)) < 2:
        advice = Message(" Lower ", Option("min_count"), ".") if min_count else ""
        raise BasketError(f"A tree needs at least two items, and there are {n}.", advice)
    if n > MAX_ITEMS:
        limit = f"A tree takes up to {MAX_ITEMS:,} items, not {n:,}."
        raise BasketError(f"{limit} Raise ", Option("min_count"), ".")
    return pairs.over(pairs.items[kept]), pairs.items[~kept]


def grow(pairs: PairCounts, metric: str, linkage: str, use_names: bool) -> Grown:
    large = LARGE_PROFILES if metric == "profile" else LARGE
    if linkage != "average" or len(pairs.items) < large:
        return Grown(*link(distance_square(pairs, metric, use_names), linkage))
    if metric == "profile":
        return _from_vectors(profiles(pairs, use_names))
    return _from_rows(pairs, metric)


def _from_rows(pairs: PairCounts, metric: str) -> Grown:
    from basketlib.catalogue import _rows  # Numba is slow to import.

    left, right = pairs.both
    arrays = left.indptr, left.indices, right.indptr, right.indices, right.data
    whole = [each.astype(np.int32, copy=False) for each in arrays]
    counted = _rows.Counted._make([*whole, pairs.counts.astype(float), float(len(pairs))])
    similarity, stop = _rows.compiled(SIMILARITIES[metric]), np.zeros(1, bool)
    [(merges, squares)] = in_threads(
        lambda _: _rows.merge(counted, similarity, stop), [0], lambda: stop.fill(True)
    )
    # Parts of the shop that never meet are joined last, at distance 1.
    apart = np.setdiff1d(np.arange(len(pairs.items)), merges[:, 1])
    last = np.column_stack([np.full(len(apart) - 1, apart[0]), apart[1:], np.zeros(len(apart) - 1)])
    return _in_order(np.vstack([merges, last]), squares)


def _from_vectors(vectors: np.ndarray) -> Grown:
    from basketlib.catalogue import _shortlists  # Numba is slow to import.

    n = len(vectors)
    squares = (((vectors.T @ vectors) ** 2).sum() + 2 * (vectors.sum(axis=0) ** 2).sum()) / 4
    squares = (squares + n * n / 4 - n) / 2  # Of the similarities, which are (1 + cosine) / 2.
    merges = _shortlists.merges_of(np.ascontiguousarray(vectors))
    merges[:, 2] = (1 + merges[:, 2]) / 2
    return _in_order(merges, squares)


def _in_order(merges: np.ndarray, squares: float) -> Grown:
    """From rows of (cluster, the cluster that it absorbs, similarity), in the order made.

    `squares` is the sum, over all pairs of items, of their similarity squared.
    """
    n = len(merges) + 1
    node, size, height, rows, joined = list(range(n)), [1] * n, [0.0] * n, [], []
    sides, similarities = merges[:, :2].astype(int).tolist(), merges[:, 2]
    for made, ((a, b), similarity) in enumerate(zip(sides, similarities.tolist(), strict=True), n):
        joined.append(size[a] * size[b])
        # Rounding must not put a merge below the ones inside it.
        height[a], size[a] = max(1 - similarity, height[a], height[b]), size[a] + size[b]
        rows.append((node[a], node[b], height[a], size[a]))
        node[a] = made
    matrix = np.array(rows)
    order = np.argsort(matrix[:, 2], kind="stable")
    numbers = np.append(np.arange(n), n + np.argsort(order))
    matrix[:, :2] = np.sort(numbers[matrix[:, :2].astype(int)], axis=1)

    # Each height is the mean distance of the pairs that it joins. The cophenetic correlation then
    # comes down to the spread of the heights over the spread of the distances.
    mean = np.average(similarities, weights=joined)
    told, spread = np.dot(joined, (similarities - mean) ** 2), squares - sum(joined) * mean**2
    is_flat = spread < 1e-20 or np.ptp(similarities) < 1e-12
    return Grown(matrix[order], None, math.nan if is_flat else min(1.0, math.sqrt(told / spread)))
