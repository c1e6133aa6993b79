"""Widgets that grow a tree and cut it."""

import math
from functools import cache

import ipywidgets as w

from basketlib._base.errors import BasketError
from basketlib.baskets import Baskets, check_baskets
from basketlib.distances import item_distances
from basketlib.linkage import LINKAGES, merge_steps, tree_of
from basketlib.mining.results import spell
from basketlib.plots import style
from basketlib.plots.trees import draw_tree, frame_tree
from basketlib.scores import adjusted_rand, purity
from basketlib.tree import Tree, build_tree
from basketlib.widgets.controls import labelled, player
from basketlib.widgets.live import Panel, figures
from basketlib.widgets.picture import Picture


def merge_player(
    baskets: Baskets, truth: style.Truth = None, metric: str = "jaccard", linkage: str = "average"
) -> Panel:
    """Play the merges one at a time."""
    check_baskets(baskets, "merge_player")
    picture = _tree_picture(baskets, truth)
    distances = item_distances(baskets, metric)
    merges = list(merge_steps(distances, linkage))
    tree = tree_of(merges, distances.index)
    frame_tree(picture.axes[0], len(tree.items), high=max(1, tree.heights[-1]))

    def update(merge: int) -> str:
        with picture.redraw():
            draw_tree(picture.axes[0], tree, None, truth, merges=merge)
        shown = {"clusters left": str(len(tree.items) - merge)}
        if merge == 0:
            return figures(shown, "Every item starts as a cluster of its own.")
        left, right, height = merges[merge - 1]
        note = f"({spell(left, 3)}) joins ({spell(right, 3)})"
        return figures(shown | {"height": f"{height:.3f}"}, note)

    slider = w.IntSlider(0, 0, len(merges), **labelled("Merge", 480))
    return Panel(update, {"merge": slider}, picture, [player(slider), slider])


def tree_explorer(
    baskets: Baskets, truth: style.Truth = None, k: int = 2, metric: str = "jaccard"
) -> Panel:
    """Change the linkage and move the cut. With `truth`, the clusters are coloured and scored."""
    check_baskets(baskets, "tree_explorer")
    picture = _tree_picture(baskets, truth)
    n = len(baskets.items)
    grown = cache(lambda linkage: build_tree(baskets, metric, linkage))

    def update(linkage: str, k: int) -> str:
        tree = grown(linkage)
        frame_tree(picture.axes[0], n, high=max(1, math.ceil(4 * tree.heights[-1]) / 4))
        with picture.redraw():
            draw_tree(picture.axes[0], tree, k, truth)
        return scoreboard(tree, k, truth)

    grown("average").is_arbitrary(k)  # Refuses a k that the slider would silently move.
    controls = {
        "linkage": w.Dropdown(options=LINKAGES, value="average", **labelled("Linkage", 200)),
        "k": w.IntSlider(k, 1, min(n, max(k, style.MOST_LABELS)), **labelled("Clusters", 420)),
    }
    return Panel(update, controls, picture)


def scoreboard(tree: Tree, k: int, truth: style.Truth) -> str:
    shown = {}
    if truth is not None:
        clusters = dict(zip(tree.items, tree.cluster_numbers(k).tolist(), strict=True))
        shown = {"purity": purity(clusters, truth), "adjusted Rand": adjusted_rand(clusters, truth)}
    shown["cophenetic correlation"] = tree.cophenetic_correlation
    texts = {name: "undefined" if math.isnan(x) else f"{x:.3f}" for name, x in shown.items()}
    return figures(texts, "Merges tie here: the cut is arbitrary." if tree.is_arbitrary(k) else "")


def _tree_picture(baskets: Baskets, truth: style.Truth) -> Picture:
    if (n := len(baskets.items)) < 2:
        raise BasketError(f"A tree needs at least two items, and there are {n}.")
    height = max(2.5, 0.6 + 0.175 * n) if n <= style.MOST_LABELS else 4.5
    longest = max(len(style.shorten(item)) for item in baskets.items)
    left = 0.05 + 0.0105 * longest * (n <= style.MOST_LABELS)
    box = (left, 0.55 / height, (0.98 if truth is None else 0.8) - left, 1 - 0.6 / height)
    picture = Picture("The tree, with a row for each item", height, box)
    style.category_legend(picture.axes[0], baskets.items, truth)
    return picture
