"""A widget that shows what `compare` found, for each of several sets of baskets."""

from collections.abc import Mapping

import ipywidgets as w
import pandas as pd

from basketlib._base.errors import BasketError
from basketlib.plots import style
from basketlib.plots.comparisons import draw_gaps, gap_legend
from basketlib.widgets.controls import labelled
from basketlib.widgets.live import Panel, figures
from basketlib.widgets.picture import Picture

ROWS = 8


def difference_viewer(comparisons: Mapping[str, pd.DataFrame]) -> Panel:
    """Given results of `compare` by name: choose one, and see which items differ most."""
    tables = list(comparisons.values()) if isinstance(comparisons, Mapping) else []
    if not tables or not all("sizes" in getattr(each, "attrs", ()) for each in tables):
        raise BasketError("difference_viewer takes a dict of names and results of compare.")
    alt = "The items that differ most, with their share of baskets in each of two sets"
    picture = Picture(alt, 3.4, (0.36, 0.16, 0.5, 0.82))
    ax = picture.axes[0]
    ax.set(ylim=(ROWS - 0.5, -0.5), yticks=[])
    style.name(ax, x="baskets that hold the item, %")
    gap_legend(ax, ["this set", "the other"])
    picture.keep_marks()

    def update(which: int, is_more: bool, by: str) -> str:
        found, sizes = tables[which], tables[which].attrs["sizes"]
        shown = found[(found["ratio"] > 1) == is_more]
        if by == "ratio":  # They come in order of difference.
            shown = shown.sort_values("ratio", ascending=not is_more, kind="stable")
        shares = 100 * shown.set_index("item")[["first_support", "second_support"]].head(ROWS)
        ax.set_xlim(0, 1.05 * shares.to_numpy().max(initial=1))
        with picture.redraw():
            draw_gaps(ax, shares)
            if shares.empty:
                ax.text(0.05, 3, "No item, beyond chance and basket size", fontsize=style.LARGE)
        numbers = {
            "items that differ": f"{len(found):,}",
            "commoner here" if is_more else "rarer here": f"{len(shown):,}",
            "basket size": f"{sizes['first']:.1f} against {sizes['second']:.1f}",
        }
        return figures(numbers, "(beyond chance)" if sizes["differs"] else "(within chance)")

    sets = [(str(name), i) for i, name in enumerate(comparisons)]
    sides = [("commoner here", True), ("rarer here", False)]
    controls = {
        "which": w.Dropdown(options=sets, **labelled("Set", 260)),
        "is_more": w.Dropdown(options=sides, **labelled("Show", 200)),
        "by": w.Dropdown(options=["difference", "ratio"], **labelled("Rank by", 190)),
    }
    return Panel(update, controls, picture)
