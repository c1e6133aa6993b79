"""Pictures of rules."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from basketlib._base.checks import check_number, check_result
from basketlib._base.errors import BasketError
from basketlib.mining.results import spell
from basketlib.mining.rules import Rules
from basketlib.plots import style

COLOURS = "viridis_r"
LEAST_FILLED = 0.2


def rule_scatter(
    rules: Rules,
    *,
    lifts: tuple[float, float] | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A dot for each rule: support against confidence, coloured by lift.

    `lifts` fixes the ends of the colour scale. Above 20,000 rules, an even sample is drawn.
    """
    _check(rules)
    ax = style.axes(ax, 8, 5)
    drawn = rules[:: -(-len(rules) // style.MOST_DOTS)].sort("lift", ascending=True)
    scale, size = _colour_bar(ax, drawn, "lift", lifts), 40 if len(drawn) < 500 else 10
    colours = scale.to_rgba(drawn["lift"])
    ax.scatter(drawn["support"], drawn["confidence"], size, colours, linewidths=0)
    ax.set(xscale="log", ylim=(0, 1.03))
    _plain_log_ticks(ax.xaxis, drawn["support"])
    finding = f"{len(rules):,} rules, with a median lift of {np.median(rules['lift']):.1f}"
    style.name(ax, finding if title is None else title, "support", "confidence")
    return ax


def rule_matrix(
    rules: Rules, n: int = 15, by: str = "lift", *, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """The top n rules: antecedents as rows, consequents as columns, and `by` in the cells.

    Rules that share so few sides that they would fill under a fifth of the grid are drawn as bars.
    """
    best = _best(rules, n, by)
    rows, lefts = pd.factorize(best["antecedents"])
    columns, rights = pd.factorize(best["consequents"])
    if len(best) < LEAST_FILLED * len(lefts) * len(rights):
        return _rule_bars(best, by, title, ax)
    row_names = [_wrapped(spell(side), 45) for side in lefts]
    ax = style.axes(ax, 7 + 0.6 * len(rights), 3 + _height(row_names))
    scale: Any = _colour_bar(ax, best, by)
    cells = np.full((len(lefts), len(rights)), np.nan)
    cells[rows, columns] = _finite(best[by])
    ax.imshow(cells, cmap=COLOURS, norm=scale.norm, aspect="auto", zorder=2)
    for row, column, value in zip(rows, columns, best[by], strict=True):
        ink = "white" if sum(scale.to_rgba(cells[row, column])[:3]) < 1.45 else style.INK
        ax.text(column, row, _figure(value), ha="center", va="center", c=ink, size=style.SMALL)
    ax.set_yticks(range(len(lefts)), row_names, parse_math=False)
    names = [_wrapped(spell(side), 30) for side in rights]
    slant: Any = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(rights)), names, parse_math=False, **slant)
    ax.grid(color=style.PALE)
    ax.set_axisbelow(True)
    then = "then it does not hold" if rules.negative else "then it also holds"
    style.name(ax, _title(best, by, title), then, "if a basket holds")
    return ax


def _rule_bars(best: Rules, by: str, title: str | None, ax: Axes | None) -> Axes:
    arrow = "→ not" if best.negative else "→"
    sides = zip(best["antecedents"], best["consequents"], strict=True)
    names = [_wrapped(f"{spell(left)} {arrow} {spell(right)}", 70) for left, right in sides]
    ax = style.axes(ax, 12, 1 + _height(names))
    bars = ax.barh(range(len(best)), _finite(best[by]), color=style.BLUE)
    ax.bar_label(bars, list(map(_figure, best[by])), padding=3, size=style.SMALL)
    ax.set_yticks(range(len(best)), names, parse_math=False)
    ax.margins(x=0.12, y=0.01)
    ax.invert_yaxis()
    style.name(ax, _title(best, by, title), by.replace("_", " "))
    return ax


def rule_network(
    rules: Rules, n: int = 15, by: str = "lift", *, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """The top n rules as a network, coloured by `by`. Antecedents meet, and an arrow leaves."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    best = _best(rules, n, by)
    sides = list(zip(best["antecedents"], best["consequents"], strict=True))
    items = list(dict.fromkeys(item for left, right in sides for item in left + right))
    member = np.array([[item in left + right for item in items] for left, right in sides], int)
    order = reverse_cuthill_mckee(csr_array(member.T @ member))  # Linked items become neighbours.
    # Down one side of a ring and up the other, in even steps of height, so no labels collide.
    half = (len(items) + 1) // 2
    heights = np.linspace(0.9, -0.9, half)
    place = {}
    for seat, i in enumerate(order):
        y = heights[seat] if seat < half else -heights[seat - half]
        place[items[i]] = np.array([np.sqrt(1 - y * y) * (1 if seat < half else -1), y])

    names = {item: _wrapped(item, 28) for item in items}
    ax = style.axes(ax, 12, max(4, 1 + _height(list(names.values())) * 0.6))
    scale = _colour_bar(ax, best, by)
    for (left, right), value in zip(sides, _finite(best[by]), strict=True):
        start, end = (np.mean([place[item] for item in side], axis=0) for side in (left, right))
        joint = (0.6 * start + 0.4 * end) * (0.55 if left < right else 0.75)
        colour = scale.to_rgba(value)
        for item in left:
            ax.plot(*np.transpose([place[item], joint]), color=colour, linewidth=2)
        ax.scatter(joint[0], joint[1], 40, [colour], zorder=3)
        for item in right:
            tip = "-[" if rules.negative else "-|>"
            arrow = {"arrowstyle": tip, "color": colour, "linewidth": 2, "shrinkA": 0, "shrinkB": 5}
            ax.annotate("", tuple(place[item]), tuple(joint), arrowprops=arrow)
    for item, (x, y) in place.items():
        ax.scatter(x, y, 70, style.INK, zorder=4)
        where: Any = {"ha": "left" if x > 0 else "right", "va": "center", "size": style.SMALL}
        ax.text(x + 0.08 * np.sign(x), y, names[item], parse_math=False, **where)
    ax.set(xlim=(-2.4, 2.4), ylim=(-1, 1), xticks=[], yticks=[])  # With room for the names.
    ax.spines[:].set_visible(False)
    style.name(ax, _title(best, by, title))
    return ax


def _check(rules: Rules) -> None:
    check_result("association_rules", rules, Rules)
    if not len(rules):
        raise BasketError(f"There are no rules to draw. {rules.hint}")


def _best(rules: Rules, n: int, by: str) -> Rules:
    _check(rules)
    check_number("n", n, 1, style.MOST_LABELS, whole=True)
    return rules.top(n, by)


def _title(best: Rules, by: str, title: str | None) -> str:
    return f"The top {len(best)} rules by {by.replace('_', ' ')}" if title is None else title


def _wrapped(name: Any, width: int) -> str:
    """The whole name, on as many lines as it needs."""
    return textwrap.fill(style.shorten(name, 10 * width), width)


def _height(names: list[str]) -> float:
    """The inches that these names need, if each has as much room as the tallest."""
    return len(names) * (0.32 + 0.18 * max(name.count("\n") for name in names))


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 1 else f"{value:.2g}"


def _finite(values: np.ndarray) -> np.ndarray:
    """An infinite value, such as a sure rule's conviction, is drawn as the largest."""
    return np.nan_to_num(values, posinf=values[np.isfinite(values)].max(initial=1))


def _colour_bar(
    ax: Axes, rules: Rules, by: str, ends: tuple[float, float] | None = None
) -> ScalarMappable:
    values, is_ratio = _finite(rules[by]), by.endswith("lift")
    if is_ratio:
        low, high = ends or (values.min() / 1.2, values.max() * 1.05)
        scale = ScalarMappable(LogNorm(low, high), COLOURS)
    else:
        scale = ScalarMappable(Normalize(values.min(), values.max()), COLOURS)
    bar = ax.figure.colorbar(scale, ax=ax, shrink=0.8, pad=0.02)
    bar.set_label(by.replace("_", " "), fontsize=style.NORMAL)
    bar.ax.tick_params(labelsize=style.SMALL)
    if is_ratio:
        _plain_log_ticks(bar.ax.yaxis, np.array([low, high]))
    return scale


def _plain_log_ticks(axis: Any, values: np.ndarray) -> None:
    span = values.max() / values.min()
    steps = (1,) if span >= 30 else (1, 2, 5)
    axis.set_major_locator(MaxNLocator(5) if span < 5 else LogLocator(subs=steps))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
