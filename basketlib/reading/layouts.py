"""Which sheets hold the sales, and in which layout. None is taken without evidence."""

import re
from itertools import islice

import numpy as np

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.checks import check_choice
from basketlib._base.errors import BasketError, Message, Option, listing
from basketlib._base.labels import as_list
from basketlib.reading import lists, onehot, questions
from basketlib.reading.cells import filled, moves
from basketlib.reading.files import File
from basketlib.reading.headers import Header, find_header
from basketlib.reading.lines import Lines, read_lines
from basketlib.reading.options import Options
from basketlib.reading.rows import leave_out
from basketlib.reading.sheets import HEAD, Sheet

LAYOUTS = {
    "long": "each row is one item of a basket",
    "lists": "each row lists a basket's items",
    "onehot": "each column is an item",
}


def choose_sheet(file: File, options: Options, account: Account) -> Sheet:
    sheets = {name: sheet for name, sheet in file.sheets.items() if filled(sheet.head)}
    if not sheets:
        raise BasketError(f"There is nothing in {file.name}.")
    if "" in sheets:
        return sheets[""]
    headers = {name: find_header(sheet.head, options) for name, sheet in sheets.items()}
    likely = [name for name in sheets if headers[name].score > 1] or [*sheets]
    if options.sheet is None and len(likely) > 1:
        alike = [name for name in likely if {*headers[name].bare} == {*headers[likely[0]].bare}]
        which = Message("Which sheet has the sales? Give ", Option("sheet", *likely), ".")
        whole = Message(" To read them as one log, give ", Option("sheet", alike), ".")
        raise BasketError(which, whole if len(alike) > 1 else "")
    wanted = [*dict.fromkeys(map(str, as_list(options.sheet or likely)))]
    for name in wanted:
        check_choice("sheet", name, [*sheets])
    if rest := [name for name in sheets if name not in wanted]:
        account.read.append(f"Sheet {listing(wanted)} was read, and not {listing(rest)}.")
    if len(wanted) == 1:
        return sheets[wanted[0]]
    first, rows = headers[wanted[0]], []
    for name in wanted:
        header, cells = headers[name], list(sheets[name].rows())
        if header.is_real != first.is_real or (
            first.is_real and sorted(header.bare) != sorted(first.bare)
        ):
            raise BasketError(f"Sheets {wanted[0]!r} and {name!r} have different columns.")
        if first.is_real:  # Titles become headers, which are skipped wherever they stand.
            order = np.argsort(header.bare, stable=True)[
                np.argsort(np.argsort(first.bare, stable=True))
            ]
            cells = [
                [*(row[i] for i in order), name if any(row) else ""] for row in cells[header.skip :]
            ]
            cells = [[*first.names, "sheet"]] * header.skip + cells
        rows += cells
    return Sheet(rows)


def read_sheet(sheet: Sheet, options: Options, account: Account) -> Lines:
    list(islice(sheet.rows(), HEAD))  # An open quote must not pass for an unclear layout.
    layout, header = choose_layout(sheet, options)
    account.drop(header.skip - int(header.is_real), "above the table")
    account.lines["header"] = sheet.header_lines if header.is_real else 0
    read = {"long": read_lines, "lists": lists.read_lists, "onehot": onehot.read_onehot}[layout]
    lines = read(sheet, header, options, account)
    account.merge(sheet.wrapped, "that carry on a cell from the line above")
    return lines


def choose_layout(sheet: Sheet, options: Options) -> tuple[str, Header]:
    table = find_header(sheet.head, options)
    if options.layout == "long" or (options.layout is None and options.item is not None):
        return "long", table
    listed, ticked = lists.list_header(sheet.head, options), onehot.onehot_header(sheet.head)
    if options.layout == "onehot":
        return "onehot", ticked
    if "list" in table.kinds and len(table.names) > 1 and not sheet.holds_lists:
        return "long", table
    is_bare = table.score < 2 and not options.basket
    if options.layout == "lists" or (sheet.holds_lists and is_bare):
        return "lists", listed
    has_slots = len(lists.slots(listed)) > 1 or listed.bare in (["items"], ["products"])
    items = [table.cells[i] for i in table.having("item", "quantity")]
    if not has_slots and not all(map(values.are_ticks, items)):
        return "long", table
    _check_not_prose(sheet)

    advice: list[str] = []
    for layout, header in [("onehot", ticked), ("lists", listed)]:
        if layout == "onehot":
            others, odd, n_texts = onehot.sort_columns(header, options)
            may_be, is_plain = onehot.evidence(header, {*others, *odd}, n_texts + len(odd))
        else:
            others, odd = lists.sort_columns(header, options)
            may_be, is_plain = lists.evidence(header, {*others, *odd})
            is_plain = has_slots or (is_plain and not advice)
        if may_be and is_plain and not odd:
            return layout, header
        if (may_be or is_plain) and 2 * len(odd) <= len(header.names) - len(others):
            advice.append(Message(f" If {LAYOUTS[layout]}, give ", Option("layout", layout), "."))
            advice += [Message(" ", leave_out(header, odd))] if odd else []
    if items:
        return "long", table
    if len(listed.names) == 1 and moves(cell.split() for cell in listed.cells[0]):
        found = f"Each row is one cell, such as {listed.shown(0)[-1]!r:.60}. If spaces part its "
        raise BasketError(found, "items, give ", Option("separator", " "), ".")
    known = {"basket": [*map(table.find, options.named)] or table.having("basket")}
    fit = questions.offers(sheet, table, known)
    fit = fit if fit["item"] else questions.offers(sheet, table, {})
    reason = "The layout is not clear."
    if not advice and not fit["item"]:
        reason += " These may not be sales: no two columns behave like a basket and an item."
    if fit["item"] and not fit["basket"]:  # Its cells are lists.
        fit, advice = {"item": fit["item"]}, []
    if options.basket:
        fit.pop("basket", None)
    raise questions.ask(table, fit, reason, *advice)


def _check_not_prose(sheet: Sheet) -> None:
    rows = filled(sheet.head)
    sentences = {cell for row in rows for cell in row if re.search(r" [^\W\d]{3,}[.?!]( |$)", cell)}
    if len(sentences) > len(rows) / 5 and not moves(rows):
        raise BasketError(f"These are not sales: the file reads as prose, from {rows[0][0]!r:.60}.")
