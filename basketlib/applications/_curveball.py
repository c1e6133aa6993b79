"""One round of the shuffle, compiled by Numba."""

import numpy as np

from basketlib._base.compiling import kernel


@kernel
def trade(pairs: np.ndarray, codes: np.ndarray, draws: np.ndarray, n_items: int) -> None:
    """Each pair of baskets, given as two spans of `codes`, deals out the items that just one has.

    `draws` has a random number from 0 to 1 for each line.
    """
    holders, free, used = np.zeros(n_items, np.int8), np.empty(n_items, np.int64), 0
    for pair in pairs:
        for first, last in pair:
            for line in range(first, last):
                holders[codes[line]] += 1
        n_free = 0
        for first, last in pair:
            for line in range(first, last):
                item = codes[line]
                if holders[item] == 1:  # It swaps with any free line so far, or stays.
                    free[n_free] = line
                    other = free[int(draws[used] * (n_free + 1))]
                    codes[line], codes[other] = codes[other], item
                    n_free, used = n_free + 1, used + 1
                holders[item] = 0
