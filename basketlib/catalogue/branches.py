"""Questions about the branches of a large tree, answered for all of them at once."""

from collections.abc import Callable

import numpy as np

from basketlib.dendrogram import Dendrogram
from basketlib.jaccard import jaccard


def sums(tree: Dendrogram, values: np.ndarray) -> np.ndarray:
    """Given a value for each item, the total under each node."""
    running = np.append(0, np.cumsum(values[tree.leaf_order]))
    return running[tree.firsts + tree.sizes] - running[tree.firsts]


def above(tree: Dendrogram, item: int) -> np.ndarray:
    """The nodes that hold the item with this code, from its first merge to the root."""
    place = tree.firsts[item]
    return np.flatnonzero((tree.firsts <= place) & (place < tree.firsts + tree.sizes))[1:]


def joins(tree: Dendrogram) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """A function that gives the merge at which each item i first joins a different item j."""
    # Of the merges whose seams lie between the two leaves, it is the last. Row r of this
    # table holds the last of every run of 2 ** r seams, and two such runs cover any stretch.
    table = [np.argsort(tree.firsts[tree.children[:, 1]]).astype(np.int32)]
    while 2 ** len(table) < len(tree.items):
        table.append(np.maximum(table[-1], np.roll(table[-1], -(2 ** (len(table) - 1)))))
    runs = np.array(table)

    def join(i: np.ndarray, j: np.ndarray) -> np.ndarray:
        a, b = tree.firsts[i], tree.firsts[j]
        low, high = np.minimum(a, b), np.maximum(a, b)
        row = np.frexp(high - low)[1] - 1
        return np.maximum(runs[row, low], runs[row, high - (1 << row)])

    return join


def likeness(tree: Dendrogram) -> Callable[[np.ndarray], float]:
    """A function that gives the Jaccard overlap of two or more items with the most similar fork."""
    join = joins(tree)

    def like(members: np.ndarray) -> float:
        members = members[np.argsort(tree.firsts[members])]
        nodes, places = len(tree.items) + join(members[:-1], members[1:]), tree.firsts[members]
        first, size = tree.firsts[nodes], tree.sizes[nodes]
        both = np.searchsorted(places, first + size) - np.searchsorted(places, first)
        return float(jaccard(both, size, len(members)).max())

    return like


def brackets(tree: Dendrogram) -> np.ndarray:
    """To draw each merge: four corners, as (height, row), from one side round to the other."""
    rows = tree.firsts[: len(tree.items)].tolist()
    for left, right in tree.children.tolist():
        rows.append((rows[left] + rows[right]) / 2)
    heights = np.append(np.zeros(len(tree.items)), tree.heights)
    corners = np.column_stack([heights, rows])[tree.children.repeat(2, axis=1)]
    corners[:, 1:3, 0] = tree.heights[:, None]
    return corners


def top_of(tree: Dendrogram, node: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The branch at a node, folded into at most k leaves: their nodes, and their merges."""
    n, first = len(tree.items), tree.firsts[node]
    inside = (tree.firsts >= first) & (tree.firsts + tree.sizes <= first + tree.sizes[node])
    kept = np.flatnonzero(inside[n:])[-(k - 1) :]
    leaves = np.setdiff1d(tree.children[kept], n + kept)
    leaves = leaves[np.argsort(tree.firsts[leaves])]
    number = {old: new for new, old in enumerate([*leaves.tolist(), *(n + kept).tolist()])}
    sizes, rows = [1] * len(leaves), []
    for (left, right), height in zip(tree.children[kept], tree.heights[kept], strict=True):
        sizes.append(sizes[number[left]] + sizes[number[right]])
        rows.append((number[left], number[right], height, sizes[-1]))
    return leaves, np.array(rows, float)
