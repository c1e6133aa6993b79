"""Items that keep the same company, and are bought instead of each other."""

from typing import Any

import numpy as np
import pandas as pd

from basketlib._base.labels import Items, adder, positions
from basketlib.baskets import Baskets, check_baskets
from basketlib.catalogue.chance import fitted_chances
from basketlib.catalogue.pairs import giants_in, pair_counts

MOST_ITEMS = 2000
MOST_TOGETHER = 0.8  # As a share of the meetings that are expected.
LEAST_CLOSENESS = 0.05  # It takes twice this where no customers vouch for a pair.
LEAST_EXPECTED = 0.25  # With fewer meetings expected, their absence says nothing.
LEAST_AFFINITY = 0.1
ALPHA = 0.025  # For each of the two kinds of evidence.


def substitutes(baskets: Baskets, items: Items | None = None) -> pd.DataFrame:
    """Pairs that stand in for one another, best first, among the 2,000 best sellers.

    A pair keeps the same company (`closeness`), and is `together` in fewer baskets than `expected`
    from each customer's own habits. It is listed if that shortfall is beyond chance. It is also
    listed if more of the item's `buyers` buy the substitute too (`switchers`) than chance explains.
    `p_value` is the chance of so few meetings, uncorrected: unless it is small, the pair is a lead
    and no proof.

    `item` is the weaker seller. Give `items` to see what stands in for just those, however rare.
    """
    from scipy.special import pdtr, pdtrc

    check_baskets(baskets, "substitutes")
    asked = baskets.items[positions([] if items is None else items, baskets.items)]
    if (is_giant := giants_in(baskets)).any():
        baskets = baskets[~is_giant]
    some = baskets.only(baskets.item_counts().index[:MOST_ITEMS].append(asked))
    who, n_known = _shoppers(some)
    trips = adder(who) @ some.matrix  # For each customer and item, the baskets that hold it,
    room = adder(who, baskets.sizes - 1.0) @ some.matrix  # and the other items in them.
    all_room = np.bincount(who, baskets.sizes * (baskets.sizes - 1.0), 1)

    meetings = pair_counts(some).square()
    closeness = _closeness(meetings, room.sum(axis=0), all_room.sum())
    i, j = np.nonzero(closeness > LEAST_CLOSENESS)
    closeness, together = closeness[i, j].astype(float), meetings[i, j]
    del meetings
    place = np.argsort(np.argsort(some.counts, kind="stable"))
    is_wanted = place[i] < place[j] if items is None else some.items.isin(asked)[i]

    # Fuel is bought alone, and so meets nothing. So of two expectations, the smaller counts.
    expected = np.minimum(_met(trips, np.bincount(who, None, 1))[i, j], _met(room, all_room)[i, j])
    p_values = pdtr(together, expected)
    evidence = {
        "closeness": closeness,
        "together": together,
        "expected": expected,
        "p_value": p_values,
    }
    is_listed = _discoveries(p_values, is_wanted) & (closeness > 2 * LEAST_CLOSENESS)
    score = np.sqrt(closeness * (1 - (together + 1) / (expected + 1)).clip(0))
    if n_known:
        buyers, switchers, usual, affinity = _shared_buyers(trips[:n_known] > 0, i, j)
        evidence |= {"buyers": buyers, "switchers": switchers}
        shared = np.where(switchers > 2, pdtrc(switchers - 1, usual), 1)
        is_listed |= _discoveries(shared, is_wanted) & (affinity > LEAST_AFFINITY)
        score *= affinity.clip(0.01)
    is_listed &= is_wanted & (together < MOST_TOGETHER * expected) & (expected > LEAST_EXPECTED)
    best = np.flatnonzero(is_listed)[np.argsort(-score[is_listed], kind="stable")]
    pairs = {"item": some.items[i[best]], "substitute": some.items[j[best]]}
    return pd.DataFrame(pairs | {name: each[best] for name, each in evidence.items()})


def _shoppers(baskets: Baskets) -> tuple[np.ndarray, int]:
    """Each basket's buyer as a number, and how many are known. Those come first.

    Unknown buyers count as one for each month, so that goods of different seasons are no rivals.
    """
    who = months = np.full(len(baskets), -1)
    if baskets.customers is not None:
        who = pd.factorize(baskets.customers)[0]
    if baskets.times is not None:
        months = pd.factorize(12 * baskets.times.year + baskets.times.month)[0]
    n_known = int(who.max(initial=-1)) + 1
    return np.where(who >= 0, who, n_known + 1 + months), n_known


def _met(chances: Any, totals: np.ndarray) -> np.ndarray:
    """The meetings of each pair, if each customer's purchases fell independently."""
    return (chances.T @ (chances / totals.clip(1)[:, None])).toarray()


def _closeness(meetings: np.ndarray, room: np.ndarray, all_room: float) -> np.ndarray:
    """The cosine of two items' surprises with every third item. Their own meetings are left out."""
    usual = np.outer(room, room) / max(all_room, 1)
    surprise = ((meetings - usual) / np.sqrt(usual + 1)).astype(np.float32)
    del usual
    np.fill_diagonal(surprise, 0)
    others = ((surprise**2).sum(axis=1)[:, None] - surprise**2).clip(1e-9)
    closeness = surprise @ surprise.T / np.sqrt(others * others.T)
    np.fill_diagonal(closeness, 0)
    return closeness


def _shared_buyers(buys: Any, i: np.ndarray, j: np.ndarray) -> tuple[np.ndarray, ...]:
    """For pairs: who buys the first, who buys both, as many as chance gives, and a correlation."""
    from scipy.sparse.linalg import eigsh

    buys = buys.astype(float)
    both = (buys.T @ buys).toarray()
    ranges, n_alike = np.unique(np.diff(buys.indptr), return_counts=True)
    is_some, counts = ranges > 0, np.diag(both)
    p = fitted_chances(counts, np.ones(len(counts)), ranges[is_some], n_alike[is_some])
    usual = (p * n_alike[is_some]) @ p.T
    spread = np.sqrt((counts - np.diag(usual)).clip(1))
    affinity = (both - usual) / spread / spread[:, None]
    # In a large shop, the broadest patterns are ways of life: who buys herbs buys limes too.
    if n_broad := len(counts) // 400:
        strengths, patterns = eigsh(affinity, n_broad, which="LA", v0=spread)
        affinity -= (patterns * strengths) @ patterns.T
    return counts[i].astype(int), both[i, j].astype(int), usual[i, j], affinity[i, j]


def _discoveries(p_values: np.ndarray, is_wanted: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's rule, among all the pairs or just the wanted ones.

    Of the pairs that pass, a share ALPHA may be chance.
    """
    highest = -1
    for ordered in (np.sort(p_values), np.sort(p_values[is_wanted])):
        limits = ALPHA * np.arange(1, len(ordered) + 1) / max(len(ordered), 1)
        highest = ordered[ordered <= limits].max(initial=highest)
    return p_values <= highest
