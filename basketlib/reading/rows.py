"""What the two layouts with a row for each basket share: the columns that are not items."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Message, Option, listing
from basketlib._base.labels import as_list
from basketlib._base.tables import ID_COLUMN, basket_numbers
from basketlib.reading.cells import kind
from basketlib.reading.columns import status_columns, word_columns
from basketlib.reading.headers import Header, bare
from basketlib.reading.lines import Lines
from basketlib.reading.options import Options
from basketlib.reading.refunds import Columns, undone
from basketlib.reading.sheets import Sheet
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
    has_ticks: bool = False  # Whether the items' cells are ticks or quantities, and not names.

    def question(self) -> Message:
        names, cells = [*map(self.header.name, self.odd)], self.header.shown(self.odd[0])
        found = f"If {listing(names)} ({listing(cells[:3])}...) is not an item, give "
        if len(names) == 1 and len({*cells}) == len(cells):
            as_key = Message(", or if it names the baskets, ", Option("basket", names[0]))
            return Message(found, Option("exclude", names), as_key, ".")
        return Message(found, Option("exclude", names), ".")

    def is_remark(self, cell: object) -> bool:
        """Whether a cell that is alone at the start of a row is a phrase, among ids or dates."""
        is_among_keys = 0 in self.not_items and self.header.kinds[0] != "word"
        return is_among_keys and kind(values.fold(cell)) == "word"

    def rows_above(self, sheet: Sheet, account: Account) -> int:
        """How many rows come before the baskets. Units are words that stand above figures."""
        header = self.header
        if not header.is_real or len(sheet.head) < header.skip + 3:
            return header.skip
        below = map(values.fold, sheet.head[header.skip][: len(header.names)])
        units = {i: cell for i, cell in enumerate(below) if kind(cell) != "blank"}
        above_figures = {i for i in units if header.kinds[i] not in ("word", "list")}
        above_items = [cell for i, cell in units.items() if i not in self.not_items]
        are_words = all(kind(cell) == "word" and cell not in values.YES for cell in units.values())
        # In lists, a word among the items is an item. Among ticks, a lone one may be damage.
        are_no_ticks = self.has_ticks and len(above_items) > 1 and not values.are_ticks(above_items)
        if not (are_words and above_figures and (are_no_ticks or not above_items)):
            return header.skip
        account.drop(1, f"of units, under the header: {listing(units.values())}")
        return header.skip + 1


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
    verdict: Verdict,
    column: Callable[[int], pd.Series],
    at: np.ndarray,
    items: pd.Series,
    options: Options,
    account: Account,
) -> Lines:
    """Entry i stands in row `at[i]`. `column` gives a column's cells, one for each row."""
    header, passed = verdict.header, sorted(verdict.not_items)
    chosen, n_rows = key_columns(header, options), len(column(0))
    taken = {i for role, found in chosen.items() if role != "other" for i in found}
    chosen["words"] = word_columns(header, [i for i in passed if i not in taken], options)
    columns = {role: [*map(column, found)] for role, found in chosen.items() if role != "other"}
    rows, ids = _number_rows(columns, n_rows, options, account)
    dates = columns["time"][:1] if options.time is not False else []
    times = read_times(dates, rows >= 0, options, account)
    facts = {
        "time": [] if times is None else [times],
        "customer": columns["customer"],
        "keep": columns["keep"],
    }
    stands = ~undone(columns, n_rows)
    account.drop(~stands, "marked cancelled, failed or refunded")
    for money in map(column, sorted({*header.having("amount")} & {*passed})):
        if (minus := stands & (values.money(money, options.decimal)[0] < 0)).any():
            found = f"{money.name!r} suggests refunds: {values.first_cell(money, minus)}."
            account.suspect.append(f"{found} They were read as sales.")
    if passed:
        account.read.append(f"Not items: {listing(map(header.name, passed))}.")
    if verdict.odd:
        account.suspect.append(verdict.question())
    names = [values.fold(header.names[i]) for i in passed]
    return Lines(
        rows=rows[at],
        ids=ids,
        items=items,
        bought=items.notna().to_numpy() & stands[at],
        facts={role: [each.iloc[at] for each in found] for role, found in facts.items()},
        lines_in=np.bincount(rows[stands], minlength=len(ids)),
        not_items=names + [f"column {i + 1}" for i in passed],
    )


def _number_rows(
    keys: Columns, n_rows: int, options: Options, account: Account
) -> tuple[np.ndarray, pd.Index]:
    """Each row's basket, and the ids. Rows merge into one basket only under a key that is named."""
    labels = [basket_labels(column) for column in keys["basket"]]
    rows, ids = basket_numbers(labels) if labels else (np.full(n_rows, -1), pd.Index([]))
    if options.basket is not None and (rows < 0).any():
        raise BasketError(f"{(rows < 0).sum():,} row(s) have no {options.basket!r}. Fill them in.")
    if options.basket is None and not np.array_equal(rows, np.arange(n_rows)):
        if len(ids) and rows.min() >= 0 and not keys["customer"]:
            repeated = f"{labels[0].name!r} repeats, but each row was taken for a basket."
            account.suspect.append(repeated)
        return np.arange(n_rows), pd.RangeIndex(n_rows)
    return rows, ids
