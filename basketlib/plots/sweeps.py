"""Pictures of a sweep's results."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from basketlib._base.checks import check_choice, check_result
from basketlib._base.errors import BasketError, listing
from basketlib._base.labels import as_list
from basketlib.plots import style
from basketlib.sweeps import SCORES

WORDS = {
    "adjusted_rand": "adjusted Rand index",
    "n_baskets": "baskets drawn",
    "n_items": "items in the catalogue",
    "n_categories": "categories",
    "noise": "noise: random picks per basket",
}
COLOURS = dict(zip(SCORES, [style.BLUE, style.RED, style.GREEN], strict=True))
CURVES = [style.BLUE, style.ORANGE, style.GREEN, style.PINK, style.INK, style.SKY, style.RED]


def sweep_curves(
    results: pd.DataFrame,
    x: str,
    scores: str | Sequence[str] = ("purity", "cophenetic_correlation"),
    *,
    by: str | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Mean scores against the setting x, in bands of one standard deviation across trials.

    `by` names a second setting, and gives each of its values a curve.
    """
    names = [str(score) for score in as_list(scores)]
    _check(results, [x] if by is None else [x, by], names)
    ax = style.axes(ax, 8, 4.5)
    groups = [(None, results)] if by is None else results.groupby(by, sort=False)
    curves = [(value, part, score) for value, part in groups for score in names]
    handles, labels = [], []
    for i, (value, part, score) in enumerate(curves):
        summary = part.groupby(x)[score].agg(["mean", "std"]).fillna({"std": 0})
        mean, spread = summary["mean"], summary["std"]
        at = summary.index if summary.index.dtype.kind in "iuf" else summary.index.map(str)
        colour = COLOURS[score] if by is None else CURVES[i % len(CURVES)]
        ax.fill_between(at, mean - spread, mean + spread, color=colour, alpha=0.2, linewidth=0)
        handles += ax.plot(at, mean, marker="os^Dv"[i % 5], color=colour, linewidth=2)
        words = [_words(score)] if by is None or len(names) > 1 else []
        labels.append(", ".join(words if by is None else [*words, f"{by} = {value}"]))
    values = results[x].unique()
    if values.dtype.kind in "iuf" and 0 < 10 * values.min() <= values.max() and x != "noise":
        ax.set_xscale("log")
        ticks = np.sort(values)[:: -(-len(values) // 7)]
        ax.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
        ax.xaxis.set_minor_locator(NullLocator())
    elif values.dtype.kind in "iu":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.grid(axis="y", color=style.PALE)
    style.legend(ax, handles, labels, loc="best")
    finding = f"How scores vary with {x}" if title is None else title
    y = _words(names[0]) if len(names) == 1 else "score"
    style.name(ax, finding, _words(x), f"{y} (mean ± 1 sd)")
    return ax


def published(ax: Axes, points: Sequence[tuple[float, float]], source: str = "the paper") -> Axes:
    """Ring someone else's (setting, score) results on a figure of curves."""
    for x, y in points:
        ax.scatter(x, y, 260, "none", edgecolors=style.INK, linewidths=2, zorder=3)
        side = -1 if ax.transLimits.transform(ax.transScale.transform((x, y)))[0] > 0.7 else 1
        ax.annotate(
            f"{source}: {y:.4f}",
            (x, y),
            (14 * side, 10 if y > 0.99 else -16),
            textcoords="offset points",
            ha="right" if side < 0 else "left",
            fontsize=style.SMALL,
            parse_math=False,
        )
    ax.margins(y=0.12)
    return ax


def sweep_map(
    results: pd.DataFrame,
    x: str,
    y: str,
    score: str = "purity",
    *,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The mean score for each pair of two settings, as a grid of numbers."""
    _check(results, [x, y], [score])
    means = results.pivot_table(score, y, x, dropna=False)
    ax = style.axes(ax, 9, 1.5 + 0.45 * len(means))
    ax.imshow(means, cmap="Blues", vmin=0, vmax=1, origin="lower", aspect="auto")
    for (row, column), mean in np.ndenumerate(means.to_numpy()):
        ink = "white" if mean > 0.6 else style.INK
        ax.text(column, row, f"{mean:.2f}", ha="center", va="center", c=ink, size=style.NORMAL)
    for axis, values in [(ax.xaxis, means.columns), (ax.yaxis, means.index)]:
        texts = [f"{v:,g}" if isinstance(v, int | float) else str(v) for v in values]
        axis.set_ticks(range(len(values)), texts)
    style.name(ax, f"Mean {_words(score)}" if title is None else title, _words(x), _words(y))
    return ax


def _words(column: str) -> str:
    return WORDS.get(column, column.replace("_", " "))


def _check(results: pd.DataFrame, settings: list[str], scores: list[str]) -> None:
    check_result("sweep", results, pd.DataFrame)
    for score in scores:
        check_choice("score", score, SCORES)
    for setting in settings:
        check_choice("column", setting, list(results.columns))
    others = results.columns.difference([*settings, *SCORES, "trial"])
    if mixed := [name for name in others if results[name].astype(str).nunique() > 1]:
        raise BasketError(
            f"These results also vary {listing(mixed)}, which this picture would average away. "
            "Keep the rows with one value of it, or give sweep_curves by=."
        )
