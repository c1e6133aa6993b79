"""How many baskets hold each pair of items."""

import numpy as np

from basketlib.data.baskets import Baskets


def pair_counts(baskets: Baskets) -> np.ndarray:
    """A square of counts. The diagonal counts the baskets that hold each item.

    With a row of ones and zeros for each basket in X, this is the product of X's transpose and X.
    """
    n_items, words = len(baskets.items), -(-len(baskets) // 64)
    if n_items * n_items * words > 200_000:
        matrix = baskets.matrix.astype(np.int32)
        return (matrix.T.tocsr() @ matrix).toarray()
    # A small shop is quicker with a bit for each basket: one AND then compares 64 baskets.
    ticks = np.zeros((n_items, 64 * words), bool)
    ticks.ravel()[baskets.codes * np.intp(64 * words) + baskets.rows] = True
    bits = np.packbits(ticks, axis=1).view(np.uint64)
    return np.bitwise_count(bits[:, None] & bits).sum(axis=2, dtype=np.int32)
