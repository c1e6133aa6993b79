"""Pictures of the baskets themselves."""

from collections.abc import Hashable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator

from basketlib._base.checks import check_number
from basketlib._base.errors import BasketError
from basketlib._base.labels import Items, as_list, by_item
from basketlib.baskets import Baskets, check_baskets
from basketlib.jaccard import jaccard
from basketlib.plots import style


def basket_matrix(
    baskets: Baskets,
    truth: style.Truth = None,
    *,
    n: int = 60,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The first n baskets as columns, with a row for each of up to 60 commonest items.

    With `truth`, rows are grouped by category.
    """
    check_baskets(baskets, "basket_matrix")
    check_number("n", n, 1, 10_000, whole=True)
    _check_purchases(baskets)
    shown = baskets.commonest(style.MOST_LABELS)[:n]
    items, order = shown.items, np.arange(len(shown.items))
    if truth is not None:
        order = np.argsort(by_item("truth", truth, items).astype(str).to_numpy(), kind="stable")
    ax = style.axes(ax, min(10, 5 + 0.15 * len(shown)), style.height_for(len(items)))
    ax.pcolormesh(
        np.arange(len(shown) + 1) + 0.5,
        np.arange(len(items) + 1) - 0.5,
        shown.matrix.toarray().T[order],
        cmap=ListedColormap([style.PALE, style.INK]),
        clim=(0, 1),
        edgecolors="white",
        linewidth=1 if len(shown) <= 100 else 0,
    )
    ax.set(yticks=[], ylim=(len(items) - 0.5, -0.5))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.spines[:].set_visible(False)
    style.label_rows(ax, items, order, truth)
    style.category_legend(ax, items, truth)
    typical = f"A basket holds {baskets.sizes.mean():.1f} of the {len(baskets.items):,} items"
    style.name(ax, typical if title is None else title, "basket (dark means bought)")
    return ax


def item_frequencies(
    baskets: Baskets, n: int = 15, *, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """The support of the n commonest items."""
    check_baskets(baskets, "item_frequencies")
    check_number("n", n, 1, style.MOST_LABELS, whole=True)
    _check_purchases(baskets)
    shares = baskets.item_counts().iloc[:n] / len(baskets)
    ax = style.axes(ax, 9, 1.3 + 0.27 * len(shares))
    bars = ax.barh(range(len(shares)), shares, color=style.BLUE)
    ax.bar_label(bars, fmt="{:.1%}", padding=4, fontsize=style.SMALL)
    ax.set_yticks(range(len(shares)), list(map(style.shorten, shares.index)), parse_math=False)
    ax.set(xlim=(0, 1.15 * shares.max()), ylim=(len(shares) - 0.4, -0.6))
    finding = f"The best seller is in {shares.max():.0%} of baskets"
    style.name(ax, finding if title is None else title, "support")
    return ax


def _check_purchases(baskets: Baskets) -> None:
    if not len(baskets.codes):
        raise BasketError("These baskets hold no purchases to draw.")


def interest(
    baskets: Baskets,
    rules: Sequence[tuple[Items, Items]],
    *,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """For each (antecedent, consequent): the gap from the consequent's support to confidence."""
    check_baskets(baskets, "interest")
    if any(len(as_list(rule)) != 2 for rule in as_list(rules)):
        raise BasketError('Give the rules as a list of pairs: [("tea", "jam")].')
    ax = style.axes(ax, 9, 1.7 + 0.5 * len(rules))
    rows = range(len(rules))
    usual = [baskets.support(consequent) for _, consequent in rules]
    given = [baskets.confidence(*rule) for rule in rules]
    ax.hlines(rows, usual, given, color=style.GREY, linewidth=5)
    rings = ax.scatter(usual, rows, 220, "white", edgecolors=style.INK, zorder=3, clip_on=False)
    dots = ax.scatter(given, rows, 90, style.BLUE, zorder=4, clip_on=False)
    names = [style.rule_name(as_list(left), as_list(right)) for left, right in rules]
    ax.set_yticks(rows, names, fontsize=style.NORMAL, parse_math=False)
    ax.set(xlim=(-0.03, 1.03), ylim=(len(rules) - 0.5, -1.3))
    style.legend(ax, [rings, dots], ["in all baskets", "confidence"], loc="upper right", ncols=2)
    finding = "Interest is the gap from ring to dot" if title is None else title
    style.name(ax, finding, "share of baskets that hold the consequent")
    return ax


def overlap(
    baskets: Baskets, a: Hashable, b: Hashable, *, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """The baskets that hold a and those that hold b, as two bars that share those with both."""
    check_baskets(baskets, "overlap")
    ax = style.axes(ax, 9, 3)
    frame_overlap(ax)
    draw_overlap(ax, baskets, a, b)
    both, left, right, _ = baskets.rule_counts([a], [b])
    distance = 1 - jaccard(both, left, right)
    finding = f"{style.shorten(a)} and {style.shorten(b)} are at distance {distance:.3f}"
    style.name(ax, finding if title is None else title, ax.get_xlabel())
    return ax


def frame_overlap(ax: Axes) -> None:
    ax.set(xlim=(0, 1), ylim=(2.1, -1.1), yticks=[])
    ax.spines["left"].set_visible(False)
    style.name(ax, x="share of the baskets that hold either item")


def draw_overlap(ax: Axes, baskets: Baskets, a: Hashable, b: Hashable) -> None:
    counts = baskets.rule_counts([a], [b])
    both, left, right = np.array(counts[:3]) / max(counts.left + counts.right - counts.both, 1)
    ax.barh([0, 1], [left, right], 0.5, [0, 1 - right], color=style.GREY)
    ax.barh(0.5, both, 1.5, 1 - right, color=style.INK)
    for x, y, side, text in [
        (0, -0.45, "left", f"{style.shorten(a)}: {counts.left:,}"),
        (1, 1.75, "right", f"{style.shorten(b)}: {counts.right:,}"),
    ]:
        ax.text(x, y, text, ha=side, fontsize=style.LARGE, parse_math=False)
    middle = np.clip(1 - right + both / 2, 0.1, 0.9)
    box = {"facecolor": "white", "edgecolor": style.INK}
    text = f"both: {counts.both:,}"
    ax.text(middle, 0.5, text, ha="center", va="center", fontsize=style.LARGE, bbox=box)
