"""Widgets to fill a basket, to move through time, and to set an alarm."""

import re

import ipywidgets as w
import numpy as np
import pandas as pd

from basketlib._base.checks import check_result
from basketlib._base.errors import BasketError
from basketlib.applications import unusual
from basketlib.applications.drift import Tracker
from basketlib.applications.recommender import Recommender
from basketlib.plots import style
from basketlib.plots.applications import changes, precision_recall
from basketlib.widgets.controls import labelled, player
from basketlib.widgets.live import Panel, figures, table, text
from basketlib.widgets.picture import Picture
from basketlib.widgets.search import Search


def basket_filler(*recommenders: Recommender, basket: str = "") -> Panel:
    """Type words with commas between them. Each puts its best match in the basket."""
    if not recommenders or not all(isinstance(each, Recommender) for each in recommenders):
        raise BasketError("basket_filler takes one or more Recommenders.")
    items = recommenders[0].items
    # A comma within a name must not part it, so whole names are picked out first.
    with_commas = sorted((str(item) for item in items if "," in str(item)), key=len, reverse=True)
    entry = re.compile(rf"\s*({'|'.join([*map(re.escape, with_commas), '[^,]+'])})\s*(?:,|$)", re.I)
    find = Search(pd.Series(recommenders[0].counts, items)).find

    def update(basket: str, which: int, n: int) -> str:
        chosen = [items[find(words)[0]] for words in entry.findall(basket) if words.strip()]
        reasons = recommenders[which].explain(chosen, n)["reason"].rename_axis("suggestion")
        held = " + ".join(f"<b>{text(item)}</b>" for item in chosen) or "nothing yet"
        return f"In the basket: {held}{table(reasons.reset_index())}"

    for each in recommenders:
        each.suggest(items[0])  # Any learning happens now, and not at the first key press.
    methods = [(each.method, i) for i, each in enumerate(recommenders)]
    controls = {
        "basket": w.Text(basket, placeholder="parts of names", **labelled("Basket", 380)),
        "which": w.Dropdown(options=methods, **labelled("Method", 170)),
        "n": w.BoundedIntText(6, min=1, max=20, **labelled("Show", 110)),
    }
    return Panel(update, controls)


def time_slider(tracker: Tracker) -> Panel:
    """Move through a tracker's windows, and see which items moved in each."""
    check_result("Tracker()", tracker, Tracker)
    picture = Picture("Change in the tree over time, with alarms", 2.6, (0.08, 0.2, 0.9, 0.77))
    history, steps = tracker.history(), list(tracker.changes)
    ax = changes(history, title="", ax=picture.axes[0])
    picture.keep_marks()

    def update(step: int) -> str:
        change = steps[step - 1]
        with picture.redraw():
            ax.axvline(history.index[step - 1], color=style.INK, linewidth=2)
        label = (
            f"{change.label:%d %B %Y}" if isinstance(change.label, pd.Timestamp) else change.label
        )
        numbers = {"p-value": f"{change.p_value:.3f}", "alarm at or below": f"{tracker.alpha:g}"}
        shown = figures({"window": text(label)} | numbers)
        if not change.alarm:
            return shown + "No more change than chance would give."
        moved = change.moved[["was_with", "now_with"]].astype(object).fillna("(hardly sold)")
        moved = moved.reset_index().set_axis(["item", "was with", "is now with"], axis=1)
        return shown + f"Alarm: {len(moved)} item(s) moved." + table(moved)

    slider = w.IntSlider(1, min=1, max=len(steps), **labelled("Window", 600))
    return Panel(update, {"step": slider}, picture, [player(slider), slider], readout_last=True)


def alarm_dial(scored: pd.DataFrame, truth: pd.Series) -> Panel:
    """Given the result of `unusual`, and which baskets are bad: choose how many to flag."""
    check_result("unusual", scored, pd.DataFrame, "score", "rarity")
    curves = {name: unusual.precision_recall(scored[name], truth) for name in ("score", "rarity")}
    picture = Picture("Precision against recall, for each score", 3.8, (0.08, 0.14, 0.9, 0.83))
    ax = precision_recall(curves, title="", ax=picture.axes[0])
    ax.set_ylabel("precision")
    picture.keep_marks()

    def update(flag: int, by: str) -> str:
        curve = curves[by]
        point = curve.iloc[np.searchsorted(curve["flagged"], flag)]
        with picture.redraw():
            ax.scatter(point["recall"], point["precision"], 160, style.INK, clip_on=False)
        shares = {name: f"{point[name]:.0%}" for name in ("precision", "recall")}
        return figures({"flagged, with ties": f"{point['flagged']:,.0f}"} | shares)

    most = int(min(scored["score"].count(), max(10, 5 * truth.sum())))
    controls = {
        "flag": w.IntSlider(max(1, most // 10), min=1, max=most, **labelled("Flag the top", 480)),
        "by": w.Dropdown(options=list(curves), **labelled("by", 130)),
    }
    return Panel(update, controls, picture)
