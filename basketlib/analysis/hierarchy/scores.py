"""How well clusters match the true categories."""

from collections import Counter
from collections.abc import Mapping
from math import comb

import numpy as np
import pandas as pd

from basketlib.data.errors import BasketError
from basketlib.data.labels import by_item


def purity(clusters: pd.Series | Mapping, truth: pd.Series | Mapping) -> float:
    """The share of items that belong to the commonest true category of their cluster.

    More clusters can only raise it: an item alone is always pure. Items are matched by label,
    and `truth` may list items that were not clustered.
    """
    return CrossTable.from_labels(clusters, truth).purity()


def adjusted_rand(clusters: pd.Series | Mapping, truth: pd.Series | Mapping) -> float:
    """Agreement on which pairs of items belong together: 1 if perfect, about 0 by chance."""
    return CrossTable.from_labels(clusters, truth).adjusted_rand()


class CrossTable:
    """How many items each cluster takes from each category."""

    def __init__(self, clusters: np.ndarray, categories: np.ndarray) -> None:
        """Each item's cluster and category, in the same order."""
        self.clusters, self.categories = Counter(clusters.tolist()), Counter(categories.tolist())
        self.cells = Counter(zip(clusters.tolist(), categories.tolist(), strict=True))
        self.n = len(clusters)

    @classmethod
    def from_labels(cls, clusters: pd.Series | Mapping, truth: pd.Series | Mapping) -> "CrossTable":
        clusters = by_item("clusters", clusters)
        if clusters.empty:
            raise BasketError("There are no items to score.")
        truth = by_item("truth", truth, clusters.index)
        return cls(clusters.to_numpy(), truth.to_numpy())

    def purity(self) -> float:
        largest: dict[int, int] = {}
        for (cluster, _), size in self.cells.items():
            largest[cluster] = max(size, largest.get(cluster, 0))
        return sum(largest.values()) / self.n

    def adjusted_rand(self) -> float:
        both, in_cluster, in_category = (
            sum(comb(size, 2) for size in groups.values())
            for groups in (self.cells, self.clusters, self.categories)
        )
        if both == in_cluster == in_category:
            return 1.0
        by_chance = in_cluster * in_category / comb(self.n, 2)
        return (both - by_chance) / ((in_cluster + in_category) / 2 - by_chance)
