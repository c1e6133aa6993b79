"""A widget to find one's way round a large tree."""

import ipywidgets as w
import numpy as np
import pandas as pd

from basketlib._base.checks import check_result
from basketlib._base.errors import BasketError, listing
from basketlib._base.values import fold
from basketlib.catalogue.branches import above
from basketlib.plots import style
from basketlib.plots.trees import branch_labels, draw_lines
from basketlib.tree import Tree
from basketlib.widgets.controls import Ladder, labelled
from basketlib.widgets.live import Panel, figures, text
from basketlib.widgets.picture import Picture
from basketlib.widgets.search import Search

ROWS = 18


def tree_browser(tree: Tree, search: str = "") -> Panel:
    """Search for an item and open its branch. Zoom out, and the branch folds into named rows."""
    check_result("build_tree", tree, Tree)
    picture = Picture("A branch of the tree, with a row for each part", 4.2, (0.73, 0, 0.26, 1))
    ax, placed, left_out = picture.axes[0], Search(tree.counts), Search(pd.Series(0, tree.left_out))
    ax.set(xlim=(0, 1), ylim=(ROWS - 0.5, -0.5))
    ax.set_axis_off()

    def update(search: str, match: int, most: int) -> str:
        rare = tree.left_out[left_out.matches(search)] if search.strip() else []
        if len(rare) and (not len(placed.matches(search)) or fold(rare[0]) == fold(search)):
            raise BasketError(f"Too rare to place, and so left out: {listing(rare, 5)}.")
        found = placed.find(search)
        controls["match"].max = len(found)
        match = min(match, len(found))
        item = found[match - 1]
        nodes = above(tree, item)
        node = nodes[np.count_nonzero(tree.sizes[nodes[1:]] <= most)]
        folded = tree.folded(ROWS, node)
        row = np.searchsorted(folded.items.get_level_values("first"), tree.firsts[item], "right")
        low, high = folded.heights[[0, -1]]
        with picture.redraw():
            draw_lines(ax, folded)
            line = ax.lines[0]  # Stretch the heights of this branch across the picture.
            line.set_xdata(0.1 + 0.88 * (np.array(line.get_xdata()) - low) / (high - low + 1e-12))
            for y, label in enumerate(branch_labels(folded)):
                colour = style.BLUE if y == row - 1 else style.INK
                label = f"▶ {label}" if y == row - 1 else label
                ax.text(-0.02, y + 0.2, label, ha="right", c=colour, size=11, parse_math=False)
        shown = {
            f"match {match:,} of {len(found):,}": text(tree.items[item]),
            "baskets": f"{tree.counts.iloc[item]:,}",
            "items in branch": f"{tree.sizes[node]:,}",
        }
        return figures(shown, "Too little evidence: its place is a guess." if thin[item] else "")

    thin, n = tree.thin.to_numpy(), len(tree.items)
    steps = [*(4**power for power in range(1, 10) if 4**power < n), n]
    controls = {
        "search": w.Text(search, placeholder="part of a name", **labelled("Item", 260)),
        "match": w.BoundedIntText(1, min=1, max=n, **labelled("Match", 130)),
        "most": Ladder("Branch of up to", steps, min(16, n), 400),
    }
    controls["search"].observe(lambda _: setattr(controls["match"], "value", 1), "value")
    return Panel(update, controls, picture)
