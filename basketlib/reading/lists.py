"""The layout with a row for each basket, which lists its items."""

import re
from collections import Counter
from itertools import chain, islice

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Option
from basketlib.reading.cells import Row, filled, kind, list_mark, moves
from basketlib.reading.headers import Header, bare, find_header
from basketlib.reading.lines import Lines, item_labels, split_lists
from basketlib.reading.options import Options
from basketlib.reading.rows import key_columns, passed_over, row_lines
from basketlib.reading.sheets import HEAD, Sheet

SERIAL = re.compile(r"[a-z#]{0,4}[-_ ]?\d+")
SLOT = re.compile(r"(item|product|article|col|column|v|x)\d+")


def list_header(head: list[Row], options: Options) -> Header:
    """A header such as "order, item 1, item 2", or "0, 1, 2" above names, or just "items"."""
    rows = filled(head)
    for at, row in enumerate(head[:50] if options.header is not False else []):
        names = [name for name in map(bare, row) if name]
        slots = sum(bool(SLOT.fullmatch(name)) for name in names)
        if names[:1] in (["0"], ["1"]) and kind(rows[-1][-1]) not in ("whole", "number"):
            counts_up = names == [str(int(names[0]) + i) for i in range(len(names))]
            slots = len(names) if counts_up else 0
        if slots > 1 and len(row) >= max(map(len, rows)):
            # Items may be called "item 1" too, but those come again further down.
            own = filled([row])[0]
            later = {cell for each in filled(head[at + 1 :]) if each != own for cell in each[1:]}
            if later.isdisjoint(own[1:]):
                return Header(head, at + 1)
        if names in (["items"], ["products"]):
            return Header(head, at + 1)
    skip, table = _title_rows(head), find_header(head, options)
    is_named = table.is_real and table.skip == skip + 1 and not any(map(str.isdigit, table.bare))
    if is_named and not {*table.kinds} <= {"word", "blank"}:  # Words stand above figures.
        return table
    return Header(head, skip + 1) if options.header else Header(head, skip, is_real=False)


def _title_rows(head: list[Row]) -> int:
    """How many rows at the top are comments, or lone phrases with an empty row below them."""
    seen, titles = list(chain(*filled(head))), 0
    for at, row in enumerate(head[:10]):
        cells = list(filter(None, map(values.fold, row)))
        if not cells or (cells[0].startswith("# ") and titles == at):
            titles = at + 1
        elif len(cells) > 1 or seen.count(cells[0]) > 1 or " " not in cells[0]:
            break
    return titles if filled(head[titles:]) else 0


def slots(header: Header) -> list[int]:
    """The columns that a header itself says are items."""
    return [i for i, name in enumerate(header.bare) if header.is_real and SLOT.fullmatch(name)]


def sort_columns(header: Header, options: Options) -> tuple[set[int], list[int]]:
    """The columns that are surely not items, and the odd ones: always filled, and in their own way.

    Row numbers, the baskets' sizes, and odd columns beside "item 1" and "item 2" are sure.
    """
    others, odd, named = set(chain(*key_columns(header, options).values())), [], slots(header)
    everywhere = Counter(chain(*header.cells))
    for i, column in enumerate(header.cells):
        own, n = Counter(filter(None, column)), len(column)
        after = (
            [[*filter(None, row)] for row in zip(*header.cells[i + 1 :], strict=True)]
            if i < 4
            else []
        )
        is_apart = sum(k for cell, k in own.items() if everywhere[cell] > k) <= own.total() / 10
        is_count = n > 9 and column in ([str(first + j) for j in range(n)] for first in (0, 1))
        is_serial = len(own) >= max(3, n - 1) and sum(not SERIAL.fullmatch(c) for c in own) < 2
        is_full = own.total() >= 0.8 * n and len(header.cells) > 1
        is_unlike = n > 7 or header.is_real or header.kinds[i] != header.kinds[-1] or is_serial
        if i in others or i in named:
            continue
        is_sure = is_count or (is_serial and not all(map(SERIAL.fullmatch, chain(*after))))
        is_sure = {*range(i)} <= others and (is_sure or column == [str(len(row)) for row in after])
        if is_sure or (named and is_apart and (is_full or not _overflows(header, i))):
            others.add(i)
        elif (is_apart and is_full and is_unlike) or (header.kinds[i] == "number" and is_full):
            odd.append(i)
    return others, odd


