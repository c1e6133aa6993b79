"""The tree that forms when the closest clusters of items are merged, again and again."""

import math
import warnings
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from basketlib.analysis.hierarchy import clusters
from basketlib.analysis.hierarchy.dendrogram import Dendrogram
from basketlib.analysis.hierarchy.distances import checked_pairs
from basketlib.analysis.hierarchy.growing import condensed, grow
from basketlib.data.errors import BasketError, check_choice, check_number
from basketlib.data.export import write_csv
from basketlib.data.pairs import BasketPairs, Countable, PairCounts
from basketlib.data.progress import progress_bar

LINKAGES = ["single", "complete", "average", "ward"]
MAX_ITEMS = 300_000
THIN = 10


def build_tree(
    baskets: Countable,
    metric: str = "profile",
    linkage: str = "average",
    *,
    min_count: int = 0,
) -> "Tree":
    """Grow the tree of items. `metric` is any of those of `item_distances`.

    `linkage` is the distance between two clusters: that of their closest pair ("single"), their
    farthest pair ("complete"), the mean of all pairs ("average"), or the spread that merging
    them adds ("ward"). Ward's method needs distances that points in space could have. The square
    roots of Jaccard, cosine and profile distances are such, so it runs on square roots, and its
    heights are on that scale. With "lift" and "npmi" it is only a rule of thumb.

    Items in fewer than `min_count` baskets are left out, and listed in `tree.left_out`.
    """
    check_choice("linkage", linkage, LINKAGES)
    check_number("min_count", min_count, 0, whole=True)
    pairs = checked_pairs(baskets, metric)
    everything = pairs.items
    if min_count:
        pairs = pairs.only(np.flatnonzero(pairs.counts >= min_count))
    if (n := len(pairs.items)) < 2:
        advice = " Lower min_count." * bool(min_count)
        raise BasketError(f"A tree needs at least two items, and there are {n}.{advice}")
    if n > MAX_ITEMS:
        raise BasketError(f"A tree takes up to {MAX_ITEMS:,} items, not {n:,}. Raise min_count.")
    return Tree(pairs, metric, linkage, everything)


