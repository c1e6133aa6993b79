"""Widgets that replay Apriori and FP-Growth."""

from itertools import islice

import ipywidgets as w

from basketlib._base.checks import check_number
from basketlib._base.errors import BasketError
from basketlib.baskets import Baskets, check_baskets
from basketlib.mining.results import spell
from basketlib.plots.searches import draw_fp_tree, draw_lattice, frame_fp_tree, frame_lattice
from basketlib.searches import apriori_steps, fp_growth_steps, fp_tree_steps
from basketlib.widgets.controls import labelled, player
from basketlib.widgets.live import Panel, figures, text
from basketlib.widgets.picture import Picture

MOST_BASKETS = 1000


def apriori_player(baskets: Baskets, min_count: int) -> Panel:
    """Play Apriori a level at a time, on up to five items."""
    _check(baskets, min_count, "apriori_player")
    items = baskets.items.tolist()
    picture = Picture("The lattice of itemsets, coloured by what Apriori did", 4.6, (0, 0, 1, 1))
    frame_lattice(picture.axes[0], items)

    def update(level: int, min_count: int) -> str:
        levels = list(islice(apriori_steps(baskets, min_count), level))
        with picture.redraw():
            draw_lattice(picture.axes[0], items, levels)
        counted = sum(len(each.counted) for each in levels)
        frequent = sum(len(each.frequent) for each in levels)
        shown = {"counted": f"{counted} of {2 ** len(items) - 1}", "frequent": str(frequent)}
        note = "No candidates are left." if len(levels) < level else ""
        if level and not note and (pruned := levels[-1].pruned):
            candidate, blame = next(iter(pruned.items()))
            note = f"Pruned {spell(candidate)}, since {spell(blame)} is rare"
            note += f" (and {len(pruned) - 1} more)." if len(pruned) > 1 else "."
        return figures(shown, note)

    level = w.IntSlider(0, 0, len(items), **labelled("Level", 280))
    least = w.IntSlider(min_count, 1, max(min_count, len(baskets)), **labelled("Minimum count"))
    return Panel(
        update, {"level": level, "min_count": least}, picture, [player(level), level, least]
    )


def fp_tree_player(baskets: Baskets, min_count: int) -> Panel:
    """Grow an FP-tree a basket at a time."""
    _check(baskets, min_count, "fp_tree_player")
    lists = baskets.to_lists()
    picture = Picture("The FP-tree so far, with the newest path coloured", 4, (0, 0, 1, 1))
    steps: list[tuple[tuple, dict]] = [((), {})]
    for path, tree in fp_tree_steps(baskets, min_count):
        steps.append((path, dict(tree.paths())))
        frame_fp_tree(picture.axes[0], steps[-1][1])

    def update(basket: int) -> str:
        path, paths = steps[basket]
        with picture.redraw():
            marked = [path[:end] for end in range(1, len(path) + 1)]
            draw_fp_tree(picture.axes[0], paths, steps[-1][1], marked)
        note = f"{spell(lists[basket - 1], 8)} goes in as {' → '.join(map(str, path)) or 'nothing'}"
        shown = {"nodes": str(len(paths)), "purchases": str(sum(paths.values()))}
        return figures(shown, note if basket else "The tree starts empty.")

    slider = w.IntSlider(0, 0, len(baskets), **labelled("Basket", 480))
    return Panel(update, {"basket": slider}, picture, [player(slider), slider])


def fp_growth_player(baskets: Baskets, min_count: int) -> Panel:
    """Mine an FP-tree an itemset at a time."""
    _check(baskets, min_count, "fp_growth_player")
    *_, (_, tree) = fp_tree_steps(baskets, min_count)
    alt = "A tree, and the smaller tree made from the paths above one item"
    picture = Picture(alt, 4.2, (0, 0, 0.6, 0.92), (0.66, 0, 0.34, 0.92))
    for ax, title in zip(picture.axes, ["Found in this tree", "Its conditional tree"], strict=True):
        frame_fp_tree(ax, dict(tree.paths()))
        ax.set_title(title)
    steps = list(islice(fp_growth_steps(tree, min_count), 1001))
    if not 0 < len(steps) <= 1000:
        raise BasketError("The player needs 1 to 1,000 frequent itemsets. Change min_count.")

    def update(step: int) -> str:
        found = steps[step - 1]
        source, conditional = dict(found.source.paths()), dict(found.conditional.paths())
        marked = [path for path in source if path[-1] == found.itemset[0]]
        with picture.redraw():
            draw_fp_tree(picture.axes[0], source, source, marked)
            draw_fp_tree(picture.axes[1], conditional, conditional, [])
        total = " + ".join(str(source[path]) for path in marked)
        count = f"{total} = {found.baskets}" if len(marked) > 1 else total
        where = f"the conditional tree of {spell(found.itemset[1:])}"
        shown = {"found": text(spell(found.itemset)), "count": count}
        return figures(shown, f"in {where if found.itemset[1:] else 'the whole tree'}")

    slider = w.IntSlider(1, 1, len(steps), **labelled("Itemset", 480))
    return Panel(update, {"step": slider}, picture, [player(slider), slider])


def _check(baskets: Baskets, min_count: int, caller: str) -> None:
    check_baskets(baskets, caller)
    check_number("The number of baskets to replay", len(baskets), 1, MOST_BASKETS, whole=True)
    check_number("min_count", min_count, 1, whole=True)
