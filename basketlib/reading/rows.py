"""What the two layouts with a row for each basket share: the columns that are not items."""

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Message, Option, listing
from basketlib._base.labels import as_list
from basketlib._base.tables import ID_COLUMN, basket_numbers
from basketlib.reading.headers import Header, bare
from basketlib.reading.lines import Lines, basket_labels, read_times
from basketlib.reading.options import Options
from basketlib.reading.refunds import Columns


def key_columns(header: Header, options: Options) -> dict[str, list[int]]:
    """The columns that name, date or own each row, and those that the user left out."""

    def confirmed(found: list[int]) -> list[int]:  # An item may be called "ticket" too.
        return [i for i in found if not values.are_ticks(header.cells[i])]

    named = [i for i, name in enumerate(header.names) if ID_COLUMN.fullmatch(name.casefold())]
    named += header.having("basket", "customer", "customer id", "user")
    ids = [
        i
        for i in confirmed(sorted({*named}))
        if header.cells[i].count("0") + header.cells[i].count("") < 2
    ]
    dates = [i for i, kind in enumerate(header.kinds) if kind == "date"]
    who = header.customers(options.customer)
    excluded, every = {*map(bare, as_list(options.exclude))}, range(len(header.names))
    left_out = [i for i in every if excluded & {header.bare[i], f"column{i + 1}"}]
    dated = confirmed(header.having("time")) or dates
    return {
        "basket": [*map(header.find, as_list(options.basket))] if options.basket else ids,
        "time": [header.find(options.time)] if options.time else dated,
        "customer": who if options.customer else confirmed(who),
        "other": ids + dates + left_out,
    }


def row_lines(
    keys: Columns, n_rows: int, at: np.ndarray, items: pd.Series, options: Options, account: Account
) -> Lines:
    """Entry i stands in row `at[i]`. Rows merge into one basket only under a key that is named."""
    labels = [basket_labels(column) for column in keys["basket"]]
    rows, ids = basket_numbers(labels) if labels else (np.full(n_rows, -1), pd.Index([]))
    if options.basket is not None and (rows < 0).any():
        raise BasketError(f"{(rows < 0).sum():,} row(s) have no {options.basket!r}. Fill them in.")
    if options.basket is None and not np.array_equal(rows, np.arange(n_rows)):
        if len(ids) and rows.min() >= 0 and not keys["customer"]:
            repeated = f"{labels[0].name!r} repeats, but each row was taken for a basket."
            account.suspect.append(repeated)
        rows, ids = np.arange(n_rows), pd.RangeIndex(n_rows)
    dates = keys["time"][:1] if options.time is not False else []
    times = read_times(dates, rows >= 0, options, account)
    facts = {"time": [] if times is None else [times], "customer": keys["customer"]}
    facts = {role: [column.iloc[at] for column in found] for role, found in facts.items()}
    spans = np.bincount(rows, minlength=len(ids))
    return Lines(rows[at], ids, items, items.notna().to_numpy(), facts, spans)


def passed_over(header: Header, others: set[int], odd: list[int], account: Account) -> set[str]:
    """Note the columns that are not items, and those that may not be. Gives the former's names."""
    if others:
        account.read.append(f"Not items: {listing(map(header.name, sorted(others)))}.")
    if odd:
        account.suspect.append(leave_out(header, odd))
    return {name for i in others for name in (values.fold(header.names[i]), f"column {i + 1}")}


def leave_out(header: Header, odd: list[int]) -> Message:
    names, cells = [*map(header.name, odd)], header.shown(odd[0])
    found = f"{listing(names)} may be no items: there is {listing(cells[:3])}. Then give "
    is_key = len(odd) == 1 and len({*cells}) == len(cells)
    as_key = Message(", or if it names the baskets, ", Option("basket", names[0])) if is_key else ""
    return Message(found, Option("exclude", names), as_key, ".")
