"""How far apart two items are, judged by the baskets they share or the company they keep."""

import warnings

import numpy as np
import pandas as pd

from basketlib.analysis.hierarchy.profiles import profiles
from basketlib.data.errors import BasketError, check_choice
from basketlib.data.measures import SIMILARITIES
from basketlib.data.pairs import GIANT, Countable, PairCounts, pair_counts

METRICS = [*SIMILARITIES, "profile"]
MAX_ITEMS = 12_000


def item_distances(baskets: Countable, metric: str = "jaccard") -> pd.DataFrame:
    """A labelled square of distances from 0 to 1.

    "jaccard"  1 - (baskets with both) / (baskets with either).
    "cosine"   1 - (baskets with both) / (the geometric mean of the two items' counts).
    "lift"     1 / (1 + lift). Independent items are at 0.5, and rare flukes are very close.
    "npmi"     (1 - normalised pointwise mutual information) / 2. Independent items are at 0.5.
    "profile"  Close when two items keep the same company, even if never bought together.
               Unrelated items are at about 0.5.

    Under all but "profile", a pair that was never bought together is at distance 1.
    """
    pairs = checked_pairs(baskets, metric)
    return pd.DataFrame(distance_square(pairs, metric), pairs.items, pairs.items, copy=False)


def checked_pairs(baskets: Countable, metric: str) -> PairCounts:
    check_choice("metric", metric, METRICS)
    pairs = pair_counts(baskets)
    if len(pairs.items) > GIANT and (giants := pairs.sizes[-1]):
        found = f"{giants:,} of the {len(pairs):,} baskets hold(s) more than {GIANT:,} items"
        if metric == "profile" and giants > pairs.sizes[2:-1].sum():
            raise BasketError(f'{found}, too many for profile distance. Use metric="cosine".')
        effect = (
            "Profile distance ignores such baskets."
            if metric == "profile"
            else f"They link all those items. To drop them: baskets[baskets.sizes <= {GIANT}]."
        )
        warnings.warn(f"{found}. {effect}", stacklevel=3)
    return pairs


def distance_square(pairs: PairCounts, metric: str) -> np.ndarray:
    n = len(pairs.items)
    if n > MAX_ITEMS:
        raise BasketError(
            f"A square of distances between {n:,} items takes {8 * n * n / 1e9:.1f} GB, and the "
            f"limit is {MAX_ITEMS:,} items. Keep fewer, with baskets.commonest(2000) or min_count. "
            'build_tree with linkage="average" needs no square, and takes a whole catalogue.'
        )
    if metric == "profile":
        vectors = profiles(pairs)
        square = vectors @ vectors.T  # The cosines, which then become (1 - cosine) / 2 in place.
        square *= -0.5
        square += 0.5
        square.clip(0, 1, out=square)
    else:
        both, counts, square = pairs.square(), pairs.counts.astype(float), np.empty((n, n))
        for start in range(0, n, 64):  # A band at a time, so that the workings stay small.
            band = slice(start, start + 64)
            similarity = SIMILARITIES[metric](both[band], counts[band, None], counts, len(pairs))
            square[band] = 1 - similarity
    np.fill_diagonal(square, 0)
    return square
