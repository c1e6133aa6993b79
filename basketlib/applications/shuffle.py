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
    from basketlib.applications._curveball import trade  # Numba is slow to import.

    rng, codes, n_pairs = seeded(seed), baskets.codes.copy(), len(baskets) // 2
    spans = np.column_stack([baskets.starts[:-1], baskets.starts[1:]])
    for _ in range(ROUNDS):
        seats = rng.permutation(len(baskets))[: 2 * n_pairs].reshape(n_pairs, 2)
        trade(spans.take(seats, axis=0), codes, rng.random(len(codes)), len(baskets.items))
    return replace(baskets, codes=codes, amounts=None)
