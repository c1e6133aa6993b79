"""A picture of how far apart two numbers are, row by row."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from basketlib._base.errors import BasketError
from basketlib.plots import style

MOST_ROWS = 20
DOTS: list[dict] = [
    {"marker": "o", "markersize": 9, "linestyle": "", "color": style.BLUE},
    {"marker": "o", "markersize": 9, "linestyle": "", "color": style.INK, "fillstyle": "none"},
]


def gaps(
    table: pd.DataFrame, label: str = "", *, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """For each row of a table of two columns: a dot for the first, and a ring for the second.

    The index names the rows, with a line for each of its levels. `label` names the axis.
    """
    is_table = isinstance(table, pd.DataFrame) and table.shape[1] == 2
    if not is_table or table.select_dtypes("number").shape[1] != 2:
        raise BasketError("gaps takes a table of two columns of numbers, with names as its index.")
    if not 1 <= len(table) <= MOST_ROWS:
        raise BasketError(f"gaps draws 1 to {MOST_ROWS} rows, and this table has {len(table):,}.")
    ax = style.axes(ax, 10, 1.5 + len(table) * (0.1 + 0.2 * table.index.nlevels))
    draw_gaps(ax, table)
    ax.set(xlim=(min(0, ax.get_xlim()[0]), None), ylim=(len(table) - 0.5, -0.5), yticks=[])
    gap_legend(ax, list(table.columns))
    finding = " against ".join(map(str, table.columns))
    style.name(ax, finding if title is None else title, label)
    return ax


def draw_gaps(ax: Axes, table: pd.DataFrame) -> None:
    rows, values = np.arange(len(table)), table.to_numpy(float).T
    ax.hlines(rows, *values, color=style.GREY, linewidth=3, zorder=1)
    for column, look in zip(values, DOTS, strict=True):
        ax.plot(column, rows, **look, clip_on=False)
    beside: dict = {"transform": ax.get_yaxis_transform(), "ha": "right", "va": "center"}
    for row, parts in enumerate(table.index.to_frame().itertuples(index=False)):
        name = "\n".join(style.shorten(part, 52) for part in parts)
        ax.text(-0.02, row, name, **beside, fontsize=style.SMALL, parse_math=False)


def gap_legend(ax: Axes, names: list) -> None:
    handles = [Line2D([], [], **look) for look in DOTS]
    style.legend(ax, handles, names, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0)