def _overflows(header: Header, i: int) -> bool:
    """Whether a column is filled only where the one before it is, as the later places in a list."""
    return i > 0 and all(
        before or not cell for before, cell in zip(*header.cells[i - 1 : i + 1], strict=True)
    )


def evidence(header: Header, not_items: set[int]) -> tuple[bool, bool]:
    """Whether the other columns may be lists, and whether they plainly are."""
    columns = [cells for i, cells in enumerate(header.cells) if i not in not_items]
    rows = filled(map(list, zip(*columns, strict=True)))
    cells, widths = list(chain(*rows)), {len(row) for row in rows}
    kinds = Counter(map(kind, cells))
    figures = (
        kinds["number"] + kinds["date"] + (kinds["whole"] if kinds["word"] > len(rows) / 2 else 0)
    )
    is_code = any(re.search(r"^\W*[\[{]['\"]|['\"][\]}]\W*$", cell) for cell in cells)
    if not rows or figures > len(rows) / 2 or {"yes", "no"} <= {*cells} or is_code:
        return False, False
    if len(header.names) == 1:
        return True, bool(list_mark(cells)) or not any(" " in cell for cell in cells)
    if kinds["whole"] == len(cells):
        return moves(rows), len(widths) > 2 and all(len({*row}) == len(row) for row in rows[:9])
    # A table whose rows have lost their last, empty cells is ragged too, but it has a header.
    has_header = len(rows[0]) == max(widths) and {*rows[0]}.isdisjoint(chain(*rows[1:]))
    recurs = len(rows) < 3 or len({*cells}) < len(cells)
    is_ragged = len(widths) > 1 and "" not in cells and recurs and not has_header
    return moves(rows) or is_ragged or not recurs, moves(rows) or is_ragged


def read_lists(sheet: Sheet, header: Header, options: Options, account: Account) -> Lines:
    repeat = sheet.head[header.skip - 1] if header.is_real else None
    rows = list(islice(sheet.rows(), header.skip, None))
    lists = [row for row in rows if "".join(row).strip() and row != repeat]
    account.drop(len(rows) - len(lists), "with no basket and no item")
    if any(row[-1] == "" for row in lists[:HEAD]) and not sheet.holds_lists:  # It is padded.
        sheet.check_even(header.skip, Counter(map(len, lists)))
    keys = key_columns(header, options)
    others, odd = sort_columns(header, options)
    if sheet.holds_lists:
        others, odd = set(chain(*keys.values())), []

    baskets = lists
    if others:
        baskets = [[cell for i, cell in enumerate(row) if i not in others] for row in lists]
    at = np.repeat(np.arange(len(lists)), list(map(len, baskets)))
    cells = pd.Series(list(chain.from_iterable(baskets)), at + 1, dtype=object, name="item")
    items = item_labels(cells, account)
    if not header.is_real and options.header is None and not sheet.holds_lists:
        _check_first_row(items, at)

    def column(i: int) -> pd.Series:
        cells = [row[i] if i < len(row) else "" for row in lists]
        return pd.Series(cells, name=header.name(i), dtype=object)

    account.read.append("A row for each basket, which lists its items.")
    columns = {role: [*map(column, found)] for role, found in keys.items()}
    lines = row_lines(columns, len(lists), at, items, options, account)
    lines.not_items = passed_over(header, others, odd, account)
    return split_lists(lines, account)


def _check_first_row(items: pd.Series, rows: np.ndarray) -> None:
    """A first row whose words never come again, in a file where most do, may be a header."""
    codes, rows = items.cat.codes.to_numpy()[items.notna()], rows[items.notna()]
    is_lone, sizes = np.bincount(codes)[codes] == 1, np.bincount(rows)
    if len(sizes) > 2 and sizes[0] and is_lone[rows == 0].all():
        by_chance = is_lone[rows > 0].mean() ** sizes[0]
        if by_chance < (0.2 if sizes[0] == sizes.max() else 0.05):
            found = f"Nothing in the first row comes again: it starts {items.iloc[0]!r}."
            raise BasketError(f"{found} Is it a header? Give ", Option("header", True, False), ".")
