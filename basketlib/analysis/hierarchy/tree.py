"""The tree that forms when the closest clusters of items are merged, again and again."""

import math
import warnings
from functools import cached_property

import numpy as np
import pandas as pd

from basketlib.analysis.hierarchy.distances import distance_square
from basketlib.data.baskets import Baskets
from basketlib.data.errors import BasketError, check_choice, check_number

LINKAGES = ["single", "complete", "average", "ward"]


def build_tree(baskets: Baskets, metric: str = "jaccard", linkage: str = "average") -> "Tree":
    """Grow the tree of items.

    `linkage` is the distance between two clusters: that of their closest pair ("single"), their
    farthest pair ("complete"), the mean of all pairs ("average"), or the spread that merging
    them adds ("ward"). Ward's method needs distances that points in space could have. The square
    roots of Jaccard distances are such, so it runs on those, and its heights are on that scale.
    """
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    check_choice("linkage", linkage, LINKAGES)
    pairs = squareform(distance_square(baskets, metric), checks=False)
    if len(baskets.items) < 2:
        raise BasketError(f"A tree needs at least two items, and there are {len(baskets.items)}.")
    if linkage == "ward":
        np.sqrt(pairs, out=pairs)
    return Tree(baskets.items, hierarchy.linkage(pairs, linkage), pairs, metric, linkage)


class Tree:
    """A hierarchy of items. Make one with `build_tree`.

    `linkage_matrix` is SciPy's: row m merges two nodes, at a height, into a node of some size.
    Node i is `items[i]`, and the node that row m makes is numbered `len(items) + m`.
    """

    def __init__(
        self, items: pd.Index, merges: np.ndarray, pairs: np.ndarray, metric: str, linkage: str
    ) -> None:
        merges.flags.writeable = pairs.flags.writeable = False
        self.items = items
        self.linkage_matrix = merges
        self.metric = metric
        self.linkage = linkage
        self._pairs = pairs  # The distance of every pair, in SciPy's condensed order.

    @property
    def heights(self) -> np.ndarray:
        """The height of each merge, lowest first."""
        return self.linkage_matrix[:, 2]

    @cached_property
    def _layout(self) -> tuple[np.ndarray, np.ndarray]:
        """With the leaves in a row: each item's place, and where each merge's two sides meet."""
        n = len(self.items)
        sizes = [1] * n + self.linkage_matrix[:, 3].astype(int).tolist()
        children = self.linkage_matrix[:, :2].astype(int).tolist()
        first = [0] * (2 * n - 1)
        for merge in reversed(range(n - 1)):
            left, right = children[merge]
            first[left] = first[n + merge]
            first[right] = first[left] + sizes[left]
        return np.array(first[:n]), np.array([first[right] for _, right in children])

    @property
    def leaf_order(self) -> np.ndarray:
        """Positions in `items`, arranged so that no branches cross."""
        return np.argsort(self._layout[0])

    def cut(self, k: int) -> pd.Series:
        """Exactly k clusters, numbered from 1 in leaf order. Warns if the cut is arbitrary."""
        if self.is_arbitrary(k):
            warnings.warn(
                f"The split into {k} clusters is arbitrary: it separates merges of equal height, "
                "so another split fits the baskets just as well.",
                stacklevel=2,
            )
        return pd.Series(self.cluster_numbers(k), self.items, name="cluster")

    def cluster_numbers(self, k: int) -> np.ndarray:
        """The cut as a bare array, in the order of `items`. It undoes the last k - 1 merges."""
        places, seams = self._layout
        return np.searchsorted(np.sort(seams[self._merges_kept(k) :]), places, side="right") + 1

    def is_arbitrary(self, k: int) -> bool:
        """Whether a cut into k has to choose between merges of equal height."""
        kept = self._merges_kept(k)
        return 0 < kept < len(self.heights) and math.isclose(*self.heights[kept - 1 : kept + 1])

    def _merges_kept(self, k: int) -> int:
        check_number("The number of clusters", k, 1, len(self.items), whole=True)
        return len(self.items) - k

    def distances(self) -> pd.DataFrame:
        """The square of distances that the tree was grown from."""
        from scipy.spatial.distance import squareform

        return pd.DataFrame(squareform(self._pairs), self.items, self.items, copy=False)

    def pair_distances(self) -> tuple[np.ndarray, np.ndarray]:
        """For every pair: its distance, and the height at which it joins (cophenetic distance).

        Pairs come in the order of `itertools.combinations(tree.items, 2)`.
        """
        from scipy.cluster.hierarchy import cophenet

        return self._pairs, cophenet(self.linkage_matrix)

    @cached_property
    def cophenetic_correlation(self) -> float:
        """Pearson's correlation of those two distances, or NaN if either does not vary."""
        original = self._pairs - self._pairs.mean()
        spread = original @ original
        if spread < 1e-20 or self.heights[-1] - self.heights[0] < 1e-12:
            return math.nan
        if self.linkage == "average":
            # Each height is the mean distance of the pairs that it joins. The correlation then
            # comes down to the ratio of the two standard deviations.
            sizes = np.append(np.ones(len(self.items)), self.linkage_matrix[:, 3])
            joined = sizes[self.linkage_matrix[:, :2].astype(int)].prod(axis=1)
            told = self.heights - joined @ self.heights / len(original)
            return min(1.0, math.sqrt(joined @ told**2 / spread))
        told = self.pair_distances()[1]
        told -= told.mean()
        return min(1.0, float(original @ told) / math.sqrt(spread * (told @ told)))

    def __repr__(self) -> str:
        text = (
            f"Tree of {len(self.items):,} items: {self.metric} distance, {self.linkage} linkage, "
            f"cophenetic correlation {self.cophenetic_correlation:.4f}"
        )
        tied = int(np.isclose(self.heights, self.heights[-1], rtol=1e-9, atol=0).sum())
        if tied > 1:
            text += f"\nIts top {tied + 1:,} branches tie, so a cut into fewer is arbitrary."
        return text
