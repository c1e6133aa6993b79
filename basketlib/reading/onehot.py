"""The layout with a column for each item, whose cells are ticks or quantities."""

import re
from itertools import chain

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Message, Option
from basketlib._base.tables import checked_ticks, is_net_purchase
from basketlib.reading.cells import Row
from basketlib.reading.columns import TOTAL
from basketlib.reading.headers import Header
from basketlib.reading.lines import Lines, item_labels
from basketlib.reading.options import Options
from basketlib.reading.rows import Verdict, key_columns, row_lines
from basketlib.reading.sheets import Sheet

TOTALS = "|(grand|sub|row)?totals?|sum"  # Or no name at all.


def judge(head: list[Row], options: Options) -> Verdict:
    """The header is the first row that names nearly every column."""
    counts = [sum(map(bool, map(values.fold, row))) for row in head[:50]]
    at = next(i for i, n in enumerate(counts) if n >= max(min(2, max(counts)), max(counts) - 1))
    header = Header(head, at + 1)
    keys = set(chain(*key_columns(header, options).values()))
    keys |= {i for i, name in enumerate(header.bare) if re.fullmatch(TOTALS, name)}
    ticks = values.ticks(pd.Series([*chain(*header.cells)], dtype=object), options.decimal)
    ticks = ticks.reshape(len(header.cells), -1)
    amounts = np.nan_to_num(ticks).clip(-1e15, 1e15)
    n_filled = np.array([len(each) - each.count("") for each in header.cells])
    texts = {*np.flatnonzero(np.isnan(ticks).sum(axis=1) > n_filled / 2).tolist()}
    columns = {i: each for i, each in enumerate(amounts) if i not in keys and i not in texts}
    odd = _odd_columns(columns, has_words=not {*values.YES}.isdisjoint(chain(*header.cells)))

    items, n_unfit = sorted(columns.keys() - {*odd}), len(texts - keys) + len(odd)
    names = {header.bare[i] for i in items}
    cells = {cell for i in items for cell in header.cells[i]}
    # Padded lists of codes are numbers and blanks too, but their first row comes again.
    is_named = names.isdisjoint(cells) and ("0" in cells or not all(map(str.isdigit, names)))
    fits = len(items) > 1 and (values.are_ticks(cells) or (is_named and bool(cells & {"0", ""})))
    n_bought = sum(columns[i].any() for i in items) if fits else 0
    has_titles_only = sum(n > 1 for n in counts[:at]) < ticks.shape[1]
    is_plain = n_bought > 0 and has_titles_only and n_unfit <= len(items) / 2
    return Verdict(header, keys | texts, odd, is_plain or n_bought > 1, is_plain, has_ticks=True)


def _odd_columns(columns: dict[int, np.ndarray], has_words: bool) -> list[int]:
    """An id, an age or a sum is a number too, but is never zero, or is unlike the others."""
    counted = {i: each for i, each in columns.items() if not np.isin(each, [-1, 0, 1]).all()}
    sums, odd = np.sum([*columns.values()], axis=0), []
    for i, each in counted.items():
        is_large, n = each.max() > 20, len(each)
        is_telling = is_large or n > (2 if i == 0 else 4)
        most_zeros = n / 10 + (each[each != 0].min() > 99)
        is_always = is_telling and np.count_nonzero(each == 0) <= most_zeros
        is_measure = (is_large or (each % 1).any()) and np.count_nonzero(each) > n / 2
        is_unlike = len(counted) <= len(columns) / 3 and (is_measure or has_words)
        is_sum = len(columns) > 2 and np.allclose(sums / 2, each)
        if is_always or is_unlike or is_sum or len({*each}) == n > 5:
            odd.append(i)
    return odd


def read_onehot(sheet: Sheet, verdict: Verdict, options: Options, account: Account) -> Lines:
    header, amounts = verdict.header, {}
    if options.header is False or (set(header.names) <= {"0", "1", ""} and len(header.names) > 2):
        raise BasketError("This table of ones and zeros has no row of item names. Add one.")
    columns = _columns(sheet, verdict, account)
    for i in sorted({*range(len(columns))} - verdict.not_items):
        advice = Message("If it is no item, give ", Option("exclude", [header.name(i)]), ".")
        numbers = checked_ticks(columns[i], options.decimal, advice)
        amounts[i] = pd.Series(numbers[numbers != 0], np.flatnonzero(numbers))
    account.read.append(f"A row for each basket, with a column for each of {len(amounts):,} items.")

    cells = pd.concat([pd.Series([], pd.Index([], int), float), *amounts.values()])
    which = np.repeat(range(len(amounts)), list(map(len, amounts.values())))
    names = item_labels(pd.Series([header.names[i] for i in amounts], dtype=object), account)
    at, items = cells.index.to_numpy(int), names.iloc[which]
    lines = row_lines(verdict, columns.__getitem__, at, items, options, account)
    bought = cells.to_numpy() * lines.bought
    lines.bought = is_net_purchase(lines.rows, items.cat.codes.to_numpy(), bought)
    return lines


def _columns(sheet: Sheet, verdict: Verdict, account: Account) -> list[pd.Series]:
    """Every column, without the rows that are empty, or hold a header, a total or a remark."""
    header, skip = verdict.header, verdict.rows_above(sheet, account)
    table = sheet.columns(skip, len(header.names), list(range(len(header.names))))
    is_alone, repeated = np.ones((2, len(table)), bool)
    for i, name in enumerate(header.names):
        is_alone &= i == 0 or values.matches(table[i], "-?")
        repeated &= values.matches(table[i], re.escape(values.fold(name)))
    blank = is_alone & values.matches(table[0], "-?")
    repeated[is_alone] |= np.array([*map(verdict.is_remark, table[0][is_alone])], bool)
    repeated = ~blank & (repeated | values.matches(table[0], TOTAL))
    account.drop(blank, "with no basket and no item")
    account.drop(repeated, "with a title, a header or a total")
    table = table[~(blank | repeated)]
    return [table[i].rename(header.name(i)) for i in table]
