"""The layout with a column for each item, whose cells are ticks or quantities."""

import re
from itertools import chain

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Option
from basketlib._base.tables import is_net_purchase
from basketlib.reading.cells import Row
from basketlib.reading.columns import TOTAL
from basketlib.reading.headers import Header
from basketlib.reading.lines import Lines, item_labels
from basketlib.reading.options import Options
from basketlib.reading.rows import key_columns, passed_over, row_lines
from basketlib.reading.sheets import Sheet

TOTALS = "|(grand|sub|row)?totals?|sum"  # Or no name at all.


def onehot_header(head: list[Row]) -> Header:
    """The first row that names nearly every column."""
    counts = [sum(map(bool, map(values.fold, row))) for row in head[:50]]
    at = next(i for i, n in enumerate(counts) if n >= max(min(2, max(counts)), max(counts) - 1))
    return Header(head, at + 1)


def sort_columns(header: Header, options: Options) -> tuple[set[int], list[int], int]:
    """The columns that are surely not items, the odd ones, and how many hold words.

    An id, an age or a sum is a number too, but is never zero, or is unlike the others.
    """
    others = set(chain(*key_columns(header, options).values()))
    others |= {i for i, name in enumerate(header.bare) if re.fullmatch(TOTALS, name)}
    cells = pd.Series(list(chain(*header.cells)), dtype=object)
    ticks = values.ticks(cells, options.decimal).reshape(len(header.cells), -1)
    amounts = np.nan_to_num(ticks)
    is_text = np.isnan(ticks).sum(axis=1) > np.count_nonzero(amounts, axis=1)
    texts = {*np.flatnonzero(is_text).tolist()} - others
    columns = {i: each for i, each in enumerate(amounts) if i not in others | texts}
    counted = {i: each for i, each in columns.items() if not np.isin(each, [-1, 0, 1]).all()}
    has_words = cells.isin(values.YES).any()
    sums, odd = np.sum([*columns.values()], axis=0), []
    for i, each in counted.items():
        is_large, n = each.max() > 20, len(each)
        is_always = np.count_nonzero(each == 0) <= n / 10 + is_large and (
            is_large or n > 4 or (i == 0 and n > 2)
        )
        is_unlike = len(counted) <= len(columns) / 3 and (is_large or has_words or (each % 1).any())
        is_serial = len({*each}) == n > 5
        if (
            is_always
            or is_unlike
            or is_serial
            or (len(columns) > 2 and np.allclose(sums, 2 * each))
        ):
            odd.append(i)
    return others | texts, odd, len(texts)


def evidence(header: Header, not_items: set[int], n_unfit: int) -> tuple[bool, bool]:
    """Whether the other columns may be ticks or quantities, and whether they plainly are."""
    columns = {header.bare[i]: {*each} for i, each in enumerate(header.cells) if i not in not_items}
    cells = set().union(*columns.values())
    n_bought = sum(bool(each - {"0", *values.NO}) for each in columns.values())
    # Padded lists of codes are numbers and blanks too, but their first row comes again.
    is_named = "0" in cells or not all(name.isdigit() for name in columns)
    fits = len(columns) > 1 and (
        values.are_ticks(cells) or (is_named and cells.isdisjoint(columns))
    )
    is_sparse = values.are_ticks(cells) or not cells.isdisjoint(["0", ""])
    may_be = fits and is_sparse and n_bought > 0
    return may_be and (n_bought > 1 or not n_unfit), may_be and n_unfit <= len(columns) / 2


def read_onehot(sheet: Sheet, header: Header, options: Options, account: Account) -> Lines:
    if options.header is False or (set(header.names) <= {"0", "1", ""} and len(header.names) > 2):
        raise BasketError("This table of ones and zeros has no row of item names. Add one.")
    columns, keys = _columns(sheet, header, account), key_columns(header, options)
    (others, odd, _), amounts = sort_columns(header, options), {}
    for i in sorted({*range(len(columns))} - others):
        numbers = values.ticks(columns[i], options.decimal)
        if (bad := np.isnan(numbers)).any():
            raise BasketError(
                f"Column {header.name(i)!r} must hold amounts, or yes and no, but "
                f"{values.first_cell(columns[i], bad)}. If it is no item, give ",
                Option("exclude", [header.name(i)]),
                ".",
            )
        amounts[i] = pd.Series(numbers[numbers != 0], np.flatnonzero(numbers))
    account.read.append(f"A row for each basket, with a column for each of {len(amounts):,} items.")

    cells = pd.concat([pd.Series([], pd.Index([], int), float), *amounts.values()])
    which = np.repeat(range(len(amounts)), list(map(len, amounts.values())))
    names = item_labels(pd.Series([header.names[i] for i in amounts], dtype=object), account)
    found = {role: [columns[i] for i in each] for role, each in keys.items()}
    at, items = cells.index.to_numpy(int), names.iloc[which]
    lines = row_lines(found, len(columns[0]), at, items, options, account)
    lines.bought = is_net_purchase(lines.rows, items.cat.codes.to_numpy(), cells.to_numpy())
    lines.not_items = passed_over(header, others, odd, account)
    return lines


def _columns(sheet: Sheet, header: Header, account: Account) -> list[pd.Series]:
    """Every column, without the rows that are empty, repeat the header or give a total."""
    table = sheet.columns(header.skip, len(header.names), list(range(len(header.names))))
    blank, repeated = np.ones((2, len(table)), bool)
    for i, name in enumerate(header.names):
        blank &= values.matches(table[i], "-?")
        repeated &= values.matches(table[i], re.escape(values.fold(name)))
    repeated = ~blank & (repeated | values.matches(table[0], TOTAL))
    account.drop(blank, "with no basket and no item")
    account.drop(repeated, "with a title, a header or a total")
    table = table[~(blank | repeated)]
    return [table[i].rename(header.name(i)) for i in table]
