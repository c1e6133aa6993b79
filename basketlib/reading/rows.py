"""What the two layouts with a row for each basket share: the columns that are not items."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Message, Option, listing
from basketlib._base.labels import as_list
from basketlib._base.tables import ID_COLUMN, basket_numbers
from basketlib.reading.columns import status_columns
from basketlib.reading.headers import Header, bare
from basketlib.reading.lines import Lines
from basketlib.reading.options import Options
from basketlib.reading.refunds import Columns, undone
from basketlib.reading.trips import basket_labels, read_times


@dataclass
class Verdict:
    """What the first rows say for a layout."""

    header: Header
    not_items: set[int]
    odd: list[int]  # The columns that may not be items either.
    is_possible: bool
    is_plain: bool
    is_named: bool = False  # Whether the header itself says so.

    def question(self) -> Message:
        names, cells = [*map(self.header.name, self.odd)], self.header.shown(self.odd[0])
        found = f"If {listing(names)} ({listing(cells[:3])}...) is not an item, give "
        if len(names) == 1 and len({*cells}) == len(cells):
            as_key = Message(", or if it names the baskets, ", Option("basket", names[0]))
            return Message(found, Option("exclude", names), as_key, ".")
        return Message(found, Option("exclude", names), ".")

    def tell(self, account: Account, lines: Lines) -> Lines:
        """Note the columns that were passed over, and the odd ones that were not."""
        passed = sorted(self.not_items)
        if passed:
            account.read.append(f"Not items: {listing(map(self.header.name, passed))}.")
        if self.odd:
            account.suspect.append(self.question())
        names = [values.fold(self.header.names[i]) for i in passed]
        return replace(lines, not_items=names + [f"column {i + 1}" for i in passed])


def key_columns(header: Header, options: Options) -> dict[str, list[int]]:
    """The columns that name, date or own each row, and those that the user left out."""

    def confirmed(found: list[int]) -> list[int]:  # An item may be called "ticket" too.
        return [i for i in found if not values.are_ticks(header.cells[i])]

    named = [i for i, name in enumerate(header.names) if ID_COLUMN.fullmatch(name.casefold())]
    named += header.having("basket", "customer", "customer id", "user")
    nothings = [cells.count("0") + cells.count("") for cells in header.cells]
    ids = [i for i in confirmed(sorted({*named})) if nothings[i] <= 1 + len(header.cells[i]) / 5]
    dates = [i for i, kind in enumerate(header.kinds) if kind == "date"]
    who = header.customers(options.customer)
    excluded, every = {*map(bare, as_list(options.exclude))}, range(len(header.names))
    left_out = [i for i in every if excluded & {header.bare[i], f"column{i + 1}"}]
    dated = confirmed(header.having("time")) or dates
    return status_columns(header, options) | {
        "basket": [*map(header.find, as_list(options.basket))] if options.basket else ids,
        "time": [header.find(options.time)] if options.time else dated,
        "customer": who if options.customer else confirmed(who),
        "keep": [*map(header.find, as_list(options.keep))],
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
    facts = {
        "time": [] if times is None else [times],
        "customer": keys["customer"],
        "keep": keys["keep"],
    }
    facts = {role: [column.iloc[at] for column in found] for role, found in facts.items()}
    stands = ~undone(keys, n_rows)
    account.drop(~stands, "marked cancelled, failed or refunded")
    spans = np.bincount(rows[stands], minlength=len(ids))
    return Lines(rows[at], ids, items, items.notna().to_numpy() & stands[at], facts, spans)
