"""`Baskets.takings` for many itemsets at once."""

from collections.abc import Iterable

import numpy as np

from basketlib.baskets import Baskets


def takings_of(baskets: Baskets, itemsets: Iterable[tuple]) -> np.ndarray:
    """Each starts from its rarest item's baskets, and looks those up among the others'."""
    if baskets.amounts is None:
        baskets.takings()  # This says how to bring money in.
    money = baskets.sparse(baskets.amounts).tocsc()
    rows, amounts = (np.split(each, money.indptr[1:-1]) for each in (money.indices, money.data))
    code_of, found = {item: code for code, item in enumerate(baskets.items.tolist())}, []
    for itemset in itemsets:
        rarest, *others = sorted(map(code_of.__getitem__, itemset), key=baskets.counts.__getitem__)
        held, taken = rows[rarest], amounts[rarest]
        for code in others:
            at = np.minimum(np.searchsorted(rows[code], held), len(rows[code]) - 1)
            has = rows[code][at] == held
            held, taken = held[has], (taken + amounts[code][at])[has]
        found.append(taken.sum())
    return np.array(found, float)
