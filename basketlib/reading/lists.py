"""The layout with a row for each basket, which lists its items."""

import re
from collections import Counter
from itertools import chain, compress, islice

import numpy as np
import pandas as pd

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.errors import BasketError, Option
from basketlib.reading.cells import Row, cells_at, filled, items_move, kind, list_mark
from basketlib.reading.columns import TOTAL
from basketlib.reading.headers import Header, bare, find_header
from basketlib.reading.lines import Lines, item_labels, split_lists
from basketlib.reading.options import Options
from basketlib.reading.rows import Verdict, key_columns, row_lines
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
    given = {bare(name) for name in [*options.named, options.time, options.customer] if name}
    is_worded = table.skip == skip + 1 and not any(map(str.isdigit, table.bare))
    has_figures = not {*table.kinds} <= {"word", "blank"}
    below, cells = {*chain(*table.cells)}, [*filter(None, map(values.fold, table.names))]
    are_items = 2 * sum(cell in below for cell in cells) > len(cells)
    if table.is_real and (given & {*table.bare} or (is_worded and has_figures and not are_items)):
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


def judge(sheet: Sheet, options: Options) -> Verdict:
    """Set aside the columns whose cells stand in no other, and see if the rest are lists."""
    header = list_header(sheet.head, options)
    keys = set(chain(*key_columns(header, options).values()))
    if sheet.holds_lists:
        return Verdict(header, keys, [], is_possible=True, is_plain=True)
    slots = [i for i, name in enumerate(header.bare) if header.is_real and SLOT.fullmatch(name)]
    slots = slots or [i for i, name in enumerate(header.bare) if name in ("items", "products")]
    everywhere, odd = Counter(chain(*header.cells)), []
    slot_kinds = {header.kinds[i] for i in slots}
    for i in sorted({*range(len(header.names))} - keys - {*slots}):
        column = header.cells[i]
        own, n = Counter(filter(None, column)), len(column)
        is_apart = sum(k for cell, k in own.items() if everywhere[cell] > k) <= own.total() / 10
        is_full = own.total() >= 0.8 * n and len(header.cells) > 1
        # A list's later places are filled only where the one before is.
        follows = i > 0 and all(compress(header.cells[i - 1], column))
        is_telling = n > 7 or header.is_real or header.kinds[i] != header.kinds[-1]
        is_unlike = is_apart and (is_telling or _is_serial(column))
        is_id = keys.issuperset(range(i)) and _is_numbering(column, header.cells[i + 1 :], is_apart)
        is_beside = header.kinds[i] not in {*slot_kinds, "blank"} or (
            is_apart and (is_full or not follows)
        )
        if slots and any(re.fullmatch(r"-[\d.,]+", cell) for cell in own):  # It may be a refund.
            odd.append(i)
        elif is_id or (slots and is_beside):
            keys.add(i)
        elif is_full and (is_unlike or header.kinds[i] == "number"):
            odd.append(i)
    items = [cells for i, cells in enumerate(header.cells) if i not in keys and i not in odd]
    rows = filled(map(list, zip(*items, strict=True)))
    is_possible, is_plain = _evidence(rows, len(header.names))
    is_named = len(slots) > 1 or [*filter(None, header.bare)] in (["items"], ["products"])
    return Verdict(header, keys, odd, is_possible or is_named, is_plain or is_named, is_named)


def _is_serial(column: Row) -> bool:
    """Whether the cells are ids that all differ, give or take one that is damaged."""
    ids = {cell for cell in column if SERIAL.fullmatch(cell)}
    return len(ids) >= max(3, len(column) - 1)


def _is_numbering(column: Row, after: list[Row], is_apart: bool) -> bool:
    """Whether a column on the left numbers the rows, or gives their sizes."""
    rows, n = [[*filter(None, row)] for row in zip(*after, strict=True)], len(column)
    if all(map(SERIAL.fullmatch, chain(*rows))):  # Beside such codes, only a plain count shows.
        is_id = n > 9 and column in ([str(first + j) for j in range(n)] for first in (0, 1))
    else:
        is_id = is_apart and _is_serial(column)
    return is_id or column == [str(len(row)) for row in rows]


