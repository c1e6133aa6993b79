"""A log divided by the hour, the weekday or a column, and what differs between its parts."""

import numpy as np
import pandas as pd

from basketlib._base.errors import BasketError, Option
from basketlib.applications.compare import compare
from basketlib.baskets import Baskets

TIMES = ["hour", "weekday"]
MOST_PARTS = 12
PARTS = ["first", "second", "first_baskets", "second_baskets", "first_size", "second_size"]
DIFFERENCES = ["item", "first", "second", "first_support", "second_support", "ratio", "p_value"]


def division(baskets: Baskets, by: str | None) -> str | None:
    """What to divide the baskets by: what was asked for, or else the hour, or the weekday."""
    times = pd.DatetimeIndex([] if baskets.times is None else baskets.times).dropna()
    labels = {"hour": times.hour, "weekday": times.day_of_week}
    known = [name for name in TIMES if labels[name].nunique() > 1]
    if by is None:
        return known[0] if known else None
    if by in known or (isinstance(by, str) and by in baskets.basket_facts):
        return by
    if by in TIMES:
        raise BasketError(f"The baskets have no {by}s to compare. Give ", Option("time", ...), ".")
    raise BasketError(f"The baskets have no {by!r}. Read them with ", Option("keep", by), ".")


def differences(
    baskets: Baskets, by: str | None, alpha: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each comparison, and one for each item that differs, the most marked first.

    Two parts are compared with each other. Of more, the largest are each compared with the rest.
    """
    labels = pd.Series() if by is None else _labels(baskets, by)
    names = labels.value_counts().index.tolist()
    firsts = names[:MOST_PARTS] if len(names) > 2 else sorted(names)[: len(names) - 1]
    parts, rows = [], []
    for name in firsts:
        is_first = (labels == name).to_numpy()
        first, second = baskets[is_first], baskets[labels.notna().to_numpy() & ~is_first]
        found = compare(first, second, alpha / len(firsts))
        sizes, other = found.attrs["sizes"], max(names) if len(names) == 2 else "the rest"
        means = sizes["first"], sizes["second"]
        parts.append([name, other, len(first), len(second), *means, sizes["differs"]])
        found = found.assign(first=name, second=other, p_value=found["p_value"] * len(firsts))
        rows += found.to_dict("records")
    # Between square roots, a rise from 1% to 6% counts for more than one from 45% to 51%.
    rows.sort(key=lambda row: -abs(row["first_support"] ** 0.5 - row["second_support"] ** 0.5))
    return pd.DataFrame(parts, None, [*PARTS, "sizes_differ"]), pd.DataFrame(
        rows, None, DIFFERENCES
    )


def _labels(baskets: Baskets, by: str) -> pd.Series:
    """Each basket's part. It is missing for a basket that cannot be placed."""
    if by in baskets.basket_facts:
        return pd.Series(baskets.basket_facts[by]).map(str, na_action="ignore")
    times = pd.Series(baskets.times).dt
    if by == "weekday":
        return times.day_name()
    earlier = np.array([(times.hour < hour).sum() for hour in range(24)]) / times.hour.count()
    split = 12 if 0.1 <= earlier[12] <= 0.9 else int(np.argmin(abs(earlier - 0.5)))
    sides = {hour: "before" if hour < split else "from" for hour in range(24)}
    return times.hour.map({hour: f"{side} {split:02}:00" for hour, side in sides.items()})
