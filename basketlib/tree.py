"""The tree of items: from baskets to distances, to merges, to clusters."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from basketlib._base.checks import check_choice, check_number
from basketlib._base.errors import BasketError, Option
from basketlib.baskets import Baskets, check_baskets
from basketlib.catalogue.clusters import THIN, Clustered
from basketlib.catalogue.groups import groups_in
from basketlib.catalogue.growing import common_enough, grow
from basketlib.catalogue.pairs import Countable
from basketlib.catalogue.similarities import checked_pairs, distance_square
from basketlib.distances import is_small
from basketlib.jaccard import jaccard_distances
from basketlib.linkage import LINKAGES, link
from basketlib.scores import cophenetic_correlation


def build_tree(
    baskets: Countable,
    metric: str = "profile",
    linkage: str = "average",
    *,
    min_count: int = 0,
    use_names: bool = False,
) -> "Tree":
    """Grow the tree of items. `metric` is any of those of `item_distances`.

    `linkage` is the distance between two clusters: that of their closest pair ("single"), their
    farthest pair ("complete"), the mean of all pairs ("average"), or the spread that merging
    them adds ("ward"). Ward's method runs on the square roots of the distances, and its heights
    are on that scale. With "lift" and "npmi" it is only a rule of thumb.

    Items in fewer than `min_count` baskets are left out, and listed in `tree.left_out`.
    With `use_names`, profile distance also draws together items whose names are spelled alike.

    >>> baskets = Baskets.from_lists([["gin", "tonic"], ["gin", "tonic"], ["tonic", "tea"]])
    >>> print(build_tree(baskets, "jaccard").heights.round(2))
    [0.33 0.83]
    """
    check_choice("linkage", linkage, LINKAGES)
    check_number("min_count", min_count, 0, whole=True)
    if use_names and metric != "profile":
        raise BasketError(Option("use_names"), " works only with ", Option("metric", "profile"))
    if metric == "jaccard" and not min_count and is_small(baskets):
        merges, distances = link(jaccard_distances(baskets), linkage)
        return Tree(baskets.items, merges, baskets, metric, linkage, False, distances)

    # Large shops and the other metrics take the same steps, in the folder `catalogue`.
    pairs, left_out = common_enough(checked_pairs(baskets, metric, "build_tree"), min_count)
    merges, listed, correlation = grow(pairs, metric, linkage, use_names)
    return Tree(
        pairs.items, merges, pairs, metric, linkage, use_names, listed, correlation, left_out
    )


@dataclass(eq=False, repr=False)
class Tree(Clustered):
    """A hierarchy of items. Make one with `build_tree`.

    Its shape comes from `Dendrogram`. What the baskets say of its clusters, such as `best_k`,
    `names` and `stability`, comes from `Clustered`. Wherever k is not given, `best_k` is used.

    >>> baskets = Baskets.from_lists([["gin", "tonic"], ["gin", "tonic"], ["tonic", "tea"]])
    >>> tree = build_tree(baskets, "jaccard")
    >>> tree.cut(2).to_dict(), round(tree.cophenetic_correlation, 3)
    ({'gin': 2, 'tea': 1, 'tonic': 2}, 0.866)
    """

    # A large tree is grown with no list of distances, and its correlation is found on the way.
    _distances: np.ndarray | None
    _correlation: float | None = None
    _left_out: pd.Index | None = None

    @property
    def left_out(self) -> pd.Index:
        """The items below `min_count`."""
        return self.items[:0] if self._left_out is None else self._left_out

    def cut(self, k: int | None = None) -> pd.Series:
        """Exactly k clusters, numbered from 1 in leaf order. Warns if the cut is arbitrary."""
        k = self.best_k if k is None else k
        if self.is_arbitrary(k):
            warnings.warn(
                f"The split into {k} clusters is arbitrary: it separates merges of equal height, "
                "so another split fits the baskets just as well.",
                stacklevel=2,
            )
        return pd.Series(self.cluster_numbers(k), self.items, name="cluster")

    def distances(self) -> pd.DataFrame:
        """The square of distances that the tree was grown from."""
        from scipy.spatial.distance import squareform

        if self._distances is None:
            square = distance_square(self.pairs, self.metric, self.use_names)
        else:
            square = squareform(self._distances)
        return pd.DataFrame(square, self.items, self.items, copy=False)

    def pair_distances(self) -> tuple[np.ndarray, np.ndarray]:
        """For every pair: its distance, and the height at which it joins (cophenetic distance).

        Pairs come in the order of `itertools.combinations(tree.items, 2)`.
        """
        from scipy.cluster.hierarchy import cophenet
        from scipy.spatial.distance import squareform

        if self._distances is None:
            return squareform(self.distances(), checks=False), cophenet(self.linkage_matrix)
        return self._distances.copy(), cophenet(self.linkage_matrix)

    @cached_property
    def cophenetic_correlation(self) -> float:
        """The correlation of those two lists, or NaN if either does not vary."""
        if self._correlation is None:
            return cophenetic_correlation(*self.pair_distances())
        return self._correlation

    def __repr__(self) -> str:
        lines = [
            f"Tree of {len(self.items):,} items: {self.metric} distance, {self.linkage} linkage, "
            f"cophenetic correlation {self.cophenetic_correlation:.4f}"
        ]
        if not self.has_structure:
            lines.append("These baskets show no more structure than chance: trust no branch.")
        if (tied := int(np.isclose(self.heights, self.heights[-1], rtol=1e-9, atol=0).sum())) > 1:
            lines.append(f"Its top {tied + 1:,} branches tie, so a cut into fewer is arbitrary.")
        if thin := self.thin.sum():
            lines.append(f"{thin:,} item(s) have too little evidence to be placed well: see .thin")
        if left_out := len(self.left_out):
            lines.append(f"{left_out:,} item(s) are below min_count: see .left_out")
        return "\n".join(lines)


def find_groups(baskets: Baskets, *, seed: int | None = 0) -> pd.Series:
    """The name of each item's group. Only items whose place holds up are listed, and none may be.

    A group is a small branch of the tree whose members are bought together beyond chance, and
    which forms again in each half of the customers. It is named after its most typical members.

    >>> find_groups(Baskets.from_lists([["gin", "tonic"], ["tea", "milk"]] * 30)).to_dict()
    {'gin': 'gin, tonic', 'tonic': 'gin, tonic', 'milk': 'milk, tea', 'tea': 'milk, tea'}
    """
    check_baskets(baskets, "find_groups")
    if np.count_nonzero(baskets.counts >= THIN) < 2:
        return pd.Series(index=baskets.items[:0], name="group", dtype=object)
    return groups_in(build_tree(baskets, min_count=THIN), seed)
