"""The merge loop, written to be read and replayed. `build_tree` is the fast way to its result."""

from collections.abc import Callable, Hashable, Iterator
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pandas as pd

from basketlib.analysis.hierarchy.dendrogram import Dendrogram
from basketlib.data.errors import BasketError, check_choice

Cluster = tuple[Hashable, ...]
SUMMARIES: dict[str, Callable] = {"single": min, "complete": max, "average": fmean}
MAX_ITEMS = 200


class Merge(NamedTuple):
    left: Cluster
    right: Cluster
    height: float


def merge_steps(distances: pd.DataFrame, linkage: str = "average") -> Iterator[Merge]:
    """Merge the two closest clusters until one is left, and yield each merge."""
    _check(distances, linkage)
    distance, summary = distances.to_dict(), SUMMARIES[linkage]

    def gap(pair: tuple[Cluster, Cluster]) -> float:
        return summary([distance[a][b] for a in pair[0] for b in pair[1]])

    clusters: list[Cluster] = [(item,) for item in distances.index]
    while len(clusters) > 1:
        left, right = min(combinations(clusters, 2), key=gap)
        clusters.remove(left)
        clusters.remove(right)
        clusters.append(left + right)
        yield Merge(left, right, gap((left, right)))


def tree_of(merges: list[Merge], items: pd.Index) -> Dendrogram:
    """The tree that these very merges build. Where distances tie, SciPy may build another."""
    node: dict[Cluster, int] = {(item,): i for i, item in enumerate(items)}
    rows = []
    for left, right, height in merges:
        rows.append([node[left], node[right], height, len(left + right)])
        node[left + right] = len(node)
    return Dendrogram(items, np.array(rows, float))


def _check(distances: pd.DataFrame, linkage: str) -> None:
    check_choice("step-by-step linkage", linkage, SUMMARIES)
    if not isinstance(distances, pd.DataFrame) or not distances.index.equals(distances.columns):
        raise BasketError("merge_steps takes the labelled square that item_distances returns.")
    if len(distances) > MAX_ITEMS:
        raise BasketError(f"merge_steps is for up to {MAX_ITEMS} items. For more, use build_tree.")
