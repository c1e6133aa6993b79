"""Pictures of distances and trees.

A `frame_` function draws what stays put, and a `draw_` function what depends on the data.
A figure calls both. A widget calls the first once, and the second at every move of a slider.
"""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize

from basketlib._base.checks import check_number, check_result
from basketlib._base.errors import BasketError
from basketlib.catalogue.branches import brackets
from basketlib.dendrogram import Dendrogram
from basketlib.plots import style
from basketlib.tree import Tree

HEAT = "magma"


def dendrogram(
    tree: Tree,
    k: int | None = None,
    truth: style.Truth = None,
    *,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The tree, growing to the right. A line and stripes mark the cut into k clusters.

    With `truth`, each leaf gets its category's colour. Up to 60 leaves are named.
    """
    check_result("build_tree", tree, Dendrogram)
    n = len(tree.items)
    ax = style.axes(ax, 9, style.height_for(n))
    # A real shop's merges crowd together near the top, so a large tree shows just that stretch.
    low = 0 if n <= style.MOST_LABELS else np.quantile(tree.heights, 0.1) - 0.01
    frame_tree(ax, n, low, max(tree.heights[-1], low + 0.01))
    draw_tree(ax, tree, k, truth)
    style.category_legend(ax, tree.items, truth)
    if title is None:
        title = f"{n:,} items, joined between {tree.heights[0]:.2f} and {tree.heights[-1]:.2f}"
        if k is not None:
            largest = np.bincount(tree.cluster_numbers(k)).max()
            title = f"Cut into {k}, the largest cluster holds {largest:,} of {n:,} items"
            if tree.is_arbitrary(k):
                title += " (an arbitrary cut)"
    style.name(ax, title, ax.get_xlabel())
    return ax


def frame_tree(ax: Axes, n: int, low: float = 0, high: float = 1) -> None:
    ax.set(xlim=(low, high + 0.03 * (high - low)), ylim=(n - 0.5, -0.5), yticks=[])
    ax.spines["left"].set_visible(False)
    style.name(ax, x="height: the distance at which clusters merge")


def draw_tree(
    ax: Axes, tree: Dendrogram, k: int | None, truth: style.Truth, merges: int | None = None
) -> None:
    """Draw the whole tree or, with `merges`, only the first so many, and the last in red."""
    if k is not None:
        _draw_cut(ax, tree, k)
    draw_lines(ax, tree, merges)
    style.label_rows(ax, tree.items, tree.leaf_order, truth)


def draw_lines(ax: Axes, tree: Dendrogram, merges: int | None = None) -> None:
    n, corners = len(tree.items), brackets(tree)
    if n > style.MOST_LABELS:  # Hundreds of full-length leaves would be a grey wall.
        ends, stubs = corners[:, ::3, 0], tree.heights[:, None] - 0.03 * np.ptp(ax.get_xlim())
        ends[:] = np.where(tree.children < n, stubs, ends)
    lines = np.insert(corners[:merges], 4, np.nan, axis=1).reshape(-1, 2)  # NaN lifts the pen.
    ax.plot(*lines.T, color=style.INK, linewidth=1.6 if n <= style.MOST_LABELS else 0.6)
    if merges:
        ax.plot(*lines[-5:].T, color=style.RED, linewidth=4)


def _draw_cut(ax: Axes, tree: Dendrogram, k: int) -> None:
    edges = np.cumsum(np.bincount(tree.cluster_numbers(k))) - 0.5
    levels = np.concatenate([[ax.get_xlim()[0]], tree.heights, [ax.get_xlim()[1]]])
    cut = (levels[-k - 1] + levels[-k]) / 2
    stripes = [
        [(-1, top), (cut, top), (cut, bottom), (-1, bottom)]
        for top, bottom in zip(edges[:-1:2], edges[1::2], strict=True)
    ]
    ax.add_collection(PolyCollection(stripes, facecolors=style.PALE, zorder=0), autolim=False)
    ax.plot([cut, cut], [edges[0], edges[-1]], color=style.RED, linestyle="--", linewidth=2)


def branches(tree: Tree, k: int = 20, *, title: str | None = None, ax: Axes | None = None) -> Axes:
    """The top of a large tree: a row for each of k clusters, with its size and typical items."""
    check_result("build_tree", tree, Tree)
    check_number("k", k, 2, style.MOST_LABELS, whole=True)
    folded = tree.folded(k)
    n, (low, high) = len(folded.items), folded.heights[[0, -1]]
    ax = style.axes(ax, 11, max(2.5, 1.2 + 0.24 * n))
    frame_tree(ax, n, low - 0.1 * (high - low) - 0.001, high)
    draw_lines(ax, folded)
    ax.set_yticks(range(n), branch_labels(folded), parse_math=False)
    ax.tick_params(axis="y", length=0)
    finding = f"{len(tree.items):,} items in {n} branches"
    style.name(ax, finding if title is None else title, "height")
    return ax


def branch_labels(folded: Dendrogram) -> list[str]:
    """A question mark stands beside a branch whose items mostly have too little evidence."""
    labels = []
    for name, size, thin, _ in folded.items:
        label = style.shorten(name, 62) if size == 1 else f"{style.shorten(name, 62)} ({size:,})"
        labels.append(f"{label} ?" if 2 * thin > size else label)
    return labels


def distance_map(
    distances: pd.DataFrame | Tree,
    truth: style.Truth = None,
    *,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A heat map of distances: in a table's own order or, given a tree, in its leaf order."""
    if isinstance(distances, Tree):
        table, order, finding = distances.distances(), distances.leaf_order, "the tree's"
    elif isinstance(distances, pd.DataFrame) and distances.index.equals(distances.columns):
        table, order, finding = distances, np.arange(len(distances)), "the table's"
    else:
        raise BasketError("distance_map takes a tree, or the square that item_distances returns.")
    if len(table) < 2:
        raise BasketError("A map of distances needs at least two items.")
    height = style.height_for(len(table))
    ax = style.axes(ax, height + 2, height)
    scale = draw_map(ax, table.to_numpy(), order)
    frame_map(ax, len(table))
    style.label_rows(ax, table.index, order, truth)
    bar = ax.figure.colorbar(ScalarMappable(scale, HEAT), ax=ax, shrink=0.8)
    bar.set_label("distance (dark is close)", fontsize=style.NORMAL)
    bar.ax.tick_params(labelsize=style.SMALL)
    style.name(ax, f"Distances in {finding} order" if title is None else title, ax.get_xlabel())
    return ax


def frame_map(ax: Axes, n: int) -> None:
    ax.set(xlim=(-0.5, n - 0.5), ylim=(n - 0.5, -0.5), xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    style.name(ax, x="the same items, in the same order")


def draw_map(ax: Axes, square: np.ndarray, order: np.ndarray) -> Normalize:
    """Colours run from the closest pair to the farthest. Returns that scale."""
    cells = square[np.ix_(order, order)].astype(float, copy=False)
    np.fill_diagonal(cells, np.nan)
    low, high = np.nanmin(cells), np.nanmax(cells)
    scale = Normalize(low if low < high else high - 1, high)
    np.fill_diagonal(cells, scale.vmin)
    if len(order) <= style.MOST_LABELS:
        edges = np.arange(len(order) + 1) - 0.5
        ax.pcolormesh(edges, edges, cells, cmap=HEAT, norm=scale)
    else:
        ax.imshow(cells, cmap=HEAT, norm=scale, aspect="auto", interpolation_stage="data")
    return scale


def cophenetic(tree: Tree, *, title: str | None = None, ax: Axes | None = None) -> Axes:
    """A dot for each pair: its distance, against the height at which the tree joins it.

    Above 20,000 pairs, an evenly spaced sample is drawn. The correlation uses them all.
    """
    check_result("build_tree", tree, Tree)
    ax = style.axes(ax, 6, 5)
    original, told = tree.pair_distances()
    step = -(-len(original) // style.MOST_DOTS)
    ax.scatter(original[::step], told[::step], 30, style.INK, alpha=0.35, linewidths=0)
    ends = [original.min(), original.max()]
    ax.plot(ends, ends, color=style.RED, linestyle="--", zorder=0)
    finding = f"Cophenetic correlation {tree.cophenetic_correlation:.4f}"
    style.name(
        ax, finding if title is None else title, "distance of the pair", "height at which it joins"
    )
    return ax
