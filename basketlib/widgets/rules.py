"""A widget to sift rules."""

from functools import cache, lru_cache

import ipywidgets as w
import numpy as np
import pandas as pd

from basketlib._base.checks import check_result
from basketlib._base.errors import BasketError
from basketlib.mining.results import smallest
from basketlib.mining.rules import Rules
from basketlib.widgets.controls import Ladder, labelled
from basketlib.widgets.live import Panel, table
from basketlib.widgets.search import Search

MOST_RULES = 2_000_000
PAGE = 8
ROUND_NUMBERS = [lead * 10**power for power in range(10) for lead in (1, 2, 5)]


def rule_explorer(rules: Rules) -> Panel:
    """Filter, search and sort rules. The controls only sift: none of them starts a new search."""
    check_result("association_rules", rules, Rules)
    if len(rules) > MOST_RULES:
        raise BasketError(
            f"The explorer takes up to {MOST_RULES:,} rules, and these are {len(rules):,}. "
            "Narrow them first with non_redundant(), where() or top()."
        )
    column = cache(rules.__getitem__)
    find = Search(pd.Series(0, rules.items)).matches

    @lru_cache(maxsize=8)
    def matches(words: str, side: str) -> np.ndarray:
        return rules.holds(rules.items[find(words)], side)

    def update(search: str, side: str, by: str, ascending: bool, page: int, **least: float) -> str:
        kept = np.logical_and.reduce([column(name) >= bound for name, bound in least.items()])
        if search.strip():
            kept &= matches(search, side)
        rows = np.flatnonzero(kept)
        n_pages = controls["page"].max = max(1, -(-len(rows) // PAGE))
        if not len(rows):
            return f"None of the {len(rules):,} rules passes. Lower a slider, or clear the search."
        first = PAGE * (min(page, n_pages) - 1)
        values = column(by)[rows]
        shown = rules[rows[smallest(values if ascending else -values, first + PAGE)[first:]]]
        heading = f"<b>{len(rows):,}</b> of {len(rules):,} rules. "
        heading += f"Here are {first + 1:,} to {first + len(shown):,}."
        return heading + table(shown.readable())

    def steps(name: str, extra: list[float]) -> list[float]:
        low, high = (column(name).min(), column(name).max()) if len(rules) else (0, 0)
        inside = sorted(step for step in {*ROUND_NUMBERS, *extra} if low < step <= high)
        return [0, *inside]

    orders = ["adjusted_lift", "lift", "confidence", "interest", "count"]
    sides = [("either side", "either"), ("the left", "antecedents"), ("the right", "consequents")]
    controls = {
        "count": Ladder("Count ≥", steps("count", []), 0, 270),
        "confidence": Ladder("Confidence ≥", [n / 20 for n in range(21)], 0, 300),
        "lift": Ladder("Lift ≥", [float(each) for each in steps("lift", [1.1, 1.5, 3])], 0, 260),
        "search": w.Text(placeholder="part of a name", **labelled("Item", 170)),
        "side": w.Dropdown(options=sides, **labelled("on", 130)),
        "by": w.Dropdown(
            options=[o for o in orders if o in rules.columns], **labelled("Sort by", 175)
        ),
        "ascending": w.Checkbox(indent=False, **labelled("lowest first", 110)),
        "page": w.BoundedIntText(1, min=1, max=1000, **labelled("Page", 100)),
    }
    for name, control in controls.items():
        if name != "page":
            control.observe(lambda _: setattr(controls["page"], "value", 1), "value")
    return Panel(update, controls)