class Tree(Dendrogram):
    """A hierarchy of items. Make one with `build_tree`.

    Methods that take `k`, a number of clusters, use `best_k` if it is not given.
    """

    def __init__(self, pairs: PairCounts, metric: str, linkage: str, everything: pd.Index) -> None:
        merges, self._spread, self._distances = grow(pairs, metric, linkage)
        super().__init__(pairs.items, merges)
        self.metric, self.linkage = metric, linkage
        self.pairs, self._everything = pairs, everything

    @property
    def left_out(self) -> pd.Index:
        """The items below `min_count`."""
        return self._everything[~self._everything.isin(self.items)]

    @property
    def counts(self) -> pd.Series:
        """How many baskets hold each item."""
        return pd.Series(self.pairs.counts, self.items, name="count")

    @property
    def thin(self) -> pd.Series:
        """Whether each item was bought with others fewer than ten times: too few to place it."""
        return pd.Series(self.pairs.votes < THIN, self.items, name="thin")

    # Clusters

    def cut(self, k: int | None = None) -> pd.Series:
        """Exactly k clusters, numbered from 1 in leaf order. Warns if the cut is arbitrary."""
        if self.is_arbitrary(k := self._chosen(k)):
            warnings.warn(
                f"The split into {k} clusters is arbitrary: it separates merges of equal height, "
                "so another split fits the baskets just as well.",
                stacklevel=2,
            )
        return pd.Series(self.cluster_numbers(k), self.items, name="cluster")

    @cached_property
    def best_k(self) -> int:
        """Of the cuts with nearly the highest modularity, the one that stands out most clearly."""
        return clusters.best_k(self, self._modularities)

    def _chosen(self, k: int | None) -> int:
        return self.best_k if k is None else len(self.items) - self._merges_kept(k)

    def modularity(self, k: int | None = None) -> float:
        """The share of ties that stay inside the clusters, less the share expected by chance."""
        return float(self._modularities[self._chosen(k) - 1])

    @cached_property
    def _modularities(self) -> np.ndarray:
        return clusters.modularities(self, self.pairs)

    def names(self, k: int | None = None) -> pd.Series:
        """Each cluster's name: the three items with the most ties inside it, beyond chance."""
        names = self._names(self.cluster_numbers(self._chosen(k)), 3)
        return pd.Series(names, pd.RangeIndex(1, len(names) + 1, name="cluster"), name="name")

    def _names(self, groups: np.ndarray, most: int) -> list[str]:
        rows = np.flatnonzero(groups)
        keys = -clusters.typicality(self.pairs, groups), self.pairs.votes < THIN, groups
        rows = rows[np.lexsort([key[rows] for key in keys])]
        labels = self.items.to_numpy(object)
        parts = np.split(rows, np.flatnonzero(np.diff(groups[rows])) + 1)
        return [", ".join(map(str, labels[part[:most]])) for part in parts]

    def stability(self, k: int | None = None, trials: int = 20, seed: int | None = 0) -> pd.Series:
        """How well each cluster comes back when the baskets are resampled, from 0 to 1.

        Each trial draws as many baskets again, with repeats, and grows their tree. A cluster
        scores its Jaccard overlap with the most similar branch. Believe those above about 0.75.
        """
        check_number("trials", trials, 1, whole=True)
        check_number("seed", 0 if seed is None else seed, 0, whole=True)
        if not isinstance(pairs := self.pairs, BasketPairs):
            raise BasketError("Stability resamples baskets, so it needs a tree grown from Baskets.")
        numbers, rng = self.cluster_numbers(self._chosen(k)), np.random.default_rng(seed)
        scores = []
        for _ in progress_bar("resampling", trials, range(trials)):
            drawn = np.sort(rng.integers(len(pairs), size=len(pairs)))
            again = BasketPairs(pairs.baskets[drawn], pairs.whole[drawn])
            merges = grow(again, self.metric, self.linkage).merges
            scores.append(clusters.best_overlaps(Dendrogram(self.items, merges), numbers))
        index = pd.RangeIndex(1, numbers.max() + 1, name="cluster")
        return pd.Series(np.mean(scores, axis=0), index, name="stability")

    def folded(self, k: int, node: int = -1) -> Dendrogram:
        """A branch, by default the whole tree, with its top k parts as named leaves."""
        check_number("The number of rows", k, 2, whole=True)
        leaves, merges = self.top_of(node, k)
        groups = np.zeros(len(self.items), int)
        for group, leaf in enumerate(leaves, 1):
            groups[self.leaf_order[self.firsts[leaf] :][: self.sizes[leaf]]] = group
        thin = self.sums(self.pairs.votes < THIN)[leaves]
        rows = [self._names(groups, 2), self.sizes[leaves], thin, self.firsts[leaves]]
        index = pd.MultiIndex.from_arrays(rows, names=["name", "size", "thin", "first"])
        return Dendrogram(index, merges)

    def to_frame(self, levels: int | Sequence[int] | None = None) -> pd.DataFrame:
        """A row for each item in leaf order: its count, whether that is thin, and its clusters.

        `levels` lists numbers of clusters. By default: `best_k`, four times that, and sixteen.
        """
        if levels is None:
            ks = [times * self.best_k for times in (1, 4, 16)]
            levels = ks[:1] + [k for k in ks[1:] if 2 * k <= len(self.items)]
        table: dict[str, Any] = {"count": self.counts, "thin": self.thin}
        for k in np.ravel(levels).tolist():
            table[f"{k} clusters"] = self.names(k).to_numpy()[self.cluster_numbers(k) - 1]
        return pd.DataFrame(table, self.items).iloc[self.leaf_order]

    def to_csv(self, path: str | PathLike, levels: int | Sequence[int] | None = None) -> None:
        """That table, as a file that a spreadsheet opens safely."""
        write_csv([self.to_frame(levels).reset_index()], path)

    # Faithfulness

    def distances(self) -> pd.DataFrame:
        """The square of distances that the tree was grown from."""
        from scipy.spatial.distance import squareform

        return pd.DataFrame(squareform(self._condensed()), self.items, self.items, copy=False)

    def pair_distances(self) -> tuple[np.ndarray, np.ndarray]:
        """For every pair: its distance, and the height at which it joins (cophenetic distance).

        Pairs come in the order of `itertools.combinations(tree.items, 2)`.
        """
        from scipy.cluster.hierarchy import cophenet

        return self._condensed().copy(), cophenet(self.linkage_matrix)

    def _condensed(self) -> np.ndarray:
        kept = self._distances
        return condensed(self.pairs, self.metric, self.linkage) if kept is None else kept

    @cached_property
    def cophenetic_correlation(self) -> float:
        """Pearson's correlation of those two distances, or NaN if either does not vary."""
        if self._spread < 1e-20 or self.heights[-1] - self.heights[0] < 1e-12:
            return math.nan
        joined = self.sizes[self.children].prod(axis=1)
        mean = joined @ self.heights / joined.sum()
        spread = joined @ (self.heights - mean) ** 2
        # With average linkage, each height is the mean distance of the pairs that it joins. The
        # correlation then comes down to the ratio of the two standard deviations.
        shared = spread
        if self.linkage != "average":
            original, told = self.pair_distances()
            shared = original @ (told - mean)
        return min(1.0, float(shared) / math.sqrt(self._spread * spread))

    def __repr__(self) -> str:
        lines = [
            f"Tree of {len(self.items):,} items: {self.metric} distance, {self.linkage} linkage, "
            f"cophenetic correlation {self.cophenetic_correlation:.4f}"
        ]
        if (tied := int(np.isclose(self.heights, self.heights[-1], rtol=1e-9, atol=0).sum())) > 1:
            lines.append(f"Its top {tied + 1:,} branches tie, so a cut into fewer is arbitrary.")
        if thin := self.thin.sum():
            lines.append(f"{thin:,} item(s) have too little evidence to be placed well: see .thin")
        if left_out := len(self.left_out):
            lines.append(f"{left_out:,} item(s) are below min_count: see .left_out")
        return "\n".join(lines)


def check_tree(tree: Any) -> None:
    if not isinstance(tree, Tree):
        raise BasketError(f"Expected a tree, not a {type(tree).__name__}. Use build_tree(baskets).")
