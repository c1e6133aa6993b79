"""Which sheets hold the sales, and in which layout. None is taken without evidence."""

import re
from itertools import islice

from basketlib._base import values
from basketlib._base.account import Account
from basketlib._base.checks import check_choice
from basketlib._base.errors import BasketError, Message, Option, listing
from basketlib._base.labels import as_list
from basketlib.reading import lists, onehot, questions
from basketlib.reading.cells import Row, filled, items_move
from basketlib.reading.files import File
from basketlib.reading.headers import Header, find_header
from basketlib.reading.lines import Lines, read_lines
from basketlib.reading.options import Options
from basketlib.reading.rows import Verdict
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
    known = [name for name in sheets if all(map(headers[name].having, ["basket", "item"]))]
    named = [name for name in sheets if options.named and headers[name].score > 1]
    likely = known or named or [*sheets]
    if options.sheet is None and len(likely) > 1:
        alike = [name for name in likely if {*headers[name].bare} == {*headers[likely[0]].bare}]
        which = Message("Which sheet has the sales? Give ", Option("sheet", *likely), ".")
        whole = Message(" To read them as one log, give ", Option("sheet", alike), ".")
        raise BasketError(which, whole if len(alike) > 1 else "")
    given = likely if options.sheet is None else as_list(options.sheet) or [None]
    wanted = [*dict.fromkeys(map(str, given))]
    for name in wanted:
        check_choice("sheet", name, [*sheets])
    if rest := [name for name in sheets if name not in wanted]:
        account.read.append(f"Sheet {listing(wanted)} was read, and not {listing(rest)}.")
    if len(wanted) == 1:
        return sheets[wanted[0]]
    first = headers[wanted[0]]
    rows = [row for name in wanted for row in _like(first, name, sheets[name], headers[name])]
    return Sheet(rows)


def _like(first: Header, name: str, sheet: Sheet, header: Header) -> list[Row]:
    """A sheet's rows with the first sheet's columns, and one more that gives its name."""
    if not first.is_real and not header.is_real:
        return list(sheet.rows())
    if sorted(header.bare) != sorted(first.bare):
        raise BasketError(f"Sheet {name!r} differs from the first. {header}")
    is_same = header.bare == first.bare  # Then a name may come twice.
    order = range(len(first.bare)) if is_same else [*map(header.bare.index, first.bare)]
    rows = islice(sheet.rows(), header.skip, None)
    titles = [[*first.names, "sheet"]] * header.skip  # A header is skipped wherever it stands.
    return titles + [[*(row[i] for i in order), name if any(row) else ""] for row in rows]


def read_sheet(sheet: Sheet, options: Options, account: Account) -> Lines:
    list(islice(sheet.rows(), HEAD))  # An open quote must not pass for an unclear layout.
    header = find_header(sheet.head, options)
    layout, verdict = _choose_layout(sheet, header, options)
    header = verdict.header if verdict else header
    account.drop(header.skip - int(header.is_real), "above the table")
    account.lines["header"] = sheet.header_lines if header.is_real else 0
    if verdict is None:
        lines = read_lines(sheet, header, options, account)
    elif layout == "lists":
        lines = lists.read_lists(sheet, verdict, options, account)
    else:
        lines = onehot.read_onehot(sheet, verdict, options, account)
    account.merge(sheet.wrapped, "that carry on a cell from the line above")
    return lines


def _choose_layout(sheet: Sheet, table: Header, options: Options) -> tuple[str, Verdict | None]:
    """The layout and, if it has a row for each basket, what its first rows say."""
    layout = options.layout
    has_list_cells = "list" in table.kinds and len(table.names) > 1 and not sheet.holds_lists
    if layout == "long" or has_list_cells or (layout is None and options.item is not None):
        return "long", None
    listed = lists.judge(sheet, options)
    if layout == "lists" or (not layout and sheet.holds_lists and table.score < 2):
        return "lists", listed
    items = [table.cells[i] for i in table.having("item", "quantity")]
    if not layout and not listed.is_named and not all(map(values.are_ticks, items)):
        return "long", None
    ticked = onehot.judge(sheet.head, options)
    if layout == "onehot" or (ticked.is_plain and not ticked.odd):
        return "onehot", ticked
    _check_not_prose(sheet)
    if listed.is_plain and not listed.odd and (listed.is_named or not ticked.is_possible):
        return "lists", listed
    if items:
        return "long", None
    raise _unclear(sheet, table, options, {"onehot": ticked, "lists": listed})


def _unclear(
    sheet: Sheet, table: Header, options: Options, verdicts: dict[str, Verdict]
) -> BasketError:
    """Only the layouts and the columns that the cells allow are offered."""
    if len(table.names) == 1 and items_move(cell.split() for cell in table.cells[0]):
        found = f"Each row is one cell, such as {table.shown(0)[-1]!r:.60}. If spaces part its "
        return BasketError(found, "items, give ", Option("separator", " "), ".")
    known = {"basket": [*map(table.find, options.named)] or table.having("basket")}
    fit = questions.offers(sheet, table, known)
    fit = fit if fit["item"] else questions.offers(sheet, table, {})
    advice: list[str] = []
    for layout, each in verdicts.items():
        is_rival = each.is_plain or layout == "onehot" or not (each.odd and fit["basket"])
        is_mostly_items = 2 * len(each.odd) <= len(each.header.names) - len(each.not_items)
        if each.is_possible and is_rival and is_mostly_items:
            advice.append(Message(f" If {LAYOUTS[layout]}, give ", Option("layout", layout), "."))
            advice += [" ", each.question()] if each.odd else []
    reason = "The layout is not clear."
    if advice and not fit["item"]:
        return BasketError(f"{reason} {table}", *advice)
    if not fit["item"]:
        reason += " These may not be sales: no two columns behave like a basket and an item."
    if fit["item"] and not fit["basket"]:  # Its cells are lists.
        fit, advice = {"item": fit["item"]}, []
    if options.basket:
        fit.pop("basket", None)
    return questions.ask(table, fit, reason, *advice)


def _check_not_prose(sheet: Sheet) -> None:
    rows = filled(sheet.head)
    sentences = {cell for row in rows for cell in row if re.search(r" [^\W\d]{3,}[.?!]( |$)", cell)}
    if len(sentences) > len(rows) / 5 and not items_move(rows):
        raise BasketError(f"These are not sales: the file reads as prose, from {rows[0][0]!r:.60}.")
