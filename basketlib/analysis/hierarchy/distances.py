"""How far apart two items are, judged by the baskets they share."""

import numpy as np
import pandas as pd

from basketlib.data.baskets import Baskets, check_baskets
from basketlib.data.errors import BasketError, check_choice
from basketlib.data.measures import Counts
from basketlib.data.pairs import pair_counts

METRICS = ["jaccard"]
MAX_ITEMS = 12_000


def item_distances(baskets: Baskets, metric: str = "jaccard") -> pd.DataFrame:
    """A labelled square of distances: 0 if always bought together, 1 if never.

    Jaccard distance is 1 - (baskets with both) / (baskets with either). An item that nobody
    bought is at distance 1 from every other.
    """
    return pd.DataFrame(distance_square(baskets, metric), baskets.items, baskets.items, copy=False)


def distance_square(baskets: Baskets, metric: str) -> np.ndarray:
    check_baskets(baskets)
    check_choice("metric", metric, METRICS)
    n = len(baskets.items)
    if n > MAX_ITEMS:
        raise BasketError(
            f"A square of distances between {n:,} items takes {8 * n * n / 1e9:.1f} GB, and the "
            f"limit is {MAX_ITEMS:,} items. Keep the best sellers: baskets.commonest(2000)."
        )
    both = pair_counts(baskets)
    counts = both.diagonal().astype(float)
    square = np.empty((n, n))
    for start in range(0, n, 64):  # A band at a time, so that the workings stay small.
        band = slice(start, start + 64)
        square[band] = 1 - Counts(both[band], counts[band, None], counts, len(baskets)).jaccard()
    np.fill_diagonal(square, 0)
    return square
