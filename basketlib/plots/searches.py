"""Pictures of Apriori's lattice and of FP-trees."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import Patch

from basketlib._base.checks import check_result
from basketlib._base.errors import BasketError
from basketlib.plots import style
from basketlib.searches import Itemset, Level, Node

FILLS = {
    "frequent": "#A6DDF5",
    "counted, too rare": "#F5B98A",
    "never counted": "#DDDDDD",
    "still open": "white",
}
MOST_ITEMS = 5
MOST_NODES = 40


def lattice(levels: Iterable[Level], *, title: str | None = None, ax: Axes | None = None) -> Axes:
    """Every itemset of up to five items, coloured by what these steps of Apriori did with it."""
    levels = list(levels) if isinstance(levels, Iterable) else [levels]
    for level in levels:
        check_result("apriori_steps", level, Level)
    items = [item for level in levels[:1] for (item,) in level.counted]
    ax = style.axes(ax, 10, 5.6)
    frame_lattice(ax, items)
    draw_lattice(ax, items, levels)
    counted = sum(len(level.counted) for level in levels)
    finding = f"Apriori counts {counted} of the {2 ** len(items) - 1} itemsets"
    style.name(ax, finding if title is None else title)
    return ax


def frame_lattice(ax: Axes, items: list) -> None:
    if not 0 < len(items) <= MOST_ITEMS:
        raise BasketError(f"A lattice shows 1 to {MOST_ITEMS} items. Take baskets.commonest(5).")
    ax.set(xlim=(0, 1), ylim=(_depth(len(items)) + 1.8, -1.4))
    ax.set_axis_off()
    patches = [Patch(facecolor=fill, edgecolor=style.INK) for fill in FILLS.values()]
    style.legend(ax, patches, FILLS, loc="lower left", borderaxespad=0)


def draw_lattice(ax: Axes, items: list, levels: list[Level]) -> None:
    counts = {itemset: n for level in levels for itemset, n in level.counted.items()}
    frequent = {itemset for level in levels for itemset in level.frequent}
    rare = [set(itemset) for itemset in counts.keys() - frequent]
    place, boxes, fills = {}, [], []
    for size in range(1, len(items) + 1):
        row, y, reach = list(combinations(items, size)), _depth(size), _lines(size) / 2 + 0.15
        for i, itemset in enumerate(row):
            x = 0.5 + (i - (len(row) - 1) / 2) * (0.1 if size in (2, 3) else 0.13)
            place[itemset] = x, y, reach
            boxes.append(_box(x, y, 0.046 if size < 4 else 0.06 if size == 4 else 0.085, reach))
            if itemset in counts:
                fills.append(FILLS["frequent" if itemset in frequent else "counted, too rare"])
            else:
                doomed = any(each <= set(itemset) for each in rare)
                fills.append(FILLS["never counted" if doomed else "still open"])
            names = [style.shorten(item, 9) for item in itemset]
            step = 1 if size < 4 else size - 2
            lines = [" ".join(names[at : at + step]) for at in range(0, size, step)]
            _label(ax, x, y, "\n".join([*lines, str(counts.get(itemset, "·"))]))
    edges = [
        [(x, y - reach), (place[part][0], place[part][1] + place[part][2])]
        for itemset, (x, y, reach) in place.items()
        for part in combinations(itemset, len(itemset) - 1)
        if part
    ]
    _draw(ax, edges, boxes, fills)


def _lines(size: int) -> int:
    return size + 1 if size < 4 else 3


def _depth(size: int) -> float:
    """The middle of a row, in lines of text from the top."""
    return sum(_lines(above) + 1.7 for above in range(1, size)) + _lines(size) / 2 - 1


def fp_tree(tree: Node, *, title: str | None = None, ax: Axes | None = None) -> Axes:
    """An FP-tree of up to 40 nodes."""
    check_result("fp_tree_steps (the tree of a step)", tree, Node)
    paths = dict(tree.paths())
    ax = style.axes(ax, 9, 4.2)
    frame_fp_tree(ax, paths)
    draw_fp_tree(ax, paths, paths, [])
    finding = f"{len(paths)} nodes hold {sum(paths.values())} purchases"
    style.name(ax, finding if title is None else title)
    return ax


def frame_fp_tree(ax: Axes, paths: dict[Itemset, int]) -> None:
    if len(paths) > MOST_NODES:
        raise BasketError(
            f"This FP-tree has {len(paths):,} nodes, and a picture holds {MOST_NODES}. "
            "Take fewer items or baskets, such as baskets.commonest(5)[:20]."
        )
    ax.set(xlim=(0, 1), ylim=(max(map(len, paths), default=0) + 0.5, -0.5))
    ax.set_axis_off()


def draw_fp_tree(
    ax: Axes, paths: dict[Itemset, int], layout: Iterable[Itemset], marked: list[Itemset]
) -> None:
    """Draw `paths` where they stand in the tree `layout`, and colour the `marked` ones."""
    nodes: list[Itemset] = [(), *layout]
    leaves = [path for path in nodes if not any(other[:-1] == path for other in nodes if other)]
    place = {}
    for path in nodes:
        below = [i for i, leaf in enumerate(leaves) if leaf[: len(path)] == path]
        place[path] = (below[0] + below[-1] + 1) / 2 / len(leaves), len(path)
    shown = [(), *paths]
    for path in shown:
        _label(
            ax, *place[path], f"{style.shorten(path[-1], 9)}\n{paths[path]}" if path else "start"
        )
    reach = min(0.47 / len(leaves), 0.45 * ax.figure.dpi / ax.bbox.width)
    _draw(
        ax,
        [[place[path], place[path[:-1]]] for path in paths],
        [_box(*place[path], reach, 0.33) for path in shown],
        [FILLS["frequent"] if path in marked else "white" for path in shown],
    )


def _box(x: float, y: float, across: float, up: float) -> list[tuple[float, float]]:
    return [(x - across, y - up), (x + across, y - up), (x + across, y + up), (x - across, y + up)]


def _label(ax: Axes, x: float, y: float, text: str) -> None:
    ax.text(x, y, text, ha="center", va="center", fontsize=style.SMALL, parse_math=False)


def _draw(ax: Axes, edges: Any, boxes: list, fills: list[str]) -> None:
    ax.add_collection(LineCollection(edges, colors=style.GREY, zorder=1), autolim=False)
    nodes = PolyCollection(boxes, facecolors=fills, edgecolors=style.INK, zorder=2)
    ax.add_collection(nodes, autolim=False)
