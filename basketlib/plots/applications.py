"""Pictures of floor plans, of change over time, and of alarms."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator

from basketlib._base.checks import check_result
from basketlib._base.errors import BasketError
from basketlib._base.labels import Items, by_item, positions
from basketlib.plots import style
from basketlib.plots.sweeps import CURVES


def floor(
    plan: pd.DataFrame,
    truth: style.Truth = None,
    basket: Items = (),
    *,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The aisles from above. `truth` colours the items, and those of `basket` get a white dot."""
    check_result("plan_shelves", plan, pd.DataFrame, "aisle", "place")
    ax = style.axes(ax, 10, 4.5)
    n_aisles, depth = plan["aisle"].max(), plan["place"].max()
    faces = [style.GREY] * len(plan)
    if truth is not None:
        categories = by_item("truth", truth, plan.index)
        colours = style.category_colours(categories)
        faces = [colours.get(category, style.GREY) for category in categories]
    cells = np.ones((depth, 3 * n_aisles, 4))  # An aisle is two columns of shelf and one of floor.
    for side in (3, 2):
        cells[plan["place"] - 1, 3 * plan["aisle"] - side] = to_rgba_array(faces)
    extent = (2 / 3, n_aisles + 2 / 3, 0.5, depth + 0.5)
    ax.imshow(cells, aspect="auto", origin="lower", extent=extent, interpolation="nearest")
    wanted = plan.iloc[positions(basket, plan.index)]
    ax.scatter(wanted["aisle"], wanted["place"], 110, "white", edgecolors=style.INK, lw=2)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    style.category_legend(ax, plan.index, truth)
    finding = f"{len(plan):,} items in {n_aisles} aisles"
    style.name(ax, finding if title is None else title, "aisle", "place in the aisle")
    return ax


def changes(history: pd.DataFrame, *, title: str | None = None, ax: Axes | None = None) -> Axes:
    """From `Tracker.history()`: how much the tree changed at each step, with the alarms marked."""
    check_result("tracker.history()", history, pd.DataFrame, "tree_change", "alarm")
    if history.empty:
        raise BasketError("There is no history yet. A tracker needs two windows of batches.")
    ax = style.axes(ax, 10, 3.8)
    alarms = history["tree_change"][history["alarm"]].fillna(0)
    ax.plot(history["tree_change"], color=style.BLUE, linewidth=2)
    dots = ax.scatter(alarms.index, alarms, 80, style.RED, zorder=3)
    style.legend(ax, [dots], ["alarm"], loc="upper left")
    ax.set_ylim(0, 1.3 * ax.get_ylim()[1])  # With room for the legend.
    if isinstance(history.index, pd.DatetimeIndex):
        ax.xaxis.set_major_formatter(ConciseDateFormatter(AutoDateLocator(), show_offset=False))
    elif history.index.dtype.kind in "iu":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    finding = f"{len(alarms)} alarm(s) in {len(history)} windows"
    style.name(ax, finding if title is None else title, "window", "change in the tree")
    return ax


def precision_recall(
    curves: Mapping[str, pd.DataFrame], *, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """A curve for each named result of `precision_recall`."""
    if not isinstance(curves, Mapping):
        raise BasketError('Give each curve a name: {"score": precision_recall(scores, truth)}.')
    for curve in curves.values():
        check_result("precision_recall", curve, pd.DataFrame, "precision", "recall")
    ax = style.axes(ax, 7, 4.5)
    lines = []
    for curve, colour, dashes in zip(curves.values(), cycle(CURVES), cycle(["-", "--"])):
        lines += ax.plot(curve["recall"], curve["precision"], c=colour, ls=dashes, lw=2)
    ax.set(xlim=(0, 1), ylim=(0, 1.03))
    style.legend(ax, lines, curves, loc="upper right")
    finding = "Catching more means more false alarms" if title is None else title
    style.name(ax, finding, "recall: the share caught", "precision: the share rightly flagged")
    return ax
