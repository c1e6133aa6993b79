"""Which lines are purchases: not cancelled, and not refunded."""

import numpy as np
import pandas as pd

from basketlib.data.errors import BasketError
from basketlib.data.layouts import is_net_purchase
from basketlib.sources.reading import values

CANCELLED = "cancell?ed|void(ed)?"
NO = "no?|f(alse)?|0|-|null|none|na[nt]?|n/a"
ASK_DECIMAL = "Give decimal='.' or decimal=','."

# What a status column says of a line.
SILENT, CANCELS_ORDER, CANCELS_LINE, STANDS = range(4)


def marks(columns: dict[str, list[pd.Series]]) -> list[np.ndarray]:
    """For each column that can cancel a line, what it says of each."""
    found = []
    for role in ["status", "cancelled", "voided"]:
        for column in sorted(columns[role], key=lambda each: values.fold(each.name)):
            if role == "status":
                marked = values.matches(column, CANCELLED)
            else:
                marked = ~values.matches(column, f"|{NO}")
            mark = CANCELS_LINE if role == "voided" else CANCELS_ORDER
            said = np.select([marked, values.matches(column, "")], [mark, SILENT], STANDS)
            found.append(said.astype(np.int8))
    return found


def cancellations(said: list[np.ndarray], rows: np.ndarray) -> np.ndarray:
    """A mark covers its whole order, unless other lines of that order say otherwise."""
    cancelled = np.zeros(len(rows), bool)
    for column in said:
        whole = np.zeros(rows.max(initial=0) + 2, bool)
        whole[rows[column == CANCELS_ORDER]] = True
        whole[rows[column == STANDS]] = False
        cancelled |= whole[rows] | (column == CANCELS_ORDER) | (column == CANCELS_LINE)
    return cancelled


def quantities(columns: dict, wanted: np.ndarray, decimal: str | None) -> list[np.ndarray]:
    """The ways to read the quantities: none if there is no such column, and seldom two."""
    for column in columns["money"]:
        if (negative := wanted & (values.amounts(column, decimal)[0] < 0)).any():
            raise BasketError(
                f"There is no quantity, and {column.name!r} suggests refunds: "
                f"{values.first_cell(column, negative)}. Give quantity={column.name!r} to net "
                "them out, or quantity=False to count every line as a purchase."
            )
    for column in columns["quantity"]:
        readings = [np.where(wanted, each, 0) for each in values.amounts(column, decimal)]
        if (bad := np.isnan(readings[0])).any():
            raise BasketError(
                f"Column {column.name!r} must hold a number on every line with an item, but "
                f"{values.first_cell(column, bad)}. Mend it, or give quantity=False to count "
                "every line as a purchase."
            )
        return readings
    return []


def purchases(
    columns: dict, rows: np.ndarray, codes: np.ndarray, wanted: np.ndarray, decimal: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """The lines whose item was bought on balance, and those of them that are not refunds."""
    if not (readings := quantities(columns, wanted, decimal)):
        return wanted, wanted
    bought = [wanted & is_net_purchase(rows, codes, each) for each in readings]
    if (differs := (bought[0] != bought[-1]) & (readings[0] != readings[-1])).any():
        column = columns["quantity"][0]
        where = values.first_cell(column, differs)
        raise BasketError(f"Column {column.name!r} can be read in two ways: {where}. {ASK_DECIMAL}")
    return bought[0], bought[0] & (readings[0] > 0)
