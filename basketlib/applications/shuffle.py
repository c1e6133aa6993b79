"""A control: the same shop with every link between items broken."""

from dataclasses import replace

import numpy as np

from basketlib._base.checks import seeded
from basketlib.baskets import Baskets, check_baskets

ROUNDS = 40


def shuffle(baskets: Baskets, seed: int | None = 0) -> Baskets:
    """Deal the items out afresh. Every basket keeps its size, and every item its count.

    This is the Curveball algorithm. In each round the baskets pair off, keep the items that both
    hold, and deal out the rest at random, so that no basket ever gets an item twice.
    Baskets keep their customers, whose habits are broken like any other link. Money is lost.
    """
    check_baskets(baskets, "shuffle")
    rng = seeded(seed)
    rows, codes = baskets.rows, baskets.codes.astype(np.int64)
    for _ in range(ROUNDS):
        # Seats 0 and 1 are a pair, and so on. A line is packed as pair, item and side, to sort.
        seats = rng.permutation(len(baskets))
        lines = np.sort(((seats >> 1) << 32 | seats & 1)[rows] | codes << 1)
        shared = np.flatnonzero(lines[1:] >> 1 == lines[:-1] >> 1)
        free = np.ones(len(lines), bool)
        free[shared] = free[shared + 1] = False
        # Putting a random number in place of the item shuffles the sides within each pair.
        dealt = lines[free]
        sides = np.sort(dealt & ~0xFFFFFFFE | rng.integers(2**31, size=len(dealt)) << 1) & 1
        lines[free] = dealt & ~1 | sides
        rows, codes = np.argsort(seats)[lines >> 32 << 1 | lines & 1], lines >> 1 & 0x7FFFFFFF
    return replace(baskets, rows=rows, codes=codes, amounts=None)
