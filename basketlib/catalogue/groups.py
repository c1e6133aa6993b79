"""Groups: the small branches of a tree that are real, and would form again in other baskets."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from basketlib._base.checks import seeded
from basketlib._base.progress import progress_bar
from basketlib.catalogue.branches import likeness
from basketlib.catalogue.chance import Expected
from basketlib.catalogue.clusters import THIN, Clustered
from basketlib.catalogue.pairs import BasketPairs, PairCounts

SMALL, LARGEST = 12, 60  # A branch above the first gives way to groups within it, if it has enough.
SPLITS, MANY_ITEMS = 3, 1000  # With more items than this, one split has to do.
LEAST_LIKENESS = 0.7
LEAST_CUSTOMERS = 5


def groups_in(tree: Clustered, seed: int | None = 0) -> pd.Series:
    """The name of each placed item's group, with the groups in the tree's order."""
    numbers, found = np.full(len(tree.items), -1), _search(tree, seed) if tree.has_structure else []
    for number, members in enumerate(found):
        numbers[members] = number
    placed = tree.leaf_order[numbers[tree.leaf_order] >= 0]
    names = np.array(tree.names_of(numbers, 3) if found else [], object)
    return pd.Series(names[numbers[placed]], tree.items[placed], name="group", dtype=object)


def _search(tree: Clustered, seed: int | None) -> list[np.ndarray]:
    """From the leaves up, keep for each branch the best way to divide it into groups."""
    n, bound, again = len(tree.items), _bound_members(tree), _comes_again(tree, seed)
    best: dict[int, list[np.ndarray]] = {}
    for node, (left, right) in enumerate(tree.children.tolist(), n):
        within = best.pop(left, []) + best.pop(right, [])
        is_divided = tree.sizes[node] > SMALL and 2 * sum(map(len, within)) >= tree.sizes[node]
        if tree.sizes[node] <= LARGEST and not is_divided:
            members = bound(node)
            # One group replaces those within if it places more items, or unites as many.
            if len(members) > sum(map(len, within)) - (len(within) > 1) and again(members):
                within = [members]
        best[node] = within
    return best[2 * n - 2]


def _bound_members(tree: Clustered) -> Callable[[int], np.ndarray]:
    """A function that gives those of a branch's items that are bound together beyond chance."""
    pairs, n, place = tree.pairs, len(tree.items), tree.firsts
    near = np.zeros((n, LARGEST))  # Each leaf's bonds with the next so many in the row.
    for i, j, bonds in pairs.bonded():
        close = np.flatnonzero(abs(place[i] - place[j]) < LARGEST)
        a, b = place[i[close]], place[j[close]]
        near[np.minimum(a, b), abs(a - b)] = bonds[close]

    def bound(node: int) -> np.ndarray:
        span = np.arange(place[node], place[node] + tree.sizes[node])
        codes = tree.leaf_order[span]
        seen = near[np.minimum(span[:, None], span), abs(span[:, None] - span)]
        expected = np.array(pairs.chance.of(codes[:, None], codes)) * (1 - np.eye(len(codes)))

        def evidence(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
            return pairs.chance.evidence(
                rows @ seen @ columns, Expected(*(rows @ expected @ columns))
            )

        # Each member, and each side, was picked from n others. So was the whole from all sets.
        kept = pairs.company[codes] >= THIN
        while (weak := kept & (evidence(np.eye(len(codes)), kept) < math.log(n))).any():
            kept &= ~weak
        is_left = np.arange(len(codes)) < tree.sizes[tree.children[node - n, 0]]
        is_one = evidence(kept & is_left, kept & ~is_left) >= math.log(n)
        # The members have each cleared the margin, so the whole need only beat chance.
        mean, variance, _ = kept / 2 @ expected @ kept  # Each pair is in the square twice.
        whole = pairs.chance.evidence(kept / 2 @ seen @ kept, Expected(mean, variance, 0 * mean))
        enough = math.log(20 * math.comb(n, int(kept.sum())))
        is_real = is_one and whole >= enough and _is_wide(pairs, codes[kept], whole / enough)
        return codes[kept] if is_real else codes[:0]

    return bound


def _is_wide(pairs: PairCounts, members: np.ndarray, to_spare: float) -> bool:
    """Whether many customers join these items, and enough do if each one's trips count as one."""
    if not isinstance(pairs, BasketPairs):
        return True
    buyers, starts = pairs.baskets.customer_numbers, pairs.both.left.indptr
    rows = np.concatenate([pairs.both.left.indices[starts[i] : starts[i + 1]] for i in members])
    rows, held = np.unique(rows, return_counts=True)
    _, trips = np.unique(buyers[rows[held > 1]], return_counts=True)
    repeats = trips @ trips / trips.sum()
    return bool(repeats <= min(to_spare, trips.sum() / LEAST_CUSTOMERS))


def _comes_again(tree: Clustered, seed: int | None) -> Callable[[np.ndarray], bool]:
    """A test of whether both halves of the customers, apart, grow a branch like these items."""
    if not isinstance(tree.pairs, BasketPairs):
        return lambda _: True  # Summed counts cannot be halved.
    baskets, rng, halves = tree.pairs.baskets, seeded(seed), []
    buyers = baskets.customer_numbers
    splits = SPLITS if len(tree.items) <= MANY_ITEMS else 1
    for _ in progress_bar("halving", splits, range(splits)):
        side = (rng.permutation(buyers.max() + 1) % 2 == 0)[buyers]
        halves.append([likeness(tree.regrown(baskets[each])) for each in (side, ~side)])

    def again(members: np.ndarray) -> bool:
        worse = [min(like(members) for like in pair) for pair in halves]
        return bool(np.mean(worse) >= LEAST_LIKENESS)

    return again