def _evidence(rows: list[Row], width: int) -> tuple[bool, bool]:
    """Whether rows may be lists, and whether they plainly are: uneven, or with items that move."""
    cells, widths = list(chain(*rows)), {len(row) for row in rows}
    kinds, half = Counter(map(kind, cells)), len(rows) / 2
    figures = kinds["number"] + kinds["date"] + (kinds["whole"] if kinds["word"] > half else 0)
    is_code = any(re.search(r"^\W*[\[{]['\"]|['\"][\]}]\W*$", cell) for cell in cells)
    # Answers such as yes and no stand in every column too, but there are few, and they repeat.
    repeating = sum(len({*row}) < len(row) for row in rows if "" not in row)
    is_ticks = {"yes", "no"} <= {*cells} or (repeating > half and len({*chain(*rows[1:])}) < 4)
    if not rows or figures > half or is_ticks or is_code:
        return False, False
    if width == 1:
        return True, bool(list_mark(cells)) or not any(" " in cell for cell in cells)
    if kinds["whole"] == len(cells):
        has_no_repeats = all(len({*row}) == len(row) for row in rows[:9])
        return items_move(rows), len(widths) > 2 and has_no_repeats
    # A table whose rows have lost their last, empty cells is ragged too, but it has a header.
    has_header = len(rows[0]) == max(widths) and {*rows[0]}.isdisjoint(chain(*rows[1:]))
    recurs = len(rows) < 3 or len({*cells}) < len(cells)
    is_ragged = len(widths) > 1 and "" not in cells
    is_plain = items_move(rows) or (is_ragged and recurs and not has_header)
    return is_plain or not recurs, is_plain


def read_lists(sheet: Sheet, verdict: Verdict, options: Options, account: Account) -> Lines:
    header, others = verdict.header, verdict.not_items
    repeat = sheet.head[header.skip - 1] if header.is_real else None
    skip = verdict.rows_above(sheet, account)
    rows = list(islice(sheet.rows(), skip, None))
    is_filled = np.array([bool("".join(row).strip()) for row in rows], bool)
    is_extra = is_filled & np.array([row == repeat for row in rows], bool)
    for last in np.flatnonzero(is_filled)[-1:] if 0 in others else []:
        is_extra[last] |= bool(re.fullmatch(TOTAL, values.fold(rows[last][0])))
    lists = list(compress(rows, (is_filled & ~is_extra).tolist()))
    if any(row[-1] == "" for row in lists[:HEAD]) and not sheet.holds_lists:  # It is padded.
        sheet.check_even(skip, Counter(map(len, lists)))
    if 0 in others:  # Only now, since a row that was cut short looks like a remark too.
        for n in np.flatnonzero([len(row) and not "".join(row[1:]).strip() for row in rows]):
            is_extra[n] |= verdict.is_remark(rows[n][0])
    account.drop(~is_filled, "with no basket and no item")
    account.drop(is_extra, "with a title, a header or a total")
    lists = baskets = list(compress(rows, (is_filled & ~is_extra).tolist()))
    numbers = np.flatnonzero(is_filled & ~is_extra) + skip + 1
    if others:
        baskets = [[cell for i, cell in enumerate(row) if i not in others] for row in lists]
    at = np.repeat(np.arange(len(lists)), list(map(len, baskets)))
    cells = pd.Series(list(chain.from_iterable(baskets)), numbers[at], object, "item")
    items = item_labels(cells, account)
    if not header.is_real and options.header is None and not sheet.holds_lists:
        _check_first_row(items, at)

    def column(i: int) -> pd.Series:
        return pd.Series(cells_at(i, lists), numbers, object, header.name(i))

    account.read.append("A row for each basket, which lists its items.")
    return split_lists(row_lines(verdict, column, at, items, options, account), account)


def _check_first_row(items: pd.Series, rows: np.ndarray) -> None:
    """A first row whose words never come again, in a file where most do, may be a header."""
    codes, rows = items.cat.codes.to_numpy()[items.notna()], rows[items.notna()]
    is_lone, sizes = np.bincount(codes)[codes] == 1, np.bincount(rows)
    if len(sizes) > 2 and sizes[0] and is_lone[rows == 0].all():
        by_chance = is_lone[rows > 0].mean() ** sizes[0]
        if by_chance < (0.2 if sizes[0] == sizes.max() else 0.05):
            found = f"Nothing in the first row comes again: it starts {items.iloc[0]!r}."
            raise BasketError(f"{found} Is it a header? Give ", Option("header", True, False), ".")
