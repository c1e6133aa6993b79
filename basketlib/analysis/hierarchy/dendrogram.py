"""The shape of a tree: its merges, the order of its leaves, and the ways to cut it."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from basketlib.data.errors import check_number


class Dendrogram:
    """`linkage_matrix` is SciPy's: row m merges two nodes, at a height, into a node of some size.

    Node i is `items[i]`, and the node that row m makes is numbered `len(items) + m`.
    """

    def __init__(self, items: pd.Index, merges: np.ndarray) -> None:
        self.items = items
        self.linkage_matrix = merges

    @property
    def heights(self) -> np.ndarray:
        """The height of each merge, lowest first."""
        return self.linkage_matrix[:, 2]

    @cached_property
    def children(self) -> np.ndarray:
        return self.linkage_matrix[:, :2].astype(int)

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many items are under each node."""
        return np.append(np.ones(len(self.items), int), self.linkage_matrix[:, 3].astype(int))

    @cached_property
    def firsts(self) -> np.ndarray:
        """With the leaves in a row, the place of each node's first leaf."""
        n, sizes = len(self.items), self.sizes.tolist()
        first = [0] * (2 * n - 1)
        for node, (left, right) in reversed(list(enumerate(self.children.tolist(), n))):
            first[left], first[right] = first[node], first[node] + sizes[left]
        return np.array(first)

    @cached_property
    def leaf_order(self) -> np.ndarray:
        """Positions in `items`, arranged so that no branches cross."""
        return np.argsort(self.firsts[: len(self.items)])

    def cluster_numbers(self, k: int) -> np.ndarray:
        """The cut as a bare array, in the order of `items`. It undoes the last k - 1 merges."""
        seams = np.sort(self.firsts[self.children[self._merges_kept(k) :, 1]])
        return np.searchsorted(seams, self.firsts[: len(self.items)], side="right") + 1

    def is_arbitrary(self, k: int) -> bool:
        """Whether a cut into k has to choose between merges of equal height."""
        kept = self._merges_kept(k)
        return 0 < kept < len(self.heights) and math.isclose(
            *self.heights[kept - 1 : kept + 1], abs_tol=1e-12
        )

    def _merges_kept(self, k: int) -> int:
        check_number("The number of clusters", k, 1, len(self.items), whole=True)
        return len(self.items) - k

    def flipped(self, which: np.ndarray) -> "Dendrogram":
        """The same tree, with the two sides of these merges swapped."""
        merges = self.linkage_matrix.copy()
        merges[which, :2] = merges[which, 1::-1]
        return Dendrogram(self.items, merges)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Given a value for each item, the total under each node."""
        running = np.append(0, np.cumsum(values[self.leaf_order]))
        return running[self.firsts + self.sizes] - running[self.firsts]

    def above(self, item: int) -> np.ndarray:
        """The nodes that hold the item at this position, from its first merge to the root."""
        n, place = len(self.items), self.firsts[item]
        return n + np.flatnonzero(
            (self.firsts <= place)[n:] & (self.firsts + self.sizes > place)[n:]
        )

    def joins(self) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        """A function that gives the merge at which each item i first joins a different item j."""
        # Of the merges whose seams lie between the two leaves, it is the last. Row r of this
        # table holds the last of every run of 2 ** r seams, and two such runs cover any stretch.
        table = [np.argsort(self.firsts[self.children[:, 1]]).astype(np.int32)]
        while 2 ** len(table) < len(self.items):
            table.append(np.maximum(table[-1], np.roll(table[-1], -(2 ** (len(table) - 1)))))
        runs = np.array(table)

        def join(i: np.ndarray, j: np.ndarray) -> np.ndarray:
            a, b = self.firsts[i], self.firsts[j]
            low, high = np.minimum(a, b), np.maximum(a, b)
            row = np.frexp(high - low)[1] - 1
            return np.maximum(runs[row, low], runs[row, high - (1 << row)])

        return join

    def top_of(self, node: int, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The branch at a node, folded into at most k leaves: their nodes, and their merges."""
        n, first = len(self.items), self.firsts[node]
        inside = (self.firsts >= first) & (self.firsts + self.sizes <= first + self.sizes[node])
        kept = np.flatnonzero(inside[n:])[-(k - 1) :]
        leaves = np.setdiff1d(self.children[kept], n + kept)
        leaves = leaves[np.argsort(self.firsts[leaves])]
        number = {old: new for new, old in enumerate([*leaves.tolist(), *(n + kept).tolist()])}
        sizes, rows = [1] * len(leaves), []
        for (left, right), height in zip(self.children[kept], self.heights[kept], strict=True):
            sizes.append(sizes[number[left]] + sizes[number[right]])
            rows.append((number[left], number[right], height, sizes[-1]))
        return leaves, np.array(rows, float)
