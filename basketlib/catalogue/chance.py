"""The bonds that chance would give, and how far the real ones are beyond them.

Chance keeps each basket's size and each item's count, and nothing else: item i is in a basket of
size s with odds a(s) * b(i). Items that sell alike are of one *kind*, and share their figures.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from basketlib._base.labels import adder

if TYPE_CHECKING:
    from basketlib.catalogue.pairs import PairCounts

# Baskets are never filled just as the model says, and a long log would show that up as a finding.
# So a pair's odds, and its bond, must each be up by more than a share; and so must a pattern.
LEAST_EFFECT, LEAST_BOND, LEAST_PATTERN = 0.15, 0.04, 0.025


def weight(sizes: np.ndarray) -> np.ndarray:
    """What a basket of two items or more adds to the bond of each of its pairs."""
    return 1 / np.sqrt(np.maximum(sizes - 1, 1))


class Expected(NamedTuple):
    """For a bond, or a sum of bonds. Each field is a number, or an array of them."""

    mean: np.ndarray
    variance: np.ndarray
    margin: np.ndarray  # The least excess that counts as a finding.


class Chance:
    def __init__(self, pairs: PairCounts) -> None:
        sizes = 2 + np.flatnonzero(pairs.sizes[2:-1])
        n_baskets, weights = pairs.sizes[sizes], weight(sizes)
        steps = np.round(100 * np.log(pairs.company + 0.1))  # A kind spans 1% of sales.
        _, self.kind, n_alike = np.unique(steps, return_inverse=True, return_counts=True)
        counts = np.bincount(self.kind, pairs.company) / n_alike
        left_out = sizes @ n_baskets - pairs.company.sum()  # These stand in as items sold once.
        p = fitted_chances(np.append(counts, 1), np.append(n_alike, left_out), sizes, n_baskets)

        # In a basket of a given size, one item leaves less room for another (Hájek, 1964).
        q = p * (1 - p)
        room = np.append(n_alike, left_out) @ q + 1e-9
        p, q, total = p[:-1], q[:-1], n_baskets * weights
        mean = np.maximum((p * total) @ p.T - (q * total / room) @ q.T, 0)
        margin = np.maximum(LEAST_EFFECT * (q * total) @ q.T, LEAST_BOND * mean)
        self.table = Expected(mean, (q * total * weights) @ q.T, margin)
        self.heaviest = weights.max(initial=1e-9)
        meetings = n_baskets * sizes * (sizes - 1)
        self.usual_weight = meetings @ weights / max(meetings.sum(), 1)

    def of(self, i: np.ndarray, j: np.ndarray) -> Expected:
        """For the pairs of items with these codes."""
        return Expected._make(each[self.kind[i], self.kind[j]] for each in self.table)

    def evidence(self, seen: np.ndarray, expected: Expected) -> np.ndarray:
        """The chance of a bond this strong is at most exp(-evidence), by Bennett's inequality."""
        variance = (1 + LEAST_EFFECT) * expected.variance + 1e-9
        x = np.maximum(seen - expected.mean - expected.margin, 0) * self.heaviest / variance
        return variance / self.heaviest**2 * ((1 + x) * np.log1p(x) - x)


def fitted_chances(
    counts: np.ndarray, n_alike: np.ndarray, sizes: np.ndarray, n_baskets: np.ndarray
) -> np.ndarray:
    """The chance that an item of each kind is in a basket of each size."""
    a, b = sizes / max(sizes @ n_baskets, 1), counts.astype(float)

    def chances() -> np.ndarray:
        return (odds := np.outer(b, a)) / (1 + odds)

    for _ in range(30 if len(sizes) else 0):  # Fit the odds to the sizes, then to the counts.
        a *= sizes / (n_alike @ chances())
        b *= counts / np.maximum(chances() @ n_baskets, 1e-300)
    return chances()


def has_structure(pairs: PairCounts) -> bool:
    """Whether the log has a pattern among its best sellers, or any one pair, beyond chance."""
    if not pairs.totals.any():
        return False
    chance, top = pairs.chance, np.sort(np.argsort(-pairs.company, kind="stable")[:500])
    seen, expected = (
        pairs.over(pairs.items[top]).bonds.rows().toarray(),
        chance.of(top[:, None], top),
    )
    doubt = expected.variance + chance.heaviest**2 + (LEAST_PATTERN * expected.mean) ** 2
    scores = (seen - expected.mean) / np.sqrt(doubt)
    np.fill_diagonal(scores, 0)
    # An item that favours small baskets has stronger bonds all round. That is no pattern.
    popularity = np.sqrt(expected.mean.sum(axis=0) / (expected.mean.sum() + 1e-9))
    apart = np.eye(len(top)) - np.outer(popularity, popularity)
    # The eigenvalues of a square of pure noise reach twice the root of its size.
    if np.linalg.eigvalsh(apart @ scores @ apart)[-1] > 2.1 * np.sqrt(len(top)):
        return True
    enough = np.log(20 * len(pairs.items) ** 2)
    found = (chance.evidence(bonds, chance.of(i, j)) for i, j, bonds in pairs.bonded())
    return any((each > enough).any() for each in found)


def bonds_to(
    pairs: PairCounts, groups: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, Expected]:
    """Each item's bonds with the other members of its target group, or with none if that is -1."""
    kind, wanted = pairs.chance.kind, np.flatnonzero(targets >= 0)
    member = adder(groups, n_groups=targets.max() + 1).T
    cells, seen = pairs.bonds.left[wanted].tocoo(), np.zeros(len(groups))
    if cells.nnz:
        met = (pairs.bonds.right @ member)[cells.col, targets[wanted][cells.row]]
        seen[wanted] = np.bincount(cells.row, cells.data * met, len(wanted))
    is_own = (targets >= 0) & (groups == targets)
    kinds = adder(kind) @ member
    sums = (
        (each @ kinds)[kind, targets] - is_own * each[kind, kind] for each in pairs.chance.table
    )
    return seen - is_own * pairs.own_bonds, Expected._make(sums)
