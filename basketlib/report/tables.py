"""A summary as tables to hand over, with text or a number in every cell."""

import pandas as pd

from basketlib.applications.summary import Summary
from basketlib.mining.results import spell

TABLES = ["items", "rules", "clusters", "substitutes", "differences"]
NAMING = ["item", "items", "antecedents", "consequents", "substitute"]
NOTES = [
    "Shares, such as support and confidence, run from 0 to 1. Counts are of baskets.",
    "In rules, expected allows for basket size, and extra is count - expected.",
    "Where money is known, takings is what a rule's items took in its baskets, and worth is "
    "takings * extra / count. It sizes a habit, and does not forecast a promotion.",
]


def tables(summary: Summary) -> dict[str, pd.DataFrame]:
    frames = {name: getattr(summary, name) for name in TABLES}
    frames["items"] = summary.items.reset_index()
    return {name: _spelled(frame, summary.baskets.skus) for name, frame in frames.items()}


def sheets(summary: Summary) -> dict[str, pd.DataFrame]:
    """The tables, and what a reader needs who has not seen the page."""
    basis = (
        f"The items count all {len(summary.baskets):,} baskets. The other sheets come from "
        f"{len(summary.ordinary):,}, without any bulk orders, placeholders or charges."
    )
    read = summary.baskets.account.sections() if summary.baskets.account else {}
    account = [f"{name}: {line}" for name, lines in read.items() for line in lines]
    notes = pd.DataFrame({"note": [basis, *NOTES, *account]})
    return tables(summary) | {"parts": summary.parts, "notes": notes}


def _spelled(table: pd.DataFrame, skus: pd.Series | None) -> pd.DataFrame:
    """Sets of items become text. Where names stand for codes, the codes go beside them."""
    table, code_of = table.copy(), {} if skus is None else skus.to_dict()
    for name in table.columns.intersection(NAMING):
        is_one = name in ("item", "substitute")
        sets = [(item,) for item in table[name]] if is_one else table[name].tolist()
        if code_of:
            codes = [spell([code_of[item] for item in items]) for items in sets]
            table.insert(table.columns.get_loc(name) + 1, f"{name}_code", codes)
        if not is_one:
            table[name] = list(map(spell, sets))
    return table
