"""What the ties between items say about clusters, with no true categories to go by."""

import numpy as np

from basketlib.analysis.hierarchy.dendrogram import Dendrogram
from basketlib.data.pairs import PairCounts


def modularities(tree: Dendrogram, pairs: PairCounts) -> np.ndarray:
    """For k = 1, 2, ...: the share of ties inside clusters, less the share expected by chance."""
    n, total = len(tree.items), pairs.totals.sum()
    if not total:
        return np.zeros(n)
    join, joined = tree.joins(), np.zeros(n - 1)
    for i, j, ties in pairs.ties():
        joined += np.bincount(join(i, j), ties, n - 1)
    # Chance shares the ties out among pairs of different items, in proportion to their totals.
    expected = tree.sums(pairs.totals)[tree.children].prod(axis=1)
    expected *= joined.sum() / expected.sum()
    # One cluster scores 0, and undoing a merge gives back what that merge gained.
    return np.append(0, np.cumsum(2 * (expected - joined)[::-1] / total))


def best_k(tree: Dendrogram, modularity: np.ndarray) -> int:
    """Of the cuts within a tenth of the highest modularity, the one in the widest gap in heights.

    Gaps narrow as clusters multiply, so each is measured against 1 / k.
    """
    ks, gaps = np.arange(2, len(tree.items)), np.diff(tree.heights)[::-1]
    scores = np.where(gaps > 1e-12, modularity[1:-1], 0)  # Tied merges give an arbitrary cut.
    if scores.max(initial=0) < 1e-9:
        return 1
    return int(ks[np.argmax(gaps * ks * (scores >= 0.9 * scores.max()))])


def typicality(pairs: PairCounts, groups: np.ndarray) -> np.ndarray:
    """Each item's ties to its own group, beyond chance. Group 0 is of no interest."""
    from scipy.sparse import csr_array

    left, right = pairs.factors(ties=True)
    wanted = np.flatnonzero(groups)
    member = csr_array(
        (np.ones(len(wanted)), (wanted, groups[wanted])), (len(groups), groups.max() + 1)
    )
    cells, inside = left[wanted].tocoo(), np.zeros(len(groups))
    if cells.nnz:
        met = (right @ member)[cells.col, groups[wanted][cells.row]]
        inside[wanted] = np.bincount(cells.row, cells.data * met, len(wanted))
    totals = pairs.totals
    shares = (np.bincount(groups, totals)[groups] - totals) / np.maximum(
        totals.sum() - totals, 1e-9
    )
    return (inside - pairs.own_ties - totals * shares).round(6)


def best_overlaps(tree: Dendrogram, clusters: np.ndarray) -> np.ndarray:
    """For clusters 1, 2, ...: the Jaccard overlap with the tree's most similar branch."""
    best = []
    for cluster in range(1, clusters.max() + 1):
        both = tree.sums(clusters == cluster)
        best.append((both / (tree.sizes + both[-1] - both)).max())
    return np.array(best)
